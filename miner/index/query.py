"""What a user asks for, and which calls answer to it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from apimine.errors import ApimineError
from apimine.groum.form import Call
from apimine.languages.base import Declared

UNRESOLVED = ""  # stands for the API of a call whose receiver's type is unknown
MAX_LENGTH = 1000

_INITIALISERS = ("<init>", "__init__")  # other spellings of `new`
_NAME = r"[^\W\d]\w*"
_QUERY = re.compile(rf"(?P<new>new\s+)?(?P<name>{_NAME}(?:\.{_NAME})*)\s*(?:\((?P<parameters>[^()]*)\))?;?")


@dataclass(frozen=True)
class Query:
    name: str  # dotted
    parameters: tuple[str, ...] | None = None  # of one overload

    @classmethod
    def parse(cls, text: str) -> "Query":
        plain = re.sub(r"#|::|(?<=\w)\$(?=[A-Z])", ".", text.strip() if len(text) <= MAX_LENGTH else "")
        plain = re.sub(rf"\.(?:{'|'.join(_INITIALISERS)})", ".new", plain)
        for _ in range(plain.count("<")):
            plain = re.sub(r"<[^<>]*>", "", plain)
        found = _QUERY.fullmatch(plain)
        if found is None:
            words = ", or give the words to `apimine search`" * (" " in text.strip())
            raise ApimineError(f"{text[:80]!r} is not an API name; write it like FileReader.read or json.dumps{words}")
        parts = found["name"].split(".")
        if found["new"]:
            parts.append("new")
        elif len(parts) > 1 and parts[-1] == parts[-2] and "#" in text:  # Javadoc's spelling of a constructor
            parts[-1] = "new"
        listed = found["parameters"]
        parameters = None if listed is None else tuple(_type_of(item) for item in listed.split(",") if item.strip())
        return cls(".".join(parts), parameters)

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


def _type_of(parameter: str) -> str:
    """`char[]` from `final char buffer[]`."""
    written = parameter.replace("...", "[]")
    return re.sub(r"\bfinal\b|[\[\]]", " ", written + " ?").split()[0] + "[]" * written.count("[")


def ends_with(qualified: str, name: str) -> bool:
    return qualified == name or qualified.endswith("." + name)


def has_receiver(call: Call) -> bool:
    """A variable that is called, as in `write(text)`, is no object with a method of that name."""
    return call.receiver is not None and call.receiver.end <= call.at


@dataclass(frozen=True)
class Matcher:
    """Files each call under the API that the query reaches it by."""

    query: Query
    declared: frozenset[str]  # what the front end takes the name to mean
    is_class: bool
    is_function: bool = False  # of a module, so that no call on an object can be it

    @classmethod
    def of(cls, query: Query, lookup: Callable[[str], Sequence[Declared]]) -> "Matcher":
        declared = lookup(query.name)
        members = frozenset(item.api for item in declared if item.kind == "member")
        if members or query.parameters is not None:
            holders = (lookup(api.rpartition(".")[0]) for api in sorted(members))
            is_function = bool(members) and all([item.kind for item in found] == ["module"] for found in holders)
            return cls(query, members, False, is_function)
        return cls(query, frozenset(item.api for item in declared), bool(declared) or query.member[0].isupper())

    @property
    def words(self) -> set[str]:
        """One of these stands in every file that names the API."""
        names = [name.removesuffix(".new") for name in (self.query.name, *self.declared)]
        return {name.rpartition(".")[2] for name in names}

    @property
    def called_names(self) -> set[str]:
        """A call of a member that the query reaches has a target of one of these names."""
        names = {name.rpartition(".")[2] for name in (self.query.name, *self.declared)}
        return names.union(_INITIALISERS) if self.query.member == "new" else names

    def match(self, call: Call) -> str | None:
        """The API, `UNRESOLVED`, or None for a call of something else."""
        target = call.target
        if self.is_class:
            found = self._first((target.owner, *target.supertypes), "")
            # Nothing declares the name, so it may also be a function that is spelt like a class.
            return found or (None if self.declared else self._first((target.owner,), "." + target.name))
        if target.name in _INITIALISERS and self.query.member == "new":  # a subclass constructs its base
            return self._first((target.owner,), ".new")
        if target.name != self.query.member and target.api not in self.declared:
            return None
        if not self._has_parameters(call):
            return None
        found = self._first((target.owner, *target.supertypes), "." + target.name)
        return found or (UNRESOLVED if self._may_be(call) else None)

    def is_in_doubt(self, call: Call) -> bool:
        """Whether an unresolved call counts as left out, in a file whose imports are all there."""
        return not self.is_function and (has_receiver(call) or bool(call.target.owner))

    def _first(self, owners: Sequence[str], member: str) -> str | None:
        for owner in filter(None, owners):
            api = owner + member
            # The bare name of a function, such as `open`, does not mean every method of that name.
            if api in self.declared or (ends_with(api, self.query.name) and (self.query.owner or not self.is_function)):
                return api
        return None

    def _may_be(self, call: Call) -> bool:
        target = call.target
        if not target.owner:
            return True
        if target.origin != "unknown":
            return False
        if not has_receiver(call):  # a static call or a construction names its class
            return ends_with(self.query.name, target.api)
        # Any unknown class may extend another unknown one; of a known class, only one named after it is likely to.
        return not self.declared or target.owner.endswith(self.query.owner.rpartition(".")[2])

    def _has_parameters(self, call: Call) -> bool:
        wanted, actual = self.query.parameters, call.target.parameters
        if wanted is None:
            return True
        if actual is None:
            return call.target.origin == "unknown" and len(call.arguments) == len(wanted)
        return len(actual) == len(wanted) and all(map(ends_with, actual, wanted))
