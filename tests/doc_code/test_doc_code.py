"""Code in docstrings, Javadoc, Markdown and reStructuredText counts as uses."""

import html
import json
import re
import textwrap

import pytest
from click.testing import CliRunner
from corpora.trees import write

import apimine
from apimine.cli import group
from apimine.index.scope import Scope

pytestmark = pytest.mark.usefixtures("no_defaults")

GEO = '''
import re as regex

def nearest(left, right, distance_col=None, how="inner"):
    """Joins two tables.

    Examples
    --------
    >>> shops = geo.read("shops.json")
    >>> towns = geo.read(
    ...     "towns.json"
    ... )
    >>> towns.head()  # doctest: +SKIP
       name
    0  Bath

    >>> joined = geo.nearest(shops, towns)

    With the distances:

    >>> joined = geo.nearest(shops, towns, \\
distance_col="metres")
    >>> geo.nearest(shops, None)
    Traceback (most recent call last):
    TypeError
    """

def read(path) -> "Table": ...

class Table:
    def head(self): ...
'''
TILL = """package org.acme;

import java.util.*;

/**
 * <pre>{@code
 * Till till = Till.open();
 * if (till.isOpen()) { till.sell("tea"); }
 * }</pre>
 */
public class Till {
    public static Till open() { return null; }
    public boolean isOpen() { return true; }
    public void sell(String item) {}
}
"""


def run(*arguments):
    result = CliRunner().invoke(group, [*map(str, arguments), "--jobs", "1"], catch_exceptions=False)
    return result.stdout


def calls_in(folder, files, name):
    """The APIs that the documentation in one file calls. Each name must stand in the file where its call is cited."""
    view = Scope([write(folder, files)]).view("java" if any(path.endswith(".java") for path in files) else "python")
    file = next(file for file in view.entries if file.path == name)
    found = []
    for function in view.workspace.doc_code(file):
        for call in function.calls:
            written = function.passage.code[call.at : call.at + 2]
            assert view.text(file).startswith(written, function.in_file(call.at))
            found.append(call.target.api)
    return " ".join(found)


@pytest.mark.parametrize(
    ("docstring", "expected"),
    [
        (">>> import json\n>>> json.dumps(1)\n'1'", "json.dumps"),
        (">>> for x in y:\n...     os.getcwd()\nprint(1)", "os.getcwd"),
        (
            ">>> regex.escape(np.pi)\n>>> np.where(a)",
            "re.escape numpy.pi numpy.where",
        ),  # the module's and customary imports
        (">>> Table().head()", "geo.Table.new geo.Table.head"),
        (">>> geo.read('a')\n>>> shops.put(1)", "geo.read put"),
        ('>>> print("a\\\\n", end=os.getcwd())', "builtins.print os.getcwd"),
        (">>> %(klass)s.sum(\n>>> os.getpid()", "os.getpid"),
        (">>> def helper(): ...\n>>> helper()", ""),
        ("Like this::\n\n    os.getcwd()\n\nand not os.getpid()", "os.getcwd"),
        ("Example:\n    os.getcwd()\n\nRaises:\n    OSError()", "os.getcwd"),
        ("Example:\n    Call it so:\n\n    ```python\n    os.getcwd()\n    ```", "os.getcwd"),
        (".. code-block:: python\n   :caption: A\n\n   os.getcwd()\n\n.. code-block:: c\n\n   free(p)", "os.getcwd"),
        ("Calls os.getcwd() for you.", ""),
    ],
)
def test_docstrings(tmp_path, docstring, expected):
    body = textwrap.indent(f'"""Title.\n\n{docstring}\n"""', "    ")
    module = f"import re as regex\n# >>> os.abort()\ndef f():\n{body}\n"
    assert calls_in(tmp_path, {"geo/__init__.py": GEO, "geo/more.py": module}, "geo/more.py") == expected


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            "a.md",
            "```py\nt = geo.read('a')\n```\n# Then\n~~~python\n# no heading\nt.head()\n~~~",
            "geo.read geo.Table.head",
        ),
        ("a.md", "1. Run\n\n   ```pycon\n   >>> geo.read('a')\n   <Table>\n   ```", "geo.read"),
        ("a.md", "```js\nfetch(a)\n```\n```\nexit(1)\n```\n```\nimport os\nos.getcwd()\n```", "os.getcwd"),
        ("a.md", "```python\npip install geo\n```\n```{code-cell} ipython3\ngeo.read('a')", "geo.read"),
        ("a.rst", "Use\n~~~~\n\nSo::\n\n  geo.read('a')\n\n.. note::\n\n  Not exit()", "geo.read"),
        (
            "a.rst",
            ".. ipython:: python\n   :okwarning:\n\n   In [1]: geo.read(\n      ...: 'a')\n   Out[1]: x()",
            "geo.read",
        ),
        ("CHANGELOG.md", "```python\ngeo.read('a')\n```", ""),
    ],
)
def test_pages(tmp_path, name, text, expected):
    assert calls_in(tmp_path, {"geo/__init__.py": GEO, f"docs/{name}": text}, f"docs/{name}") == expected


