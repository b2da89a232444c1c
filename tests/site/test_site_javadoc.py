"""Examples in the pages of real javadoc tools, read in a browser."""

import re
import subprocess
from pathlib import Path

import pytest
from browser import chromium  # noqa: F401
from playwright.sync_api import expect
from sites import ATTACK, apimine, contents, rules, write

from apimine.errors import ApimineError

LIBRARY = {
    "acme/Pen.java": """package acme;
public class Pen<E extends Number> {
    public Pen() {}
    public Pen(E width) {}
    @Deprecated public void fill(int rule) {}
    public void fill() {}
    public void fill(String... colours) {}
    public void fill(java.util.Map.Entry<String, E> entry, long when) {}
    void fill(char hidden) {}
    public void dip(E depth) {}
    public void dip(String ink) {}
    public void shake() {}
    public static class Cap { public void löse() {} }
}""",
    "acme/Quill.java": "package acme; public class Quill extends Pen<Long> { public void dip(Long depth) {} }",
}
CLIENT = f"""package acme;
class Client# {{
    void plain#(Pen<Long> pen) {{ if (pen != null) {{ pen.fill(); }} }}
    void coloured#(Pen<Long> pen) {{ pen.fill("{ATTACK}", "blue"); }}
    void inherited#(Quill quill) {{ quill.shake(); }}
    void overridden#(Quill quill) {{ quill.dip(#L); }}
    Pen<Long> made#() {{ return new Pen<>(#L); }}
    void nested#(Pen.Cap cap) {{ cap.löse(); }}
}}"""
RARE = """package acme;
class Rare {
    void both(Pen<Long> pen, java.util.Map.Entry<String, Long> entry) {
        pen.fill();
        pen.fill(entry, 7);
    }
    void undocumented(Pen<Long> pen) { pen.fill('x'); }
}"""
# For each entry that has examples: how many uses it counts, and what its marked lines hold.
EXPECTED = {
    "<init>(E)": (6, "new Pen<>("),
    "fill()": (7, "pen.fill()"),
    "fill(java.lang.String...)": (6, ATTACK),
    "fill(java.util.Map.Entry,long)": (1, "pen.fill(entry, 7)"),
    "dip(E)": (7, "dip("),
    "shake()": (6, "quill.shake()"),
}


def installed_javadocs():
    """The oldest and the newest of version 17 or later, by the `release` file of each JDK."""
    versions = {
        int(found[1]): release.parent / "bin/javadoc"
        for release in Path("/usr/lib/jvm").glob("*/release")
        if (found := re.search(r'JAVA_VERSION="(\d+)', release.read_text())) and int(found[1]) >= 17
        if (release.parent / "bin/javadoc").exists()
    }
    return {f"javadoc-{v}": versions[v] for v in sorted(versions)[:1] + sorted(versions)[-1:]} or {"javadoc": "javadoc"}


JAVADOCS = installed_javadocs()


@pytest.fixture
def code(project):
    clients = {f"app/acme/Client{number}.java": CLIENT.replace("#", str(number)) for number in range(6)}
    library = {f"lib/{name}": text for name, text in LIBRARY.items()}
    return write(project / "code", {**library, **clients, "app/acme/Rare.java": RARE})


def run_javadoc(program, project, module=""):
    write(
        project / "src", {**LIBRARY, **({"module-info.java": "module acme.core { exports acme; }"} if module else {})}
    )
    options = ["-quiet", "-Xdoclint:none", "-encoding", "UTF-8", "-J-XX:TieredStopAtLevel=1", "-d", "plain"]
    subprocess.run([program, *options, *(project / "src").rglob("*.java")], check=True)


