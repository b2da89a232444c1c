import json
import random
from importlib.resources import files

import jsonschema
import pytest
from markdown_it import MarkdownIt
from sites import ATTACK, PUT, apimine, client, contents, data, example_files, python_corpus, write

from apimine import kernels, mine
from apimine.corpora.base import CorpusError
from apimine.errors import ApimineError, NoUsesError
from apimine.index import uses
from apimine.report.json import to_data
from apimine.site import addresses, entry, mining

SAMPLE = files("apimine.corpora") / "sample"


def build(corpus, site, *arguments):
    return apimine("site", *(arguments or ["acme"]), "-c", corpus, "-o", site, "-f", "json")


def listed(site):
    return [item["api"] for item in json.loads((site / "index.json").read_text())["apis"]]


def schema(name):
    return json.loads((files("apimine.report_templates") / f"schemas/{name}.json").read_text())


def assert_same_as_queries(site, corpus):
    jsonschema.validate(json.loads((site / "index.json").read_text()), schema("site"))
    for api in listed(site):
        page = data(site, api)
        jsonschema.validate(page, schema("site"))
        assert page["answer"] == to_data(mine(api, corpus, jobs=1))
        assert page["uses"] == page["answer"]["uses"]


def test_a_java_page_says_what_the_query_says(project):
    write(project / "code", {f"{p.parent.name}/{p.name}": p.read_text() for p in SAMPLE.glob("*/*.java")})
    build("code", "site", "--top", "12")
    assert len(listed(project / "site")) == 12
    assert_same_as_queries(project / "site", "code")


def test_a_python_page_says_what_the_query_says(project):
    build(python_corpus(project / "code"), "site", "kitchen")
    assert listed(project / "site") == ["kitchen.Pot.new", "kitchen.Pot.stir"]
    assert data(project / "site", "kitchen.Pot.stir")["documentation"][0]["summary"] == "Stir it."
    assert_same_as_queries(project / "site", "code")


def test_a_page_and_a_query_leave_out_the_same_unresolved_calls(project):
    uses = "".join(f"def f{n}(x):\n    [x].append(json.dumps({n}))\n" for n in range(6))
    doubts = "def g(x, append):\n    append(1)\ndef h(x, dumps):\n    x.append(x.dumps(dumps()))\n"
    write(project / "code", {"a.py": f"import json\n{uses}{doubts}"})
    build("code", "site", "json.dumps", "list.append")
    counts = [data(project / "site", api)["answer"]["left_out"]["unresolved"] for api in listed(project / "site")]
    assert counts == [1, 0]
    assert_same_as_queries(project / "site", "code")


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        (["acme.*"], "put index new puT"),
        (["Box"], "put index new puT"),
        (["Box#put", "java.lang.String"], "put trim"),
        (["acme", "--min-uses", "7"], "put"),
        (["acme", "--top", "2"], "put index"),
    ],
)
def test_choosing_apis(corpus, project, arguments, names):
    build(corpus, "site", *arguments)
    assert [api.rpartition(".")[2] for api in listed(project / "site")] == names.split()


def test_a_prefix_ends_at_a_dot_and_nothing_is_written_without_an_api(corpus, project):
    with pytest.raises(NoUsesError, match="No API of acm with 5 uses"):
        build(corpus, "site", "acm")
    assert not (project / "site").exists()


def test_a_large_api_is_sampled_but_counted_exactly(project):
    def calls(file):
        return "".join(
            f"void m{file}_{n}(String s) {{ int i = s.{'trim().' * (n % 2)}length(); }}\n" for n in range(130)
        )

    write(project / "code", {f"F{file}.java": f"class F{file} {{\n{calls(file)}}}" for file in range(5)})
    write(project / "code", {"vendor/F0.java": (project / "code/F0.java").read_text()})
    write(project, {"apimine.toml": '[[site.example]]\napi = "String.length"\nuse = "F3.java#m3_7"\npin = true'})
    apimine("site", "String.length", "-c", "code", "-o", "site", "-f", "json", "-f", "html")
    page = data(project / "site", "java.lang.String.length")
    assert page["uses"] == mine("String.length", "code", jobs=1).uses == 650
    assert page["answer"]["uses"] in (500, 501)
    assert any("m3_7(" in pattern["example"]["function"]["code"] for pattern in page["answer"]["patterns"])
    assert "seeded sample of 50" in (project / "site" / addresses.api_path(page["api"])).read_text()


