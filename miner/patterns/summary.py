"""How often things happen around the calls of an API."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from apimine.groum.slicer import Slice, Step
from apimine.index.uses import Usage
from apimine.patterns.answer import Frequency, Summary
from apimine.patterns.description import Described

MOST_ENTRIES = 10
TYPICAL = 0.3  # the share of a pattern's uses from which a call before or after is typical

_FATES = {
    "then": "followed by {}",
    "passed to": "passed to {}",
    "compared": "compared with {}",
    "cast": "cast to {}",
    "decides": "tested in {}",
    "ends in": "{}",
}
_WORDS = {
    "LOOP": "a loop", "IF": "an if", "SWITCH": "a switch", "RETURN": "returned", "THROW": "thrown",
    "ASSERT": "asserted", "YIELD": "yielded", "WITH": "used in a with block", "TRY": "used as a try resource",
    "SYNCHRONIZED": "locked", "number": "a number", "string": "a string", "value": "another value",
    "boolean": "a flag", "class": "a class", "character": "a character",
}  # fmt: skip
_OPERATIONS = {
    "<each>": "iterated", "<concat>": "put in a string", "<index>": "indexed", "<part>": "unpacked",
    "<store>": "stored", "<list>": "put in a list", "<dict>": "put in a dictionary", "<collect>": "collected",
    "<array>": "sizes an array", "<call>": "called",
}  # fmt: skip


def summarise(usages: Sequence[Usage[Described]]) -> Summary:
    total = sum(len(usage.offsets) for usage in usages)
    overloads = Counter(overload for usage in usages for overload in usage.description.overloads if overload)
    arguments = Counter(argument for usage in usages for argument in usage.description.arguments)
    # A literal that only one file has is that project's own business.
    files = Counter(
        argument for argument, _ in {(item, usage.file) for usage in usages for item in usage.description.arguments}
    )
    return Summary(
        _frequencies(overloads, total),
        _frequencies(Counter({name: count for name, count in arguments.items() if files[name] > 1}), total),
        _by_step(usages, lambda step, _: step.name if step.relation == "catches" else ""),
        _by_step(usages, partial(_fate, _attributes(usages))),
    )


def calls_before(usages: Sequence[Usage[Described]]) -> tuple[Frequency, ...]:
    return _typical(usages, lambda step: step.relation in ("from", "first"))


def calls_after(usages: Sequence[Usage[Described]]) -> tuple[Frequency, ...]:
    return _typical(usages, lambda step: step.relation == "then" or step[:2] == ("result", "passed to"))


def _typical(usages: Sequence[Usage[Described]], wanted: Callable[[Step], bool]) -> tuple[Frequency, ...]:
    attributes = _attributes(usages)

    def is_call(step: Step) -> bool:
        return step.name[:1] not in ("", "<") and not step.name.isupper() and step.name not in attributes

    found = _by_step(usages, lambda step, _: step.name if wanted(step) and is_call(step) else "")
    return tuple(entry for entry in found if entry.share >= TYPICAL)


def _attributes(usages: Sequence[Usage[Described]]) -> set[str]:
    return {name for usage in usages for name in usage.description.attributes}


def _fate(attributes: set[str], step: Step, depth: int) -> str:
    if step.subject != "result" or depth or step.relation not in _FATES:
        return ""
    if step.name.startswith("<"):
        return _OPERATIONS.get(step.name, "used in arithmetic")
    if step.relation == "then" and step.name in attributes:
        return f"reading .{step.name}"
    is_member = step.relation in ("then", "passed to")
    return _FATES[step.relation].format(step.name if is_member else _WORDS.get(step.name, step.name))


def _by_step(usages: Iterable[Usage[Described]], name: Callable[[Step, int], str]) -> tuple[Frequency, ...]:
    slices: Counter[Slice] = Counter()
    for usage in usages:
        slices[usage.description.slice] += len(usage.offsets)
    counts: Counter[str] = Counter()
    for each, uses in slices.items():
        counts.update(dict.fromkeys(filter(None, map(name, each.steps, each.depths)), uses))
    return _frequencies(counts, slices.total())


def _frequencies(counts: Counter[str], total: int) -> tuple[Frequency, ...]:
    ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:MOST_ENTRIES]
    return tuple(Frequency(name, count, min(count / total, 1)) for name, count in ranked)
