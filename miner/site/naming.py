"""Names for the usages of an API that outlast moved lines, new code and new clusters.

The call `new FileReader(file)` in the method `load` of `src/acme/Config.java` is `src/acme/Config.java#load@3f9a1c` in
apimine.toml, and has an anchor such as `#u-81d07be2-3f9a1c` on its page. `3f9a1c` is a hash of the call's text and of
the function's class and parameters, so it tells apart overloads, and several calls in one function.
"""

from collections import Counter
from collections.abc import Sequence
from hashlib import blake2b
from typing import NamedTuple

from apimine.groum import form
from apimine.groum.usages import Occurrence
from apimine.index.uses import Usage
from apimine.languages import LANGUAGES
from apimine.patterns.description import Described, Describer
from apimine.redaction import masked_code


class CallFacts(NamedTuple):
    """What a site keeps of each usage, besides what clustering needs."""

    code: str  # the hash in its name
    calls: tuple[tuple[int, form.Target, int | None], ...]  # the offset, target and number of arguments of each call


class UseName(NamedTuple):
    path: str
    function: str
    code: str  # with `-2`, `-3` and so on for calls that are written alike

    def __str__(self) -> str:
        return f"{self.path}#{self.function}@{self.code}"

    @property
    def anchor(self) -> str:
        """It leaves out the folders, which often hold a version. Being a hash, it gives no hidden use away."""
        return f"u-{_hash(4, _file_name(self.path), self.function)}-{self.code}"


class UseNames:
    """Names all usages of one API. No two get the same name, even without their folders."""

    def __init__(self, usages: Sequence[Usage[Described]]) -> None:
        self.usages = usages
        self._names: dict[int, UseName] = {}
        seen = Counter[tuple[str, str, str]]()
        for usage in usages:
            code = call_facts(usage).code
            key = _file_name(usage.file.path), usage.function, code
            seen[key] += 1
            numbered = code if seen[key] == 1 else f"{code}-{seen[key]}"
            self._names[id(usage)] = UseName(usage.file.path, usage.function, numbered)

    def __getitem__(self, usage: Usage[Described]) -> UseName:
        return self._names[id(usage)]

    def sampling_order(self, usage: Usage[Described]) -> str:
        """A random but fixed key. The usages with the lowest ones stay in the sample as the corpus grows."""
        return _hash(8, self[usage].anchor)


def call_facts(usage: Usage[Described]) -> CallFacts:
    assert isinstance(usage.description.item, CallFacts)
    return usage.description.item


def _facts_of(occurrence: Occurrence) -> CallFacts:
    function = occurrence.function
    is_typed = LANGUAGES[occurrence.language].has_overloads
    parameters = [
        f"{each.name} {each.type.name.rpartition('.')[2]}" if is_typed and each.type else each.name
        for each in function.parameters
    ]
    # Masked, or the hash would let a reader test guesses of a password.
    text = "".join(masked_code(occurrence, *occurrence.calls[0].span).split())
    calls = [node.source for node in occurrence.calls if isinstance(node.source, form.Use)]
    return CallFacts(
        _hash(3, function.owner.rpartition(".")[2], *parameters, text),
        tuple((call.at, call.target, _arguments(call)) for call in calls),
    )


def _arguments(use: form.Use) -> int | None:
    """Unknown for a method reference or an override."""
    return len(use.arguments) if use.target.is_call and not use.is_reference else None


DESCRIBER = Describer(_facts_of)


def _file_name(path: str) -> str:
    return path.rpartition("/")[2]


def _hash(size: int, *parts: str) -> str:
    """Published links and users' rules hold these hashes, so what goes into them must never change."""
    return blake2b("\0".join(parts).encode(errors="replace"), digest_size=size).hexdigest()
