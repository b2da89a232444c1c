"""Finds the code blocks in Markdown, reStructuredText and doc comments, and joins them into passages.

Every line keeps its offset in the file, so that a use in a passage can be cited by line and column.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from apimine.corpora.text import contains
from apimine.groum.passage import Passage

_BREAK, _UNESCAPED_BREAK = re.compile(rb"\n"), re.compile(rb"\n(?<![^\\]\\\n)")
_FENCE = re.compile(rb"\s*+(`{3,}+|~{3,}+)\s*+(?:\{code(?:-block|-cell)?\}\s*)?[{.]*([\w+#-]*)[^`]*$")
_DIRECTIVE = re.compile(rb"\s*+\.\. +([\w-]+) ?::\s*(\S*)")
_CODE_DIRECTIVES = (b"code-block", b"code", b"sourcecode")
_PYTHON_DIRECTIVES = (b"doctest", b"testcode", b"testsetup", b"ipython", b"plot", b"jupyter-execute")
_OPTION = re.compile(rb"\s*+(?::[\w-]+:|@savefig|@verbatim|@suppress|@okwarning)")
_OPENS_LITERAL = re.compile(rb"(?:.*::|\s*+(?:Examples?|Usage|Example usage):)\s*$")
_MARKDOWN_HEADING = re.compile(rb"#{1,6} ")
_UNDERLINE = re.compile(rb"([=~^*+-])\1{3,}\s*$")
_PROMPT = re.compile(rb"\s*+(?:>>>|In \[\d+\]:)(?: |$)")
_CONTINUATION = re.compile(rb"\s*+\.{3,}+:?(?: |$)")
# Change logs show APIs as they once were.
_HISTORY = re.compile(r"(?i)(?:^|/)(?:change_?logs?|changes|history|news|release[-_]?notes|whats_?new)[^/]*(?:/|$)")
_OWN_OUTPUT = re.compile(rb"```\n\n- From [\[`]")  # an answer of apimine's, saved as Markdown

CONSOLE = b"pycon"  # the tag of a statement after a prompt


class Line(NamedTuple):
    start: int
    text: bytes

    def after(self, length: int) -> "Line":
        return Line(self.start + min(length, len(self.text)), self.text[length:])

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip())


class Block(NamedTuple):
    tag: bytes  # its language in lower case; empty if the text does not say
    lines: list[Line]
    has_output: bool = False


# What to replace in a line, and a function that gives the replacement.
Rewrite = tuple[re.Pattern[bytes], Callable[[re.Match[bytes]], bytes]]
IsWanted = Callable[[int, int], bool]  # of a span in the file


def lines_of(text: bytes, start: int, end: int, *, has_escapes: bool = False) -> list[Line]:
    """With `has_escapes`, as in a Python string, a line goes on after a backslash at its end."""
    lines = []
    for line in (_UNESCAPED_BREAK if has_escapes else _BREAK).split(text[start:end]):
        lines.append(Line(start, line))
        start += len(line) + 1
    return lines


def page_sections(path: str, text: bytes) -> list[list[Block]]:
    """The blocks under each heading of a Markdown or reStructuredText file."""
    if _HISTORY.search(path) or _OWN_OUTPUT.search(text):
        return []
    is_rst = path.lower().endswith(".rst")
    sections: list[list[Block]] = [[]]
    for block in _scan(lines_of(text, 0, len(text)), has_fences=not is_rst, has_directives=is_rst):
        if block:
            sections[-1].append(block)
        elif sections[-1]:
            sections.append([])
    return list(filter(None, sections))


def comment_blocks(lines: Sequence[Line]) -> list[Block]:
    """A doc comment may be written in either markup."""
    return list(filter(None, _scan(lines, has_fences=True, has_directives=True)))


def _scan(lines: Sequence[Line], *, has_fences: bool, has_directives: bool) -> Iterator[Block | None]:
    """None stands for a heading."""
    at = 0
    while at < len(lines):
        text, end = lines[at].text, at + 1
        if has_fences and (fence := _FENCE.match(text)) and not (has_directives and b"~" in fence[1]):
            end = _until(lines, end, lambda line: line.text.strip().startswith(fence[1]))
            yield from _blocks(fence[2].lower(), lines[at + 1 : end])
            end += 1
        elif _PROMPT.match(text):
            end = _until(lines, end, lambda line: not line.text.strip())
            yield from _blocks(CONSOLE, lines[at:end])
        elif has_directives and (tag := _literal_tag(text)) is not None:
            # The first line of a docstring has no margin of its own.
            margin = (
                lines[at].indent if at else min((line.indent for line in lines[1:] if line.text.strip()), default=1) - 1
            )
            end = _until(lines, end, lambda line: bool(line.text.strip()) and line.indent <= margin)  # noqa: B023
            body = [line for line in lines[at + 1 : end] if not _OPTION.match(line.text)]
            if tag or not any(_FENCE.match(line.text) or _DIRECTIVE.match(line.text) for line in body):
                yield from _blocks(tag, body)
            else:
                end = at + 1  # an "Examples:" section that holds marked blocks
        elif _UNDERLINE.match(text) if has_directives else _MARKDOWN_HEADING.match(text):
            yield None
        at = end


def _literal_tag(text: bytes) -> bytes | None:
    """The language of the indented block that this line of reStructuredText opens, if it opens one."""
    if b":" not in text:
        return None
    if directive := _DIRECTIVE.match(text):
        if directive[1] in _CODE_DIRECTIVES:
            return directive[2].lower()
        return b"python" if directive[1] in _PYTHON_DIRECTIVES else None
    return b"" if _OPENS_LITERAL.match(text) else None


def _until(lines: Sequence[Line], start: int, is_end: Callable[[Line], bool]) -> int:
    return next((at for at in range(start, len(lines)) if is_end(lines[at])), len(lines))


def _blocks(tag: bytes, lines: Sequence[Line]) -> Iterator[Block]:
    """A session gives a block for each statement, without the output. One that shows an error is left out."""
    if not any(_PROMPT.match(line.text) for line in lines):
        if kept := dedented(lines):
            yield Block(tag, kept)
        return
    at = _until(lines, 0, lambda line: bool(_PROMPT.match(line.text)))
    while at < len(lines):
        end = _until(lines, at + 1, lambda line: not _CONTINUATION.match(line.text))
        prompts = [_PROMPT.match(lines[at].text), *(_CONTINUATION.match(line.text) for line in lines[at + 1 : end])]
        statement = [line.after(prompt.end()) for line, prompt in zip(lines[at:end], prompts, strict=True) if prompt]
        output = lines[end].text.strip() if end < len(lines) and not _PROMPT.match(lines[end].text) else b""
        if not output.startswith(b"Traceback"):
            yield Block(CONSOLE, statement, has_output=bool(output))
        at = _until(lines, end, lambda line: bool(_PROMPT.match(line.text)))


def dedented(lines: Sequence[Line]) -> list[Line]:
    """Also without the empty lines at either end."""
    filled = [at for at, line in enumerate(lines) if line.text.strip()]
    margin = min((lines[at].indent for at in filled), default=0)
    return [line.after(margin) for line in lines[filled[0] : filled[-1] + 1]] if filled else []


def passage_of(blocks: Iterable[Block], rewrite: Rewrite) -> Passage:
    code, starts, origins, printed = bytearray(), [], [], []
    for block in blocks:
        start = len(code)
        for origin, piece in (each for line in block.lines for each in _pieces(line, *rewrite)):
            starts.append(len(code))
            origins.append(origin)
            code += piece
        printed += [(start, len(code))] * block.has_output
    return Passage(bytes(code), tuple(starts), tuple(origins), tuple(printed))


def _pieces(line: Line, pattern: re.Pattern[bytes], replacement: Callable[[re.Match[bytes]], bytes]) -> Iterator[Line]:
    done = 0
    for match in pattern.finditer(line.text):
        yield Line(line.start + done, line.text[done : match.start()])
        yield Line(line.start + match.start(match.lastindex or 0), replacement(match))
        done = match.end()
    yield Line(line.start + done, line.text[done:].rstrip() + b"\n")


def wanted_spans(text: bytes, words: Collection[str] | None, offsets: Sequence[int] | None) -> IsWanted:
    """Prefilter: a span of the text is wanted if it holds one of the words and one of the sorted offsets."""

    def is_wanted(start: int, end: int) -> bool:
        has_offset = offsets is None or bisect_left(offsets, start) < bisect_left(offsets, end)
        return has_offset and (words is None or contains(text[start:end], words))

    return is_wanted


def span_of(blocks: Sequence[Block]) -> tuple[int, int]:
    last = blocks[-1].lines[-1]
    return blocks[0].lines[0].start, last.start + len(last.text)
