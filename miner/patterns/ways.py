"""Clusters each way of using an API by itself: a lambda, a subclass and a call are never one pattern."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import starmap
from typing import TypeAlias

from apimine.index.uses import Usage
from apimine.patterns.description import Described
from apimine.patterns.members import Clusters, Member
from apimine.usage.facts import Way

Usages: TypeAlias = Sequence[Usage[Described]]

LEAST_SHARE = 0.08  # of the uses; a rarer way is uncommon


def shares(usages: Iterable[Usage[Described]]) -> Counter[str]:
    """The uses of each way. Where a class is subclassed, those of its subclasses' objects are owed to that."""
    found = list(usages)
    kinds, counts = {usage.description.way.kind for usage in found}, Counter[str]()
    bases = {usage.description.way.owner for usage in found if usage.description.way.kind == "subtype"}
    for usage in found:
        way = usage.description.way
        is_on_subtype = bool(bases) and way.is_own_type and way.owner not in bases
        owed = "subtype" if is_on_subtype else _whole(way, kinds) or way.kind
        counts[owed] += len(usage.offsets)
    return counts


def _whole(way: Way, kinds: Collection[str]) -> str:
    return next((kind for kind in way.part_of if kind in kinds), "")


def by_way(
    usages: Usages, most: int, cluster: Callable[[Usages, int], Clusters], *, keeps_all: bool = False
) -> Clusters:
    """The ways divide `most` clusters among them by their shares. `cluster` makes at most so many of one way.

    A way that gets no cluster is left out; if it `keeps_all`, it is clustered with the commonest.
    """
    weights = shares(usages)
    ways: dict[str, list[Usage[Described]]] = defaultdict(list)
    belonging: dict[str, list[Usage[Described]]] = defaultdict(list)
    for usage in usages:
        whole = _whole(usage.description.way, weights)
        (belonging[whole] if whole else ways[usage.description.way.kind]).append(usage)
    ranked = sorted(ways, key=lambda way: -weights[way])
    sizes = {way: max(weights[way], sum(len(usage.offsets) for usage in ways[way])) for way in ranked}
    common = [way for way in ranked if sizes[way] >= LEAST_SHARE * weights.total()][:most] or ranked[:1]
    for way in ranked if keeps_all else ():
        ways[common[0]] += [] if way in common else [*ways[way], *belonging[way]]
    counts = dict.fromkeys(common, 1)
    while sum(counts.values()) < most:  # the Sainte-Laguë method, among the ways that have usages to spare
        counts[max(counts, key=lambda way: (counts[way] < len(ways[way]), weights[way] / (2 * counts[way] + 1)))] += 1
    parts: list[Clusters] = []
    for way, count in counts.items():
        if way == "annotation" and not keeps_all:
            parts += starmap(cluster, _by_form(ways[way], count))
        else:
            parts.append(cluster(ways[way], count))
            _add_parts(parts[-1], belonging[way])
    return _side_by_side([part for part in parts if part])


def _by_form(usages: Sequence[Usage[Described]], most: int) -> list[tuple[list[Usage[Described]], int]]:
    """Annotations by their form, each with its number of clusters.

    Forms are to an annotation what overloads are to a method. A rare one joins that which it is most like.
    """
    files = Counter(form for form, _ in dict.fromkeys((usage.description.way.form, usage.file) for usage in usages))
    counts = Counter[frozenset[str]]()
    for _ in range(most):
        shown = frozenset[str]().union(*counts)
        fresh = [form for form in files if form in counts or not form <= shown or len(form) == 1]
        # The root gives less common forms a chance against one that most uses have.
        counts[max(fresh, key=lambda form: files[form] ** 0.5 / (2 * counts[form] + 1))] += 1
    groups: dict[frozenset[str], list[Usage[Described]]] = {form: [] for form in counts}
    for usage in usages:
        own = usage.description.way.form
        if alike := [form for form in counts if form <= own or len(form & own) > 1]:
            groups[max(alike, key=lambda form: len(form & own) / len(form | own))].append(usage)
    return [(groups[form], counts[form]) for form in counts]


def _add_parts(clusters: Clusters, parts: Sequence[Usage[Described]]) -> None:
    """A usage that is part of a subclass or of an override joins the cluster of its file."""
    homes = {member.usage.file: (members, member) for members in reversed(clusters) for member in members}
    for usage in parts if clusters else ():
        members, member = homes.get(usage.file) or (clusters[0], clusters[0][0])
        members.append(member._replace(usage=usage))


def _side_by_side(parts: Sequence[Clusters]) -> Clusters:
    """Each way gets its own columns of `likeness` and `position`, and is like no other way."""
    widths = [(len(part[0][0].likeness), len(part[0][0].position)) for part in parts]

    def placed(member: Member, number: int) -> Member:
        before, after = (
            [sum(each[side] for each in some) for side in (0, 1)] for some in (widths[:number], widths[number + 1 :])
        )
        return member._replace(
            likeness=[*[0.0] * before[0], *member.likeness, *[0.0] * after[0]],
            position=[*[0.0] * before[1], *member.position, *[0.0] * after[1]],
            cluster=before[0] + member.cluster,
        )

    clusters = [[placed(member, number) for member in members] for number, part in enumerate(parts) for members in part]
    return sorted(clusters, key=len, reverse=True)