def test_one_failing_api_costs_one_page_and_is_tried_again(corpus, project, monkeypatch):
    real = entry.EntryBuilder.entry
    with monkeypatch.context() as patch:
        patch.setattr(
            entry.EntryBuilder, "entry", lambda self, found: 1 / 0 if self.request.api == PUT else real(self, found)
        )
        assert f"no page for {PUT}: ZeroDivisionError" in build(corpus, "site").stderr
    assert len(listed(project / "site")) == 3
    build(corpus, "site")
    assert PUT in listed(project / "site")


def test_one_failing_file_is_left_out_and_reported(corpus, project, monkeypatch):
    real = uses._usages
    monkeypatch.setattr(uses, "_usages", lambda *given: 1 / 0 if "F.java" in given[1].path else real(*given))
    assert "F.java: apimine failed on it with ZeroDivisionError" in build(corpus, "site").stderr
    assert data(project / "site", PUT)["uses"] == 10


def test_only_what_changed_is_mined_again(corpus, project, monkeypatch):
    extra = "class G {{ void g(acme.Box box) {{ {} }} }}"
    write(corpus, {"app/G.java": extra.format("box.index();")})
    build(corpus, "site")
    gathered, real = [], mining.describe_uses
    monkeypatch.setattr(
        mining, "describe_uses", lambda view, wanted, *rest: gathered.extend(wanted) or real(view, wanted, *rest)
    )
    assert "0 files written" in build(corpus, "site").stdout
    write(
        corpus, {"app/G.java": extra.format("box.index(); box.index();"), "app/LICENSE": "SPDX-License-Identifier: MIT"}
    )
    build(corpus, "site")
    assert [located.matcher.query.name for located in gathered] == ["acme.Box.index"]
    monkeypatch.setenv("APIMINE_HOME", str(project / "new-home"))
    build(corpus, "afresh")
    assert contents(project / "site") == contents(project / "afresh")


def test_the_gpu_is_used_from_this_process_alone(corpus, project, monkeypatch):
    build(corpus, "cpu")
    devices, real = [], kernels.run
    monkeypatch.setattr(
        kernels, "run", lambda job, check, device, work: devices.append(device) or real(job, check, "cpu", work)
    )
    build(corpus, "gpu", "acme", "--device", "gpu", "-j", "2")
    assert devices == ["gpu"] * 4
    assert contents(project / "gpu") == contents(project / "cpu")


def rule(project, use, decision, more=""):
    write(project, {"apimine.toml": f'[[site.example]]\napi = "Box.put"\nuse = "{use}"\n{decision}\n{more}'})


def test_a_pin_and_a_title_survive_edits(corpus, project):
    rule(project, "E.java#fillE", 'pin = true\ntitle = "Fill a `Box`"')
    build(corpus, "site")
    [path] = corpus.rglob("E.java")
    path.write_text("\n\n\n" + path.read_text())
    write(corpus, {f"app/{name}.java": client(name).replace("box.put(name);", "") for name in "GH"})
    build(corpus, "site")
    _, pinned = data(project / "site", PUT)["answer"]["patterns"]
    assert (pinned["title"], pinned["size"]) == ("Fill a `Box`", 6)
    assert "fillE" in pinned["example"]["function"]["code"]


def test_two_pins_in_one_pattern_are_both_shown(corpus, project):
    rule(project, "E.java#fillE", "pin = true", '[[site.example]]\napi = "Box.put"\nuse = "D.java#fillD"\npin = true')
    build(corpus, "site")
    assert sorted(example_files(project / "site")) == ["A.java", "D.java", "E.java"]
    assert sum(pattern["size"] for pattern in data(project / "site", PUT)["answer"]["patterns"]) == 12


