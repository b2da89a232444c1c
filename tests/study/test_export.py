import csv
import html
import io
import json
import re
import subprocess
import sys
import tomllib
from collections import Counter
from itertools import pairwise
from pathlib import Path
from zipfile import ZipFile

import msgspec
import pytest
from openpyxl import load_workbook
from study import studies

from apimine.errors import ApimineError, NoUsesError
from apimine.examples.model import Listing
from apimine.report.study import participant_files
from apimine.study import design, folder
from apimine.study.analysis import Results
from apimine.study.blinding import MOST_LINES, around_call, blinded
from apimine.study.key import Item, Key, load_key
from apimine.study.responses import Response
from apimine.study.wording import load_wording

SCHEMAS = Path(__file__).parents[2] / "report_templates/schemas"


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_no_participant_file_names_a_method_a_source_or_a_secret(study):
    handed_out = contents(study / "participants")
    assert len(handed_out) == 4 * 5
    for name, content in handed_out.items():
        if name.endswith(".xlsx"):
            archive = ZipFile(io.BytesIO(content))
            content = b" ".join(map(archive.read, archive.namelist()))
        assert studies.RIVAL_MARK.encode() in content
        giveaway = (
            rb"(?i)apimine|codekernel|muse|generated|swapped|item\d|use\d\d|uses\.jsonl|1\.java|hunter2|import java"
        )
        assert not re.search(giveaway, name.encode() + content)


def test_participant_files_are_the_same_whichever_tool_made_a_side(study):
    key = load_key(study / "key.json")
    before = dict(participant_files(key, ["html", "print", "csv", "xlsx", "qualtrics"]))
    for item in key.items.values():
        item.conditions = ["another"] * len(item.conditions)
        for shown in (shown for panel in item.panels for shown in panel):
            shown.source, shown.corpus, shown.licence = "elsewhere", "other", "MIT"
        if item.task == "comparison":
            assert len(item.panels[0]) == len(item.panels[1])
            item.panels.reverse()
    for turn in (turn for turns in key.participants.values() for turn in turns):
        turn.is_swapped ^= key.items[turn.item].task == "comparison"
    assert dict(participant_files(key, ["html", "print", "csv", "xlsx", "qualtrics"])) == before


@pytest.mark.parametrize(
    ("language", "api", "ours", "theirs", "expected"),
    [
        (
            "java",
            "java.io.Reader.read",
            "import java.io.Reader;\n\nReader in = /* ... */ null;\nwhile (in.read() > 0) {\n    // ...\n}",
            "/** By a tool. */\npackage a;\n\tReader in=...;\n\n\twhile(in.read( )>0)\n\t{ // each\n\t  …\n\t}\n",
            "Reader in = ...;\nwhile (in.read() > 0) {\n    ...\n}",
        ),
        (
            "python",
            "json.dumps",
            "import json\n\ndata = ...\nif json.dumps(data, indent=2):\n    ...",
            "from json import (\n  dumps,\n)\ndata=...  # yours\nif json.dumps( data,indent = 2 ):\n  # ...\n",
            "data = ...\nif json.dumps(data, indent=2):\n    ...",
        ),
    ],
)
def test_a_tools_habits_do_not_show(language, api, ours, theirs, expected):
    assert blinded(ours, api, language) == blinded(theirs, api, language) == (expected, (2,))


@pytest.mark.parametrize(
    ("language", "code", "expected"),
    [
        ("python", "package = load(name)\npackage += load(other)", None),
        ("python", "x = (load(a) and\n    package and\n    b)", "x = load(a) and package and b"),
        ("python", 'load("""\nimport os\npackage a.b;\nfrom here import that\n""")', None),
        ("python", "important = load(imports)", None),
        ("python", "import os; load(os.sep)", "load(os.sep)"),
        ("python", "load(1); import os", "load(1)"),
        ("python", "from a import b, \\\n    c\nfrom .import (d,\n    e); load(c)", "load(c)"),
        ("python", "def f():\n    import a\n    load(a)", "def f():\n    load(a)"),
        ("python", "if x: import a\nload(a)", "if x:\n    ...\nload(a)"),
        (
            "python",
            "try:\n    import a\n    import b\nexcept ImportError:\n    load(1)",
            "try:\n    ...\nexcept ImportError:\n    load(1)",
        ),
        ("java", "package a.b; import static c.D.*; import c.E; load(x);", "load(x);"),
        ("java", 'load("""\nimport a.B;\n""");', None),
        ("java", "package a;\nimport b.C;\nload(x", "load(x"),
    ],
)
def test_blinding_removes_imports_and_nothing_else(language, code, expected):
    shown = blinded(code, "tools.load", language)
    assert shown.code == (expected or code)
    assert shown.marked


