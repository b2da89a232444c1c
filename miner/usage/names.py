"""Short names for calls and types, and the words in identifiers."""

import re
from functools import cache, lru_cache

from apimine.groum import form
from apimine.languages import LANGUAGES
from apimine.languages.naming import package_and_classes

_IDENTIFIER = re.compile(rb"[A-Za-z][A-Za-z_]+")
_WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Za-z][a-z]+")
_SINGLE_QUOTED = re.compile(r"[A-Za-z]*('{3}|')[^']*\1")  # with no apostrophe inside
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|(?<!s)s)$")


def short_name(action: form.Use, language: str) -> str:
    """`readLine`, `new File`, `Paths.get`. Without a receiver's type, so that unresolved calls match resolved ones."""
    if action.target.is_class:
        return simple_name(action.target.owner.removeprefix(f"{LANGUAGES[language].prelude}."))
    return action.target.name if action.receiver else _static_name(action.target.owner, action.target.name, language)


@lru_cache(1 << 14)
def _static_name(owner: str, name: str, language: str) -> str:
    row = LANGUAGES[language]
    holder = "" if owner == row.prelude else simple_name(owner.removeprefix(f"{row.prelude}."))
    if name == "new":
        return row.construction.format(holder).removesuffix("()")
    return f"{holder}.{name}" if holder else name


@cache
def simple_name(owner: str) -> str:
    """A class with those around it but without its package; the end of a module's name."""
    return package_and_classes(owner)[1] or ".".join(owner.split(".")[-2:])


@lru_cache(maxsize=1024)
def overload_of(target: form.Target) -> str:
    """`read(char[], int, int)`; empty if the overload is unknown."""
    if target.parameters is None:
        return ""
    name = target.owner.rpartition(".")[2] if target.name == "new" else target.name
    return f"{name}({', '.join(kind.rpartition('.')[2] for kind in target.parameters)})"


def double_quoted(constant: form.Constant) -> str:
    """One spelling for `''` and `""`."""
    is_text = constant.kind == "string" and not (constant.type and constant.type.name == "char")
    is_plain = '"' not in constant.text and _SINGLE_QUOTED.fullmatch(constant.text)
    return constant.text.replace("'", '"') if is_text and is_plain else constant.text


def with_article(noun: str) -> str:
    return f"{'an' if noun.lstrip('`')[0] in 'AEIOaeio' else 'a'} {noun}"


def words_of(identifier: str) -> list[str]:
    """`readHTTPHeaders` gives `read`, `http`, `headers`."""
    return [word.lower() for word in _WORD.findall(identifier)]


def stem(word: str) -> str:
    return _ENDING.sub("", word).removesuffix("e") or word


@lru_cache(1 << 16)
def stems_of(identifier: str | bytes) -> tuple[str, ...]:
    return tuple(map(stem, words_of(identifier if isinstance(identifier, str) else identifier.decode())))


def stems_in(code: bytes) -> dict[str, None]:
    """The distinct stems in some code, in order."""
    return {each: None for identifier in _IDENTIFIER.findall(code) for each in stems_of(identifier)}
