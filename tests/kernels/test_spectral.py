import random

import numpy as np
import pytest
from sklearn.cluster import SpectralClustering
from sklearn.metrics import adjusted_rand_score

from apimine.kernels import CPU, GraphBatch, gram, spectral, wl_features


def bags(groups, size, seed=0):
    """Bags of words, most of them from their group's own vocabulary."""
    chance = random.Random(seed)
    truth = [group for group in range(groups) for _ in range(size)]
    words = [[f"{group} {chance.randrange(5)}" for _ in range(8)] + ["all", chance.randrange(30)] for group in truth]
    return GraphBatch.from_lists([(bag, [], None) for bag in words]), truth


def clustered(batch, count, weights=None, backend=CPU):
    weights = np.ones(len(batch)) if weights is None else weights
    embedding = spectral.embed(wl_features(batch, 0, backend), weights, 8)
    return spectral.partition(embedding, weights, count), embedding


@pytest.mark.parametrize("seed", range(3))
def test_agrees_with_scikit_learn(seed):
    batch, _ = bags(4, 15, seed)
    affinity = gram(wl_features(batch, 0).normalized())
    expected = SpectralClustering(4, affinity="precomputed", random_state=0).fit_predict(affinity)
    assert adjusted_rand_score(clustered(batch, 4)[0], expected) == 1


def test_a_weight_is_the_same_as_so_many_copies():
    batch, _ = bags(3, 6)
    weights = np.arange(len(batch)) % 3 + 1
    copies = np.repeat(np.arange(len(batch)), weights)
    labels, weighted = clustered(batch, 3, weights.astype(float))
    expected, copied = clustered(batch.take(copies), 3)
    assert weighted.values == pytest.approx(copied.values)
    assert adjusted_rand_score(labels[copies], expected) == 1


def test_landmarks_find_the_groups_on_every_device(backend):
    batch, truth = bags(5, 2 * spectral.LANDMARKS // 5)
    backend.block = 150 * spectral.LANDMARKS
    labels, embedding = clustered(batch, 5, backend=backend)
    assert len(embedding.landmarks) <= spectral.LANDMARKS
    assert adjusted_rand_score(labels, truth) == 1
    assert (embedding.values > 0.5).sum() == 5
    assert spectral.is_sound(embedding, lambda rows: wl_features(batch.take(rows), 0), spectral.cosine)
    wrong = embedding._replace(spots=embedding.spots * 0)
    assert not spectral.is_sound(wrong, lambda rows: wl_features(batch.take(rows), 0), spectral.cosine)


def test_disconnected_and_featureless_points():
    batch = GraphBatch.from_lists([(bag, [], None) for bag in (["a"], ["a", "b"], ["c"], ["c", "d"], [])])
    labels, embedding = clustered(batch, 3)
    assert np.isfinite(embedding.vectors).all()
    assert adjusted_rand_score(labels, [0, 0, 1, 1, 2]) == 1


def test_no_more_clusters_than_distinct_points():
    assert clustered(GraphBatch.from_lists([(["a"], [], None)]), 5)[0].tolist() == [0]
