"""What an example shows of the API's own library, and of what a few files happen to share."""

from examples.examples_support import mine

import apimine

LIBRARY = {
    "web/__init__.py": "",
    "web/http.py": "class Redirect:\n    def __init__(self, url): ...\n",
    "web/urls/__init__.py": "from web.urls.base import reverse\n",
    "web/urls/base.py": "def reverse(name): ...\n",
    "web/admin/__init__.py": "",
    "web/admin/tools/__init__.py": "",
    "web/admin/tools/filters.py": "def tidy(name): ...\ndef _quote(name): ...\n",
    "web/admin/views.py": """from ..urls import reverse
from ..http import Redirect
from .tools.filters import tidy, _quote
def home(name):
    return Redirect(reverse(_quote(tidy(name))))
""",
}


def distinct(template, count):
    """Files that are no copies of each other."""
    return [template.replace("#", "".join(f"v{n}{line} = 1;\n    " for line in range(6))) for n in range(count)]


def test_a_library_shows_its_own_function_but_not_its_internals(tmp_path):
    for name, text in LIBRARY.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    (pattern,) = apimine.mine("web.urls.reverse", tmp_path, jobs=1).patterns
    assert pattern.example.imports == ("from web.http import Redirect", "from web.urls import reverse")
    assert "Redirect(reverse(name))" in pattern.example.code


def test_what_with_binds_is_the_object_that_was_made(tmp_path):
    text = "import contextlib\ndef f(x):\n    with contextlib.ExitStack() as stack:\n        stack.enter_context(x)"
    (pattern,) = mine(tmp_path, "contextlib.ExitStack", "python", text).patterns
    assert (pattern.size, len(pattern.example.marked)) == (2, 2)


def test_a_usual_keyword_names_its_value(tmp_path):
    text = "import json\nclass Encoder(json.JSONEncoder): ...\ndef f(x):\n    #json.dumps(x, cls=Encoder)"
    (pattern,) = mine(tmp_path, "json.dumps", "python", *distinct(text, 3)).patterns
    assert "cls=Encoder" in pattern.example.code


def test_a_neighbour_that_is_made_for_its_value_is_no_step(tmp_path):
    text = """import java.util.*; class A { void f(List<String> l) {
    #l.clear(); StringBuilder b = new StringBuilder(); b.append(System.nanoTime()); } }"""
    (pattern,) = mine(tmp_path, "List.clear", "java", *distinct(text, 4)).patterns
    assert pattern.example.code.endswith("l.clear();")


def test_what_one_file_shares_gives_a_short_example(tmp_path):
    asks = "".join(
        f"int n{n} = c.get{name}(); if (n{n} > 0) work();" for n, name in enumerate(["X", "Y", "Width", "Height"])
    )
    methods = "".join(f"void f{n}(java.awt.Component c) {{ {asks} c.repaint({n}); }}\n" for n in range(3))
    (pattern,) = mine(tmp_path, "Component.repaint", "java", f"class A {{ void work() {{}} {methods} }}").patterns
    assert pattern.example.code.count("\n") < 15


def test_few_plain_calls_are_one_pattern(tmp_path):
    uses = ["System.out.write(s.length());", "int n = Math.abs(s.length());", "int[] a = new int[s.length()];"]
    texts = [f"class A{n} {{ void f(String s) {{ {use} }} }}" for n, use in enumerate(uses) for n in (n, n + 3)]
    assert [pattern.size for pattern in mine(tmp_path, "String.length", "java", *texts).patterns] == [6]


def test_a_wrapper_is_the_last_choice_for_an_example(tmp_path):
    texts = [
        "class A { java.util.List<String> l; void clear() { l.clear(); } }",
        "class B { java.util.List<String> l; void reset() { l.clear(); } }",
    ]
    (pattern,) = mine(tmp_path, "List.clear", "java", *texts).patterns
    assert pattern.example.location.source == "Source1.java"
