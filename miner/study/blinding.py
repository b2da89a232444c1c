"""Blinding: gives every tool's examples the same layout, so that participants cannot tell which tool made one."""

import re
import textwrap
from collections.abc import Collection

from apimine.examples.model import Listing
from apimine.languages import style_of
from apimine.languages.style import Style
from apimine.redaction import masked_snippet, spliced
from apimine.study.marks import calling_lines, carried_over

MOST_LINES = 24  # of a use's function, around the call

_WIDEST = 300  # characters of one of its lines; a cell of a sheet has a limit
# One import statement, or Java's `package a.b;`. In Python, `package` is a name like any other.
_IMPORT = (
    rb"(?:(?:from[ \t]+[\w.]+[ \t]*)?\bimport[ \t(](?:(?<=\()[^)]*\)|\\\n|[^;\n])*;?"
    rb"|package[ \t]+\w[\w.]*[ \t]*;)"
)
_IMPORTS = re.compile(rb"(?m)(?:^|(?<=[;:]))(?P<indent>[ \t]*)(?P<run>%b(?:\s*%b)*)[ \t]*" % (_IMPORT, _IMPORT))
# The ways to say that code was left out: as a line or a comment, in place of a value, and with a stand-in value.
_ELISION = re.compile(r"[\s/*#]*(?:\.\.\.+|…)[\s/*;]*")
_OMITTED_VALUE = re.compile(r"([=(,] *)(?:\.\.\.|…)(?= *[;,)])")
_STAND_IN = re.compile(r"/\* ?(?:\.\.\.|…) ?\*/(?: (?:(?:null|false|0)\b|' '|\"\"))?|// \.\.\.$")


def blinded(code: str, api: str, language: str, marked: tuple[int, ...] | None = None) -> Listing:
    """An example masked and laid out evenly, without imports or comments, with `...` for whatever is left out.

    `marked` are the lines of `code` that call the API. Without it, they are found by resolving the example alone.
    """
    style = style_of(language)
    plain = textwrap.dedent(_without_comments(code.expandtabs(4), style))
    filled = _OMITTED_VALUE.sub(lambda found: found[1] + style.placeholder(None), plain)
    bare = textwrap.dedent(_without_imports(masked_snippet(language, filled.encode()), style))
    laid_out = (style.formatted(bare) or bare).split("\n")
    text = "\n".join(_STAND_IN.sub("...", line.rstrip()) for line in laid_out if line.strip())
    before = Listing(filled, calling_lines(filled, api, language)) if marked is None else Listing(code, marked)
    return Listing(text, carried_over(before, text, api))


def _without_comments(text: str, style: Style) -> str:
    """Keeps only the comments that stand for omitted code, such as `// ...`."""
    code = "\n".join(
        line[: len(line) - len(line.lstrip())] + style.gap if _ELISION.fullmatch(line) else line
        for line in text.split("\n")
    ).encode()
    edits = {}
    for start, end, kind, _ in style.tokens(code):
        comment = code[start:end].decode(errors="replace")
        if kind == "comment" and not _ELISION.fullmatch(comment) and not comment.startswith("\\"):
            edits[start] = end, ""
    return spliced(code, edits).decode(errors="replace")


def _without_imports(code: bytes, style: Style) -> str:
    """Keeps other code on an import's line, and strings that look like imports. An emptied block gets `...`."""
    blanked = bytearray(code)
    for start, end, is_comment in style.texts(code):
        blanked[start:end] = (b" " if is_comment else b'"') * (end - start)
    edits = {}
    for found in _IMPORTS.finditer(blanked):
        before, after = blanked[: found.start("run")], blanked[found.end() :]
        following = re.match(rb"\s*\n( *)\S", after)
        is_inline = not before.rstrip(b" ").endswith(b"\n")
        is_last = not after.strip() or (following and (is_inline or len(following[1]) < len(found["indent"])))
        edits[found.start("run")] = found.end(), style.gap if is_last and before.rstrip().endswith(b":") else ""
    return spliced(code, edits).decode()


def around_call(function: Listing, language: str) -> Listing:
    """A use as its author wrote it, but for empty lines and what is far from the call."""
    lines = [
        (number, line.rstrip())
        for number, line in enumerate(function.code.expandtabs(4).split("\n"), 1)
        if line.strip()
    ]
    call = next((at for at, (number, _) in enumerate(lines) if number in function.marked), 0)
    start = max(min(call - MOST_LINES // 2, len(lines) - MOST_LINES), 0)
    kept = lines[start : start + MOST_LINES]
    text = textwrap.dedent("\n".join(line[:_WIDEST] + " …" * (len(line) > _WIDEST) for _, line in kept))
    gap = style_of(language).gap
    is_cut_above, is_cut_below = start > 0, start + MOST_LINES < len(lines)
    marked = tuple(at + is_cut_above for at, (number, _) in enumerate(kept, 1) if number in function.marked)
    return Listing(f"{gap}\n" * is_cut_above + text + f"\n{gap}" * is_cut_below, marked)


def names_in(text: str, names: Collection[str]) -> list[str]:
    """The names that stand in the text as a word, or as a part of an identifier."""
    words = " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", text).lower().split())
    spellings = {name: " ?".join(re.sub(r"[\W_]", "", name.lower())) for name in names}
    return [name for name, spelling in spellings.items() if spelling and re.search(rf"\b{spelling}\b", words)]
