import json
from random import Random

import numpy as np
import pytest
from scipy import sparse
from similarity.helpers import answer, program, run, spell
from sklearn import metrics

from apimine.errors import ApimineError
from apimine.evaluation import ranking
from apimine.evaluation.clone_labels import read_sets
from apimine.evaluation.clone_tasks import tasks
from apimine.similarity import scorers


def write(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def snippets(groups, size):
    chance = Random(1)
    return [
        {"id": f"{language}{group}.{n}", "language": language, "group": group, "code": spell(language, statements)}
        for group in range(groups)
        for core in [program(chance, 3)]
        for language in ("java", "python")
        for n, statements in enumerate(core + program(chance, 1) for _ in range(size))
    ]


def test_the_threshold_has_the_best_macro_f1():
    random = np.random.default_rng(1)
    truth = random.random(300) < 0.3
    scores = (truth + random.normal(size=300)).round(1)
    predicted = scores >= ranking.best_threshold(scores, truth)
    best = max(metrics.f1_score(truth, scores >= value, average="macro") for value in set(scores))
    expected = metrics.precision_recall_fscore_support(truth, predicted, average="binary")[:3]
    assert ranking.decisions(predicted, truth) == pytest.approx((*expected, best))


def test_retrieval_counts_ties_against_the_method():
    scores = np.array([[9, 8, 7, 6], [5, 5, 1, 0], [1, 2, 3, 4]], float)
    precision, reciprocal = ranking.retrieval(scores, np.array([[1, 0, 1, 1], [1, 0, 0, 0], [0, 0, 0, 0]], bool))
    assert precision == pytest.approx([(1 + 2 / 3) / 3, 0])
    assert reciprocal.tolist() == [1, 0.5]


def test_whitening_equals_its_primal_form():
    rows = np.arange(40)
    counts = sparse.csr_array(np.random.default_rng(1).poisson(1, (40, 15)).astype(np.float32))
    whitened = scorers.Whitened([counts], scorers.Labelled(rows[:10], rows[10:20], rows[:10] >= 0), [rows[20:]])
    vectors = whitened.vectors.toarray()
    differences = vectors[:10] - vectors[10:20]
    products = vectors @ np.linalg.inv(np.eye(15) + differences.T @ differences / 2) @ vectors.T
    cosines = products / np.sqrt(np.outer(products.diagonal(), products.diagonal()))
    assert whitened.cosines(rows[20:30], rows[30:]) == pytest.approx(cosines[20:30, 30:], abs=1e-4)


def test_classes_are_inferred_from_pairs():
    random = np.random.default_rng(1)
    family = np.arange(300) % 3
    counts = scorers.bags(
        [*random.integers(60, size=15), *(100 + 5 * each + random.integers(5, size=3))] for each in family
    )
    left, right = random.integers(200, size=(2, 600))
    fitted = scorers.classes([counts], scorers.Labelled(left, right, family[left] == family[right]))
    left, right = random.integers(200, 300, size=(2, 300))
    assert ((fitted.pairs(left, right) > 0.5) == (family[left] == family[right])).mean() > 0.95


def test_every_setting_is_scored_on_unseen_groups(tmp_path):
    path = write(tmp_path / "set.jsonl", snippets(20, 3))
    labelled, sets = read_sets([path], 0.5, [])
    for task in tasks(labelled, sets):
        train, dev, test = ({labelled[row].group for row in pairs.rows} for pairs in (task.train, task.dev, task.test))
        assert not (train | dev) & test
        assert task.test.is_clone.mean() == 0.5
    found = answer("eval-clones", "eval", "clones", path, "--fit")["tasks"]
    assert [task["setting"] for task in found] == ["within", "within", "across", "mixed", "transfer", "transfer"]
    assert all(task["methods"][name]["roc_auc"] > 0.9 for task in found for name in ("graph", "graph-fitted"))
    assert found[2]["methods"]["graph"]["mrr"] > 0.9


def test_test_pairs_with_text_from_training_are_left_out(tmp_path):
    records = snippets(3, 2)
    write(tmp_path / "snippets.jsonl", [*records, {**records[0], "id": "again", "code": records[0]["code"] + "\n"}])
    rows = "java0.0;java0.1;1;train\nagain;java1.0;0;test\njava1.0;java1.1;1;test\njava1.0;java2.0;0;test\n"
    (tmp_path / "pairs.csv").write_text(f"a;b;clone;split\n{rows}")
    (task,) = answer("eval-clones", "eval", "clones", tmp_path)["tasks"]
    assert (task["pairs"]["test"], task["methods"]["graph"]["roc_auc"]) == (2, 1)


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([{"id": 1}], "line 1: expected a JSON object"),
        ([{"id": 1, "language": "c", "code": ""}], "the language must be"),
        ([{"id": 1, "language": "java", "code": ""}] * 2, "line 2: the id 1 comes twice"),
        ([{"id": 1, "language": "java", "code": ""}], "has no labels"),
        ([{"id": 1, "language": "java", "code": "", "group": "a"}], "needs both clones and other pairs"),
    ],
)
def test_bad_labels(tmp_path, records, message):
    with pytest.raises(ApimineError, match=message):
        run("eval", "clones", write(tmp_path / "set.jsonl", records))
