import numpy as np
from sklearn.decomposition import TruncatedSVD
from sklearn.preprocessing import normalize

from apimine.search.tables import Table, Tables, TableWriter, best, packed


def table_of(rows):
    writer = TableWriter("t")
    for number, weights in enumerate(rows):
        writer.add(number, packed(weights))
    values = writer.values(with_topics=True)
    return Table("t", lambda keys: {key: values[key] for key in keys})


def topical_rows(random):
    """Each row has 4 of the 8 terms of one of 64 topics."""
    return [{str(8 * (row % 64) + term): 1.0 for term in random.choice(8, 4, replace=False)} for row in range(1280)]


def test_scores_do_not_depend_on_how_rows_are_split_among_tables():
    random = np.random.default_rng(1)
    dense = random.random((300, 40)) * (random.random((300, 40)) < 0.4)
    rows = [{str(term): weight for term, weight in enumerate(row) if weight} for row in dense]
    asked = [3, 17, 28]
    expected = dense[:, asked] @ np.log1p(300 / (1 + (dense[:, asked] > 0).sum(axis=0)))
    for parts in ([rows], [rows[:7], [], rows[7:]]):
        scores = Tables(list(map(table_of, parts))).bm25(["3", "17", "28"])
        np.testing.assert_allclose(scores, expected / expected.max(), atol=0.01)
    assert table_of(rows).rows([299, 0, 64]) == [299, 0, 64]


def test_latent_cosines_are_scikit_learn_s_and_reach_rows_without_the_word():
    rows = topical_rows(np.random.default_rng(2))
    dense = np.array([[row.get(str(term), 0) for term in range(512)] for row in rows])
    weighted = dense * np.log1p(len(rows) / dense.sum(axis=0))
    oracle = TruncatedSVD(64, algorithm="arpack", random_state=0).fit(normalize(weighted))
    expected = normalize(oracle.transform(weighted)) @ normalize(oracle.components_.T)[9]
    cosines = Tables([table_of(rows)]).topics(["9"])
    np.testing.assert_allclose(cosines, expected, atol=0.05)
    assert set(best(cosines, 20) % 64) == {1}
    assert any("9" not in rows[row] for row in best(cosines, 20))


def test_best_keeps_the_order_of_equals_and_drops_the_excluded():
    assert best(np.array([1, 2, -np.inf, 2, 1], np.float32), 3).tolist() == [1, 3, 0]
    assert best(np.array([-np.inf, 0], np.float32), 5).tolist() == [1]
