import json

import pytest
from sites import PUT, apimine, data, python_corpus, rules, write

from apimine.site import census

FILES = {
    "acme/Open.java": "public class Open { public Open(int n) {} public void shown() {} void kept() {} }",
    "acme/Tool.java": "public class Tool { public void run() {} }",
    "acme/Inner.java": "class Inner { public void help() {} }",
    **{
        f"acme/User{number}.java": f"public class User{number} extends Open {{ User{number}(int n) {{ super(n); }}\n"
        "void use(Open open, Inner inner) { open.shown(); open.kept(); inner.help(); new Tool().run(); } }"
        for number in range(5)
    },
}


def build(corpus, *prefixes):
    notes = apimine("site", *prefixes, "-c", corpus, "-o", "site", "-f", "json").stderr
    with open("site/index.json") as file:
        return {item["api"].removeprefix("acme.") for item in json.load(file)["apis"]}, notes


def test_what_is_not_public_gets_no_page_unless_it_is_named(project):
    corpus = write(project / "code", {name: f"package acme;\n{code}" for name, code in FILES.items()})
    assert build(corpus, "acme") == ({"Open", "Open.new", "Open.shown", "Tool.new", "Tool.run"}, "")
    assert build(corpus, "Inner", "acme.Open.kept") == ({"Inner.help", "Open.kept"}, "")


def test_a_title_names_one_pattern_and_a_line_number_is_explained(corpus, project):
    rule = '[[site.example]]\napi = "Box.put"\nuse = "{}"\npin = true\ntitle = "Mine"\n'
    write(project, {"apimine.toml": rule.format("E.java") + rule.format("D.java:7")})
    _, notes = build(corpus, "acme")
    patterns = data(project / "site", PUT)["answer"]["patterns"]
    [titled] = [pattern for pattern in patterns if pattern["title"] == "Mine"]
    assert titled["example"]["source"].endswith("E.java")
    assert "file#function" in notes


def test_a_language_that_lacks_the_names_is_not_analysed(corpus, project, monkeypatch):
    python_corpus(corpus)
    languages, real = [], census.indexed_uses
    monkeypatch.setattr(
        census, "indexed_uses", lambda view, *rest: languages.append(view.language) or real(view, *rest)
    )
    assert build(corpus, "kitchen")[0] == {"kitchen.Pot.new", "kitchen.Pot.stir"}
    assert "Box.put" in build(corpus, "acme")[0]
    assert languages == ["python", "java"]


def test_calls_through_a_subtype_earn_a_page_and_what_gets_none_is_explained(project):
    use = "class U{0} {{ void u(java.util.jar.JarOutputStream jar) {{ jar.setLevel({0}); {1} }} }}"
    write(project / "code", {f"U{n}.java": use.format(n, 'jar.setComment("c");' * (n < 2)) for n in range(5)})
    zipping = "java.util.zip.ZipOutputStream"
    rules(project, (f"{zipping}.setComment", "U1.java", "pin = true"))
    for _ in range(2):
        result = apimine("site", "java.util.zip", f"{zipping}.setComment", "-c", "code", "-o", "site", "-f", "json")
        assert result.stdout.splitlines()[1:] == ["No page for 1 API (fewer than 5 uses)"]
        assert f"no page for {zipping}.setComment: fewer than 5 uses" in result.stderr
        assert f"a rule names {zipping}.setComment, which has no page (fewer than 5 uses)" in result.stderr
    assert data(project / "site", f"{zipping}.setLevel")["uses"] == 5


@pytest.mark.parametrize(
    ("prefixes", "title"),
    [
        ("acme java.util", "acme, java.util"),
        ("acme.Box.put acme.Box.index acme.Box.new acme.Box.puT", "acme.Box"),
        ("acme.Box.put java.lang.String java.util.List", "API"),
    ],
)
def test_the_default_title_is_short(corpus, project, prefixes, title):
    build(corpus, *prefixes.split())
    assert json.loads((project / "site/index.json").read_text())["title"] == f"{title} examples"
