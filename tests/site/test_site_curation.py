"""A rule does what it says and nothing else, and the names and anchors of uses last."""

import random
import re
from importlib.resources import files

import pytest
from sites import PUT, apimine, client, data, rules, write

from apimine.errors import NoUsesError
from apimine.patterns import mining
from apimine.site.addresses import api_path

SAMPLE = files("apimine.corpora") / "sample"
READ_LINE = "java.io.BufferedReader.readLine"


def build(corpus, *apis):
    """Returns the notes on rules."""
    notes = apimine("site", *(apis or [PUT]), "-c", corpus, "-o", "site", "-f", "json", "-f", "html", "--min-uses=1")
    return [line for line in notes.stderr.splitlines() if "apimine.toml" in line]


def patterns(project, api=PUT):
    page = data(project / "site", api)
    html = (project / "site" / api_path(api)).read_text().replace("<wbr>", "")
    sections = [part.partition("</section>")[0] for part in html.split('<section class="pattern')[1:]]
    return [
        {**pattern, "anchor": anchor, "name": name, "uses": names_in(section), "ids": re.findall('id="(.*?)"', section)}
        for pattern, anchor, name, section in zip(
            page["answer"]["patterns"], page["anchors"], page["names"], sections, strict=True
        )
    ]


def names_in(html):
    found = re.findall('<span class="use-name">(.*?)<span class="quiet">(.*?)<', html)
    return [(place + code).replace("&lt;", "<").replace("&gt;", ">") for place, code in found]


def column(found, key):
    return [pattern[key] for pattern in found]


@pytest.fixture
def sample(project):
    return write(project / "code", {f"{p.parent.name}/{p.name}": p.read_text() for p in SAMPLE.glob("*/*.java")})


def test_random_pins_and_hides_change_examples_but_no_count_or_anchor(project, sample):
    apis = [READ_LINE, "java.io.FileWriter.write", "java.util.regex.Matcher.find", "java.lang.Thread.join"]
    build(sample, *apis)
    before, chance = {api: patterns(project, api) for api in apis}, random.Random(20)
    decisions = set()
    for _ in range(4):
        chosen = {
            (api, at): chance.choice([(chance.choice(pattern["uses"]), "pin = true"), (pattern["name"], "hide = true")])
            for api in apis
            for at, pattern in enumerate(before[api])
            if len({use.partition("@")[0] for use in pattern["uses"]}) > 2 and chance.random() < 0.6
        }
        decisions |= {decision for _, decision in chosen.values()}
        rules(project, *[(api, *rule) for (api, _), rule in chosen.items()])
        assert build(sample, *apis) == []
        for api in apis:
            for at, (old, new) in enumerate(zip(before[api], patterns(project, api), strict=True)):
                assert all(old[key] == new[key] for key in ("size", "share", "anchor", "ids"))
                use, decision = chosen.get((api, at), (None, None))
                if use:
                    assert new["name"].endswith(use) == (decision == "pin = true")
                else:
                    assert (old["name"], old["title"]) == (new["name"], new["title"])
    assert len(decisions) == 2


OVERLOADED = """class Twice {
    void put(acme.Box box, String one) { box.put(one); }
    void put(acme.Box box, char[] one) { box.put(one); }
    void put(acme.Box box, acme.Box other) { box.put("x", 1); other.put("x", 1); }
    void again() { new acme.Box().put("same"); new acme.Box().put("same"); }
}"""
SCRIPT = "import json\nprint(json.dumps('one'))\nprint(json.dumps('two'))\nprint(json.dumps('two'))\n"


