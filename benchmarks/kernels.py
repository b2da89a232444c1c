"""Times both kernels against GraKeL's on saved or random graphs, and checks that the matrices are equal.

python benchmarks/kernels.py [groums.npz]
"""

import argparse
import statistics
import sys
import time

import numpy as np
from grakel.kernels import ShortestPath, WeisfeilerLehman

from apimine.kernels import GraphBatch, shortest_path, spots, weisfeiler_lehman


def plain_graphs(batch):
    """Labels and distinct edges of each graph: GraKeL knows no edge labels, parallel edges or weights."""
    labels = np.unique(batch.node_labels, return_inverse=True)[1]
    sources = np.repeat(np.arange(len(labels)), np.diff(batch.edge_offsets))
    for start, stop in zip(batch.node_offsets[:-1], batch.node_offsets[1:], strict=True):
        edges = slice(batch.edge_offsets[start], batch.edge_offsets[stop])
        pairs = zip((sources[edges] - start).tolist(), (batch.edge_targets[edges] - start).tolist(), strict=True)
        yield labels[start:stop].tolist(), sorted(set(pairs))


def random_graphs(count):
    """Acyclic, with 8 to 35 nodes, one or two edges into each but the first, and 500 Zipf-distributed labels."""
    chance, shares = np.random.default_rng(0), 1 / np.arange(1, 501)
    for size in chance.integers(8, 36, count).tolist():
        edges = {(int(chance.integers(node)), node) for node in range(1, size) for _ in range(chance.integers(1, 3))}
        yield chance.choice(len(shares), size, p=shares / shares.sum()).tolist(), sorted(edges)


def saved_graphs(file, count):
    saved = GraphBatch.load(file)
    usable = np.flatnonzero(saved.sizes)  # GraKeL refuses a graph without nodes
    return plain_graphs(saved.take(usable[spots(len(usable), count)]))


def as_matrix(labels, edges):
    adjacency = np.zeros((len(labels), len(labels)))
    for edge in edges:
        adjacency[edge] = 1
    return [adjacency, dict(enumerate(labels))]


def as_dictionary(labels, edges):
    successors = {node: {} for node in range(len(labels))}
    for source, target in edges:
        successors[source][target] = 1
    return [successors, dict(enumerate(labels))]


def timed(function, repeats):
    """The result and the median seconds."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function()
        seconds.append(time.perf_counter() - start)
    return result, statistics.median(seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", nargs="?", help="graphs written by GraphBatch.save; without it, random ones")
    parser.add_argument("--graphs", type=int, default=2000, help="how many to take, spread evenly through the file")
    parser.add_argument("--only", choices=["WL", "SP"], help="one kernel; GraKeL's SP takes minutes")
    arguments = parser.parse_args()
    graphs = list(saved_graphs(arguments.file, arguments.graphs) if arguments.file else random_graphs(arguments.graphs))
    batch = GraphBatch.from_lists((labels, [(*edge, "") for edge in edges], None) for labels, edges in graphs)
    print(
        f"{len(batch):,} graphs, {len(batch.node_labels):,} nodes (median {np.median(batch.sizes):.0f}, "
        f"most {batch.sizes.max()}), {len(batch.edge_targets):,} edges"
    )
    forms = {"matrices": [as_matrix(*g) for g in graphs], "dictionaries": [as_dictionary(*g) for g in graphs]}
    kernels = [
        ("WL", lambda: weisfeiler_lehman(batch, 3, False, "cpu"), lambda: WeisfeilerLehman(n_iter=3), 5),
        ("SP", lambda: shortest_path(batch, 1, False, "cpu"), ShortestPath, 1),
    ]
    for name, ours, theirs, repeats in kernels:
        if arguments.only not in (None, name):
            continue
        matrix, seconds = timed(ours, 9)
        print(f"{name}: apimine {seconds:.4f} s")
        for form, inputs in forms.items():
            expected, peer = timed(lambda: theirs().fit_transform(inputs), repeats)  # noqa: B023 (called at once)
            if not np.array_equal(matrix, expected):
                sys.exit(f"{name}: the matrix differs from GraKeL's")
            print(f"    GraKeL from adjacency {form} {peer:.2f} s, equal matrix: {peer / seconds:.0f}x", flush=True)


if __name__ == "__main__":
    main()