@pytest.mark.parametrize(
    ("comment", "expected"),
    [
        (
            "/** <pre>{@code open().isOpen()}</pre> Not {@code Till.open()} */",
            "org.acme.Shop.open org.acme.Till.isOpen",
        ),
        ("/**\n * {@snippet :\n *   Till.open(); // @highlight substring=open\n * }\n */", "org.acme.Till.open"),
        ("/** {@snippet lang=js : Till.open(); } */", ""),
        (
            "/** <pre>\n * Set&lt;Till&gt; <b>all</b> = ...\n * all.clear();\n * ...\n * </pre> */",
            "java.util.Set.clear",
        ),
        (
            "/** <PRE><code>{@link Till#open}().{@link Till#isOpen() isOpen}();</code></PRE> */",
            "org.acme.Till.open org.acme.Till.isOpen",
        ),
        ("/// Text.\n/// ```java\n/// Till.open();\n/// ```", "org.acme.Till.open"),
        ("/** <pre>Till.open() is to +--(x)--> as</pre> */", ""),
        ("/* <pre>Till.open();</pre> */", ""),
    ],
)
def test_javadoc(tmp_path, comment, expected):
    shop = f"package org.acme;\n{comment}\npublic class Shop {{ public static Till open() {{ return null; }} }}"
    files = {"org/acme/Till.java": TILL, "org/acme/Shop.java": shop}
    assert calls_in(tmp_path, files, "org/acme/Shop.java") == expected


def test_a_readme_knows_its_projects_classes_and_earlier_imports(tmp_path):
    readme = "```java\nimport io.kit.Box;\n```\n```xml\n<a/>\n```\n```java\nTill.open();\nBox.of(1);\n```"
    files = {"src/org/acme/Till.java": TILL, "README.md": readme}
    assert calls_in(tmp_path, files, "README.md") == "org.acme.Till.open io.kit.Box.of"


@pytest.fixture
def corpus(tmp_path):
    readme = "```python\nfrom geo import read as load\nt = load('a')\n```\n# More\n```python\nt.head()\n```"
    files = {
        "geo/__init__.py": GEO,
        "README.md": readme,
        "org/acme/Till.java": TILL,
        "app.py": "import geo\ngeo.read('b')",
    }
    return write(tmp_path / "kit", files)


def test_a_docstring_gives_an_example_of_each_usage(corpus):
    answer = apimine.mine("geo.nearest", corpus=corpus, jobs=1)
    opening = 'import geo\n\nshops = geo.read("shops.json")\ntowns = geo.read("towns.json")\n\n'
    assert [pattern.example.code.replace("...\n", "\n") for pattern in answer.patterns] == [
        opening + "joined = geo.nearest(shops, towns)",
        opening + 'joined = geo.nearest(shops, towns, distance_col="metres")',
    ]
    assert answer.patterns[0].example.location == ("kit", "geo/__init__.py", 17, 22, "kit", True)


def test_every_format_marks_documentation(corpus):
    for output_format in ("text", "markdown", "html"):
        assert "documentation of kit" in run("Till.sell", "-c", corpus, "-f", output_format)
    patterns = json.loads(run("geo.read", "-c", corpus, "-f", "json"))["patterns"]
    marks = {(use["source"], use.get("documentation")) for pattern in patterns for use in pattern["members"]}
    assert marks == {("README.md", True), ("geo/__init__.py", True), ("app.py", None)}


