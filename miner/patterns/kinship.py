"""How the code around a call is related to the API: as part of the same library, or as a subclass."""

import re
from functools import lru_cache
from typing import NamedTuple

from apimine.groum import form
from apimine.index.uses import Site
from apimine.languages import LANGUAGES

_CLASS = re.compile(r"(?:^|\.)_*[A-Z]")
_HIDDEN = re.compile(r"(?:^|\.)(?:_(?!_\w+__$)|(?:tests?|conftest)\.)")
_SUPER = re.compile(rb"super(?:\s*\([\w\s,.]*\))?\s*\.\s*|(?=super\b)")
_CLOSE = 3  # steps; a longer name counts inside a library only if so many are the API's own
_MOST_CALLS = 10  # of one usage


class Library(NamedTuple):
    """The library that an API belongs to."""

    home: str | None  # where the API is declared; None for the platform, which is everybody's
    depth: int
    is_inside: bool = False  # the caller is the library itself, which also uses much that no client would

    def has(self, name: str) -> bool:
        """Whether a class or function is a public part of it, or as private as the API's own home."""
        return _has(self, name)

    def offers(self, member: form.Target) -> bool:
        """A member may be declared deep in the library, and still be public under a shorter name."""
        if self.home is None or _HIDDEN.match(member.name):
            return False
        home = member.declared_in or member.owner
        if _CLASS.search(home):
            return self.has(home) or (_agree(self.home, home, self.depth) and self.has(member.owner))
        return home == self.home or self.has(member.owner if member.name == "new" else member.api)


def library_of(called: form.Target, language: str, asked: str = "") -> Library:
    """Of the API that was asked for, if the call is of a client's override of it."""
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
def _has(library: Library, name: str) -> bool:
    home = library.home
    if home is None:
        return False
    if name == home or (name.startswith(f"{home}.") and not _HIDDEN.search(name, len(home))):
        return True
    is_remote = library.is_inside and name.count(".") >= _CLOSE
    return not _HIDDEN.search(name) and _agree(home, name, _CLOSE if is_remote else library.depth)


@lru_cache(maxsize=1 << 14)
def _agree(left: str, right: str, depth: int) -> bool:
    packages = [_CLASS.split(name, 1)[0].split(".") for name in (left, right)]
    depth = min(*map(len, packages), depth)
    return packages[0][:depth] == packages[1][:depth]


def through_super(code: bytes, call: form.Call) -> bool:
    lead = _SUPER.match(code, call.start)
    return lead is not None and lead.end() == call.at and call.target.api != "builtins.super.new"


def _initialises_base(call: form.Call) -> bool:
    """As in `Thread.__init__(self)`."""
    first = call.arguments[0] if call.target.name == "__init__" and call.arguments else None
    return isinstance(first, form.Read) and first.variable.kind == "this"


def inherited_call(site: Site) -> form.Call | None:
    """The usage's call through `super`, if the function itself makes one."""
    for node in site.calls[:_MOST_CALLS]:
        call = node.source
        if isinstance(call, form.Call) and (through_super(site.code, call) or _initialises_base(call)):
            is_own = not call.is_reference and all(control.label != "CLOSURE" for control, _ in node.controls())
            return call if is_own and (call.target.name == "new" or site.function.name.isidentifier()) else None
    return None