def test_the_questions_have_a_version_which_is_no_part_of_the_study(tmp_path):
    def load(text):
        (tmp_path / "questions.toml").write_text(text, encoding="utf-8")
        return load_wording(tmp_path / "questions.toml")

    printed = studies.run("questions").stdout
    assert tomllib.loads(printed)["version"] == 1
    assert load(printed) == load(re.sub("(?m)^version.*", "", printed)) == load_wording(None)
    with pytest.raises(ApimineError, match="version 2 needs a newer apimine"):
        load("version = 2\nnovelty = true")
    for wrong in ("0", '"1"', "true"):
        with pytest.raises(ApimineError, match="expected version = 1"):
            load(f"version = {wrong}")


def test_an_example_that_does_not_parse_still_loses_comments_and_secrets():
    code = '  String password = "hunter2"; // by a tool\n  in.read(password'
    assert blinded(code, "Reader.read", "java") == ('String password = "****";\nin.read(password', (2,))


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("java", 'Connection c = DriverManager.getConnection(url, "root", "hunter");'),
        ("java", 'String url = ...;\nString x = "hunter";\n...\nDriverManager.getConnection(url, "root", x);'),
        ("java", 'void f() {\n  DriverManager.getConnection(..., "root", "hunter");\n}'),
        ("java", 'try {\n  DriverManager.getConnection(url, "root", "hunter"'),
        ("python", 'import hmac\nhmac.new(b"hunter", ...)'),
    ],
)
def test_another_tools_example_is_masked_as_ours_are(language, code):
    shown = blinded(code, "DriverManager.getConnection", language)
    assert "hunter" not in shown.code
    assert '"****"' in shown.code
    assert blinded(code.replace("hunter", "****"), "DriverManager.getConnection", language) == shown


@pytest.mark.parametrize(
    ("language", "api", "code", "marked"),
    [
        ("python", "os.path.join", 'import os\na = "-".join(b)\nc = sep.join(b)\nos.path.join(a, c)', (3,)),
        ("python", "os.path.join", 'a = "-".join(b)\nprint("join(a)")\npath.join(a, c)', (3,)),
        ("python", "os.path.join", "from os.path import join as glue\nsep.join(b)\nglue(a, c)", (2,)),
        ("python", "builtins.filter.new", "rows = query.filter(a)\nrows = filter(None, rows)", (2,)),
        ("java", "java.lang.Thread.join", 'Thread t = ...;\nString.join("-", a);\nt.join();', (3,)),
        ("java", "java.util.List.get", "Map m = a();\nArrayList l = b();\nm.get(0);\nl.get(0);", (4,)),
        ("java", "java.lang.Thread", "Thread t = new Thread(job);\nlog(t);\nt.start();", (1, 3)),
    ],
)
def test_another_tools_example_is_marked_only_where_it_calls_the_api(language, api, code, marked):
    assert blinded(code, api, language).marked == marked


def test_our_marks_follow_the_call_through_the_new_layout():
    long = "x" * 60
    code = f"import acme\n\n# get(it)\nother.get(1)\nshow({long}, {long}, client.get(2))\nother.get(3)"
    shown = blinded(code, "acme.Client.get", "python", (5,))
    assert [shown.code.split("\n")[line - 1].strip() for line in shown.marked] == ["client.get(2),"]


def test_participants_read_apis_as_documentation_writes_them(tmp_path):
    code = (
        "import hashlib, os\ndef f{0}(a):\n    b = '-'.join(filter(None, a))\n"
        "    c = os.path.join(b, 'x{0}')\n    return hashlib.new(c)\n"
    )
    snippets = [{"id": f"p{at}", "language": "python", "code": code.format(at)} for at in range(3)]
    snippets.append({"id": "j", "language": "java", "code": "Object f(Runnable job) { return new Thread(job); }"})
    (tmp_path / "uses.jsonl").write_text("\n".join(map(json.dumps, snippets)))
    apis = "filter.new", "str.join", "os.path.join", "hashlib.new", "Thread.new"
    studies.export(tmp_path, tmp_path / "study", *apis, "--participants=2")
    items = studies.key_of(tmp_path / "study")["items"].values()
    titles = ["filter()", "str.join", "os.path.join", "hashlib.new", "new java.lang.Thread"]
    assert [item["title"] for item in items] == titles
    [[shown]] = next(item["panels"] for item in items if item["api"] == "os.path.join")
    assert ["os.path.join(" in shown["code"].split("\n")[line - 1] for line in shown["marked"]] == [True]
    assert not any(b"builtins" in content for content in contents(tmp_path / "study/participants").values())


