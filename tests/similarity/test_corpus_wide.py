from random import Random

import click
import pytest
from browser import chromium, visit  # noqa: F401
from similarity.helpers import answer, program, run, spell

from apimine.cli.output import Output
from apimine.errors import NoUsesError
from apimine.report.clones import MOST_VERSIONS
from apimine.similarity import functions


@pytest.fixture
def corpus(tmp_path):
    chance = Random(1)
    programs = [program(chance, 14) for _ in range(30)]
    edited = [*programs[2][:5], (None, "{0} = 7"), *programs[2][5:]]
    methods = [spell("java", statements, f"m{number}") for number, statements in enumerate(programs)]
    copies = [methods[0], spell("java", programs[1], "renamed", "wxyz"), spell("java", edited, "edited", "pqrs")]
    (tmp_path / "Old.java").write_text(f"class Old {{\n{''.join(methods)}}}")
    (tmp_path / "New.java").write_text(f"class New {{\n{''.join(copies)} void broken() {{ int = ; }} }}")
    (tmp_path / "port.py").write_text(spell("python", programs[3], "ported"))
    return tmp_path


def groups(corpus, *options):
    found = answer("clones", "clones", "-c", corpus, "-j", 1, *options)["groups"]
    return sorted((group["kind"], *sorted(member["function"] for member in group["members"])) for group in found)


@pytest.mark.parametrize("method", ["graph", "tokens"])
def test_copies_are_grouped_by_kind(corpus, method):
    expected = [("edited", "edited", "m2"), ("identical", "m0", "m0"), ("renamed", "m1", "renamed")]
    assert groups(corpus, "--method", method, "--language", "java") == expected


def test_graphs_find_a_port_and_agree_with_compare(corpus):
    assert ("renamed", "m3", "ported") in groups(corpus)
    (group,) = [each for each in answer("clones", "clones", "-c", corpus)["groups"] if each["kind"] == "edited"]
    direct = answer("compare", "compare", f"{corpus}/Old.java:m2", f"{corpus}/New.java:edited")["similarity"]
    assert group["members"][0]["similarity"] == pytest.approx(direct, abs=0.002)


def test_the_cache_changes_no_answer_and_follows_edits(corpus, monkeypatch):
    first = run("clones", "-c", corpus, "-j", 1)
    with monkeypatch.context() as patch:
        patch.setattr(functions, "build", None)
        assert run("clones", "-c", corpus, "-j", 1) == first
    (corpus / "port.py").write_text("def ported(): pass\n")
    (corpus / "New.java").unlink()
    with pytest.raises(NoUsesError, match="No clones"):
        groups(corpus)


def test_similar_ranks_as_compare_does_and_leaves_out_the_query(corpus):
    results = answer("similar", "similar", corpus / "port.py", "-c", corpus, "-n", 50)["results"]
    assert (results[0]["function"], results[0]["similarity"], len(results)) == ("m3", 1, 33)
    places = [f"{corpus}/{result['source']}:{result['line']}" for result in results]
    direct = answer("compare", "compare", corpus / "port.py", *places)["matrix"][0][1:]
    assert [result["similarity"] for result in results] == pytest.approx(direct, abs=0.002)


def test_pages(corpus, visit):  # noqa: F811
    clones = visit(run("clones", "-c", corpus, "-f", "html"))
    assert clones.page.locator("section").count() == 4
    assert "p = 7;" in "".join(clones.page.locator(".marked").all_text_contents())
    similar = visit(run("similar", corpus / "port.py", "-c", corpus, "-f", "html"))
    assert similar.page.locator("summary").first.inner_text().startswith("1.00 m3")
    assert clones.errors == similar.errors == clones.requests == similar.requests == []


def function(lines):
    return "def report(rows, log):\n" + "".join(f"    {line}\n" for line in lines)


STEPS = ["total = compute(rows, 3)", "names = sorted(r.name for r in rows)", "log.info(max(rows), len(rows) + 1)"]


def clones_page(visit, folder, texts, *options):  # noqa: F811
    for number, text in enumerate(texts):
        (folder / f"copy{number:02}.py").write_text(text)
    page = run("clones", "-c", folder, "-j", 1, "-f", "html", *options)
    return visit(page, viewport={"width": 360, "height": 640}).page


@pytest.mark.parametrize(
    ("one", "other", "marked"),
    [
        (STEPS, [STEPS[1], STEPS[0], STEPS[2]], [STEPS[1]] * 2),
        (["if rows:", "    a()", *STEPS], ["if rows:", "    a()", f"    {STEPS[0]}", *STEPS[1:]], [STEPS[0]] * 2),
        ([*STEPS, "log.close()", "log.close()"], [*STEPS, "log.close()"], ["log.close()"]),
        (STEPS * 70, [*STEPS * 69, "late()", *STEPS], ["late()"]),
    ],
    ids=["swapped", "indented", "repeated", "long"],
)
def test_the_clones_page_marks_what_differs(visit, tmp_path, one, other, marked):  # noqa: F811
    page = clones_page(visit, tmp_path, [function(one), function(other)])
    assert "identical" not in page.inner_text("h2")
    assert [line.strip() for line in page.locator(".marked").all_text_contents()] == marked
    assert page.locator(".copy:visible").count() == (0 if len(one) > 150 else 2)


@pytest.mark.parametrize("count", [8, 24])
def test_the_clones_page_shows_every_copy_or_says_how_many_it_leaves_out(visit, tmp_path, count):  # noqa: F811
    page = clones_page(visit, tmp_path, [function([*STEPS * 2, f"log.step{at}()"]) for at in range(count)])
    assert page.inner_text("h2").count(f"{count} edited copies") == 1
    assert page.get_by_role("columnheader").all_inner_texts() == ["Copy", "Similarity", "Function"]
    shown = len(set(page.locator(".marked").all_text_contents()))
    assert shown == min(count, MOST_VERSIONS + 1)
    assert (f"leaves out the code of {count - shown} more" in page.inner_text("main")) == (shown < count)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_terminal_gets_the_start_of_a_large_group(tmp_path, monkeypatch):
    (tmp_path / "many.py").write_text(spell("python", program(Random(2))) * 30)
    assert run("clones", "-c", tmp_path, "-j", 1, "-n", 1).count("many.py:") == 30
    monkeypatch.setattr(Output, "is_terminal", True)
    shown = run("clones", "-c", tmp_path, "-j", 1)
    assert (shown.count("many.py:"), "and 22 more" in shown) == (8, True)


def test_a_function_that_nests_too_deeply_costs_only_itself(corpus, tmp_path_factory):
    path = tmp_path_factory.mktemp("query") / "deep.py"
    path.write_text(f"def deep(a): return a{' + a' * 40_000}\n{(corpus / 'port.py').read_text()}")
    results = answer("similar", "similar", path, "-c", corpus, "-j", 1)["results"]
    assert {result["query"]["function"] for result in results} == {"ported"}


@pytest.mark.parametrize("code", ["step1(a);", "def f(a): return step1(a)"])
def test_language_settles_only_a_query_that_is_in_doubt(corpus, code):
    assert answer("similar", "similar", "-", "-c", corpus, "-j", 1, "--language", "java", input=code)["results"]


@pytest.mark.parametrize(
    "arguments",
    [("clones", "--threshold", "nan"), ("eval", "clones", ".", "--held-out", "nan"), ("compare", *"abc", "-c", ".")],
)
def test_options_that_mean_nothing_are_refused(arguments):
    with pytest.raises(click.UsageError, match=r"not a number|exactly two"):
        run(*arguments)
