"""The kernel on property graphs: a weighted mean of the cosines of several sparse feature maps."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from apimine import kernels
from apimine.kernels import CPU, Features, GraphBatch
from apimine.kernels.counting import SPREAD, Occurrences, count, mix
from apimine.languages.vocabulary import Term
from apimine.similarity.graph import PropertyGraph, of_term

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Sparse: TypeAlias = "csr_array[np.float32, tuple[int, int]]"


class Part(NamedTuple):
    name: str
    weight: float
    meaning: str


PARTS = (
    Part("labels", 0.25, "the calls, operators, literals and statements"),
    Part("subtrees", 0.2, "each of those with its operands"),
    Part("shapes", 0.2, "subtrees two deep, whatever they call and whichever literals they hold"),
    Part("values", 0.15, "subtrees in which a variable stands for its value"),
    Part("flows", 0.2, "which value goes into which operand"),
)
COMMONPLACE = 0.3  # the scale of features that nearly all code has


def hashes(labels: Sequence[Hashable]) -> NDArray[np.uint64]:
    return GraphBatch.from_lists([(labels, (), None)]).node_labels


def feature_maps(graphs: Sequence[PropertyGraph], *, trace: bool = False) -> list[Features]:
    """The counts for each of `PARTS`. Nodes are numbered through all the graphs."""
    sizes = np.array([len(graph) for graph in graphs], np.int64)
    offsets, row = CPU.offsets(sizes), np.repeat(np.arange(len(graphs)), sizes)
    kinds = hashes([*chain.from_iterable(graph.kinds for graph in graphs)])
    labels = mix(kinds * SPREAD + hashes([*chain.from_iterable(graph.details for graph in graphs)]))
    parents = np.fromiter(chain.from_iterable(graph.parents for graph in graphs), np.int64)
    children = np.flatnonzero(parents >= 0)
    parents = (parents + offsets[row])[children]
    order = np.argsort(parents, kind="stable")
    parents, children = parents[order], children[order]
    roles = hashes([*chain.from_iterable(graph.roles for graph in graphs)])[children]
    edge_offsets = CPU.offsets(np.bincount(parents, minlength=len(row)))
    tree = GraphBatch(offsets, labels, np.ones(len(row)), edge_offsets, children, roles)
    valued = _with_values(tree, graphs)

    def level(features: Features, number: int) -> Features:
        return features.keep_columns(features.levels == number)

    subtrees = kernels.wl_features(tree, 1, trace=trace)
    steps = mix(valued.node_labels[parents] * SPREAD + roles) + valued.node_labels[valued.edge_targets]
    flows = Occurrences(steps, row[parents], None, np.ones(len(steps), np.int32), parents, children)
    return [
        level(subtrees, 0),
        level(subtrees, 1),
        level(kernels.wl_features(replace(tree, node_labels=kinds), 2, trace=trace), 2),
        level(kernels.wl_features(valued, 1, trace=trace), 1),
        count([flows], len(graphs), CPU, trace),
    ]


def _with_values(tree: GraphBatch, graphs: Sequence[PropertyGraph]) -> GraphBatch:
    """Inlines each variable that has one value. A variable with several is labelled by its first."""
    flows = [*chain.from_iterable(graph.flows for graph in graphs)]
    shifts = np.repeat(tree.node_offsets[:-1], np.array([len(graph.flows) for graph in graphs], np.int64))
    reads, first, counts = np.unique(
        np.array([flow[1] for flow in flows], np.int64) + shifts, return_index=True, return_counts=True
    )
    values = (np.array([flow[0] for flow in flows], np.int64) + shifts)[first]
    hows = hashes([flow[2] for flow in flows])[first]
    is_whole = hows == hashes([""])[0]
    stands_for = np.arange(len(tree.node_labels))
    stands_for[reads[is_whole & (counts == 1)]] = values[is_whole & (counts == 1)]
    for _ in range(2):  # through a chain of up to four copies
        stands_for = stands_for[stands_for]
    labels = tree.node_labels.copy()
    labels[reads] = np.where(is_whole, mix(labels[reads] * SPREAD + labels[stands_for[values]]), hows)
    return replace(tree, node_labels=labels, edge_targets=stands_for[tree.edge_targets])


@cache
def _commonplace() -> list[NDArray[np.uint64]]:
    """For each part, the features of a function that merely copies its parameters."""
    one, two, three = (Term("variable", 0, 0, (), name) for name in "abc")
    parameters = [Term("parameter", 0, 0, (), name) for name in "abd"]
    body = Term("block", 0, 0, [Term("assign", 0, 0, [three, one]), Term("assign", 0, 0, [three, two])])
    return [features.keys for features in feature_maps([of_term(Term("function", 0, 0, [*parameters, body]))])]


def weighted_parts(graphs: Sequence[PropertyGraph], *, trace: bool = False) -> list[Features]:
    """Counts are damped, so that twenty like statements do not drown all the others."""
    parts = []
    for features, part, common in zip(feature_maps(graphs, trace=trace), PARTS, _commonplace(), strict=True):
        scales = np.where(np.isin(features.keys, common), COMMONPLACE, 1)
        damped = replace(features, value=1 + np.log(features.value)).scale_columns(scales)
        parts.append(damped.normalized().scale_rows(part.weight**0.5))
    return parts


def vectors(graphs: Sequence[PropertyGraph]) -> Features:
    """Rows whose products are the similarities, from 0 to 1."""
    return kernels.stack(weighted_parts(graphs))


def to_sparse(features: Features) -> Sparse:
    from scipy.sparse import csc_array

    entries = features.value.astype(np.float32), features.row.astype(np.int32), features.offsets.astype(np.int32)
    return csc_array(entries, shape=(features.rows, features.columns)).tocsr()


def pair_products(matrix: Sparse, left: NDArray[np.int64], right: NDArray[np.int64]) -> NDArray[np.float64]:
    """The product of each row in `left` with its partner in `right`."""
    products = np.zeros(len(left))
    for block in CPU.blocks(np.diff(matrix.indptr)[left].astype(np.int64), 2_000_000):
        products[block] = matrix[left[block]].multiply(matrix[right[block]]).sum(axis=1, dtype=np.float64)
    return products
