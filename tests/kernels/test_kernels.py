import os
import random
import subprocess
import sys
import tracemalloc
from collections import Counter
from itertools import combinations_with_replacement, product

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from apimine.kernels import Backend, GraphBatch, gram, shortest_path, sp_features, weisfeiler_lehman, wl_features

both_kernels = pytest.mark.parametrize("kernel", [weisfeiler_lehman, shortest_path])


def subtree(graph, node, depth):
    if depth == 0:
        return graph.nodes[node]["label"]
    below = Counter((label, subtree(graph, v, depth - 1)) for _, v, label in graph.out_edges(node, data="label"))
    return subtree(graph, node, depth - 1), frozenset(below.items())


def wl_by_definition(graphs, iterations):
    trees = [[(subtree(g, v, d), w) for v, w in g.nodes(data="weight") for d in range(iterations + 1)] for g in graphs]
    return [[sum(v * w for s, v in a for t, w in b if s == t) for b in trees] for a in trees]


def paths_of(graph):
    for u, lengths in nx.all_pairs_shortest_path_length(graph):
        for v in lengths.keys() - {u}:
            source, target = graph.nodes[u], graph.nodes[v]
            yield (source["label"], target["label"]), lengths[v], source["weight"] * target["weight"]


def sp_by_definition(graphs, bridge):
    paths = [list(paths_of(graph)) for graph in graphs]
    return [
        [sum(v * w * max(0, bridge - abs(d - e)) for s, d, v in a for t, e, w in b if s == t) for b in paths]
        for a in paths
    ]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("iterations", range(4))
def test_wl_equals_its_definition(random_graphs, device, seed, iterations):
    graphs = random_graphs(seed)
    matrix = weisfeiler_lehman(GraphBatch.from_networkx(graphs), iterations, normalize=False, device=device)
    assert_allclose(matrix, wl_by_definition(graphs, iterations))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("bridge", [1, 2, 3])
def test_sp_equals_its_definition(random_graphs, device, seed, bridge):
    graphs = random_graphs(seed)
    matrix = shortest_path(GraphBatch.from_networkx(graphs), bridge, normalize=False, device=device)
    assert_allclose(matrix, sp_by_definition(graphs, bridge))


@pytest.mark.heavy
@pytest.mark.skipif(sys.version_info >= (3, 13), reason="GraKeL does not install")
@pytest.mark.parametrize("seed", range(2))
def test_both_equal_grakel(random_graphs, device, seed):
    import grakel

    graphs = random_graphs(seed, 150, rich=False, sizes=(1, 14), labels="aaaaabbbcdefghijk")
    theirs = [[nx.to_numpy_array(graph), dict(graph.nodes(data="label"))] for graph in graphs]
    batch = GraphBatch.from_networkx(graphs)
    assert_array_equal(
        weisfeiler_lehman(batch, 3, False, device), grakel.WeisfeilerLehman(n_iter=3).fit_transform(theirs)
    )
    assert_array_equal(shortest_path(batch, 1, False, device), grakel.ShortestPath().fit_transform(theirs))


@pytest.mark.parametrize("block", [1, 40, 500])
def test_the_size_of_blocks_does_not_matter(random_graphs, backend, block):
    graphs = random_graphs(block)
    batch = GraphBatch.from_networkx(graphs)
    backend.block = backend.stream = block
    assert_allclose(backend.to_host(gram(sp_features(batch, 2, backend))), sp_by_definition(graphs, 2))
    assert_allclose(backend.to_host(gram(wl_features(batch, 2, backend))), wl_by_definition(graphs, 2))


@both_kernels
@pytest.mark.parametrize("seed", range(3))
def test_normalised_matrix_is_the_cosine_and_positive_semidefinite(random_graphs, device, kernel, seed):
    batch = GraphBatch.from_networkx(random_graphs(seed, 80))
    matrix, raw = kernel(batch, device=device), kernel(batch, normalize=False, device=device)
    norms = np.sqrt(raw.diagonal())
    assert_allclose(matrix * np.outer(norms, norms), raw)
    assert_allclose(matrix.diagonal(), norms > 0)
    assert_array_equal(matrix, matrix.T)
    assert np.linalg.eigvalsh(matrix).min() > -1e-10