@pytest.mark.parametrize(
    ("api", "file", "code", "count"), [(PUT, "Twice.java", OVERLOADED, 6), ("json.dumps", "run.py", SCRIPT, 3)]
)
def test_each_printed_name_pins_its_own_call(project, corpus, api, file, code, count):
    write(corpus, {f"app/{file}": code})
    build(corpus, api)
    html = (project / "site" / api_path(api)).read_text().replace("<wbr>", "")
    printed = [*names_in(html), *(pattern["name"].rpartition("/")[2] for pattern in patterns(project, api))]
    names = {name for name in printed if name.startswith(file)}
    rules(project, *[(api, name, f"pin = true\ntitle = '{name}'") for name in sorted(names)])
    assert build(corpus, api) == []
    pinned = [pattern for pattern in patterns(project, api) if pattern["title"] in names]
    assert all(pattern["name"].endswith(pattern["title"]) for pattern in pinned)
    assert len({(pattern["example"]["line"], pattern["example"]["column"]) for pattern in pinned}) == count


def test_names_and_anchors_are_those_of_0_3_0_whatever_moves_around_the_call(project, corpus):
    """Users' rules and published links hold these hashes."""
    code = 'class Keep { void keep(acme.Box box) { box.put("a", 1); } }'
    moved = code.replace("{ void", '{\n\n void keep() { new acme.Box().put("b"); }\n void').replace(", 1", ",\n 1")
    rules(project, (PUT, "Keep.java#keep@8dfc32", "pin = true"))
    for folder, text in (("v1", code), ("v2", moved)):
        write(corpus, {f"{folder}/Keep.java": text})
        assert build(corpus) == []
        [pinned] = [
            pattern
            for pattern in patterns(project)
            if "Keep" in pattern["name"] and '"a"' in pattern["example"]["code"]
        ]
        assert "u-c05b69b6-8dfc32" in pinned["ids"]
        (corpus / folder / "Keep.java").unlink()


def test_a_name_does_not_depend_on_a_secret(project):
    names = set()
    for password in ("tiger123", "hunter22"):
        write(project / "code", {"a.py": f"import db\ndb.connect('host', password='{password}')\n"})
        build("code", "db.connect")
        names.add(patterns(project, "db.connect")[0]["name"])
    assert len(names) == 1


def test_an_anchor_stays_when_new_code_brings_another_example(project, corpus):
    build(corpus)
    before = patterns(project)
    write(corpus, {"app/A0.java": client("Z", "short")})
    build(corpus)
    after = patterns(project)
    assert column(after, "name") != column(before, "name")
    for old in before:
        [new] = [pattern for pattern in after if old["anchor"] in pattern["ids"]]
        assert set(old["uses"]) < set(new["uses"])


@pytest.mark.parametrize("decision", ["pin = true", "hide = true"])
def test_a_rule_whose_call_was_edited_stays_on_its_function_and_says_so(project, corpus, decision):
    build(corpus)
    [name] = [use for pattern in patterns(project) for use in pattern["uses"] if "fillE" in use]
    rules(project, (PUT, name, decision))
    [path] = corpus.rglob("E.java")
    path.write_text(path.read_text().replace("box.put(name)", "box.put(name.trim())"))
    [note] = build(corpus)
    assert re.search(f"{name} is no longer a use of {PUT}; the rule now applies to .*E.java#fillE@", note)
    assert any("fillE" in name for name in column(patterns(project), "name")) == (decision == "pin = true")
    assert ("fillE" in (project / "site" / api_path(PUT)).read_text()) == (decision == "pin = true")


@pytest.fixture
def regrouped(corpus, monkeypatch):
    """Stands for a release whose clusters differ: all uses are one pattern, but for two, which are uncommon."""
    real = mining.grouped

    def grouped(*arguments):
        first, second = real(*arguments)
        first.members = [m for m in first.members + second.members if not m.usage.file.path.endswith("F.java")]
        return [first]

    build(corpus)
    monkeypatch.setattr(mining, "grouped", grouped)
    return corpus


def second_pattern(project):
    """The function that its example is from, without its class's letter."""
    return re.search(r"#(\w+)[A-F]@", patterns(project)[1]["name"])[1]


