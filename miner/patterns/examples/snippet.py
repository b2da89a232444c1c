"""Analyses and masks a piece of code that belongs to no corpus."""

from typing import Any

from apimine.groum.form import Constant, Function
from apimine.index.view import deep_recursion
from apimine.languages import front_end, style_of
from apimine.languages.base import Documentation, Environment, File
from apimine.patterns.examples.masking import mask_prose, masked
from apimine.patterns.examples.outline import Outline
from apimine.patterns.examples.secrets import secret_constants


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


def masked_snippet(language: str, code: bytes) -> bytes:
    secrets: list[Constant] = []
    with deep_recursion():
        for function in analysed(language, code):
            secrets += secret_constants(Outline(function.body))
    return masked(code, style_of(language).texts(code), secrets)


def masked_declaration(language: str, declaration: str) -> str:
    """A parameter's default can be a secret."""
    code = declaration.encode()
    return masked(code, style_of(language).texts(code), ()).decode() if "=" in declaration else declaration


def shown_documentation(language: str, entry: Documentation) -> Documentation:
    signature = masked_declaration(language, entry.signature)
    return entry._replace(signature=signature, summary=mask_prose(entry.summary), details="")
