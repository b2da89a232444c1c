"""What apimine.toml hides is in no published file, whatever an earlier build left behind."""

import json
import re

import pytest
from sites import PUT, apimine, contents, data, example_files, python_corpus, rules, write

from apimine.errors import NoUsesError
from apimine.site.addresses import api_path
from apimine.site.folder import MANIFEST

FORMATS = ("-f", "html", "-f", "markdown", "-f", "json")


def build(corpus, *prefixes, output="site"):
    return apimine("site", *(prefixes or ["acme"]), "-c", corpus, "-o", output, *FORMATS)


def pages(site, api):
    return "".join((site / api_path(api, suffix)).read_text() for suffix in ("html", "md", "json"))


@pytest.mark.parametrize(
    ("reformat", "is_kept"),
    [(lambda text: text.replace(b"\n", b"\r\n"), False), (lambda text: b"\n " + text.replace(b"><", b">\n<"), True)],
)
def test_hidden_pages_go_from_a_site_that_was_reformatted(corpus, project, private_home, reformat, is_kept):
    build(corpus)
    whole = contents(project / "site")
    for name, content in whole.items():
        (project / "site" / name).write_bytes(reformat(content))
    write(project, {"apimine.toml": '[site]\nhide = ["Box.put"]'})
    assert "3 removed" in build(corpus).stdout
    assert not list((project / "site").rglob("put.*"))
    assert len(list(private_home.rglob("put.*"))) == 3 * is_kept
    (project / "apimine.toml").unlink()
    build(corpus)
    assert contents(project / "site").keys() == whole.keys()
    assert (project / "site" / api_path(PUT)).read_bytes() == whole[api_path(PUT)]


@pytest.mark.parametrize("hide", ['["acme"]', "[]"])
def test_pages_that_the_manifest_has_lost_neither_stay_nor_block(corpus, project, hide):
    """Version 0.2.0 struck a dropped page from the manifest, and left the file, if its line endings had changed."""
    build(corpus, "acme", "java")
    manifest = json.loads((project / "site" / MANIFEST).read_text())
    for name in [name for name in manifest["files"] if name.startswith("api/acme")]:
        (project / "site" / name).write_bytes((project / "site" / name).read_bytes().replace(b"\n", b"\r\n"))
        del manifest["files"][name]
    own = {f"api/acme.-box/notes.{suffix}": "# `acme.Box`\n\n[`put`](put.md)" for suffix in ("html", "md", "json")}
    write(project / "site", {MANIFEST: json.dumps(manifest), **own})
    write(project, {"apimine.toml": f"[site]\nhide = {hide}"})
    build(corpus, "acme", "java")
    build(corpus, "acme", "java", output="afresh")
    assert contents(project / "site") == contents(write(project / "afresh", own))


@pytest.mark.parametrize(
    "settings",
    [
        '[site]\nhide = ["acme"]',
        "".join(f'[[site.example]]\napi = "Box.put"\nuse = "{name}.java"\nhide = true\n' for name in "ABCDEF"),
    ],
)
def test_hiding_all_empties_the_site_but_a_wrong_prefix_does_not(corpus, project, settings):
    build(corpus, "Box.put")
    before = contents(write(project / "site", {"CNAME": "docs.example"}))
    with pytest.raises(NoUsesError):
        build(corpus, "Box.ptu")
    assert contents(project / "site") == before
    write(project, {"apimine.toml": settings})
    with pytest.raises(NoUsesError) as raised:
        build(corpus, "Box.put")
    assert f"removed {len(before) - 2} files from site" in " ".join(raised.value.hints)
    assert contents(project / "site").keys() == {MANIFEST, "CNAME"}


@pytest.mark.parametrize("decision", ["hide = true", 'hide = "pattern"'])
def test_a_hidden_use_is_counted_but_leaves_no_trace(corpus, project, decision):
    odd = """class Secret# {
        int peek#(acme.Box box) { try { return box.put("tell no one", 2) ? # : 0; } catch (CovertError e) { } }
        void fill#(acme.Box box) { if (!box.put("tell no one", 2)) { throw new IllegalStateException(); } }
    }"""
    write(corpus, {f"app/Secret{number}.java": odd.replace("#", number) for number in "12"})
    build(corpus)
    assert all(trace in pages(project / "site", PUT) for trace in ("Secret1", "tell no one", "CovertError"))
    rules(project, ("Box.put", "Secret1.java", decision), ("Box.put", "Secret2.java", decision))
    build(corpus)
    assert not re.search(b"Secret|tell no one|Covert", b"".join(contents(project / "site").values()))
    page = data(project / "site", PUT)
    assert page["uses"] == page["answer"]["uses"] == 16


def test_a_hidden_use_counts_in_its_pattern(corpus, project):
    build(corpus)
    sizes = [pattern["size"] for pattern in data(project / "site", PUT)["answer"]["patterns"]]
    rules(project, ("Box.put", "C.java", "hide = true"))
    build(corpus)
    patterns = data(project / "site", PUT)["answer"]["patterns"]
    assert [pattern["size"] for pattern in patterns] == sizes
    assert sum(len(pattern["members"]) for pattern in patterns) == sum(sizes) - 2


