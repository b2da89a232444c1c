"""`study analyze` replaces only the files that it wrote and that nobody has changed."""

import json
import shutil
from pathlib import Path

import pytest
from study import studies

from apimine.errors import ApimineError
from apimine.study.results_folder import MANIFEST

RESULTS = ("report.html", "answers.csv", "results.json", "consensus.csv")
RELEASED = Path(__file__).parent / "made-by-0.2.0"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture
def respond(key, tmp_path):
    def write(code, name="", wanted=lambda question: True):
        answers = {question: answer for question, answer in studies.simulated(key, code).items() if wanted(question)}
        studies.write_response(tmp_path / "saved" / (name or f"{code}.json"), key, code, answers)

    write("P01")
    return write


@pytest.fixture
def analyze(study, respond, tmp_path):
    return lambda: studies.run("analyze", study, tmp_path / "saved", "-o", tmp_path / "results")


def edit(path):
    path.write_bytes(path.read_bytes() + b"my own line\r\n")


@pytest.mark.parametrize("name", RESULTS)
def test_an_edited_result_is_never_replaced(analyze, respond, tmp_path, name):
    analyze()
    edit(tmp_path / "results" / name)
    before = contents(tmp_path / "results")
    assert f"kept your edits in {tmp_path / 'results' / name}" in analyze().stderr
    respond("P02")
    respond("P03")
    with pytest.raises(ApimineError, match=f"{name} was edited"):
        analyze()
    assert contents(tmp_path / "results") == before
    (tmp_path / "results" / name).rename(tmp_path / "results/mine")
    assert "3 of 4 participants" in analyze().stdout


def test_results_are_replaced_whatever_their_line_endings(analyze, respond, tmp_path):
    analyze()
    for name, content in contents(tmp_path / "results").items():
        (tmp_path / "results" / name).write_bytes(content.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
    respond("P02")
    analyze()
    assert b"P02" in contents(tmp_path / "results")["answers.csv"]


@pytest.mark.parametrize("name", RESULTS)
def test_a_users_own_file_is_not_replaced(analyze, tmp_path, name):
    (tmp_path / "results").mkdir()
    (tmp_path / "results" / name).write_text("{}")
    with pytest.raises(ApimineError, match=f"{name} is in the way"):
        analyze()
    assert contents(tmp_path / "results") == {name: b"{}"}


def test_a_response_that_is_named_like_a_result_is_neither_replaced_nor_passed_over(study, tmp_path, monkeypatch):
    (tmp_path / "inbox").mkdir()
    monkeypatch.chdir(tmp_path / "inbox")
    sheet = (study / "participants/sheets/P01.csv").read_bytes().replace(b'"consent",""', b'"consent","Yes"')
    Path("answers.csv").write_bytes(sheet)
    for responses in ("answers.csv", tmp_path):
        with pytest.raises(ApimineError, match=r"answers\.csv is in the way"):
            studies.run("analyze", study, responses, "-o", ".")
    assert contents(Path()) == {"answers.csv": sheet}


@pytest.mark.parametrize("is_edited", [False, True])
def test_no_old_consensus_stands_beside_a_new_report(analyze, respond, tmp_path, is_edited):
    analyze()
    respond("P01", wanted=lambda question: "_" not in question)
    if is_edited:
        edit(tmp_path / "results/consensus.csv")
        with pytest.raises(ApimineError, match=r"consensus\.csv was edited"):
            analyze()
    else:
        analyze()
        assert contents(tmp_path / "results").keys() == {MANIFEST, *RESULTS[:3]}


@pytest.fixture
def released(tmp_path):
    """A study that version 0.2.0 exported and analysed, with simulated responses and the report's styles cut out."""
    return shutil.copytree(RELEASED, tmp_path / "released")


def test_a_study_of_the_last_release_gives_the_same_results(released):
    before = contents(released / "results")
    studies.run("analyze", released)
    after = contents(released / "results")
    for name in RESULTS[1:]:
        assert after[name].splitlines() == before[name].splitlines()


def test_results_with_a_difference_in_the_form_of_the_last_release_are_recognised(analyze, tmp_path):
    analyze()
    figures = json.loads((tmp_path / "results/results.json").read_text())
    del figures["differences"][0]["paired_means"]
    (tmp_path / "results/results.json").write_text(json.dumps(figures))
    (tmp_path / "results" / MANIFEST).unlink()
    assert "kept the earlier results.json" in analyze().stderr


def test_results_of_the_last_release_are_brought_up_to_date_and_none_is_lost(released):
    edit(released / "results/answers.csv")
    before = contents(released / "results")
    (released / "responses/P02.json").unlink()
    assert "kept the earlier answers.csv" in studies.run("analyze", released).stderr
    after = contents(released / "results")
    assert all(after[f"{name}.bak"] == before[name] != after[name] for name in RESULTS[:3])
    assert after["consensus.csv"] != before["consensus.csv"]


def test_a_consensus_that_was_edited_under_the_last_release_stays(released):
    edit(released / "results/consensus.csv")
    before = contents(released / "results")
    (released / "responses/P02.json").unlink()
    with pytest.raises(ApimineError, match=r"consensus\.csv was edited"):
        studies.run("analyze", released)
    assert contents(released / "results") == before
