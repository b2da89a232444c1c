"""Masks a function, a snippet or a declaration."""

from apimine.groum.form import Constant
from apimine.index.snippet import analysed
from apimine.index.uses import Site
from apimine.index.view import deep_recursion
from apimine.languages import style_of
from apimine.languages.base import Documentation
from apimine.redaction.flow import secret_constants
from apimine.redaction.text import Edits, mask_literal, mask_prose, mask_text, mask_texts, masked


def masks(site: Site, start: int, end: int) -> Edits:
    """The replacements for the strings, numbers and comments between two offsets of `site.code`."""
    code = site.code[start:end]
    texts = mask_texts(code, style_of(site.language).texts(code))
    edits = {start + first: (start + last, text) for first, last, text in texts}
    for secret in secret_constants(site.function.body):
        if start <= secret.start < end:
            edits[secret.start] = secret.end, mask_literal(secret.text)
    return edits


def is_safe_to_quote(literal: str) -> bool:
    """Whether the text of a literal alone gives no sign of a secret."""
    return mask_text(literal) == literal


def masked_snippet(language: str, code: bytes) -> bytes:
    secrets: list[Constant] = []
    with deep_recursion():
        for function in analysed(language, code):
            secrets += secret_constants(function.body)
    return masked(code, style_of(language).texts(code), secrets)


def masked_declaration(language: str, declaration: str) -> str:
    """A parameter's default can be a secret."""
    code = declaration.encode()
    return masked(code, style_of(language).texts(code), ()).decode() if "=" in declaration else declaration


def shown_documentation(language: str, entry: Documentation) -> Documentation:
    signature = masked_declaration(language, entry.signature)
    return entry._replace(signature=signature, summary=mask_prose(entry.summary), details="")
