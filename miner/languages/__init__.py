"""The table of languages. A front end is imported only when its language is needed."""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from apimine.languages.naming import PAGE_SUFFIXES

if TYPE_CHECKING:
    from apimine.languages.base import Language
    from apimine.languages.kinds import Kinds
    from apimine.languages.style import Style
    from apimine.languages.vocabulary import Vocabulary


class Row(NamedTuple):
    suffixes: tuple[str, ...]  # `#!name` is for scripts; see `corpora/scripts.py`
    has_overloads: bool
    has_classpath: bool  # else its libraries are on the Python path
    prelude: str  # the package or module whose names need no import
    library_depth: int  # how many steps of a package's name tell its library: `org.apache.commons`, `django`
    construction: str  # how a class's constructor is named to a reader
    top_type: str  # the class that all others extend
    has_aliases: bool = False  # an import can give a module or a class another name
    unwritten_prefix: str = ""  # of qualified names, which nobody writes in code or documentation
    keywords: tuple[tuple[str, str], ...] = ()  # its own words for those of the shared form

    @property
    def listed(self) -> tuple[str, ...]:
        return self.suffixes + PAGE_SUFFIXES


LANGUAGES = {
    "java": Row(
        (".java", "#!java"),
        has_overloads=True,
        has_classpath=True,
        prelude="java.lang",
        library_depth=3,
        construction="new {}",
        top_type="java.lang.Object",
    ),
    "python": Row(
        (".py", ".pyi", ".pyw", ".ipynb", "#!python"),
        has_overloads=False,
        has_classpath=False,
        prelude="builtins",
        library_depth=1,
        construction="{}()",
        top_type="builtins.object",
        has_aliases=True,
        unwritten_prefix="builtins.",
        keywords=(("throw", "raise"), ("catch", "except"), ("switch", "match")),
    ),
}


def front_end(name: str) -> "Language":
    language: Language = import_module(f"apimine.languages.{name}").LANGUAGE
    return language


def kinds_of(name: str) -> "Kinds":
    found: Kinds = import_module(f"apimine.languages.{name}.kinds").KINDS
    return found


def standard_names(name: str) -> list[str]:
    """What a query for the language's own library may start with."""
    found: list[str] = import_module(f"apimine.languages.{name}.standard").names()
    return found


def style_of(name: str) -> "Style":
    found: Style = import_module(f"apimine.languages.{name}.render.style").STYLE
    return found


def vocabulary_of(name: str) -> "Vocabulary":
    found: Vocabulary = import_module(f"apimine.languages.{name}.vocabulary").VOCABULARY
    return found
