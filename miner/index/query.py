"""What a user asks for, and which calls answer to it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from apimine.errors import ApimineError
from apimine.groum import form
from apimine.groum.form import Function, Target
from apimine.languages.base import Declared
from apimine.languages.naming import is_class_name

UNRESOLVED = ""  # stands for the API of a call whose receiver's type is unknown
MAX_LENGTH = 1000

_INITIALISERS = ("<init>", "__init__")  # other spellings of `new`
CONSTRUCTIONS = ("new", *_INITIALISERS)
_NAME = r"[^\W\d]\w*"
_QUERY = re.compile(rf"(?P<new>new\s+)?(?P<name>{_NAME}(?:\.{_NAME})*)\s*")
_TYPE = re.compile(rf"(?!(?:true|false|null|True|False|None)$){_NAME}(?:[\w.$\s]|\[\s*\])*")
_TOKEN = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(?<=\w)<[\w\s.,?&<>\[\]]*>|.""", re.DOTALL)
KEYWORD = re.compile(rf"({_NAME})\s*=(?!=)\s*(.*)", re.DOTALL)


@dataclass(frozen=True)
class Query:
    name: str  # dotted
    parameters: tuple[str, ...] | None = None  # of one overload
    arguments: tuple[str, ...] = ()  # what stands in the parentheses, as written; it may be those parameters

    @classmethod
    def parse(cls, text: str) -> "Query":
        head, bracket, tail = text.strip().removeprefix("@").removesuffix(";").partition("(")
        plain = re.sub(r"#|::|(?<=\w)\$(?=[A-Z])", ".", head if len(text) <= MAX_LENGTH else "")
        plain = re.sub(rf"\.(?:{'|'.join(_INITIALISERS)})", ".new", plain)
        found = _QUERY.fullmatch(_without_generics(plain))
        arguments = split_arguments(bracket + tail) if found and bracket else ()
        if found is None or arguments is None:
            words = ", or give the words to `apimine search`" * (" " in head.strip())
            raise ApimineError(f"{text[:80]!r} is not an API name; write it like FileReader.read or json.dumps{words}")
        parts = found["name"].split(".")
        if found["new"]:
            parts.append("new")
        elif len(parts) > 1 and parts[-1] == parts[-2] and "#" in head:  # Javadoc's spelling of a constructor
            parts[-1] = "new"
        types = list(map(_without_generics, arguments))
        are_types = bracket and all(map(_TYPE.fullmatch, types))
        return cls(".".join(parts), tuple(map(_type_of, types)) if are_types else None, arguments)

    @property
    def owner(self) -> str:
        return self.name.rpartition(".")[0]

    @property
    def member(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def overload(self) -> str:
        return "" if self.parameters is None else f"({', '.join(self.parameters)})"

    def __str__(self) -> str:
        return self.name + self.overload


def split_arguments(text: str) -> tuple[str, ...] | None:
    """`a` and `on=["b", "c"]` from `(a, on=["b", "c"])`. None unless the text is one list in parentheses."""
    items, depth, tokens = [""], 0, _TOKEN.findall(text)
    for token in tokens[1:-1]:
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        if depth < 0:
            return None
        if token == "," and not depth:
            items.append("")
        else:
            items[-1] += token
    is_closed = not depth and tokens[:1] == ["("] and tokens[-1:] == [")"]
    return tuple(item.strip() for item in items if item.strip()) if is_closed else None


def _without_generics(text: str) -> str:
    for _ in range(text.count("<")):
        text = re.sub(r"<[^<>]*>", "", text)
    return text


def _type_of(parameter: str) -> str:
    """`char[]` from `final char buffer[]`."""
    written = parameter.replace("...", "[]")
    return re.sub(r"\bfinal\b|[\[\]]", " ", written + " ?").split()[0] + "[]" * written.count("[")


def ends_with(qualified: str, name: str) -> bool:
    return qualified == name or qualified.endswith("." + name)


class Use(NamedTuple):
    """All that a query needs to know of a call. The index stores these."""

    target: Target
    has_receiver: bool  # a variable that is called, as in `write(text)`, is no object with a method of that name
    is_reference: bool
    arguments: int  # counted only where the target is unknown
    is_internal: bool = False  # inside the class or module that has the API; set only in the index
    is_documentation: bool = False  # in a docstring or a page; set only in the index

    @property
    def is_resolved(self) -> bool:
        return bool(self.target.owner) and self.target.origin != "unknown"


def use_of(call: form.Use) -> Use:
    target, receiver = call.target, call.receiver
    arguments = len(call.arguments) if target.origin == "unknown" else 0
    return Use(target, receiver is not None and receiver.end <= call.at, call.is_reference, arguments)


def is_inside(function: Function, owners: Sequence[str]) -> bool:
    """Whether the function belongs to one of these classes or modules, or to a class in it. A submodule is outside."""
    for owner in owners:
        if owner and function.owner.startswith(owner):
            rest = function.owner[len(owner) :]
            if not rest or (rest[0] == "." and is_class_name(rest[1:])):
                return True
    return False


@dataclass(frozen=True)
class Matcher:
    """Files each call under the API that the query reaches it by."""

    query: Query
    declared: frozenset[str]  # what the front end takes the name to mean
    is_class: bool
    is_function: bool = False  # of a module, so that no call on an object can be it
    include_unresolved: bool = False

    @classmethod
    def of(cls, query: Query, lookup: Callable[[str], Sequence[Declared]]) -> "Matcher":
        declared = lookup(query.name)
        members = frozenset(item.api for item in declared if item.kind == "member")
        if members or query.parameters is not None:
            holders = (lookup(api.rpartition(".")[0]) for api in sorted(members))
            is_function = bool(members) and all([item.kind for item in found] == ["module"] for found in holders)
            return cls(query, members, False, is_function)
        return cls(query, frozenset(item.api for item in declared), bool(declared) or is_class_name(query.member))

    @property
    def words(self) -> set[str]:
        """One of these stands in every file that names the API."""
        names = [name.removesuffix(".new") for name in (self.query.name, *self.declared)]
        return {name.rpartition(".")[2] for name in names}

    @cached_property
    def called_names(self) -> set[str]:
        """A call of a member that the query reaches has a target of one of these names."""
        names = {name.rpartition(".")[2] for name in (self.query.name, *self.declared)}
        return names.union(_INITIALISERS) if self.query.member == "new" else names

    @property
    def names(self) -> frozenset[str]:
        """The APIs that a prefilter must keep; none if it must keep every namesake."""
        return frozenset(() if self.include_unresolved and not self.is_class else {*self.declared, self.query.name})

    @property
    def identity(self) -> object:
        """The same in every process."""
        return self.query, sorted(self.declared), self.include_unresolved

    def concerns(self, target: Target) -> bool:
        """A quick test that every use and every namesake passes."""
        if (self.is_class or target.is_class) and self._first((target.owner, *target.supertypes), ""):
            return True
        return target.name in self.called_names

    def takes(self, api: str | None) -> bool:
        """Whether a result of `match` counts as a use."""
        return api is not None and (api != UNRESOLVED or self.include_unresolved)

    def is_namesake(self, call: Use) -> bool:
        """Whether a call that does not match is worth suggesting. Prefilters drop the others."""
        target = call.target
        if self.is_function or target.name != self.query.member or not target.is_call:
            return False
        return target.name != "new" or target.owner.rpartition(".")[2] in self.words

    def spelt(self, target: Target) -> str:
        """With its overload, if the query has one."""
        is_plain = target.parameters is None or not self.query.overload
        return target.api if is_plain else f"{target.api}({', '.join(target.parameters or ())})"

    def is_internal(self, api: str, function: Function, target: Target) -> bool:
        """Whether a call of the API is part of the API's own code, and so no use of it."""
        owner = api if self.is_class or target.is_class else api.rpartition(".")[0]
        # On a subtype, the member may be declared by a client's override.
        is_own_member = self.is_function or target.owner == owner
        return is_inside(function, (owner, target.declared_in) if is_own_member else (owner,))

    def match(self, call: Use) -> str | None:
        """The API, `UNRESOLVED`, or None for a call of something else."""
        target = call.target
        if target.is_class:  # `typing.Generic` is one too, though it is declared as a variable
            return self._first((target.owner, *target.supertypes), "")
        if self.is_class and not target.is_call:
            # An override is part of its subtype. A subclass's constants and attributes say little of its base.
            found = None if target.kind == "override" else self._first((target.owner,), "")
            return found or (None if self.declared else self._first((target.owner,), "." + target.name))
        if self.is_class:
            found = self._first((target.owner, *target.supertypes), "")
            # Nothing declares the name, so it may also be a function that is spelt like a class.
            return found or (None if self.declared else self._first((target.owner,), "." + target.name))
        if target.name in _INITIALISERS and self.query.member == "new":  # a subclass constructs its base
            return self._first((target.owner,), ".new")
        if target.name != self.query.member and target.api not in self.declared:
            return None
        if (fits := self._has_parameters(call)) is False:
            return None
        supertypes = () if target.kind == "anonymous" else target.supertypes  # constructors are not inherited
        found = self._first((target.owner, *supertypes), "." + target.name)
        return (found if fits else None) or (UNRESOLVED if found or self._may_be(call) else None)

    def is_in_doubt(self, call: Use) -> bool:
        """Whether an unresolved call counts as left out, in a file whose imports are all there."""
        return not self.is_function and (call.has_receiver or bool(call.target.owner))

    def _first(self, owners: Sequence[str], member: str) -> str | None:
        for owner in filter(None, owners):
            api = owner + member
            # The bare name of a function, such as `open`, does not mean every method of that name.
            if api in self.declared or (ends_with(api, self.query.name) and (self.query.owner or not self.is_function)):
                return api
        return None

    def _may_be(self, call: Use) -> bool:
        target = call.target
        if not target.owner:  # but a construction always names its class
            return self.query.member != "new" or self.is_function
        if not target.is_call and (call.has_receiver or self.query.parameters is not None):
            return False
        if target.origin != "unknown":
            return False
        if not call.has_receiver:  # a static call or a construction names its class
            return ends_with(self.query.name, target.api)
        # Any unknown class may extend another unknown one; of a known class, only one named after it is likely to.
        return not self.declared or target.owner.endswith(self.query.owner.rpartition(".")[2])

    def _has_parameters(self, call: Use) -> bool | None:
        """None if that turns on an argument of unknown type."""
        wanted, actual, given = self.query.parameters, call.target.parameters, call.target.argument_types
        if wanted is None:
            return True
        if given is not None and call.target.origin != "unknown":
            # Arguments of exactly the parameters' types pick that overload, whichever others there are.
            pairs = zip(given, wanted, strict=False)
            is_like = len(given) == len(wanted) and all(not type or ends_with(type, name) for type, name in pairs)
            return is_like and (all(given) or None)
        if actual is None:
            return call.target.origin == "unknown" and call.arguments == len(wanted)
        return len(actual) == len(wanted) and all(map(ends_with, actual, wanted))
