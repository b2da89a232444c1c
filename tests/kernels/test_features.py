from collections import Counter

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from apimine.kernels import CPU, GraphBatch, choose, gram, sp_features, stack, wl_features


def dense(features):
    features = features.to(CPU)
    assert (np.diff(features.column * features.rows + features.row) > 0).all()
    matrix = np.zeros((features.rows, features.columns))
    matrix[features.row, features.column] = features.value
    return matrix


def both(batch, backend, trace=False):
    return stack([wl_features(batch, 2, backend, trace=trace), sp_features(batch, 2, backend, trace=trace)])


@pytest.fixture
def batch(random_graphs):
    return GraphBatch.from_networkx(random_graphs(0, 150, labels="aaaabbcdefg"))


@pytest.fixture
def features(batch, backend):
    return both(batch, backend)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_scaling(features, rng):
    by_row, by_column = rng.random(features.rows), rng.random(features.columns)
    scaled = features.scale_rows(by_row).scale_columns(by_column).scale_rows(3)
    assert_allclose(dense(scaled), 3 * by_row[:, None] * dense(features) * by_column)


def test_frequencies(features, backend, rng):
    weights = rng.random(features.rows)
    assert_array_equal(backend.to_host(features.frequencies()), (dense(features) > 0).sum(axis=0))
    assert_allclose(backend.to_host(features.frequencies(weights)), weights @ (dense(features) > 0))


@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_keeping_columns(features, backend, rng, share):
    mask = rng.random(features.columns) < share
    kept = features.keep_columns(mask)
    assert_array_equal(dense(kept), dense(features)[:, mask])
    assert_array_equal(backend.to_host(kept.keys), backend.to_host(features.keys)[mask])
    assert_array_equal(backend.to_host(kept.levels), backend.to_host(features.levels)[mask])


def test_selecting_columns(features):
    assert_array_equal(dense(features.select_columns([8, 0, 3])), dense(features)[:, [8, 0, 3]])


@pytest.mark.parametrize("rows", [[], [7], [9, 2, 9, 149, 0]])
def test_taking_rows(features, backend, rows):
    matrix = dense(features)
    assert_array_equal(dense(features.take(rows)), matrix[rows])
    assert_allclose(backend.to_host(gram(features, features.take(rows))), matrix @ matrix[rows].T)
    assert_allclose(backend.to_host(gram(features.take(rows), features)), matrix[rows] @ matrix.T)
    assert_allclose(backend.to_host(gram(features.take(rows))), matrix[rows] @ matrix[rows].T)


@pytest.mark.parametrize(("start", "stop"), [(0, 0), (7, 30), (140, 999)])
def test_a_run_of_rows(features, start, stop):
    assert_array_equal(dense(features.between(start, stop)), dense(features)[start:stop])


@pytest.mark.parametrize("dense_from", [0.001, 0.05, 2])
def test_gram_is_the_same_however_columns_split_into_dense_and_sparse(features, backend, dense_from):
    backend.dense_from, backend.block, backend.stream = dense_from, 300, 300
    expected = dense(features) @ dense(features).T
    assert_allclose(backend.to_host(gram(features)), expected)
    assert_allclose(backend.to_host(gram(features, features)), expected)


def test_gram_of_separate_batches_matches_columns_by_key(batch, features, backend):
    a, b = both(batch.take(range(100)), backend), both(batch.take(range(100, 150)), backend)
    assert_allclose(backend.to_host(gram(a, b)), backend.to_host(gram(features))[:100, 100:])


def test_stacked_parts_stay_apart_though_their_keys_are_equal(features, backend):
    a, b = stack([features, features]), stack([features, features.scale_rows(2)])
    assert_allclose(backend.to_host(gram(a, b)), 3 * backend.to_host(gram(features)))
    with pytest.raises(ValueError, match="same number of rows"):
        stack([features, features.take([0])])


@pytest.mark.parametrize("scipy_from", [0, 10**9])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_products_with_dense_matrices(batch, device, rng, monkeypatch, scipy_from, dtype):
    monkeypatch.setattr("apimine.kernels.backend._SCIPY_PAYS_FROM", scipy_from)
    backend = choose(device, 0, dtype)
    features = both(batch, backend).normalized()
    matrix, x, y = dense(features), rng.random((features.columns, 3)), rng.random((features.rows, 3))
    for actual, expected in (
        (features.dot(x), matrix @ x),
        (features.transposed_dot(y), matrix.T @ y),
        (gram(features), matrix @ matrix.T),
    ):
        assert actual.dtype == dtype
        assert_allclose(backend.to_host(actual), expected, rtol=100 * np.finfo(dtype).eps)


def test_single_precision_keeps_small_terms_beside_large_ones(device):
    backend = choose(device, 0, np.float32)
    batch = GraphBatch.from_lists([(range(5001), [], [10_000] + [1] * 5000)])
    assert backend.to_host(wl_features(batch, 0, backend).squared_norms()) == pytest.approx([10**8 + 5000], rel=1e-6)


def test_traces_add_up_to_the_values_after_stacking_and_dropping(batch, backend, rng):
    backend.block = 2000
    features = stack([sp_features(batch, bridge, backend, trace=True) for bridge in (1, 2)])
    features = features.keep_columns(rng.random(features.columns) < 0.5).to(CPU)
    column, source, target = features.trace
    graph = np.repeat(np.arange(len(batch)), batch.sizes)
    expected = np.zeros((features.rows, features.columns))
    np.add.at(expected, (graph[source], column), batch.node_weights[source] * batch.node_weights[target])
    assert_allclose(dense(features), expected)


def test_origins_and_levels_of_paths(random_graphs, backend):
    (graph,) = random_graphs(1, 1, sizes=(12, 12))
    features = sp_features(GraphBatch.from_networkx([graph]), 1, backend, trace=True)
    found = Counter()
    for column, level in enumerate(features.levels.tolist()):
        found.update((u, v, level) for u, v in zip(*(ends.tolist() for ends in features.origins(column)), strict=True))
    lengths = nx.all_pairs_shortest_path_length(graph)
    assert found
    assert found == Counter((u, v, length) for u, row in lengths for v, length in row.items() if u != v)


def test_origins_and_levels_of_subtrees(backend):
    batch = GraphBatch.from_lists([("ab", [(0, 1, "")], None), ("ab", [], None)])
    features = wl_features(batch, 1, backend, trace=True)
    found = [(level, features.origins(column)[0].tolist()) for column, level in enumerate(features.levels.tolist())]
    assert sorted(found) == [(0, [0, 2]), (0, [1, 3]), (1, [0]), (1, [1, 3]), (1, [2])]
    with pytest.raises(ValueError, match="trace=True"):
        wl_features(batch, 1, backend).origins(0)


def test_sorting_keys_that_differ_only_in_their_low_bits(backend, rng):
    keys = rng.integers(0, 4, 500, np.uint64) << np.uint64(62) | rng.integers(0, 9, 500, np.uint64)
    ordered, order = map(backend.to_host, backend.sort(backend.xp.asarray(keys)))
    assert_array_equal(order, np.argsort(keys, kind="stable"))
    assert_array_equal(ordered, np.sort(keys))
