"""Replaces parts of mined code."""

from apimine.groum.form import Span
from apimine.redaction import Edits


def edited(code: bytes, span: Span, edits: Edits) -> str:
    """The span with the edits that start in it. One that starts inside another is void."""
    pieces, at = [], span[0]
    for start, (end, text) in sorted(edits.items()):
        if at <= start < span[1]:
            pieces += [code[at:start].decode(errors="replace"), text]
            at = end
    return "".join([*pieces, code[at : span[1]].decode(errors="replace")])
