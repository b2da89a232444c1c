"""The Java front end."""

from typing import Any

from apimine.languages.base import Environment, File, Language, Sources, Workspace
from apimine.languages.java.render.javadoc import describe
from apimine.languages.java.syntax.declarations import file_record
from apimine.languages.java.syntax.outline import declarations_tree
from apimine.languages.java.workspace import JavaWorkspace


class Java:
    def code(self, path: str, text: bytes) -> bytes:
        return b"//" + text[2:] if text.startswith(b"#!") else text

    def declarations(self, file: File, code: bytes) -> Any:
        if file.is_snippet:  # no other file may see them
            return "", [], {}
        return file_record(declarations_tree(code), code)

    def describe(self, code: bytes, start: int, end: int) -> tuple[str, str]:
        return describe(code, start, end)

    def workspace(self, sources: Sources, environment: Environment) -> Workspace:
        return JavaWorkspace(sources, environment)


LANGUAGE: Language = Java()
