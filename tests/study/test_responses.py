import csv
import io
import json
import os
import re
from zipfile import ZipFile

import pytest
from openpyxl import load_workbook
from study import studies

from apimine.errors import ApimineError, NoUsesError

CODES = ("P01", "P02", "P03", "P04")


@pytest.fixture
def saved(key, tmp_path):
    for code in CODES:
        studies.write_response(tmp_path / f"saved/{code}.json", key, code, studies.simulated(key, code))
    return tmp_path / "saved"


@pytest.fixture
def expected(study, saved):
    return studies.analyze(study, saved)


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


def same(results, expected):
    assert results["problems"] == []
    assert studies.figures(results) == studies.figures(expected)
    assert [each["background"] for each in results["participants"]] == [{"role": "Student", "years": "2.5"}] * 4


def write_rows(path, rows, delimiter=",", encoding="utf-8"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    path.write_bytes(text.getvalue().encode(encoding))


def filled(study, key, code, spell=str):
    header, *rows = studies.read_csv(study / f"participants/sheets/{code}.csv")
    answers = studies.simulated(key, code)
    for row in rows:
        row[header.index("answer")] = spell(answers[row[0]]) if row[0] else ""
    return [header, *rows]


def as_number(key, answer, form):
    for task in ("usefulness", "representativeness"):
        if answer in (options := key["wording"][task]["options"]):
            return form.format(options.index(answer) + 1, answer)
    return {"A is better": "a", "B is better": "B", "They are similar": "Similar"}.get(answer, answer)


@pytest.mark.parametrize(
    ("delimiter", "encoding", "rating"),
    [(",", "utf-8", "{1}"), (";", "utf-8-sig", "{0},0"), ("\t", "utf-16", " {0} "), (";", "cp1252", "{0} - {1}")],
)
def test_sheets_as_spreadsheets_save_them(study, key, expected, inbox, delimiter, encoding, rating):
    def spell(answer):
        return as_number(key, answer, rating).upper().replace("2.5", "2,5" if delimiter == ";" else "2.5")

    for code in CODES:
        header, *rows = filled(study, key, code, spell)
        spaced = [line for row in rows for line in (row, [""] * 7)]
        write_rows(
            inbox / f"{code}.csv", [["Our study, spring"], [], [*map(str.title, header)], *spaced], delimiter, encoding
        )
    same(studies.analyze(study, inbox), expected)


def test_sheets_pasted_into_one_and_sorted(study, key, expected, inbox):
    rows = [row for code in CODES for row in filled(study, key, code)]
    write_rows(inbox / "all.csv", [rows[0], *sorted(rows[1:])])
    same(studies.analyze(study, inbox), expected)


def test_workbooks(study, key, expected, inbox):
    for code in CODES:
        workbook = load_workbook(study / f"participants/sheets/{code}.xlsx")
        answers = studies.simulated(key, code)
        for question, answer, *_ in workbook.active.iter_rows(min_row=2):
            if question.value:
                typed = as_number(key, answers[question.value], "{0}")
                answer.value = float(typed) if typed[0].isdigit() else typed
        workbook.active.insert_rows(1, 2)
        workbook.create_sheet("Notes", 0)
        workbook.save(inbox / f"{code}.xlsx")
    same(studies.analyze(study, inbox), expected)


def qualtrics_export(study, key, code, is_numeric, people):
    """Three header rows, then a row for each response, with the tags and codes of the survey's text."""
    columns = {}
    for block in (study / f"participants/qualtrics/{code}.txt").read_text(encoding="utf-8").split("\n\n"):
        if re.match(r"\[\[Question:(MC|TE)", block):
            codes = {text: number for number, text in re.findall(r"\[\[Choice:(\d)\]\]\n(.*)", block)}
            columns[re.search(r"\[\[ID:(\w+)", block)[1]] = codes if is_numeric else {}
    rows = [
        ["StartDate", "Status", "Finished", "ResponseId", *columns],
        ["Start Date", "Response Type", "Finished", "Response ID", *["The question,\nas text"] * len(columns)],
        [json.dumps({"ImportId": name}) for name in ("startDate", "status", "finished", "_recordId", *columns)],
    ]
    for number, (status, changes) in enumerate(people):
        answers = studies.simulated(key, code) | changes
        cells = [
            codes.get(text, text) for tag, codes in columns.items() for text in [answers.get(tag.split("_", 2)[2], "")]
        ]
        rows.append(["2030-01-01 10:00:00", status, "True", f"R_{number}", *cells])
    return rows


@pytest.mark.parametrize(("is_numeric", "status"), [(False, "IP Address"), (True, "0")])
def test_qualtrics_exports(study, key, expected, inbox, is_numeric, status):
    for code in CODES:
        people = [(status, {"participant": f"p{code[2]}"})]
        write_rows(inbox / f"{code}.csv", qualtrics_export(study, key, code, is_numeric, people))
    same(studies.analyze(study, inbox), expected)


def test_several_people_take_one_qualtrics_survey(study, key, inbox):
    people = [("Survey Preview", {}), ("0", {"participant": "P03", "q3": "-99", "q4_comment": "Hm"}), ("0", {})]
    write_rows(inbox / "export.csv", qualtrics_export(study, key, "P01", True, people))
    results = studies.analyze(study, inbox)
    assert [person["code"] for person in results["participants"]] == ["P03", "R_2"]
    preview, anonymous, missing, _ = studies.problems(results)
    assert "R_0: not counted: Qualtrics marks it as a preview" in preview
    assert "counted as R_2" in anonymous
    assert missing == "missing: P03: no answer to q3"
    # Both saw the sides of P01, and are unblinded by them.
    assert sorted(sorted(part["counts"]) for part in results["comparisons"][0]["by_api"]) == [[0, 0, 1], [0, 0, 2]]
    assert "Hm" in (inbox.parent / "results/report.html").read_text(encoding="utf-8")


def test_what_is_not_counted_is_named_and_changes_no_figure(study, key, saved, expected):
    answers = studies.simulated(key, "P01")
    studies.write_response(saved / "P01 (1).json", key, "P01", dict(list(answers.items())[:9]))
    studies.write_response(saved / "foreign.json", key, "P02", answers, study="S00000000")
    studies.write_response(saved / "future.json", key, "P02", answers, schema_version=2)
    studies.write_response(saved / "stranger.json", key, "P99", answers)
    studies.write_response(saved / "typed.json", key, "P02", {"q1": 5})
    (saved / "cut.json").write_text('{"format": "study-re')
    (saved / "scan.pdf").write_bytes(b"%PDF")
    (saved / "untouched.csv").write_bytes((study / "participants/sheets/P03.csv").read_bytes())
    results = studies.analyze(study, saved)
    assert studies.figures(results) == studies.figures(expected)
    assert {each["where"]: each["kind"] for each in results["problems"]} == {
        "P01 (1).json": "duplicate",
        "foreign.json": "other study",
        "stranger.json": "invalid",
        "untouched.csv": "blank",
    } | dict.fromkeys(("future.json", "typed.json", "cut.json", "scan.pdf"), "unreadable")
    report = (saved.parent / "results/report.html").read_text(encoding="utf-8")
    assert all(each["where"] in report for each in results["problems"])


def test_conflicts_refusals_and_silence_leave_people_out(study, key, saved):
    studies.write_response(saved / "again.json", key, "P01", studies.simulated(key, "P01") | {"years": "9"})
    studies.write_response(saved / "P02.json", key, "P02", studies.simulated(key, "P02") | {"consent": "No"})
    studies.write_response(saved / "P03.json", key, "P03", studies.simulated(key, "P03") | {"consent": ""})
    (saved / "P04.json").unlink()
    with pytest.raises(NoUsesError, match="No response to count"):
        studies.analyze(study, saved)
    results = studies.analyze(study, saved, "--have-consent")
    assert [person["code"] for person in results["participants"]] == ["P03"]
    assert studies.problems(results) == [
        "duplicate: P01: not counted: P01.json and again.json differ in years; keep only one of them",
        "no consent: P02.json: not counted: P02 declined",
        "missing: 1 participant: no response: P04",
    ]


@pytest.mark.parametrize(
    ("question", "typed"),
    [
        ("q5", "6"),
        ("q5", "0"),
        ("q5", "3,5"),
        ("q5", "1 - Very useful"),
        ("q5", "4-5"),
        ("q3", "2"),
        ("years", "1,000"),
    ],
)
def test_an_unclear_answer_is_named_and_not_guessed(study, key, saved, question, typed):
    studies.write_response(saved / "P01.json", key, "P01", studies.simulated(key, "P01") | {question: typed})
    invalid, missing = studies.problems(studies.analyze(study, saved))
    assert invalid.startswith(f"invalid: P01.json, {question}: {typed!r} is not counted: expected")
    assert missing == f"missing: P01: no answer to {question}"


def test_an_answer_in_the_wrong_row_is_named(study, key, inbox):
    rows = filled(study, key, "P01")
    rows[1][1] = "5"
    write_rows(inbox / "P01.csv", rows)
    assert studies.problems(studies.analyze(study, inbox))[0].startswith("invalid: P01.csv, row 2: '5' is not counted")


def test_results_neither_replace_responses_nor_pass_for_them(study, saved):
    with pytest.raises(ApimineError, match="would mix with the responses"):
        studies.run("analyze", study, saved, "-o", saved)
    first, second = (studies.run("analyze", study, saved, "-o", saved / "results").output for _ in range(2))
    assert "4 of 4 participants" in first
    assert first == second


def test_a_key_of_another_version_is_refused(key, saved, tmp_path):
    (tmp_path / "key.json").write_text(json.dumps(key | {"schema_version": 2}))
    with pytest.raises(ApimineError, match="its version is 2"):
        studies.analyze(tmp_path, saved)


def test_a_sheet_pasted_twice_counts_once(study, key, inbox):
    write_rows(inbox / "all.csv", filled(study, key, "P01") * 2)
    results = studies.analyze(study, inbox)
    assert [person["code"] for person in results["participants"]] == ["P01"]
    assert re.match(r"duplicate: all.csv, row \d+: not counted", studies.problems(results)[0])


@pytest.mark.parametrize(
    ("task", "change"),
    [
        ("comparison", {"conditions": ["default"]}),
        ("comparison", {"language": ""}),
        ("usefulness", {"conditions": []}),
        ("labelling", {"panels": []}),
        ("representativeness", {"task": "labelling", "conditions": []}),
    ],
)
def test_a_key_whose_items_do_not_fit_their_task_is_refused(key, saved, tmp_path, task, change):
    next(item for item in key["items"].values() if item["task"] == task).update(change)
    (tmp_path / "key.json").write_text(json.dumps(key))
    with pytest.raises(ApimineError, match="it is damaged"):
        studies.analyze(tmp_path, saved)


def test_absurd_responses_get_short_messages(study, key, saved):
    answers = studies.simulated(key, "P01")
    strays = {f"x{number}": "1" for number in range(1000)}
    studies.write_response(saved / "P01.json", key, "P01", answers | strays | {"q5": "5" * 10_000})
    studies.write_response(saved / "slow.json", key, "P02", answers, seconds=dict.fromkeys(answers, 1.7e308))
    (saved / "P03.html").write_bytes((study / "participants/forms/P03.html").read_bytes())
    os.mkfifo(saved / "pipe.csv")
    found = "\n".join(studies.problems(studies.analyze(study, saved)))
    assert len(found) < 1000
    for part in ("1,000 answers not counted", "slow.json: not counted", "Save the response file", "not a regular file"):
        assert part in found


def test_two_files_of_one_person_are_merged(study, key, saved, expected):
    answers = list(studies.simulated(key, "P01").items())
    first = {"comments": {"q3": "Hm", "q4": "Long"}, "seconds": {"q3": 5, "q4": 1}}
    second = {"comments": {"q3": "Hm, close", "q4": "Odd"}, "seconds": {"q3": 2, "q4": 7}}
    studies.write_response(saved / "P01.json", key, "P01", dict(answers[:18]), **first)
    studies.write_response(saved / "rest.json", key, "P01", dict(answers[16:]), **second)
    results = studies.analyze(study, saved)
    assert studies.figures(results) == studies.figures(expected)
    assert studies.problems(results) == ["note: P01: merged P01.json + rest.json, which conflict in no answer"]
    header, *rows = studies.read_csv(saved.parent / "results/answers.csv")
    tidy = {row[3]: dict(zip(header, row, strict=True)) for row in rows if row[1] == "P01"}
    remarks = [(tidy[name]["comment"], float(tidy[name]["seconds"])) for name in ("q3", "q4")]
    assert remarks == [("Hm, close", 5), ("Long\nOdd", 7)]


def test_a_second_file_that_adds_only_a_comment_keeps_it(study, key, saved):
    studies.write_response(saved / "later.json", key, "P01", {"consent": "Yes"}, comments={"q3": "Afterthought"})
    studies.analyze(study, saved)
    assert "Afterthought" in (saved.parent / "results/answers.csv").read_text(encoding="utf-8")


def test_one_persons_answers_to_two_forms_are_not_merged(study, key, saved):
    studies.write_response(saved / "P01.json", key, "P01", {"consent": "Yes", "q3": "A is better"})
    only_q4 = dict.fromkeys(studies.simulated(key, "P02"), "") | {"participant": "P01", "q4": "A is better"}
    write_rows(saved / "export.csv", qualtrics_export(study, key, "P02", False, [("0", only_q4)]))
    results = studies.analyze(study, saved)
    assert "P01" not in [person["code"] for person in results["participants"]]
    assert "answer the different forms P01, P02" in studies.problems(results)[0]


def test_groups_named_like_one_number_stay_apart(study, key, inbox):
    names = ["1", "1.0", "1,0", "01", "1", "1.0"]
    answers = studies.simulated(key, "P01") | {f"q1_{at}": name for at, name in enumerate(names, 1)}
    studies.write_response(inbox / "P01.json", key, "P01", answers)
    results = studies.analyze(study, inbox)
    [sorting] = [each for each in results["labelling"] if each["item"] == key["participants"]["P01"][0]["item"]]
    assert sorted(use["labels"]["P01"] for use in sorting["uses"]) == sorted(names)
    assert sorting["groups"] == 4
    # A spreadsheet that saves consensus.csv would make one label of several numbers.
    assert sum(" (" not in label for label in {use["label"] for use in sorting["uses"]}) == 1
    assert "note: P01, q1: '01' and '1' and '1,0' and '1.0' are counted as different groups" in studies.problems(
        results
    )


def test_a_workbooks_number_is_the_group_that_it_shows(study, key, inbox):
    workbook = load_workbook(study / "participants/sheets/P01.xlsx")
    cells = {question.value: answer for question, answer, *_ in workbook.active.iter_rows(min_row=2)}
    cells["consent"].value, cells["q1_1"].value, cells["q1_2"].value = "Yes", "1", 77
    workbook.save(plain := io.BytesIO())
    with ZipFile(plain) as source, ZipFile(inbox / "P01.xlsx", "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b"<v>77</v>", b"<v>1.0</v>"))
    assert [each["groups"] for each in studies.analyze(study, inbox)["labelling"]] == [1]


def test_any_id_of_a_background_question_comes_back_from_qualtrics(inputs, tmp_path, inbox):
    answers = dict.fromkeys(("background_intro", "java__years", "lambda_"), "some")
    (tmp_path / "q.toml").write_text("".join(f'[[background]]\nid = "{name}"\ntext = "?"\n' for name in answers))
    study = tmp_path / "study"
    studies.export(inputs, study, studies.APIS[0], "--participants=2", "--questions", tmp_path / "q.toml")
    tags = re.findall(r"\[\[ID:\w+", (study / "participants/qualtrics/P01.txt").read_text(encoding="utf-8"))
    assert len(tags) == len(set(tags))
    write_rows(inbox / "export.csv", qualtrics_export(study, studies.key_of(study), "P01", False, [("0", answers)]))
    assert studies.analyze(study, inbox)["participants"][0]["background"] == answers


@pytest.mark.parametrize("is_complete", [True, False])
def test_a_difference_is_that_of_the_means_beside_it(study, key, tmp_path, is_complete):
    # P01 is generous and prefers the other tool. P02 is harsh, and may skip that tool.
    ratings = {("P01", "default"): 3, ("P01", studies.RIVAL): 4, ("P02", "default"): 0}
    ratings |= {("P02", studies.RIVAL): 0} if is_complete else {}
    for code in ("P01", "P02"):
        answers = {"consent": "Yes"}
        for number, turn in enumerate(key["participants"][code], 1):
            item = key["items"][turn["item"]]
            if item["task"] == "usefulness" and (code, *item["conditions"]) in ratings:
                answers[f"q{number}"] = key["wording"]["usefulness"]["options"][ratings[code, *item["conditions"]]]
        studies.write_response(tmp_path / f"saved/{code}.json", key, code, answers)
    text = studies.run("analyze", study, tmp_path / "saved", "-o", tmp_path / "results").stdout
    row = next(line for line in text.splitlines() if "minus" in line).split()[3:7]
    assert row == (["2", "2.50", "3.00", "-0.50"] if is_complete else ["1", "4.00", "5.00", "-1.00"])
    assert ("differ from those above" in text) != is_complete
