"""The whole function that an example was cut from."""

import textwrap

from apimine.examples.model import Listing
from apimine.groum import form
from apimine.groum.usages import Occurrence
from apimine.redaction import masked_code


def whole_function(occurrence: Occurrence) -> Listing:
    """As its author wrote it, but for the secrets."""
    function = occurrence.function
    whole = occurrence.calls[0].statement if function.is_declaration else function  # one member, or the class
    line_start = occurrence.code.rfind(b"\n", 0, whole.start) + 1
    start = whole.start if occurrence.code[line_start : whole.start].strip() else line_start
    code = occurrence.code[start : whole.end]
    text = masked_code(occurrence, start, whole.end)
    marked, line, counted = [], 1, 0
    for mark in sorted(node.source.at - start for node in occurrence.calls if isinstance(node.source, form.Use)):
        line, counted = line + code.count(b"\n", counted, mark), mark
        marked.append(line)
    return Listing(textwrap.dedent(text).rstrip(), tuple(dict.fromkeys(marked)))
