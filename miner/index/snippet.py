"""Analyses a piece of code that belongs to no corpus."""

from typing import Any

from apimine.groum.form import Function
from apimine.languages import front_end
from apimine.languages.base import Environment, File


class _Alone:
    """The `Sources` of one snippet."""

    files = (File(0, "snippet", "snippet", True),)

    def __init__(self, language: str, code: bytes) -> None:
        self.language = language
        self.code = code

    def text(self, file: File) -> bytes:
        return self.code

    def declarations(self, file: File) -> Any:
        return front_end(self.language).declarations(file, self.code)


def analysed(language: str, code: bytes) -> list[Function]:
    workspace = front_end(language).workspace(_Alone(language, code), Environment())
    return workspace.analyse(_Alone.files[0], detailed=True).functions
