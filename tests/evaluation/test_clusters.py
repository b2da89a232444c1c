import json
import random
from collections import Counter
from importlib.resources import files
from itertools import combinations

import pytest
from click.testing import CliRunner
from jsonschema import validate
from openpyxl import Workbook

from apimine.cli.eval import command
from apimine.errors import ApimineError, NoUsesError
from apimine.evaluation import clusters, sheets
from apimine.evaluation.labels import Labels, read_labels
from apimine.evaluation.methods import METHODS
from apimine.evaluation.partitions import score
from apimine.index.scope import Scope
from apimine.patterns.answer import Answer, Location, Pattern
from apimine.patterns.request import Request

LOOP = "void f(BufferedReader r) { String s; while ((s = r.readLine()) != null) { System.out.println(s); } }"
PARSE = "int f(BufferedReader r) { return Integer.parseInt(r.readLine()); }"


def test_scores_by_hand():
    # Of 15 pairs, 6 are together in truth, 3 in the answer, and 2 in both; 1.2 would be by chance.
    assert score("aaabbb", "xxyyzz") == pytest.approx((2 / 3, 2 / 6, 4 / 9, (2 - 1.2) / (4.5 - 1.2), 1, 1 / 3))
    assert score("aabb", "xxxx") == pytest.approx((1 / 3, 1, 1 / 2, 0, 1 / 2, 0))
    assert score("aabb", "wxyz") == (0, 0, 0, 0, 1, 1 / 2)
    assert score("abc", "xyz") == score("aaa", "xxx") == (1, 1, 1, 1, 1, 0)


def test_a_use_in_no_pattern_pairs_with_nothing_and_covers_nothing():
    assert score("aabb", [1, 1, None, None]) == pytest.approx((1, 1 / 2, 2 / 3, (1 - 1 / 3) / (1.5 - 1 / 3), 1 / 2, 0))


def test_scores_equal_a_count_of_all_pairs():
    generator = random.Random(0)
    for _ in range(100):
        size = generator.randint(2, 30)
        truth, found = (generator.choices(range(generator.randint(1, 8)), k=size) for _ in range(2))
        pairs = Counter((truth[a] == truth[b], found[a] == found[b]) for a, b in combinations(range(size), 2))
        wrong, missed, right = pairs[False, True], pairs[True, False], pairs[True, True]
        scores = score(truth, found)
        if right:
            expected = right / (right + wrong), right / (right + missed), 2 * right / (2 * right + wrong + missed)
            assert scores[:3] == pytest.approx(expected)


@pytest.mark.parametrize(
    "content",
    [
        b"id,label\n1,Caf\xc3\xa9\n2,b\n",
        b"\xef\xbb\xbfMy labels;;\r\n;;\r\nLabel ;note; ID\r\ncaf\xc3\xa9;x,y;1\r\n;;\r\n B;;2\r\n",
        "id\tlabel\r\n1\tcafe\u0301\r\n2\tb".encode("utf-16"),
        b'sep=,\napi,id,label\nA.b,"1","caf\xc3\xa9"\napi,id,label\n,2,b\n,2,b\n',
    ],
)
def test_labels_as_spreadsheets_save_them(tmp_path, content):
    (tmp_path / "A.b.csv").write_bytes(content)
    notes = []
    assert read_labels([tmp_path], notes) == [Labels("A.b", "A.b.csv", {"1": "café", "2": "b"})]
    assert not notes