def test_a_hidden_call_is_hidden_on_the_pages_of_its_supertypes_too(corpus, project):
    crate = "package acme; public class Crate extends Box { public boolean put(String thing) { return false; } }"
    uses = (
        "class G { void packed(acme.Crate crate) { crate.put(null); }\n void boxed(acme.Box box) { box.put(null); } }"
    )
    write(corpus, {"lib/acme/Crate.java": crate, "app/G.java": uses})
    rules(project, ("Crate.put", "G.java", "hide = true"))
    build(corpus)
    answer = data(project / "site", PUT)["answer"]
    listed = [*answer["uncommon"], *(member for pattern in answer["patterns"] for member in pattern["members"])]
    assert [use["line"] for use in listed if use["source"].endswith("G.java")] == [2]
    assert "packed" not in pages(project / "site", PUT)


def test_no_example_shows_a_script_that_encloses_a_hidden_function(project):
    script = "import json\nprint(json.dumps(1))\ndef covert(x):\n    return json.dumps(x)\n"
    write(project / "code", {"a.py": script + "def after(x):\n    x.write(json.dumps(2))\nprint(json.dumps(3))\n"})
    pins = [("json.dumps", f"a.py#{name}", "pin = true") for name in ("<module>", "after")]
    rules(project, ("json.dumps", "a.py#covert", "hide = true"), *pins)
    stderr = build("code", "json.dumps", "--min-uses=1").stderr
    assert "a.py#<module> is pinned for json.dumps, but another rule hides it" in stderr
    assert "covert" not in pages(project / "site", "json.dumps")
    assert "a.py#after" in pages(project / "site", "json.dumps")


@pytest.mark.parametrize("decision", ["hide = true", 'hide = "pattern"'])
@pytest.mark.parametrize("hidden", ["E.java", "E.java#fillE"])
def test_a_hide_beats_a_pin_and_says_so(corpus, project, hidden, decision):
    write(corpus, {"app/H.java": "class H { boolean h(acme.Box box) { return box.put(null); } }"})
    pins = [("Box.put", use, "pin = true") for use in ("E.java#fillE", "H.java")]
    rules(project, *pins, ("Box.put", hidden, decision))
    for _ in range(2):
        assert "E.java#fillE is pinned for acme.Box.put, but another rule hides it" in build(corpus).stderr
    assert "fillE" not in pages(project / "site", PUT)


def test_a_pin_of_a_file_takes_a_function_that_is_not_hidden(corpus, project):
    rules(project, ("Box.put", "E.java", "pin = true"), ("Box.put", "E.java#fillE", "hide = true"))
    assert build(corpus).stderr == ""
    assert "E.java" in example_files(project / "site")
    assert "fillE" not in pages(project / "site", PUT)


def test_another_name_of_a_class_hides_private_members_that_are_asked_for(project):
    write(project, {"apimine.toml": '[site]\nhide = ["kitchen.pots.Pot"]'})
    with pytest.raises(NoUsesError):
        build(python_corpus(project / "code"), "kitchen.Pot._scrub")


def test_a_prefix_of_another_language_is_not_taken_for_a_slip(corpus, project):
    python_corpus(corpus / "python")
    write(project, {"apimine.toml": '[site]\nhide = ["kitchen.Pot", "kitchen.Pto"]'})
    assert re.findall("hide names ([^,]+)", build(corpus).stderr) == ["kitchen.Pto"]


def test_a_hidden_pattern_does_not_say_how_to_get_the_receiver(project):
    made = """import java.security.*;
    class Made# { void sum#(java.util.List<byte[]> parts) throws Exception {
        MessageDigest digest = MessageDigest.getInstance("covert");
        for (byte[] part : parts) { try { digest.update(part, 0, #); } finally { digest.reset(); } }
    } }"""
    given = "class Given# { void add#(java.security.MessageDigest digest) { digest.update((byte) #); } }"
    for name, text in (("Made", made), ("Given", given)):
        write(project / "code", {f"{name}{number}.java": text.replace("#", number) for number in "123456"})
    api, pin = "java.security.MessageDigest.update", ("MessageDigest.update", "Given1.java", "pin = true")
    rules(project, pin)
    build("code", api)
    assert "one way to get digest" in pages(project / "site", api)
    rules(project, pin, ("MessageDigest.update", "Made1.java", 'hide = "pattern"'))
    build("code", api)
    assert "Made" not in pages(project / "site", api)
    assert "covert" not in pages(project / "site", api)


def test_no_example_shows_a_hidden_use_as_the_value_of_its_field(project):
    holder = """import json
class A:
    def __init__(self):
        self.text = json.dumps("covert")
    def wrapped(self):
        return json.dumps(self.text)
"""
    write(project / "code", {"a.py": holder, "b.py": "import json\ndef plain(x):\n    return json.dumps(x)\n"})
    rules(project, ("json.dumps", "a.py#__init__", "hide = true"), ("json.dumps", "a.py#wrapped", "pin = true"))
    build("code", "json.dumps", "--min-uses=1")
    assert "covert" not in pages(project / "site", "json.dumps")
    assert "b.py#plain" in pages(project / "site", "json.dumps")
