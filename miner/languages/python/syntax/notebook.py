"""The Python code of a Jupyter notebook, in any version of nbformat that is JSON."""

import json
import re
from typing import Any

from apimine.corpora.limits import MAX_FILE, too_large
from apimine.languages.python.syntax.cells import python_of_cell

_PYTHON = re.compile(r"(?i)python|pyspark|pypy")
_KERNELS = {"ir": "R", "julia": "Julia"}  # by the start of a kernel's name, for files that name no language


def notebook_code(text: bytes) -> bytes:
    """Joins the code cells, with an empty line between them. What is not valid Python is blanked."""
    try:
        notebook = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the notebook is not valid JSON: {error}") from None
    try:
        cells = [(_source(cell), _is_python(_cell_language(cell))) for cell in _code_cells(notebook)]
    except (AttributeError, KeyError, TypeError):
        raise ValueError("the notebook has no list of cells") from None
    if not _is_python(language := _language(notebook)):
        raise ValueError(f"the notebook is in {' '.join(language.split())[:40]}, not Python")
    if sum(len(source) for source, _ in cells) > MAX_FILE:
        raise ValueError(f"the notebook's code is {too_large()}")
    blocks = (python_of_cell(source) if is_python else "\n" * source.count("\n") for source, is_python in cells)
    return "\n".join(blocks).encode(errors="replace")


def _code_cells(notebook: Any) -> list[Any]:
    sheets = notebook.get("worksheets", [notebook])
    return [cell for sheet in sheets for cell in sheet["cells"] if cell["cell_type"] == "code"]


def _source(cell: Any) -> str:
    """With LF line ends, and exactly one at the end."""
    if "input" in cell and isinstance(lines := cell["input"], list):
        source = "\n".join(str.removesuffix(line, "\n") for line in lines)  # format 3, whose lines may lack their ends
    else:
        source = "".join(cell.get("source") or cell.get("input") or cell.get("code") or "")  # formats 4, 3 and 1
    return re.sub(r"\r\n?", "\n", source.rstrip("\r\n")) + "\n"


def _language(notebook: Any) -> str:
    """Empty if the notebook does not say. The kernel comes first, since `language_info` is from the last run."""
    metadata = notebook.get("metadata")
    return (
        _text(metadata, "kernelspec", "language")
        or _KERNELS.get(re.split(r"[^a-z]", _text(metadata, "kernelspec", "name"))[0])
        or _text(metadata, "language_info", "name")
        or _text(metadata, "language")
    )


def _cell_language(cell: Any) -> str:
    return _text(cell, "language") or _text(cell, "metadata", "vscode", "languageId")


def _is_python(language: str) -> bool:
    return not language or _PYTHON.search(language) is not None


def _text(value: Any, *keys: str) -> str:
    """The string at this path in JSON; empty if there is none."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, str) else ""
