import json
import re
import subprocess
import sys
import unicodedata
from dataclasses import fields, replace
from html.parser import HTMLParser
from importlib.resources import files
from pathlib import Path
from random import Random

import pytest
from jsonschema import Draft202012Validator
from markdown_it import MarkdownIt
from report import answers

from apimine.patterns.answer import Answer, Example, Location, Pattern
from apimine.report import FORMATS, render
from apimine.report.json import to_data
from apimine.report.terminal import printable
from apimine.report.wording import percent

GOLDEN = Path(__file__).parent / "golden"
SCHEMA = json.loads(files("apimine.report_templates").joinpath("schemas/answer.json").read_text(encoding="utf-8"))
STYLES = re.compile(r"\x1b\[(?:[012]|3[0-7])(?:;(?:[012]|3[0-7]))*m")  # bold, dim and the terminal's own colours
REORDERING = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def outline(html):
    """The elements of a page with the names of their attributes, and its links."""
    tags, links = [], []

    class Reader(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.append((tag, *(name for name, _ in attributes)))
            links.extend(value for name, value in attributes if name in ("href", "src"))

    Reader().feed(html)
    return tags, links


@pytest.mark.parametrize(("format", "suffix"), [("text", "txt"), ("markdown", "md")])
@pytest.mark.parametrize(
    ("name", "answer", "options"),
    [
        ("typical", answers.typical(), {}),
        ("everything", answers.typical(), {"full": True, "members": True, "width": 48}),
        ("single", answers.single(), {}),
    ],
)
def test_golden(golden, name, answer, options, format, suffix):
    golden(render(answer, format, **options), GOLDEN / f"{name}.{suffix}")


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_an_answer_of_uncommon_uses_says_so(format):
    answer = answers.typical()
    said = f"Only uncommon uses are shown: the {answer.uses} of 1,200 that"
    assert said in render(replace(answer, uncommon_of=1200), format)
    assert "Only uncommon" not in render(answer, format)


def test_golden_colours(golden):
    golden(render(answers.typical(), "text", colour=True).replace("\x1b", "␛"), GOLDEN / "colour.txt")


@pytest.mark.parametrize("full", [False, True])
def test_colour_changes_no_text(full):
    hostile = [replace(answers.filled(text), language=name) for text in answers.HOSTILE for name in ("java", "python")]
    for answer in (answers.typical(), answers.single(), *hostile):
        coloured = render(answer, "text", colour=True, full=full, members=True)
        assert STYLES.sub("", coloured) == render(answer, "text", full=full, members=True)


@pytest.mark.parametrize("width", [1, 40, 60, 200])
def test_prose_wraps_and_code_does_not(width):
    answer = answers.typical()
    lines = render(answer, "text", width=width).splitlines()
    code = {line for pattern in answer.patterns for line in pattern.example.code.split("\n")}
    assert code <= {line[3:] for line in lines}
    assert all(len(line) <= max(width, 40) for line in lines if line[3:] not in code and "https:" not in line)


@pytest.mark.parametrize(("share", "text"), [(0, "0%"), (0.001, "<1%"), (0.576, "58%"), (0.999, ">99%"), (1, "100%")])
def test_percent(share, text):
    assert percent(share) == text


def test_printable_spells_out_controls_and_keeps_the_rest():
    assert printable("a\x1b[1m\n\u202e\tü 名") == "a\\u001b[1m\\u000a\\u202e\tü 名"


@pytest.mark.parametrize("format", FORMATS)
def test_no_format_carries_a_control_character(format):
    every = "".join(map(chr, range(0x3000))) + "\ud800"
    for text in (*answers.HOSTILE, every):
        for character in set(render(answers.filled(text), format, members=True)) - set("\n\t"):
            assert unicodedata.category(character) not in ("Cc", "Cs", "Zl", "Zp")
            assert unicodedata.bidirectional(character) not in REORDERING


@pytest.mark.parametrize("format", FORMATS)
def test_answer_without_patterns(format):
    answer = replace(answers.typical(), patterns=(), uses=1, corpora=())
    assert "src/odd/Copy0.java" in render(answer, format, members=True)


def test_unknown_format():
    with pytest.raises(ValueError, match="choose from text, json, markdown, html"):
        render(answers.single(), "terminal")


def test_json_follows_its_schema():
    Draft202012Validator.check_schema(SCHEMA)
    for answer in (answers.typical(), answers.single(), answers.large(1500), *map(answers.filled, answers.HOSTILE)):
        data = json.loads(render(answer, "json"))
        assert data == to_data(answer)
        Draft202012Validator(SCHEMA).validate(data)


def test_json_and_its_schema_hold_every_field():
    def names(model):
        return {field.name for field in fields(model)}

    data, definitions = to_data(replace(answers.typical(), uncommon_of=99)), SCHEMA["$defs"]
    pattern = data["patterns"][0]
    assert set(data) == {*SCHEMA["required"], "uncommon_of"}
    everything = to_data(replace(answers.filled("a"), uncommon_of=99))
    assert set(everything) == set(SCHEMA["properties"]) == names(Answer) | {"schema_version"}
    for name in ("narrowing", "variants_of", "inherited", "place"):
        assert set(everything[name]) == set(SCHEMA["properties"][name]["required"])
    assert set(pattern) == set(definitions["pattern"]["required"]) == names(Pattern)
    place = set(Location._fields) - {"documentation"}  # which is there only where it is true
    assert set(pattern["members"][0]) == set(definitions["location"]["required"]) == place
    assert set(definitions["location"]["properties"]) == set(Location._fields)
    own = names(Example) - {"location", "calls", "groum"}  # the last two only serve a site's links and diagrams
    assert set(definitions["example"]["required"]) == own
    assert set(pattern["example"]) == own | place
    assert (pattern["share"], pattern["example"]["centrality"]) == (0.5714, 0.4123)


def test_markdown_keeps_its_structure_whatever_the_text():
    reader = MarkdownIt("commonmark").enable(["table", "strikethrough"])

    def parse(text):
        return reader.parse(render(answers.filled(text), "markdown", members=True))

    random = Random(0)
    pieces = [*"`*_[]()<>!#\\&|~-. \n\ta", "```", "www.a.org", "<b>", "&amp;", "](x)"]
    generated = ["".join(random.choices(pieces, k=random.randint(1, 12))) for _ in range(150)]
    expected = [token.type for token in parse("plain")]
    for text in (*answers.HOSTILE, *generated):
        tokens = parse(text)
        assert [token.type for token in tokens] == expected, text
        inline = [child for token in tokens for child in token.children or ()]
        assert {child.type for child in inline} <= {"text", "code_inline", "link_open", "link_close"}, text
        (link,) = (child.attrs["href"] for child in inline if child.type == "link_open")
        assert link.startswith("https://example.org/")
        assert not any(re.search(r"www\.|://|@", child.content) for child in inline if child.type == "text")
        assert inline[0].content == (printable(text) or " ")
        fence = next(token for token in tokens if token.type == "fence")
        assert fence.content.splitlines() == [printable(line) for line in text.removesuffix("\n").split("\n")]


@pytest.mark.parametrize("text", answers.HOSTILE)
def test_html_gains_no_element_or_link_from_mined_text(text):
    known, _ = outline(render(answers.filled("a.b `c`"), "html"))
    tags, links = outline(render(answers.filled(text), "html"))
    assert set(tags) <= set(known)
    assert tags.count(("script",)) == tags.count(("style",)) == 1
    assert all(re.fullmatch(r"#pattern-\w|data:,|https://example\.org/\S*", link) for link in links)


def test_full_html_shows_the_function_alone():
    page = render(answers.typical(), "html", full=True)
    assert "breaks" in page
    assert "java.io.File;" not in re.sub("<[^>]*>", "", page)


def test_text_and_json_import_nothing_heavy():
    script = """
import sys
from answers import typical
from apimine.report import render
render(typical(), "text"), render(typical(), "json")
print(*{"jinja2", "numpy", "pygments", "rich"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parent, text=True) == "\n"
