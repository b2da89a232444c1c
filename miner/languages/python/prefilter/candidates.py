"""Where in a file's text a use of an API can be, so that other functions are not lowered, nor other files parsed."""

import re
from bisect import bisect_left
from collections.abc import Collection
from functools import cache
from typing import NamedTuple

from apimine.languages.base import File, Providers
from apimine.languages.python.prefilter.skimming import NAME, Skim, occurrences, qualifier
from apimine.languages.python.resolve.aliases import new_names
from apimine.languages.python.resolve.fixtures import may_use_fixtures
from apimine.languages.python.resolve.inference import Inference
from apimine.languages.python.resolve.lookup import Lookup
from apimine.languages.python.resolve.targets import Targets
from apimine.languages.python.resolve.values import Class, Definition, Instance, Module

_CALLED = re.compile(rb"[\s)\\]*\(")
_PARAMETERS = re.compile(rb"def \w++\(([^()]{0,2000}+)")
_DECORATOR = re.compile(rb"@[ \w.]*$")
_DECLARES = re.compile(rb"(?: *class .*:)?[ \t]+(?:(?:async +)?def +)?")
_PROSE = re.compile(rb"""["'`]|[ \t]++(?!(?:and|as|async|else|for|from|if|in|is|not|or)\b)\w""")
_IMPORT = re.compile(rb"[ \t]*+(?:import|from)\b[\w .,(]*+")
_BASES = re.compile(rb"(?m)^[ \t]*+class\b[^:]{0,2000}")


class _Wanted(NamedTuple):
    """What the names in a query stand for."""

    apis: frozenset[str]
    packages: set[str]  # of the functions, if all are functions of modules
    are_methods: bool


class Candidates:
    def __init__(self, inference: Inference, targets: Targets, lookup: Lookup) -> None:
        self._inference = inference
        self._targets = targets
        self._lookup = lookup

    def places(self, file: File, code: bytes, words: Collection[str], apis: Collection[str]) -> list[int]:
        """The offsets of the names that may be uses, in order."""
        wanted = None if file.is_snippet or not apis else self._inference.memo.get(self._wanted, frozenset(apis))
        places = _places(code, words, only_calls="new" in words and bool(wanted and not wanted.packages))
        if places and wanted and wanted.packages:
            return self._of_functions(file, code, wanted, places)
        if wanted and wanted.are_methods:
            return [place for place in places if qualifier(code, place) or _is_declared(code, place)]
        return places

    def _wanted(self, apis: frozenset[str]) -> _Wanted:
        names = {api: api.rpartition(".") for api in sorted(apis)}
        holders = {api: self._lookup.value(names[api][0]) for api in names if self._lookup.is_qualified(api)}
        if any(api.endswith(".new") or type(self._lookup.value(api)) is Class for api in apis):
            return _Wanted(apis, set(), False)
        kinds = set(map(type, holders.values()))
        packages = {api.partition(".")[0] for api in holders} if kinds == {Module} else set()
        return _Wanted(apis, packages, bool(kinds) and kinds <= {Class, Instance})

    def _of_functions(self, file: File, code: bytes, wanted: _Wanted, places: list[int]) -> list[int]:
        """The places where the called name may be imported, at hand, or after a module that has the function."""
        skim = Skim(self._inference, file, code)
        is_at_hand = not wanted.packages.isdisjoint(["builtins", skim.module.name.partition(".")[0]])
        listed = _PARAMETERS.findall(code) if may_use_fixtures(file.path, code) else []
        parameters = set(NAME.findall(b" ".join(listed))) - {b"self"}

        own_names = {api.rpartition(".")[2].encode() for api in wanted.apis}

        @cache
        def may_be_function(*names: bytes) -> bool:
            if names[-1] not in own_names:
                return True  # an alias, which this file may define in any way
            if (is_at_hand and len(names) == 1) or (
                not skim.statements and names[0].decode(errors="replace") in wanted.packages
            ):
                return True
            if len(names) > 1 and names[0] in parameters:
                return True  # a fixture may give a module
            return any(self._may_fit(skim, *reading, wanted) for reading in skim.readings(list(names)))

        names = [name for place in places if (name := NAME.match(code, place)) and not code.endswith(b"def ", 0, place)]
        return [name.start() for name in names if may_be_function(*qualifier(code, name.start()), name[0])]

    def _may_fit(self, skim: Skim, start: Definition, steps: list[bytes], wanted: _Wanted) -> bool:
        if steps:
            holder = skim.value(start, steps[:-1])
            target = self._targets.member(holder, steps[-1].decode(errors="replace"), is_call=True)
        else:
            target = self._targets.defined(start, is_call=True)
        return any(f".{target.api}".endswith(f".{api}") for api in wanted.apis)


def near_providers(code: bytes, providers: Providers) -> list[int] | None:
    """The offsets of the names that can give an object of the class, in order. None if `self` may be one."""
    words = providers.bare_words.intersection(word.decode(errors="replace") for word in set(NAME.findall(code)))
    names = [re.escape(word.encode()) for word in sorted(words)]
    local = new_names(code, names) if names else []
    found = [
        use.start()
        for use in occurrences(code, names + local)
        if use[0] in local or use[0].decode() in providers.words or qualifier(code, use.start())
    ]
    headers = (header.span() for header in _BASES.finditer(code))
    return None if any(bisect_left(found, start) < bisect_left(found, end) for start, end in headers) else found


def _is_declared(code: bytes, at: int) -> bool:
    """Whether a name may be that of a method or attribute in a class body, and so an override."""
    return _DECLARES.fullmatch(code, code.rfind(b"\n", max(at - 200, 0), at) + 1, at) is not None


def _may_be_value(code: bytes, name: re.Match[bytes]) -> bool:
    """In prose, another word or a quote would follow. An import is no use."""
    line = code.rfind(b"\n", 0, name.start()) + 1
    return not _PROSE.match(code, name.end()) and not _IMPORT.fullmatch(code, line, name.start())


def _places(code: bytes, words: Collection[str], only_calls: bool) -> list[int]:
    """Where something of one of these names, or imported under another, may be used; in order."""
    if not words:
        return []
    names = [re.escape(word.encode()) for word in words]
    names += dict.fromkeys(new_names(code, names))
    if re.search(rb"class \w+\([^)]{0,200}\b(?:%b)\b" % b"|".join(names), code):
        names.append(b"__init__")  # which constructs the base class
    return [
        found.start()
        for found in occurrences(code, names)
        if _CALLED.match(code, found.end())
        or _DECORATOR.search(code, max(0, found.start() - 200), found.start())
        or (not only_calls and _may_be_value(code, found))
    ]