def test_a_long_function_is_cut_around_the_call():
    shown = around_call(Listing("\n\n".join(f"    step{at}();" for at in range(100)), (101,)), "java")
    lines = shown.code.split("\n")
    assert (len(lines), lines[0], lines[-1]) == (MOST_LINES + 2, "// ...", "// ...")
    assert [lines[number - 1] for number in shown.marked] == ["step50();"]


@pytest.mark.parametrize("count", range(1, 10))
def test_orders_balance_places_and_neighbours(count):
    repeats = 1 + count % 2
    orders = [design.balanced_order(range(count), person, 7) for person in range(count * repeats)]
    places = Counter(pair for order in orders for pair in enumerate(order))
    neighbours = Counter(pair for order in orders for pair in pairwise(order))
    assert list(places.values()) == [repeats] * count**2
    assert list(neighbours.values()) == [repeats] * (count * (count - 1))
    assert orders[1] == orders[0][::-1]


def test_sides_are_balanced_for_each_item_participant_and_rival():
    items = {
        f"{rival}{at}": Item("comparison", "", "", "", ["ours", rival], [[], []]) for rival in "xy" for at in range(4)
    }
    swapped = [{turn.item for turn in design.turns(items, person, 1) if turn.is_swapped} for person in range(6)]
    assert Counter(name for own in swapped for name in own) == dict.fromkeys(items, 3)
    assert all(sorted(name[0] for name in own) == list("xxyy") for own in swapped)
    assert design.turns(items, 0, 1) != design.turns(items, 0, 2)


def test_a_study_can_be_made_again_and_extended(inputs, study, key, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONHASHSEED", "123")
    settings = key["settings"]
    arguments = [*settings["apis"], *(f"--task={task}" for task in settings["tasks"]), f"--seed={settings['seed']}"]
    arguments += ["--corpus", key["corpora"][0]["name"], "--against", *settings["against"], "--participants=6"]
    command = [sys.executable, "-m", "apimine", "study", "export", *arguments, "-j1", "-o", tmp_path / "again"]
    subprocess.run(command, cwd=inputs, check=True, capture_output=True)
    assert contents(study / "participants").items() < contents(tmp_path / "again/participants").items()
    assert studies.key_of(tmp_path / "again")["corpora"] == key["corpora"]
    assert str(inputs) not in json.dumps(key)


def test_the_key_records_the_revision(tmp_path, tool):
    project = tmp_path / "project"
    project.mkdir()
    (project / "app.py").write_text("import json\ndef show(data):\n    print(json.dumps(data))\n")
    git = [tool("git"), "-C", project, "-c", "user.name=t", "-c", "user.email=t@example.org"]
    for step in (["init"], ["add", "."], ["commit", "-m", "First"], ["rev-parse", "HEAD"]):
        head = subprocess.run([*git, *step], check=True, capture_output=True, text=True).stdout.strip()
    studies.run("export", "json.dumps", "--corpus", project, "-j1", "-fcsv", "-o", tmp_path / "study")
    assert list(studies.key_of(tmp_path / "study")["corpora"][0]["revisions"].values()) == [head]


def test_sampling_two_methods_and_notes(inputs, tmp_path):
    options = ["--sample=2", "--prefix=Thread.", "--min-uses=3", "--against=wl", "--participants=3", "-fcsv"]
    result = studies.export(inputs, tmp_path / "a", *options)
    items = studies.key_of(tmp_path / "a")["items"].values()
    assert [(item["task"], item["conditions"]) for item in items] == [("comparison", ["default", "wl"])] * 2
    assert len({item["name"] for item in items if item["name"].startswith("java.lang.Thread.")}) == 2
    assert "odd number of participants" in result.stderr
    assert "default and wl show the same examples" in result.stderr
    with pytest.raises(NoUsesError, match="Could draw 1 API, not 2"):
        studies.export(inputs, tmp_path / "b", *options, "--min-uses=4")
    assert not (tmp_path / "b").exists()


def test_nothing_is_overwritten(inputs, study, tmp_path):
    before = contents(study)
    with pytest.raises(ApimineError, match="never overwritten"):
        studies.export(inputs, study, "Thread.join")
    assert contents(study) == before

    def failing():
        yield "forms/P01.html", b""
        raise OSError

    with pytest.raises(OSError):  # noqa: PT011
        folder.create(tmp_path, load_key(study / "key.json"), failing())
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "questions", "message"),
    [
        ([], "", "name some APIs"),
        (["Thread.join", "--task=comparison"], "", "needs --against"),
        (["Thread.join", "--against=nowhere"], "", "neither a folder nor"),
        (["Thread.join", "--against=default"], "", "stands twice"),
        (["Thread.join"], "titel = 'x'", "unknown field `titel`"),
        (["Thread.join"], "usefulness.options = ['a', 'b']", "usefulness needs 5 options"),
        (["Thread.join"], "background = [{id='q1', text='?'}]", "not q1"),
        (["Thread.join"], "background = [{id='a', text='?', options=['0', '1']}]", "number of another"),
    ],
)
def test_wrong_calls(inputs, tmp_path, options, questions, message):
    (tmp_path / "questions.toml").write_text(questions)
    with pytest.raises(ApimineError, match=message):
        studies.export(inputs, tmp_path / "study", "--questions", tmp_path / "questions.toml", *options)


