"""Splits an API's patterns by the overload that is called, since Javadoc has an entry for each overload."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from apimine.groum import form
from apimine.index.uses import Usage
from apimine.patterns.description import Described
from apimine.patterns.groups import Group, worth_showing
from apimine.patterns.members import Member
from apimine.site.curation import CuratedPattern, Curation
from apimine.site.model import Overload
from apimine.site.naming import call_facts


class OverloadUses(NamedTuple):
    """Each usage has only its calls of the overload."""

    usages: list[Usage[Described]]
    sampled: list[Usage[Described]]
    # Largest first, each with the pattern that it is a part of. An overload that no pattern calls has one group.
    groups: list[tuple[Group, CuratedPattern | None]]


def overload_called(
    target: form.Target, arguments: int | None, holder: str, overloads: Sequence[Overload]
) -> Overload | None:
    """None for an overload that is not documented, or if it is unclear which one is called."""
    if target.parameters is None:
        choices = [[each for each in overloads if _takes(each, arguments)]]
    else:
        choices = [
            [each for each in overloads if each.parameters == target.parameters],
            [each for each in overloads if _fits(each, target.parameters, False)],
            [each for each in overloads if _fits(each, target.parameters, target.declared_in != holder)],
        ]
    return next((found[0] for found in choices if len(found) == 1), None)


def _takes(overload: Overload, arguments: int | None) -> bool:
    count = len(overload.parameters)
    return arguments is None or (arguments >= count - 1 if overload.is_variadic else arguments == count)


def _fits(overload: Overload, parameters: Sequence[str], is_override: bool) -> bool:
    """By simple names, since a type that is missing from the class path has no other."""
    return len(parameters) == len(overload.parameters) and all(
        own.rpartition(".")[2] == other.rpartition(".")[2] or (is_override and at in overload.generic)
        for at, (own, other) in enumerate(zip(overload.parameters, parameters, strict=True))
    )


def split(curation: Curation, overloads: Sequence[Overload]) -> dict[Overload, OverloadUses]:
    """Only the overloads that get an example."""
    holder = curation.found.api.rpartition(".")[0]
    parts: dict[Overload, dict[int, Usage[Described]]] = defaultdict(dict)  # by the `id` of the whole usage
    for usage in curation.names.usages:
        called = {
            at: overload_called(target, count, holder, overloads) for at, target, count in call_facts(usage).calls
        }
        for overload in filter(None, dict.fromkeys(called.values())):
            parts[overload][id(usage)] = _only(usage, [at for at in called if called[at] == overload])
    found = {}
    for overload, own in parts.items():
        sampled = [own[id(usage)] for usage in curation.found.usages if id(usage) in own]
        if groups := _from_patterns(curation, own):
            found[overload] = OverloadUses(list(own.values()), sampled, [*groups])
        elif group := _from_uncommon(curation, own):
            found[overload] = OverloadUses(list(own.values()), list(own.values()), [(group, None)])
    return found


def _only(usage: Usage[Described], offsets: Sequence[int]) -> Usage[Described]:
    places = {at: place for at, place in zip(usage.offsets, usage.places, strict=True) if at in offsets}
    if len(places) == len(usage.offsets):
        return usage
    return usage._replace(offsets=tuple(places), places=tuple(places.values()))


def _from_patterns(curation: Curation, own: dict[int, Usage[Described]]) -> list[tuple[Group, CuratedPattern]]:
    """A pattern keeps its example if that calls this overload alone, and otherwise gets one that does."""

    def narrowed(members: Iterable[Member]) -> list[Member]:
        return [member._replace(usage=own[id(member.usage)]) for member in members if id(member.usage) in own]

    found = []
    for pattern in curation.patterns:
        shown, members = pattern.group.shown, narrowed(pattern.group.members)
        if own.get(id(shown.usage)) is shown.usage:
            group: Group | None = pattern.group
        else:
            group = curation.example_among(narrowed([shown]) or narrowed(curation.listed(pattern.group.members)))
        if group:
            found.append((replace(group, members=members or [group.shown]), pattern))
    found.sort(key=lambda pair: -pair[0].uses)
    good = {id(group.shown) for group in worth_showing([group for group, _ in found])}
    return [
        (group, pattern) for group, pattern in found if id(group.shown) in good or group.shown is pattern.group.shown
    ]


def _from_uncommon(curation: Curation, own: dict[int, Usage[Described]]) -> Group | None:
    # A usage outside the sample could belong to a hidden pattern.
    usages = curation.found.usages if curation.has_hidden_patterns else curation.names.usages
    listed = curation.listed(Member(usage, 0, 0) for usage in usages if id(usage) in own)
    group = curation.example_among([member._replace(usage=own[id(member.usage)]) for member in listed])
    return group and replace(group, members=[group.shown])