@both_kernels
@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_nodes_edges_and_graphs_does_not_matter(random_graphs, device, kernel, seed):
    rng = random.Random(seed)

    def shuffled(items):
        return rng.sample(list(items), len(items))

    graphs = random_graphs(seed, 30)
    order, copies = shuffled(range(len(graphs))), []
    for index in order:
        copies.append(nx.MultiDiGraph())
        copies[-1].add_nodes_from(shuffled(graphs[index].nodes(data=True)))
        copies[-1].add_edges_from(shuffled(graphs[index].edges(data=True)))
    expected = kernel(GraphBatch.from_networkx(graphs), device=device)[np.ix_(order, order)]
    assert_allclose(kernel(GraphBatch.from_networkx(copies), device=device), expected)


@both_kernels
@pytest.mark.parametrize("count", [0, 1, 3])
def test_empty_graphs_and_the_empty_batch(device, kernel, count):
    matrix = kernel(GraphBatch.from_networkx([nx.DiGraph()] * count), device=device)
    assert_array_equal(matrix, np.zeros((count, count)), strict=True)


def test_graphs_without_paths_are_like_none_other(device):
    batch = GraphBatch.from_lists([("ab", [], None), ("a", [(0, 0, "")], None), ("ab", [(0, 1, "")], None)])
    assert_allclose(shortest_path(batch, device=device), np.diag([0, 0, 1]))


@pytest.mark.parametrize("sizes", [(4099, 4101), (3, 4101, 5)])
def test_counts_too_large_for_single_precision_stay_exact(device, sizes):
    batch = GraphBatch.from_lists(("a" * size, [], None) for size in sizes)
    assert_array_equal(weisfeiler_lehman(batch, 0, False, device), np.outer(sizes, sizes))


def test_wl_tells_apart_all_small_neighbourhoods(backend):
    # Sums of hashes could confuse these: the labels of nodes and edges are the same, only swapped about.
    stars = [
        ([root, *(label for _, label in leaves)], [(0, 1 + at, edge) for at, (edge, _) in enumerate(leaves)], None)
        for root in "abc"
        for size in range(5)
        for leaves in combinations_with_replacement(product("abc", repeat=2), size)
    ]
    features = wl_features(GraphBatch.from_lists(stars), 1, backend)
    assert int((features.levels == 1).sum()) == len(stars)


def test_memory_is_bounded_by_the_block_not_by_the_paths():
    size, backend = 2000, Backend()
    backend.block = 1 << 16
    star = [edge for node in range(1, size) for edge in ((0, node, ""), (node, 0, ""))]
    batch = GraphBatch.from_lists([("a" * size, star, None)])
    tracemalloc.start()
    features = sp_features(batch, 1, backend)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    counts = dict(zip(features.levels.tolist(), features.value.tolist(), strict=True))
    assert counts == {1: 2 * (size - 1), 2: (size - 1) * (size - 2)}
    assert peak < 2 * size**2


def test_bad_parameters_are_refused():
    batch = GraphBatch.from_lists([])
    with pytest.raises(ValueError, match="iterations"):
        weisfeiler_lehman(batch, iterations=-1)
    with pytest.raises(ValueError, match="bridge"):
        shortest_path(batch, bridge=0)


def test_small_jobs_load_only_numpy_and_ignore_the_hash_seed():
    script = """
import sys
from apimine.kernels import *
batch = GraphBatch.from_lists([(["a", ("b", 1), None], [(0, 1, "x"), (1, 2, "y")], [0.3, 1, 0.7])] * 2)
features = stack([wl_features(batch), sp_features(batch)])
print(features.keys, features.transposed_dot(shortest_path(batch)).tobytes())
assert not {"scipy", "networkx", "cupy"} & sys.modules.keys()
"""
    outputs = {
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    }
    assert len(outputs) == 1