def test_edited_wording_reaches_every_format_and_no_cell_is_a_formula(inputs, tmp_path):
    edited = studies.run("questions").stdout.replace("A study of code examples", "=cmd|' /C calc'!A0 by Muse")
    edited = edited.replace('"Student"', '"+1;=2+2"').replace("Which describes", "@SUM(1)\\n-3\\t=4 Which describes")
    (tmp_path / "questions.toml").write_text(edited)
    options = ["--questions", tmp_path / "questions.toml", "--participants=2", "--against", inputs / studies.RIVAL]
    result = studies.export(inputs, tmp_path / "study", "Thread.join", *options)
    assert "participants can read the tool name 'muse' in the questions" in result.stderr
    files = tmp_path / "study/participants"
    for name in ("forms/P01.html", "print/P01.html", "qualtrics/P01.txt", "sheets/P01.csv"):
        assert "@SUM(1)" in (files / name).read_text(encoding="utf-8")
    cells = [cell for row in load_workbook(files / "sheets/P01.xlsx").active for cell in row if cell.value]
    assert any(cell.value.startswith("=cmd") for cell in cells)
    assert {cell.data_type for cell in cells} == {"s"}

    key = studies.key_of(tmp_path / "study")
    answers = {"consent": "Yes", "role": "+1;=2+2", "q1": "A"}
    studies.write_response(tmp_path / "in/1.json", key, "P01", answers, comments={"q1": '=HYPERLINK("x")\n@a'})
    studies.analyze(tmp_path / "study", tmp_path / "in")
    for path in (files / "sheets/P01.csv", tmp_path / "results/answers.csv"):
        for delimiter in ",;\t":  # a spreadsheet splits at the one of its locale
            rows = csv.reader(io.StringIO(path.read_text(encoding="utf-8-sig")), delimiter=delimiter)
            assert not [cell for row in rows for cell in row if re.match(r"[=+@]|-(?!1$)", cell)]


def test_qualtrics_text_follows_the_advanced_format(study, key):
    text = (study / "participants/qualtrics/P01.txt").read_text(encoding="utf-8")
    question = (
        r"\[\[Question:(?:(?:DB|TE:SingleLine)\]\]\n{id}{line}"
        r"|MC:SingleAnswer:Vertical\]\]\n{id}{line}\[\[AdvancedChoices\]\]\n(?:\[\[Choice:\d\]\]\n{line})+)"
    ).format(id=r"\[\[ID:\w+\]\]\n", line=r"[^\[\]\n$]+\n")
    assert re.fullmatch(rf"\[\[AdvancedFormat\]\]\n(?:\n\[\[Block:\w+\]\]\n(?:\n{question})+)+", text)
    ids = re.findall(rf"\[\[ID:{key['study']}_P01_(\w+)", text)
    assert len(set(ids)) == len(ids) == text.count("[[Question")
    assert set(studies.simulated(key, "P01")) < set(ids)
    assert "</script>" not in text
    assert "</script>[[Block:x]]${e://Field/a}" in html.unescape(text)


@pytest.mark.parametrize(("name", "kind"), [("key", Key), ("response", Response), ("results", Results)])
def test_schemas_are_those_of_the_stored_formats(golden, name, kind):
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(kind)}
    golden(json.dumps(schema, indent=2) + "\n", SCHEMAS / f"study-{name}.json")


def test_a_folder_cannot_be_standard_output(inputs):
    result = studies.run("export", "Thread.join", "--corpus", inputs / "uses.jsonl", "--device=cpu", "-o", "-")
    assert (result.exit_code, "name a folder" in result.stderr) == (2, True)
