"""Python's `Language`."""

from collections.abc import Iterator

from apimine.languages.base import Definition, Environment, File, Sources, Workspace
from apimine.languages.python.prefilter.imports import imported_as
from apimine.languages.python.syntax.declarations import EMPTY, ModuleData, declare_module
from apimine.languages.python.syntax.definitions import definitions
from apimine.languages.python.syntax.docstrings import describe
from apimine.languages.python.syntax.grammar import parse
from apimine.languages.python.syntax.notebook import notebook_code
from apimine.languages.python.workspace import PythonWorkspace


class Python:
    def code(self, path: str, text: bytes) -> bytes:
        return notebook_code(text) if path.lower().endswith(".ipynb") else text

    def declarations(self, file: File, code: bytes) -> ModuleData:
        return EMPTY if file.is_page else declare_module(parse(code))

    def definitions(self, file: File, declarations: ModuleData) -> Iterator[Definition]:
        return definitions(file.path, declarations)

    def describe(self, code: bytes, start: int, end: int) -> tuple[str, str]:
        return describe(code, start, end)

    def imported_as(self, code: bytes, name: str) -> set[str]:
        return imported_as(code, name)

    def workspace(self, sources: Sources, environment: Environment) -> Workspace:
        return PythonWorkspace(sources, environment)