def test_indexed_answers_equal_scanned_ones(corpus, monkeypatch):
    def answers():
        apis = ("geo.read", "Table.head", "geo.Table", "Till.sell", "org.acme.Till")
        return [apimine.mine(api, corpus=corpus, jobs=1) for api in apis]

    with monkeypatch.context() as patch:
        patch.setenv("APIMINE_HOME", str(corpus.with_name("other")))
        patch.setattr("apimine.index.locating._is_worth_indexing", lambda *_: False)
        scanned = answers()
    run("index", "-c", corpus)
    assert answers() == scanned
    assert [answer.uses for answer in scanned] == [4, 2, 2, 1, 3]


def test_calls_and_clones_leave_documentation_out(corpus):
    function = "def total(rows):\n    n = 0\n" + "".join(f"    n += len(rows[{at}].split())\n" for at in range(12))
    write(corpus, {"a.md": f"```python\n{function}```", "b.md": f"```python\n{function}```"})
    assert [json.loads(line)["source"] for line in run("calls", "-c", corpus, "-f", "json").splitlines()] == ["app.py"]
    with pytest.raises(apimine.ApimineError, match="No clones"):
        run("clones", "-c", corpus)
    write(corpus, {"a.py": function, "b.py": function})
    assert ".md" not in run("clones", "-c", corpus)


def test_a_saved_answer_is_no_documentation(corpus):
    run("geo.read", "-c", corpus, "-f", "markdown", "-o", corpus / "answer.md")
    assert apimine.mine("geo.read", corpus=corpus, jobs=1).uses == 4


@pytest.mark.parametrize(
    ("documented", "is_chosen"),
    [
        ('rows = json.loads("[1, 2]")\n>>> print(len(rows))', True),
        ("foo = json.loads(bar)\n>>> print(len(foo))", False),
    ],
)
def test_documentation_is_preferred_unless_it_is_a_sketch(tmp_path, documented, is_chosen):
    real = "import json\ndef count(text):\n    rows = json.loads(text)\n    print(len(rows))\n"
    write(tmp_path, {"app.py": real, "kit.py": f'"""\n>>> {documented}\n"""'})
    (pattern,) = apimine.mine("json.loads", corpus=tmp_path, patterns=1, jobs=1).patterns
    assert pattern.example.location.documentation == is_chosen


def test_secrets_in_documentation_are_masked(tmp_path):
    write(tmp_path, {"a.md": '```python\nimport ftplib\nftplib.FTP("host").login("me", passwd="h8Zq-41xvR")\n```'})
    output = run("ftplib.FTP.login", "-c", tmp_path, "-f", "json")
    assert "passwd=" in output
    assert "h8Zq" not in output


def test_a_site_shows_documentation_but_no_hidden_line_of_it(corpus, monkeypatch):
    def published():
        run("site", "geo.nearest", "-c", corpus, "--min-uses", 1, "-o", corpus.with_name("site"))
        return "".join(file.read_text("utf-8") for file in corpus.with_name("site").rglob("*.html"))

    pages = published()
    assert "documentation of kit" in pages
    assert "metres" in pages
    names = re.findall(r"geo/__init__\.py#\S+?@[0-9a-f]{6}", html.unescape(re.sub("<[^>]*>", "", pages)))
    _, with_metres = dict.fromkeys(names)
    rule = f'[[site.example]]\napi = "geo.nearest"\nuse = "{with_metres}"\nhide = true'
    write(corpus, {"app.py": "import geo\ndef f(a, b):\n    return len(geo.nearest(a, b))", "apimine.toml": rule})
    monkeypatch.chdir(corpus)
    assert "metres" not in published()  # nor as a part of the other example's original code


def test_a_star_import_in_a_docstring_beats_a_guess(tmp_path):
    docstring = '"""\n>>> from lib.delta import *\n>>> delta(1)\n"""\n'
    (tmp_path / "lib").mkdir()
    for name, text in {"__init__": "", "delta": "class delta: ...", "zone": docstring}.items():
        (tmp_path / f"lib/{name}.py").write_text(text)
    (pattern,) = apimine.mine("lib.delta.delta.new", tmp_path, jobs=1).patterns
    assert pattern.example.imports == ("from lib.delta import delta",)