@pytest.mark.parametrize(
    ("use", "decision", "shown"),
    [("A.java", "hide = true", ["B.java", "B.java"]), ("C.java#fillC", 'hide = "pattern"', ["A.java"])],
)
def test_hiding(corpus, project, use, decision, shown):
    rule(project, use, decision)
    build(corpus, "site")
    assert example_files(project / "site") == shown


def test_settings_choose_and_hide_apis_and_a_stale_rule_is_reported_every_time(corpus, project):
    rule(project, "Gone.java", "pin = true", '[site]\napis = ["acme"]\nhide = ["Box.index", "acme.Box.new"]')
    for _ in range(2):
        assert f"Gone.java holds no use of {PUT}" in build(corpus, "site", "-j", "1").stderr
    assert listed(project / "site") == [PUT, "acme.Box.puT"]


def test_settings_that_fit_nothing_are_reported(corpus, project):
    site = f'[site]\ntop = {10**400}\nhide = ["acme.Bx", "java.*"]'
    write(project, {"apimine.toml": f'{site}\n[[site.example]]\napi = "Box.unused"\nuse = "A.java"\npin = true'})
    assert build(corpus, "site").stderr.splitlines() == [
        "apimine: apimine.toml: hide names acme.Bx, which fits no API that is used",
        "apimine: apimine.toml: a rule names acme.Box.unused, which is not used",
    ]
    with pytest.raises(NoUsesError) as raised:
        build(corpus, "site", "java")
    assert "apimine.toml hides every API that is used" in raised.value.hints


def test_a_constructor_is_spelt_as_in_its_language(corpus, project):
    apimine("site", "acme", "kitchen", "-c", corpus, "-c", python_corpus(project / "python"), "-o", "site")
    overview = (project / "site/index.html").read_text()
    assert ">new Box</a>" in overview
    assert ">Pot()</a>" in overview


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version = 2", "needs a newer apimine"),
        ("site = 3", "Expected `object`"),
        ('[site]\ntemplates = "x"', "unknown field `templates`"),
        ("[site]\nsample = 10", ">= 500"),
        ('[site]\nhide = ["a b"]', "not an API name"),
        ('[[site.example]]\napi = "a"\nuse = "b"\npin = true\nhide = true', "both pinned and hidden"),
    ],
)
def test_bad_settings(corpus, project, text, message):
    write(project, {"apimine.toml": text})
    with pytest.raises((ApimineError, CorpusError), match=f"apimine.toml.*{message}"):
        build(corpus, "site")


def test_markdown_keeps_mined_text_as_text_and_its_links_lead_somewhere(corpus, project):
    apimine("site", "acme", "-c", corpus, "-o", "site", "-f", "markdown", "--title", ATTACK)
    written = [project / "site/llms.txt", *(project / "site").rglob("*.md")]
    assert len(written) == 7
    linked = set()
    for path in written:
        blocks = MarkdownIt().parse(path.read_text())
        tokens = [*blocks, *(child for block in blocks for child in block.children or ())]
        assert not [token for token in tokens if token.type.startswith(("html", "image"))]
        linked |= {path.parent / token.attrs["href"] for token in tokens if token.type == "link_open"}
    assert linked == set(written) - {project / "site/llms.txt", project / "site/index.md"}


def test_no_two_names_share_a_file_on_any_system():
    chance = random.Random(6)
    parts = ["a", "A", "é", "É", "e\u0301", "$", "_", "index", "Index", "con", "nul", "x" * 70, "X" * 70]
    names = {".".join("".join(chance.choices(parts, k=chance.randint(1, 3))) for _ in range(2)) for _ in range(5000)}
    paths = [addresses.api_path(name) for name in names] + list({addresses.holder_path(n.split(".")[0]) for n in names})
    assert len({path.casefold() for path in paths}) == len(paths)
    steps = {step for path in paths for step in path.split("/")}
    assert all(step.isascii() and len(step) < 140 and step.split(".")[0] not in ("con", "nul") for step in steps)
