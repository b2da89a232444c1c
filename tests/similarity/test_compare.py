from pathlib import Path
from random import Random

import numpy as np
import pytest
from browser import chromium, visit  # noqa: F401
from similarity.helpers import JAVA, PYTHON, SORTS, answer, piece, program, run, spell

from apimine.errors import ApimineError
from apimine.similarity.explanation import explain, matrix

BUBBLES = f"{JAVA}:bubbleSort", f"{PYTHON}:bubble_sort"
SECRET = 'void f() { String p = "hunter2xyz"; db.login(host, user, p); g("<img src=x onerror=a()>\x1b[2J"); }'


def test_shares_add_up_to_the_kernel_value():
    chance = Random(2)
    for _ in range(10):
        pieces = [piece(language, spell(language, program(chance, 4))) for language in ("java", "python")]
        found = explain(*pieces)
        assert found.similarity == pytest.approx(matrix(pieces)[0, 1])
        assert found.similarity == pytest.approx(explain(*pieces[::-1]).similarity)
        for side in found.sides:
            assert sum(token.share for token in side.tokens) == pytest.approx(found.similarity)
            assert sum(side.line_shares) == pytest.approx(found.similarity)
            assert sum(token.weight for token in side.tokens) == pytest.approx(1)


def test_damaged_code_is_still_explained():
    chance = Random(3)
    for language, path in [("java", JAVA), ("python", PYTHON)] * 40:
        text = Path(path).read_text()
        for start in (chance.randrange(len(text)) for _ in range(6)):
            text = text[:start] + chance.choice(["", "(", "=", "é", "for ", "."]) + text[start + chance.randrange(9) :]
        found = explain(piece(language, text), piece("python", "print(1 + x)"))
        assert sum(found.sides[0].line_shares) == pytest.approx(found.similarity)


def test_the_reason_names_what_differs():
    found = explain(piece("python", "a = read()\nprint(max(a))"), piece("java", "void f() { g(min(read())); }"))
    assert found.common == ["read()"]
    assert [side.only for side in found.sides] == [["max()", "print()"], ["g()", "min()"]]
    shares = {token.text: token.share for token in found.sides[0].tokens}
    assert shares["read"] > 2 * shares["print"]


def test_text(golden, monkeypatch):
    monkeypatch.chdir(SORTS)
    golden(run("compare", "Sorts.java:bubbleSort", "sorts.py:3"), Path(__file__).with_name("compare.txt"))


def test_a_heat_map_puts_like_with_like(visit):  # noqa: F811
    places = [*BUBBLES, f"{JAVA}:insertionSort", f"{PYTHON}:insertion_sort", f"{PYTHON}:merge_sort"]
    values = np.array(answer("compare", "compare", *places)["matrix"])
    assert (values - np.eye(5)).argmax(axis=1)[:4].tolist() == [1, 0, 3, 2]
    seen = visit(run("compare", *places, "-f", "html"))
    assert seen.page.locator(".heat td[class]").all_inner_texts() == [f"{value:.2f}" for value in values.ravel()]


@pytest.fixture
def deep(tmp_path):
    """Four inputs with long paths, of which two have one file name."""
    places = []
    for top, name in (("old", "sorts.py"), ("new", "sorts.py"), ("old", "b.py"), ("old", f"{'long' * 30}.py")):
        path = tmp_path.joinpath(top, *["a_folder_with_a_long_name"] * 5, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(Path(PYTHON).read_text())
        places.append(f"{path}:merge_sort")
    return places


@pytest.mark.parametrize("width", [360, 1200])
def test_a_heat_map_has_a_scale_and_stays_on_the_screen(visit, deep, width):  # noqa: F811
    page = visit(run("compare", *deep, "-f", "html"), viewport={"width": width, "height": 640}).page
    cell = page.locator(".heat td").last
    assert cell.bounding_box()["x"] + cell.bounding_box()["width"] <= width
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.locator(".inputs li").all_inner_texts() == deep
    colour = "element => getComputedStyle(element).backgroundColor"
    scale = page.get_by_role("img", name="Colour scale from 0 to 1")
    assert (cell.inner_text(), cell.evaluate(colour)) == ("1.00", scale.locator("span").last.evaluate(colour))


@pytest.mark.parametrize("copies", [1, 5])
def test_a_heat_map_fits_the_terminal(deep, copies):
    text = run("compare", *deep * copies)
    assert max(map(len, text.splitlines())) <= 100
    assert text.count("██ 1.00") == (4 * copies) ** 2
    assert all(part in text for part in ("old/…/sorts.py:merge_sort", "new/…/sorts.py:", " b.py:", "██ from 0.8"))


def test_standard_input_and_its_language():
    data = answer("compare", "compare", "-", PYTHON, input=Path(PYTHON).read_text())
    assert (data["similarity"], data["inputs"][0]["language"]) == (1, "python")
    assert (
        answer("compare", "compare", "-", JAVA, "--language", "java", input="g(x);")["inputs"][0]["language"] == "java"
    )


@pytest.mark.parametrize(
    ("place", "text", "message"),
    [
        ("-", "g(x);", "cannot tell the language"),
        ("-", bytes(range(256)), "is not text"),
        ("-", "# nothing\n", "holds no code"),
        (f"{PYTHON}:heap_sort", "", r"names 0 functions.*bubble_sort \(line 1\)"),
    ],
)
def test_bad_input(place, text, message):
    with pytest.raises(ApimineError, match=message):
        run("compare", place, JAVA, input=text)


def test_source_stays_text_and_secrets_are_masked(visit):  # noqa: F811
    outputs = [run("compare", "-", JAVA, "-f", format, input=SECRET) for format in ("text", "json", "html")]
    assert not any("hunter2" in output or "\x1b" in output for output in outputs)
    seen = visit(outputs[-1])
    assert "<img src=x" in seen.page.locator(".shaded").first.inner_text()
    assert (seen.errors, seen.requests, seen.page.locator("img").count()) == ([], [], 0)
