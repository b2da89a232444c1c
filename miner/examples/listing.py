"""The whole function that an example was cut from."""

import textwrap

from apimine.examples.model import Listing
from apimine.groum import form
from apimine.index.uses import Site
from apimine.redaction import masks, spliced


def whole_function(site: Site) -> Listing:
    """As its author wrote it, but for the secrets."""
    function = site.function
    line_start = site.code.rfind(b"\n", 0, function.start) + 1
    start = function.start if site.code[line_start : function.start].strip() else line_start
    code = site.code[start : function.end]
    edits = {at - start: (end - start, text) for at, (end, text) in masks(site, start, function.end).items()}
    text = spliced(code, edits).decode()
    marked, line, counted = [], 1, 0
    for mark in sorted(node.source.at - start for node in site.calls if isinstance(node.source, form.Call)):
        line, counted = line + code.count(b"\n", counted, mark), mark
        marked.append(line)
    return Listing(textwrap.dedent(text).rstrip(), tuple(dict.fromkeys(marked)))
