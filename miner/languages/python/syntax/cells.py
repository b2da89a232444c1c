"""Turns one notebook cell into valid Python with the same lines, so that no cell can spoil the ones after it."""

import re
from collections.abc import Iterator

from apimine.languages.python.syntax.grammar import is_broken, parse

# The magics that run the Python statement after their options, each with its options that take a value.
_RUNNERS = {
    "time": "", "timeit": "nrpv", "prun": "DlsT", "debug": "b", "memit": "rti", "lprun": "fmDTu", "mprun": "fT",
    "snakeviz": "", "px": "",
}  # fmt: skip
_PYTHON_CELLS = r"capture|python[23]?|pypy|pyspark|ipytest|(?:writefile|file)(?= .*\.py\b)|script(?= +python)"
# A cell magic, unless its cell is still Python; or Databricks' way to change the language.
_OTHER_LANGUAGE = re.compile(
    rf"(?:\s|#.*+)*+(?:%%(?!(?:{'|'.join(_RUNNERS)}|{_PYTHON_CELLS})\b)|%(?:sql|md|md-sandbox|r|scala|sh|fs)[ \t]*\n)"
)
_WITH_OPTIONS = "|".join(
    rf"{name}(?:[ \t]++(?:-[a-z]*[{valued or '='}][ \t]*+\S++|--?[a-zA-Z][\w-]*+))*+"
    for name, valued in _RUNNERS.items()
)
# What stands before such a statement. That of `%%timeit` sets the cell up.
_RUNNER = re.compile(
    rf"([ \t]*+(?:[\w, .]++=[ \t]*+)?)%(?:%(?=timeit|prun|memit))?(?:{_WITH_OPTIONS})[ \t]++(?=[^\s!%])"
)
_PYLAB = re.compile(r"(?m)^%pylab\b.*")
_PYLAB_IMPORTS = (
    "import numpy, matplotlib, numpy as np, matplotlib.pyplot as plt; from pylab import *; from numpy import *"
)
_PROMPT = re.compile(r"(?m)^(?:>>>|\.\.\.|In \[\d+\]:| *\.{3,}:)(?: |$)")
# `%magic`, `!command`, `?help`, `help?`, and their output assigned to a variable, to the end of the line.
_NOT_PYTHON = re.compile(r"([ \t]*+)(?:(?:[\w, ]++=[ \t]*+)?[%!]|\?|[\w.]++\?{1,2}[ \t]*$)(?:.*\\\n(?!\Z))*.*\n", re.M)
# What decides where a logical line ends. A string that is not closed ends with its line, a long one with the cell.
_TOKEN = re.compile(
    r"""\#[^\n]* | (\"""|''')(?:\\.|.)*?(?:\1|\Z) | (["'])(?:\\.|(?!\2)[^\n])*+\2? | \\\n | [][(){}\n]""", re.S | re.X
)
_STARTS_STATEMENT = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#]")


def python_of_cell(cell: str) -> str:
    """Blanks what only IPython understands, and each top-level statement with a syntax error, such as `cd ..`."""
    if _OTHER_LANGUAGE.match(cell):
        return _blank(cell)
    if cell.lstrip().startswith((">>> ", "In [")):  # IPython takes pasted prompts
        cell = _PROMPT.sub("", cell)
    lines = list(_logical_lines(_PYLAB.sub(_PYLAB_IMPORTS, _dedented(cell))))
    if _parses(code := "".join(lines)):
        return code
    return "".join(statement if _parses(statement) else _blank(statement) for statement in _statements(lines))


def _dedented(cell: str) -> str:
    """IPython drops the first line's indentation from all lines. Else the cell would join the block before it."""
    first = re.search(r"(?m)^([ \t]*+)[^\s#]", cell)
    return "".join(line.removeprefix(first[1]) for line in re.findall(r".*\n", cell)) if first and first[1] else cell


def _logical_lines(cell: str) -> Iterator[str]:
    """Only the start of a logical line can be a magic: inside a string or brackets, `%s` and `!=` are Python."""
    start = 0
    while start < len(cell):
        runner = _RUNNER.match(cell, start)
        if not runner and (magic := _NOT_PYTHON.match(cell, start)):
            # An indented line may be the only one of its block.
            yield (f"{magic[1]}pass" if magic[1] else "") + _blank(magic[0])
            start = magic.end()
        else:
            kept, start = (runner[1], runner.end()) if runner else ("", start)
            end = _end_of_line(cell, start)
            yield kept + cell[start:end]
            start = end


def _end_of_line(cell: str, start: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(cell, start):
        depth += (token[0] in ("(", "[", "{")) - (token[0] in (")", "]", "}"))
        if token[0] == "\n" and depth <= 0:
            return token.end()
    return len(cell)


def _statements(lines: list[str]) -> list[str]:
    """Groups logical lines into top-level statements."""
    statements: list[list[str]] = [[]]
    is_decorated = False
    for line in lines:
        if _STARTS_STATEMENT.match(line):
            if not is_decorated:
                statements.append([])
            is_decorated = line.startswith("@")
        statements[-1].append(line)
    return ["".join(statement) for statement in statements]


def _parses(code: str) -> bool:
    return not is_broken(parse(code.encode(errors="replace")), with_bodies=True)


def _blank(text: str) -> str:
    return "\n" * text.count("\n")
