"""Divides one pattern into its variants, each with an example of its own."""

from collections.abc import Sequence

from apimine.index.executor import Executor
from apimine.index.uses import Usage
from apimine.patterns.description import Described
from apimine.patterns.finding import Found
from apimine.patterns.groups import Group, with_examples
from apimine.patterns.members import Clusters, Method

VARIANTS = 5
LEAST_EXAMPLES = 3  # even where the uses are all alike


def variants(
    found: Found[Described],
    usages: Sequence[Usage[Described]],
    seen: Usage[Described],
    method: Method,
    device: str,
    executor: Executor,
) -> list[Group]:
    """`seen` is the pattern's own example, which is shown again only if nothing else is like it."""
    clusters = _halved(method.cluster(usages, VARIANTS, device))
    unseen = [[member for member in members if member.usage is not seen] or members for members in clusters]
    whole = {id(rest): members for rest, members in zip(unseen, clusters, strict=True)}
    by_code: dict[str, Group] = {}
    for group in with_examples(found, unseen, method, executor):
        group.members = whole[id(group.members)]
        if (first := by_code.setdefault(group.outcome.made.body.code, group)) is not group:
            first.members += group.members
    return sorted(by_code.values(), key=lambda group: -group.uses)


def _halved(clusters: Clusters) -> Clusters:
    """Cuts the largest clusters in two until there are enough. Members are sorted by file, so projects tend to part."""
    while clusters and len(clusters) < LEAST_EXAMPLES and len(clusters[0]) > 1:
        largest, *rest = clusters
        middle = len(largest) // 2
        clusters = sorted([largest[:middle], largest[middle:], *rest], key=len, reverse=True)
    return clusters
