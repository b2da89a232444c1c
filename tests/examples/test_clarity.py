"""Faults that made an example or a title harder to read than the code it came from."""

import re

import pytest
from examples.examples_support import example, mine

from apimine.report import wording

TOKENS = """import java.util.*;
class A{number} {{
    void f(String text, List<String> all) {{ StringTokenizer tokens = new StringTokenizer(text); {body} }}
}}"""


def test_a_class_is_grouped_by_its_own_calls_and_titles_name_them(tmp_path):
    fates = ["all.add(%s);", "%s.trim();", "text.equals(%s);"]
    loops = [f"while (tokens.hasMoreTokens()) {fate % 'tokens.nextToken()'}" for fate in fates]
    bodies = [*loops * 10, *["int size = tokens.countTokens();"] * 10]
    texts = [TOKENS.format(number=number, body=body) for number, body in enumerate(bodies)]
    loop, count = mine(tmp_path, "java.util.StringTokenizer", "java", *texts).patterns
    assert (loop.size, count.size) == (30 * 3, 10 * 2)
    assert re.search("hasMoreTokens|nextToken", loop.title)
    assert "countTokens" in count.title


def test_repeats_in_one_file_do_not_crowd_out_a_cleaner_example(tmp_path):
    wrapped = "".join(f"void f{n}(java.io.File file) {{ last = new Own(file.length()); }}" for n in range(8))
    clean = (
        "class B { void f(java.io.File file) {\n\n\n long size = file.length(); System.out.println(size / 1024); } }"
    )
    texts = f"class Own {{ Own last; Own(long size) {{}} {wrapped} }}", clean
    found = mine(tmp_path, "File.length", "java", *texts, patterns=1)
    assert "long size = file.length();" in found.patterns[0].example.code


def test_an_annotation_does_not_hide_a_module(tmp_path):
    text = "import datetime\ndef f(when: datetime.datetime):\n    print(when.astimezone(datetime.timezone.utc))\n"
    assert example(tmp_path, "datetime.datetime.astimezone", "python", text).imports == ("import datetime",)


def test_a_call_before_a_loop_is_not_said_to_be_in_it(tmp_path):
    text = "import os\ndef f():\n    n = os.getpid()\n    for i in range(n):\n        print(1)\n"
    assert "in a loop" not in mine(tmp_path, "os.getpid", "python", text).patterns[0].title.lower()


def test_the_typical_calls_do_not_repeat_the_marked_line(tmp_path):
    text = "import os, json\ndef f(a):\n    text = os.getenv(a)\n    print(json.loads(str(text)))\n"
    (pattern,) = mine(tmp_path, "json.loads", "python", text).patterns
    assert {call.name for call in pattern.before} == {"str", "os.getenv"}
    assert [call.name for call in wording.typical_calls(pattern)["before"]] == ["os.getenv"]


@pytest.mark.parametrize(
    ("body", "shown"),
    [("return/* why */s.trim();", "return s.trim();"), ("return s.trim() + -/* why */-1;", "- -1;")],
)
def test_a_dropped_comment_does_not_join_its_neighbours(tmp_path, body, shown):
    assert shown in example(tmp_path, "String.trim", "java", f"class A {{ String f(String s) {{ {body} }} }}").code


def test_a_comment_cannot_switch_the_formatter_off(tmp_path):
    code = "import json\ndef f(a):\n  # fmt: off\n  x = [a,\n   2]\n  return json.dumps(x)\n"
    assert "def f(a):\n    x = [a, 2]\n" in example(tmp_path, "json.dumps", "python", code).code


def test_any_letter_may_stand_in_the_code(tmp_path):
    code = 'import json\ndef f():\n    people = "\u01c2Khomani \u01c3Kung"\n    return json.dumps(people)\n'
    shown = example(tmp_path, "json.dumps", "python", code)
    assert '"\u01c2Khomani \u01c3Kung"' in shown.code
    assert [shown.code.split("\n")[line - 1] for line in shown.marked] == ["    return json.dumps(people)"]
