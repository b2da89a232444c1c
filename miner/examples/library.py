"""Tells the names that a reader of an example knows from those that are local to the mined project."""

import re
from functools import lru_cache
from typing import NamedTuple

from apimine.groum import form
from apimine.languages import LANGUAGES
from apimine.languages.naming import package_and_classes

_HIDDEN = re.compile(r"(?:^|\.)(?:_(?!_\w+__$)|(?:tests?|conftest)\.)")
_CLOSE = 3  # steps; a longer name counts inside a library only if so many are the API's own


class Library(NamedTuple):
    """The library that an API belongs to."""

    home: str | None  # where the API is declared; None for the platform
    depth: int  # how many steps of a package's name tell the library
    is_inside: bool = False  # the caller is the library itself, which also uses much that no client would

    def knows(self, name: str, origin: form.Origin) -> bool:
        """Whether a reader knows this class or function: the platform's, and for a library's API any library's."""
        if origin == "platform" or self.home is None:
            return origin == "platform"
        return _is_part(self, name) or (origin == "library" and not _HIDDEN.search(name))

    def knows_member(self, member: form.Target) -> bool:
        """A member may be declared deep in the library, and still be public under a shorter name."""
        if member.origin != "project" or self.home is None:
            return self.knows(member.api, member.origin)
        if _HIDDEN.match(member.name):
            return False
        home = member.declared_in or member.owner
        if package_and_classes(home)[1]:
            return _is_part(self, home) or (_agree(self.home, home, self.depth) and _is_part(self, member.owner))
        return home == self.home or _is_part(self, member.owner if member.name == "new" else member.api)


@lru_cache(maxsize=1024)
def library_of(called: form.Target, language: str, asked: str = "") -> Library:
    """The library that declares the called member; if that overrides the `asked` API, the library of that API."""
    depth = LANGUAGES[language].library_depth
    if called.origin == "platform":
        return Library(None, depth)
    home = called.declared_in or called.owner
    original = asked_class(called, asked)
    if original == called.owner or _agree(home, original, depth):
        return Library(home, depth, called.origin == "project")
    return Library(original, depth)


def asked_class(called: form.Target, asked: str) -> str:
    """The class that was asked about, of which the call's receiver may be a subclass."""
    return next((name for name in called.supertypes if asked in (name, f"{name}.{called.name}")), called.owner)


@lru_cache(maxsize=1 << 14)
def _is_part(library: Library, name: str) -> bool:
    """Whether a class or function is a public part of the library, or as private as the API's own home."""
    home = library.home or ""
    if name == home or (name.startswith(f"{home}.") and not _HIDDEN.search(name, len(home))):
        return True
    is_remote = library.is_inside and name.count(".") >= _CLOSE
    return not _HIDDEN.search(name) and _agree(home, name, _CLOSE if is_remote else library.depth)


@lru_cache(maxsize=1 << 14)
def _agree(left: str, right: str, depth: int) -> bool:
    packages = [package_and_classes(name)[0].split(".") for name in (left, right)]
    depth = min(*map(len, packages), depth)
    return packages[0][:depth] == packages[1][:depth]