def test_labels_in_a_workbook(tmp_path):
    workbook = Workbook()
    for row in (["Title"], [], ["api", "id", "label"], ["A.b", 1, 1], ["A.b", 2, 1], ["C.d", "x", 2], ["C.d", "y"]):
        workbook.active.append(row)
    workbook.save(tmp_path / "all.xlsx")
    notes = []
    found = read_labels([tmp_path / "all.xlsx"], notes)
    assert [(each.api, each.usage_of) for each in found] == [("A.b", {"1": "1", "2": "1"}), ("C.d", {"x": "2"})]
    assert notes == ["skipped row 7 of all.xlsx: it has no label"]


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("notes.csv", "api,label,note\nA.b,0,x", "no header row with the columns id, label"),
        ("A.b.csv", "id,label\n1,a\n1,b", "1 is labelled both a and b"),
        ("A.b.csv", 'id,label\n1,"a\n2,b', "row 2 opens a quotation mark"),
        ("A.b.csv", "id,label,label\n1,a,b", "two columns named label"),
        ("A.b.xlsx", "id,label", "cannot be read as a workbook"),
        ("A.b.json", '{"a": "1"}', "not of the form"),
        ("A.b.json", "[" * 100_000, "not JSON"),
        ("A.b.json", "{}", "no id a label"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_skipped_in_a_folder_and_refused_by_name(tmp_path, name, content, reason):
    (tmp_path / name).write_text(content)
    notes = []
    assert read_labels([tmp_path], notes) == []
    assert reason in notes[0]
    with pytest.raises(ApimineError, match=reason):
        read_labels([tmp_path / name], [])


def test_guarded_cells_read_back_as_they_were(tmp_path):
    generator = random.Random(1)
    texts = ["".join(generator.choices("=+-@'\";,\t\n a", k=6)) + "z" for _ in range(500)]
    (tmp_path / "t.csv").write_text(
        sheets.to_csv([["text"], *([text] for text in texts)]), newline="", encoding="utf-8"
    )
    assert [row.cells["text"] for row in sheets.read(tmp_path / "t.csv", ["text"])] == [text.strip() for text in texts]


def test_ids_and_uses_outside_the_patterns(monkeypatch):
    def at(source, line):
        return Location("src", source, line, 5, "src")

    def pattern(*members):
        return Pattern("", len(members), 0, 1, None, members, (), ())

    patterns = pattern(at("a/A.java", 9), at("B.java", 1)), pattern(at("a/A.java", 3), at("C.java", 1))
    found = Answer("A.b", "java", "", 6, 1, (), False, patterns, (at("D.java", 1), at("E.java", 1)), None, None, ())
    monkeypatch.setattr(clusters, "answer", lambda *_: found)
    labels = {"a\\A.java": "x", "src/C.java": "x", "a/A.java:9": "y", "B.java:1:5": "y"}
    labels |= {"D.java": "z", "E.java": "z", "gone": "w", "B.java:2": "w"}
    [result] = clusters.evaluate([Labels("A.b", "", labels)], ["default"], Request("A.b"), Scope(), None, [])
    assert result.missed == ["B.java:2", "gone"]
    assert result.scores["default"][:2] == (1, 0.5)


@pytest.fixture
def labelled(tmp_path):
    (tmp_path / "uses").mkdir()
    snippets = [{"id": f"s{at}", "language": "java", "code": (LOOP, PARSE)[at % 2]} for at in range(12)]
    (tmp_path / "uses/BufferedReader.readLine.jsonl").write_text("\n".join(map(json.dumps, snippets)))
    labels = tmp_path / "BufferedReader.readLine.json"
    labels.write_text(json.dumps({"loop": ["s0", "s2", "s4"], "parse": ["s1", "s3"], "other": ["s99"]}))
    return labels


def run(labels, *options):
    arguments = ["clusters", str(labels), "--corpus", str(labels.parent / "uses"), "-j1", *options]
    return CliRunner().invoke(command, arguments, catch_exceptions=False).stdout


def test_the_default_beside_all_baselines(labelled):
    output = json.loads(run(labelled, "--format", "json"))
    validate(output, json.loads(files("apimine.report_templates").joinpath("schemas/eval-clusters.json").read_text()))
    assert tuple(output["mean"]) == METHODS
    assert output["mean"]["default"] == {"precision": 1, "recall": 1, "f1": 1, "ari": 1, "coverage": 1, "repeats": 0}
    assert output["mean"]["one"]["precision"] == 4 / 10
    assert output["apis"][0]["missed"] == ["s99"]


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_tables(labelled, format):
    output = run(labelled, "--method", "one", "--format", format)
    assert "0.400" in output
    assert "6 labelled uses, 1 missed" in output
    assert "codekernel" not in output


def test_labels_of_another_corpus_give_no_score(labelled):
    labelled.write_text('{"loop": ["x", "y"]}')
    with pytest.raises(NoUsesError, match="No labelled id, such as x"):
        run(labelled, "--method", "one")
