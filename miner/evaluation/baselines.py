"""Other ways to cluster usages: those of the literature, and ours with some kernel features left out."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from typing import TypeAlias, cast

import numpy as np

from apimine import kernels
from apimine.groum import form
from apimine.groum.traversal import walk
from apimine.groum.usages import Occurrence
from apimine.index.uses import Usage
from apimine.kernels import spectral
from apimine.patterns import clustering, edits, scores
from apimine.patterns.description import Described
from apimine.patterns.features import PATH, STEP, SUBTREE
from apimine.patterns.graphs import Indices
from apimine.patterns.members import Clusters, Member, Method
from apimine.usage.roles import WORD_ROLES, Role
from apimine.usage.slicer import slice_of

# Node labels, edges and node weights, as `GraphBatch.from_lists` takes them.
Graph: TypeAlias = tuple[tuple[str, ...], tuple[tuple[int, int, str], ...], tuple[float, ...]]
Partition: TypeAlias = Callable[[list[Graph]], Indices]

MOST_PATTERNS = 10
DISTINCT = 0.17  # each eigenvalue of the normalised affinity from here up gives a cluster
SIMILAR_TOKENS = 0.85  # the least edit similarity that joins two usages
SPECIFICITY_WEIGHT = 0.2  # as in the CodeKernel paper

_LONGEST_SEQUENCE = 30
_UNCONNECTED = WORD_ROLES | {Role.NEAR_BEFORE, Role.NEAR_AFTER, Role.AGAIN, Role.DOES, Role.TESTS}


def _whole_groum(occurrence: Occurrence) -> Graph:
    """CodeKernel (Gu, Zhang and Kim, ASE 2019): the whole function, without edge labels."""
    labels = tuple(node.label for node in occurrence.groum.nodes)
    edges = tuple(sorted({(source, target, "") for source, target, _ in occurrence.groum.edges()}))
    return labels, edges, (1.0,) * len(labels)


def _bag(counts: Iterable[tuple[Hashable, float]]) -> Graph:
    """A vector as a graph without edges."""
    entries = sorted((repr(key), value) for key, value in counts)
    return tuple(key for key, _ in entries), (), tuple(value for _, value in entries)


def _edge_set(occurrence: Occurrence) -> Graph:
    nodes = occurrence.groum.nodes
    return _bag(
        {(nodes[source].label, nodes[target].label): 1 for source, target, _ in occurrence.groum.edges()}.items()
    )


def _sliced_statements(occurrence: Occurrence) -> list[form.Statement]:
    sliced = slice_of(occurrence)
    connected = [node for step, node in zip(sliced.steps, sliced.nodes, strict=True) if step.role not in _UNCONNECTED]
    return sorted({node.statement for node in connected if node.kind != "data"}, key=lambda statement: statement.start)


def _syntax_counts(occurrence: Occurrence) -> Graph:
    """eXoaDocs (Kim et al., TOIS 2013): how often each kind of syntax node occurs in the slice."""
    statements = _sliced_statements(occurrence)
    expressions = walk([item for statement in statements for item in form.own_expressions(statement)])
    kinds = [item.operator if isinstance(item, form.Operation) else type(item).__name__ for item in expressions]
    return _bag(Counter([*kinds, *(statement.kind for statement in statements)]).items())


def _call_grams(occurrence: Occurrence) -> Graph:
    """MAPO and UP-Miner (Wang et al., MSR 2013): all n-grams of the function's API calls, each weighing n."""
    nodes = [
        node
        for call, node in occurrence.groum.calls.items()
        if call.target.origin != "project" or node in occurrence.calls
    ]
    first = max(nodes.index(occurrence.calls[0]) - _LONGEST_SEQUENCE // 2, 0)
    calls = tuple(node.label for node in nodes[first : first + _LONGEST_SEQUENCE])
    grams = {calls[start:end] for start in range(len(calls)) for end in range(start + 1, len(calls) + 1)}
    return _bag((gram, len(gram) ** 0.5) for gram in grams)  # a product of two then gives n


def _slice_text(occurrence: Occurrence) -> Graph:
    """MUSE (Moreno et al., ICSE 2015): the backward slice's text but for variable names and literals."""
    lines = []
    for statement in _sliced_statements(occurrence):
        if statement.start <= occurrence.calls[0].statement.start:
            text = b" ".join([occurrence.code[item.start : item.end] for item in form.own_expressions(statement)])
            text = re.sub(rb""""[^"]*"|'[^']*'|\b\w+\b(?!\s*\()""", b"_", text)
            lines.append((statement.kind, b"".join(text.split())))
    return _bag([(tuple(lines), 1)])


def _slice_tokens(occurrence: Occurrence) -> Graph:
    """The slice's tokens, for a weighted edit distance and density clustering."""
    items = [item for statement in _sliced_statements(occurrence) for item in form.own_expressions(statement)]
    code = b";\n".join([occurrence.code[item.start : item.end] for item in items])
    return (edits.encode(edits.lexemes(occurrence.language, code)),), (), (1.0,)


def _nothing(_: Occurrence) -> Graph:
    return _bag([("", 1)])


def _distance(products: kernels.Array, rows: kernels.Array, columns: kernels.Array) -> kernels.Array:
    return 0.5 ** (abs(rows + columns - 2 * products) ** 0.5 / 3)


def _overlap(products: kernels.Array, rows: kernels.Array, columns: kernels.Array) -> kernels.Array:
    return products / ((rows + columns - abs(rows - columns)) / 2 + 1e-12)


def _jaccard(products: kernels.Array, rows: kernels.Array, columns: kernels.Array) -> kernels.Array:
    return products / (rows + columns - products + 1e-12)


def _each_alone(graphs: list[Graph]) -> Indices:
    return np.arange(len(graphs))


def _by_edits(graphs: list[Graph]) -> Indices:
    pairs = edits.similar_pairs([names[0] for names, _, _ in graphs], SIMILAR_TOKENS)
    return edits.density_clusters(len(graphs), pairs)


def _labels(batch: kernels.GraphBatch, backend: kernels.Backend) -> kernels.Features:
    return kernels.wl_features(batch, 0, backend)


def _paths(batch: kernels.GraphBatch, backend: kernels.Backend) -> kernels.Features:
    return kernels.sp_features(batch, 2, backend)


def _cluster(
    usages: Sequence[Usage[Described]],
    count: int | None,
    device: str,
    features_of: Callable[[kernels.GraphBatch, kernels.Backend], kernels.Features],
    affinity: spectral.Affinity,
    partition: Partition | None,
) -> Clusters:
    """Spectral, unless a partition is given. Equal graphs are one weighted point."""
    graphs = [cast("Graph", usage.description.item) for usage in usages]
    distinct = sorted(set(graphs))
    position = {graph: index for index, graph in enumerate(distinct)}
    rows = np.array([position[graph] for graph in graphs])
    batch, sizes = kernels.GraphBatch.from_lists(distinct), np.bincount(rows)

    def job(backend: kernels.Backend) -> tuple[Indices, spectral.Matrix, spectral.Embedding | None]:
        features, weights, embedding = features_of(batch, backend), sizes.astype(float), None
        if partition:
            labels = partition(distinct)
        else:
            embedding = spectral.embed(features, weights, max(count or 0, MOST_PATTERNS + 1), affinity)
            found = max(int((embedding.values[:MOST_PATTERNS] >= DISTINCT).sum()), 1)
            labels = spectral.partition(embedding, weights, count or found)
        return labels, scores.centralities(features, labels, sizes)[0], embedding

    def check(result: tuple[Indices, spectral.Matrix, spectral.Embedding | None]) -> bool:
        _, centralities, embedding = result
        is_sound = embedding and spectral.is_sound(
            embedding, lambda some: features_of(batch.take(some), kernels.CPU), affinity
        )
        return bool(is_sound and np.isfinite(centralities).all())

    work = kernels.estimate_work(min(len(batch), spectral.LANDMARKS), int((batch.sizes**2).sum()) + 50 * len(batch))
    labels, centralities, _ = job(kernels.CPU) if partition else kernels.run(job, check, device, work)
    specificities = scores.specificities(batch, labels, sizes)
    clusters: dict[int, list[Member]] = {}
    for usage, row in zip(usages, rows.tolist(), strict=True):
        if labels[row] >= 0:
            member = Member(usage, round(float(centralities[row]), 9), round(float(specificities[row]), 9))
            clusters.setdefault(int(labels[row]), []).append(member)
    return sorted(clusters.values(), key=len, reverse=True)[: count or MOST_PATTERNS]


def _most_representative(members: Sequence[Member]) -> list[Member]:
    return [max(members, key=lambda member: member.centrality - SPECIFICITY_WEIGHT * member.specificity)]


def _baseline(
    represent: Callable[[Occurrence], Graph],
    affinity: spectral.Affinity = spectral.cosine,
    partition: Partition | None = None,
    features_of: Callable[[kernels.GraphBatch, kernels.Backend], kernels.Features] = _labels,
) -> Method:
    cluster = partial(_cluster, features_of=features_of, affinity=affinity, partition=partition)
    return Method(cluster, represent, _most_representative, shows_all=True)


BASELINES = {
    "codekernel": _baseline(_whole_groum, features_of=_paths),
    "wl": Method(partial(clustering.cluster, kinds=(STEP, SUBTREE))),
    "sp": Method(partial(clustering.cluster, kinds=(PATH,))),
    "edges": _baseline(_edge_set, _overlap),
    "syntax": _baseline(_syntax_counts, _distance),
    "sequences": _baseline(_call_grams, _jaccard),
    "text": _baseline(_slice_text, partition=_each_alone),
    "tokens": _baseline(_slice_tokens, partition=_by_edits),
    "one": _baseline(_nothing, partition=_each_alone),
}
