"""The Python code in docstrings and in pages of documentation."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from apimine.groum.passage import Passage
from apimine.languages.markup import (
    CONSOLE,
    Block,
    IsWanted,
    Rewrite,
    comment_blocks,
    lines_of,
    page_sections,
    passage_of,
)
from apimine.languages.python.syntax.grammar import parse

_TAGS = frozenset({CONSOLE, b"python", b"python3", b"py", b"py3", b"ipython", b"ipython3"})
_SIGNS = (b">>>", b"```", b"::\n", b":: py", b"Example", b"Usage:")  # one stands in every docstring with code
_STRING_OR_COMMENT = re.compile(
    rb"""#.*|\"""(?:[^"\\]++|\\.|\\\n|"(?!""))*+(?:\"""|\Z)|'''(?:[^'\\]++|\\.|\\\n|'(?!''))*+(?:'''|\Z)"""
    rb"""|"(?:[^"\\\n]++|\\.|\\\n)*+"?|'(?:[^'\\\n]++|\\.|\\\n)*+'?"""
)
_IMPORT = re.compile(rb"(?:from [\w.]+ )?import \w[\w., ]*$")
_DOCTEST_OPTION = rb"# ?doctest ?:.*"
_AS_WRITTEN: Rewrite = (re.compile(_DOCTEST_OPTION), lambda match: b"")
_UNESCAPED: Rewrite = (re.compile(rb"""\\([\\"'])|\\\n|""" + _DOCTEST_OPTION), lambda match: match[1] or b"")


class Section(NamedTuple):
    """The blocks of one docstring, or under one heading of a page."""

    blocks: list[Block]
    rewrite: Rewrite = _AS_WRITTEN

    def parsed(self) -> tuple[Passage, Node]:
        """Without the blocks that are not valid Python, such as shell commands and templates."""
        passage = passage_of(self.blocks, self.rewrite)
        if (root := parse(passage.code)).has_error:
            valid = [block for block in self.blocks if not parse(passage_of([block], self.rewrite).code).has_error]
            passage = passage_of(valid, self.rewrite)
            root = parse(passage.code)
        return passage, root


def in_page(path: str, text: bytes) -> Iterator[Section]:
    """Sphinx takes a block without a language for Python. In Markdown, it must start with an import."""
    is_rst = path.lower().endswith(".rst")
    for section in page_sections(path, text):
        blocks = [
            block
            for block in section
            if block.tag in _TAGS or (not block.tag and (is_rst or _IMPORT.match(block.lines[0].text)))
        ]
        if blocks:
            yield Section(blocks)


def in_docstrings(code: bytes, is_wanted: IsWanted) -> Iterator[Section]:
    """A long string that is no statement counts only for its doctests, as in NumPy's `add_newdoc(…)`."""
    if not has_code(code):
        return
    for string in _STRING_OR_COMMENT.finditer(code):
        if string[0].startswith((b'"""', b"'''")) and has_code(string[0]) and is_wanted(*string.span()):
            before = code[code.rfind(b"\n", 0, string.start()) + 1 : string.start()]
            is_statement = not before.strip().strip(b"rRuU")
            is_raw = before.endswith((b"r", b"R"))
            lines = lines_of(code, string.start() + 3, string.end() - 3, has_escapes=not is_raw)
            blocks = [
                block
                for block in comment_blocks(lines)
                if block.tag == CONSOLE or (is_statement and (not block.tag or block.tag in _TAGS))
            ]
            if blocks:
                yield Section(blocks, _AS_WRITTEN if is_raw else _UNESCAPED)


def has_code(text: bytes) -> bool:
    """Prefilter: whether a docstring in the text may have any."""
    return any(sign in text for sign in _SIGNS)