@pytest.mark.parametrize("module", ["", "acme.core/"])
@pytest.mark.parametrize("version", JAVADOCS)
def test_each_overload_gets_its_own_examples_and_links_lead_both_ways(project, code, tool, chromium, version, module):  # noqa: F811
    run_javadoc(tool(JAVADOCS[version]), project, module)
    before = contents(project / "plain")
    apimine("site", "--javadoc", "plain", "-c", code, "-o", "rich")
    after = contents(project / "rich")
    assert contents(project / "plain") == before
    changed = {name.removeprefix(module) for name in before if after[name] != before[name]}
    assert changed == {"acme/Pen.html", "acme/Pen.Cap.html", "acme/Quill.html"}
    with chromium.new_context(offline=True) as context:
        page = context.new_page()
        page.goto((project / "rich" / module / "acme/Pen.html").as_uri())
        shown = {each.get_attribute("id"): each for each in page.locator("section.detail:has(.apimine)").all()}
        assert shown.keys() == EXPECTED.keys()
        for name, (uses, call) in EXPECTED.items():
            assert f" {uses} use" in shown[name].locator(".apimine-head").inner_text()
            marked = shown[name].locator(".apimine-marked").all_inner_texts()
            assert marked
            assert all(call in line for line in marked)
        assert page.evaluate("window.hacked") is None

        shown["fill(java.lang.String...)"].locator(".apimine-title a").first.click()
        expect(page.locator(":target")).to_contain_text("coloured")
        page.get_by_text("Javadoc of the 4 overloads").click()
        page.get_by_role("link", name="fill(Entry, long)").click()
        expect(page.locator(":target")).to_have_id("fill(java.util.Map.Entry,long)")
        page.locator("#class-description .apimine a").click()
        page.locator(".rows").get_by_role("link", name="new Pen", exact=True).click()
        page.get_by_role("link", name="Pen(E)").click()
        expect(page.locator(":target")).to_have_id("<init>(java.lang.Number)")
        page.goto((project / "rich" / module / "acme/Pen.Cap.html").as_uri())
        page.get_by_role("link", name="All patterns").click()
        page.get_by_role("link", name="löse()").click()
        expect(page.locator(":target")).to_have_id("löse()")
        page.go_back()
        page.locator(".tree").get_by_role("link", name="Javadoc").click()
        expect(page.locator("main")).to_contain_text("acme")
        assert "/apimine/" not in page.url.removeprefix(project.as_uri())


def test_rules_reach_each_overload_and_a_wrong_folder_is_refused(project, code, tool):
    run_javadoc(tool("javadoc"), project)
    rules(
        project,
        ("Pen.fill", "Rare.java", "hide = true"),
        ("Pen.fill", "Client4.java#plain4", "pin = true\ntitle = 'Mine'"),
    )
    apimine("site", "--javadoc", "plain", "-c", code, "-o", "rich")
    assert b"Rare" not in b"".join(contents(project / "rich").values())
    entry = (project / "rich/acme/Pen.html").read_text().partition('id="fill()"')[2].partition("</section>")[0]
    assert re.search("Mine.*Client4.java", entry, re.DOTALL)
    for source, output, message in (
        ("plain", "plain/in", "apart"),
        ("rich", "x", "already"),
        ("src", "x", "element-list"),
    ):
        with pytest.raises(ApimineError, match=message):
            apimine("site", "--javadoc", source, "-c", code, "-o", output)


def test_javadoc_that_is_saved_again_or_broken(project, corpus):
    def build(listed, page):
        write(project / "docs", {"element-list": listed, "acme/Box.html": page})
        apimine("site", "--javadoc", "docs", "-c", corpus, "-o", "site")
        return (project / "site/acme/Box.html").read_text()

    member = '<section class="detail" id="put(java.lang.String)">'
    page = build("\ufeffmodule:m\r\nacme \r\n\r\n", f"{member}</section>{member * 50_000}")
    assert page.count("Mined examples") == 1
    for listed in ("", "\0" * 99, "<html>"):
        with pytest.raises(ApimineError, match="element-list is damaged"):
            build(listed, member)


def test_annotations_subclasses_and_constants(project, tool, chromium):  # noqa: F811
    library = {
        "acme/Job.java": "package acme; public abstract class Job {\n"
        "public static final int MAX = 3; public abstract void run(int n); public void run() {} }",
        "acme/Retry.java": "package acme; public @interface Retry { int times(); }",
    }
    client = """class Task# extends acme.Job {
        public void run(int n) { for (int i = #; i < acme.Job.MAX; i++) { System.out.println(i); } }
        @acme.Retry(times = #)
        void fetch#() { System.out.println(#); }
    }"""
    write(project / "code", {**library, **{f"Task{n}.java": client.replace("#", str(n)) for n in range(6)}})
    subprocess.run(
        [tool("javadoc"), "-quiet", "-Xdoclint:none", "-d", "plain", *project.glob("code/acme/*")], check=True
    )
    assert "No page" not in apimine("site", "--javadoc", "plain", "-c", "code", "-o", "rich").stdout
    with chromium.new_context(offline=True) as context:
        page = context.new_page()
        for name, entry, shown in (
            ("Job", "class-description", "extends"),
            ("Job", "MAX", "Job.MAX"),
            ("Job", "run(int)", "void run(int n)"),
            ("Retry", "class-description", "Retry(times"),
        ):
            page.goto((project / f"rich/acme/{name}.html").as_uri())
            assert not page.locator('[id="run()"] .apimine').count()
            expect(page.locator(f'[id="{entry}"] .apimine-marked').first).to_contain_text(shown)
        page.get_by_role("link", name="All patterns").click()
        expect(page.locator("h1")).to_have_text("Retry (all uses)")
        page.locator(".trail a").last.click()
        expect(page.locator("h1")).to_have_text("Retry")
    markdown = project / "rich/apimine/api/acme.-retry/index.md"
    assert (markdown.parent / re.search(r"\]\((.*?)\)", markdown.read_text())[1]).exists()