def test_an_old_title_stays_with_its_code_when_that_has_joined_another_pattern(project, regrouped):
    main, function = patterns(project)[0], second_pattern(project)
    rules(project, (PUT, f"C.java#{function}C", "title = 'Mine'"), (PUT, f"F.java#{function}F", "title = 'Rare'"))
    assert build(regrouped) == []
    after = patterns(project)
    assert column(after, "title") == [main["title"], "Mine", "Rare"]
    assert f"{function}C" in after[1]["name"]


def test_an_old_pattern_hide_spares_the_pattern_that_its_use_has_joined(project, regrouped):
    main, joined = patterns(project)
    function = second_pattern(project)
    rules(project, (PUT, f"C.java#{function}C", "hide = 'pattern'"))
    [note] = build(regrouped)
    [kept] = patterns(project)
    assert (kept["name"], kept["size"]) == (main["name"], 10)
    assert not set(kept["uses"]) & set(joined["uses"])
    # The note gives the exact name, with which the rule hides whichever pattern holds the use.
    rules(project, (PUT, re.search('use = "(.*?)"', note)[1], "hide = 'pattern'"))
    with pytest.raises(NoUsesError):
        build(regrouped)
    assert not (project / "site" / api_path(PUT)).exists()


def test_rules_without_effect_are_reported(project, regrouped):
    main = patterns(project)[0]["uses"]
    rules(
        project,
        (PUT, main[0], "title = 'First'"),
        (PUT, main[1], "title = 'Second'"),
        (PUT, main[5], "title = 'Uncommon'"),
        (PUT, f"F.java#{second_pattern(project)}F", "hide = 'pattern'"),
    )
    notes = "\n".join(build(regrouped))
    assert f"{main[1]} has a title, but its pattern of {PUT} has one from {main[0]}" in notes
    assert "no pattern to title" in notes
    assert "no pattern to hide" in notes
    assert column(patterns(project), "title") == ["First"]


def test_rules_do_not_change_the_sample_and_reach_uses_outside_it(project):
    def methods(file):
        bodies = ["for (int i = 0; i < s.length(); i++) { }", "if (s.trim().length() == 0) { throw new Error(); }"]
        return "".join(f"void m{file}_{n}(String s) {{ {bodies[n % 2]} }}\n" for n in range(60))

    write(project / "code", {f"F{file}.java": f"class F{file} {{\n{methods(file)}}}" for file in range(10)})
    api = "java.lang.String.length"
    build("code", api)
    before = patterns(project, api)
    sampled = {use.partition("@")[0] for pattern in before for use in pattern["uses"]}
    loops = [use for file in range(10) for n in range(0, 60, 2) if (use := f"F{file}.java#m{file}_{n}") not in sampled]
    rules(project, (api, loops[0], "pin = true"), (api, loops[1], "hide = true"))
    assert build("code", api) == []
    after = patterns(project, api)
    assert all(column(before, key) == column(after, key) for key in ("size", "anchor", "uses"))
    [at] = [at for at, pattern in enumerate(after) if pattern["name"].startswith(f"{loops[0]}@")]
    assert "for (" in before[at]["example"]["code"]
    rules(project, (api, loops[0], "hide = 'pattern'"))
    build("code", api)
    assert ["for (" in pattern["example"]["code"] for pattern in patterns(project, api)] == [False]


def test_a_rule_on_a_copy_says_so(project, corpus):
    write(corpus, {"vendor/E.java": client("E")})
    rules(project, (PUT, "vendor/E.java", "pin = true"))
    [note] = build(corpus)
    assert "vendor/E.java is a copy" in note


def test_the_page_of_a_class_itself_takes_rules(project, corpus):
    write(corpus, {f"app/Sub{n}.java": f"class Sub{n} extends acme.Box {{ int n = {n}; }}" for n in range(3)})
    rules(project, ("Box", "Sub2.java", "pin = true"))
    [note] = build(corpus, "acme")
    rules(project, (re.search('api = "(.*)"', note)[1], "Sub2.java", "pin = true"))
    assert build(corpus, "acme") == []
    assert any("Sub2.java" in name for name in column(patterns(project, "acme.Box"), "name"))
