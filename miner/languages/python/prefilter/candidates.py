"""Where in a file's text a call of an API can be, so that other functions are not lowered, nor other files parsed."""

import re
from collections.abc import Collection
from functools import cache
from typing import NamedTuple

from apimine.languages.base import File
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
_ATTRIBUTE = re.compile(rb"\.[\s\\]*+([\w\x80-\xff]++)")


class _Wanted(NamedTuple):
    """What the names in a query stand for."""

    apis: frozenset[str]
    packages: set[str]  # of the functions, if all are functions of modules
    are_methods: bool
    classes: list[tuple[str, Class]]  # by their last names; empty unless all their members are known
    vague: list[bytes]  # the last names of those that are not qualified, and so may fit classes that nobody listed


class Candidates:
    def __init__(self, inference: Inference, targets: Targets, lookup: Lookup) -> None:
        self._inference = inference
        self._targets = targets
        self._lookup = lookup

    def places(
        self, file: File, code: bytes, words: Collection[str] | None, apis: Collection[str], leads: Collection[str]
    ) -> list[int] | None:
        """The offsets of the names that may be called, in order; None for anywhere."""
        wanted = None if file.is_snippet or not apis else self._inference.memo.get(self._wanted, frozenset(apis))
        if words is None:
            return self._on_classes(file, code, wanted, leads) if wanted and wanted.classes else None
        places = _calls(code, words)
        if places and wanted and wanted.packages:
            return self._of_functions(file, code, wanted, places)
        return [place for place in places if qualifier(code, place)] if wanted and wanted.are_methods else places

    def _wanted(self, apis: frozenset[str]) -> _Wanted:
        names = {api: api.rpartition(".") for api in sorted(apis)}
        holders = {api: self._lookup.value(names[api][0]) for api in names if self._lookup.is_qualified(api)}
        classes = [(names[api][2], cls) for api in holders if type(cls := self._lookup.value(api)) is Class]
        vague = [re.escape(names[api][2].encode()) for api in names if api not in holders]
        if classes or any(api.endswith(".new") for api in apis):
            is_known = len(classes) == len(holders) and all(self._shows_its_calls(cls) for _, cls in classes)
            return _Wanted(apis, set(), False, classes if is_known else [], vague)
        kinds = set(map(type, holders.values()))
        packages = {api.partition(".")[0] for api in holders} if kinds == {Module} else set()
        return _Wanted(apis, packages, bool(kinds) and kinds <= {Class, Instance}, [], vague)

    def _shows_its_calls(self, cls: Class) -> bool:
        """Whether every call on it is written with the name of a known member."""
        is_open = any(ancestor.is_opaque for ancestor in self._inference.hierarchy(cls).ancestors)
        return not is_open and not self._inference.member_of(cls, "__call__")

    def _of_functions(self, file: File, code: bytes, wanted: _Wanted, places: list[int]) -> list[int]:
        """The places where the called name may be imported, at hand, or after a module that has the function."""
        skim = Skim(self._inference, file, code)
        is_at_hand = not wanted.packages.isdisjoint(["builtins", skim.module.name.partition(".")[0]])
        listed = _PARAMETERS.findall(code) if may_use_fixtures(file.path, code) else []
        parameters = set(NAME.findall(b" ".join(listed))) - {b"self"}

        @cache
        def may_be_function(*names: bytes) -> bool:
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

    def _on_classes(self, file: File, code: bytes, wanted: _Wanted, leads: Collection[str]) -> list[int] | None:
        """Constructions and calls of members, if the file can come by an instance."""
        skim = Skim(self._inference, file, code)
        names = {name for name, cls in wanted.classes if skim.names_class(name.encode(), cls)}
        if not names and occurrences(code, wanted.vague):
            return None
        attributes = set(_ATTRIBUTE.findall(code))
        # What another file declares arrives by an import or as an attribute, unless it is built in like `open`.
        arriving = attributes.union(skim.statements)
        present = [lead for lead in map(str.encode, sorted(leads)) if lead in code]
        built_in = [lead for lead in present if lead.decode() in self._inference.builtins.names]
        arrives = (lead in arriving or skim.meanings(lead) for lead in present)
        if not (names or any(arrives) or occurrences(code, built_in)):
            return []
        # Nearly every file calls some `__init__`; `_calls` takes those of the classes' own subclasses.
        written = [name.decode(errors="replace") for name in sorted(attributes - {b"__init__"})]
        members = [n for n in written if any(self._inference.class_member(cls, n)[1] for _, cls in wanted.classes)]
        return sorted([*_calls(code, names), *(place for place in _calls(code, members) if qualifier(code, place))])


def _calls(code: bytes, words: Collection[str]) -> list[int]:
    """Where something of one of these names, or imported under another, may be called; in order."""
    if not words:
        return []
    names = [re.escape(word.encode()) for word in words]
    names += dict.fromkeys(new_names(code, names))
    if re.search(rb"class \w+\([^)]{0,200}\b(?:%b)\b" % b"|".join(names), code):
        names.append(b"__init__")  # which constructs the base class
    return [
        found.start()
        for found in occurrences(code, names)
        if _CALLED.match(code, found.end()) or _DECORATOR.search(code, max(0, found.start() - 200), found.start())
    ]
