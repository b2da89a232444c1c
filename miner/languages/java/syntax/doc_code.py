"""The Java code in Javadoc comments and in pages of documentation."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from apimine.groum.passage import Passage
from apimine.languages.markup import (
    Block,
    IsWanted,
    Line,
    Rewrite,
    comment_blocks,
    dedented,
    lines_of,
    page_sections,
    passage_of,
)

_SIGNS = (b"<pre", b"<PRE", b"{@snippet", b"/// ```")  # one stands in every comment with code
_COMMENT = re.compile(rb"\n[ \t]*+(?:/\*\*(?s:.*?)(?:\*/|\Z)|///.*+(?:\n[ \t]*+///.*+)*+)")
_MARGIN = re.compile(rb"[ \t]*+(?:\*++|///)?")
_OPENING = re.compile(rb"(?i)(\{@snippet\b[^:}]{0,300}+:)|<pre\b[^>]{0,300}+>([\s*]*+\{@code\b)?")
_OTHER_LANGUAGE = re.compile(rb"""lang ?= ?["']?+(?!java\b)""")
_PRE_END = re.compile(rb"(?i)</pre>")
_BRACE = re.compile(rb"[{}]")
_ZEROS = {b"boolean": b"false", **dict.fromkeys(b"byte short char int long float double".split(), b"0")}

# What Java's grammar lacks: a left-out value, and left-out statements. Then the markup comments of a `@snippet`.
_GAPS = (
    rb"(?P<value>(?:\b(?P<type>\w++) \w++ )?= ?\.\.\.+)(?P<end> ?;|\s*$|(?=\s*//))?"
    rb"|(?P<statements>(?:(?<![^\s{])\.\.\.+;?(?=\s*(?:\}|//|$))))"
    rb"|// ?@(?:highlight|replace|link|start|end)\b.*"
)
_HTML = (
    rb"|(?P<entity>&#?\w++;)|\{@(?:code|literal) ?(?P<literal>[^{}]*+)\}"
    rb"|\{@link(?:plain)?\s++(?:[\w.#]++(?:\([^()]*+\))?\s++(?=[^\s}]))?#?(?P<link>[^{}]*+)\}"
    rb"|</?(?:b|i|em|strong|code|var|tt|a|span|br)(?: [^<>]*+)?>"
)


def _replacement(match: re.Match[bytes]) -> bytes:
    parts = match.groupdict()
    if parts["value"]:
        return (
            parts["value"].rstrip(b". ")
            + b" /* ... */ "
            + _ZEROS.get(parts["type"], b"null")
            + b";" * (parts["end"] is not None)
        )
    if parts["statements"]:
        return b"/* ... */"
    if entity := parts.get("entity"):
        return html.unescape(entity.decode()).replace("\xa0", " ").encode()
    return parts.get("literal") or (parts.get("link") or b"").replace(b"#", b".")


_PLAIN: Rewrite = (re.compile(_GAPS), _replacement)
_FROM_HTML: Rewrite = (re.compile(_GAPS + _HTML), _replacement)


class Snippet(NamedTuple):
    block: Block
    rewrite: Rewrite = _PLAIN

    def passage(self) -> Passage:
        """A snippet that is one expression gets the semicolon that makes it a statement."""
        passage = passage_of([self.block], self.rewrite)
        return passage._replace(code=passage.code[:-1] + b";\n") if passage.code.endswith(b")\n") else passage


def in_page(path: str, text: bytes) -> Iterator[Snippet]:
    return (Snippet(block) for section in page_sections(path, text) for block in section if block.tag == b"java")


def in_comments(code: bytes, is_wanted: IsWanted) -> Iterator[Snippet]:
    for comment in _COMMENT.finditer(code) if _has_sign(code) else ():
        if not (_has_sign(comment[0]) and is_wanted(*comment.span())):
            continue
        if comment[0].lstrip().startswith(b"///"):
            blocks = comment_blocks(_without_margins(code, comment.start() + 1, comment.end()))
            yield from (Snippet(block) for block in blocks if block.tag in (b"", b"java"))
        else:
            yield from _in_javadoc(code, *comment.span())


def _has_sign(text: bytes) -> bool:
    return any(sign in text for sign in _SIGNS)


def _in_javadoc(code: bytes, start: int, end: int) -> Iterator[Snippet]:
    while opening := _OPENING.search(code, start, end):
        is_verbatim = bool(opening[1] or opening[2])
        if is_verbatim:
            start = _closing_brace(code, opening.end(), end)
        else:
            start = closing.start() if (closing := _PRE_END.search(code, opening.end(), end)) else end
        lines = dedented(_without_margins(code, opening.end(), start))
        if lines and not _OTHER_LANGUAGE.search(opening[0]):
            yield Snippet(Block(b"java", lines), _PLAIN if is_verbatim else _FROM_HTML)


def _closing_brace(code: bytes, start: int, end: int) -> int:
    depth = 1
    for brace in _BRACE.finditer(code, start, end):
        depth += 1 if brace[0] == b"{" else -1
        if not depth:
            return brace.start()
    return end


def _without_margins(code: bytes, start: int, end: int) -> list[Line]:
    margins = ((line, _MARGIN.match(line.text)) for line in lines_of(code, start, end))
    return [line.after(margin.end()) if margin and margin[0].strip() else line for line, margin in margins]
