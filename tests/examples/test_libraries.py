"""What an example shows of the API's own library, and which use it prefers."""

import venv

import pytest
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


def test_an_example_imports_a_library_but_not_its_internals(tmp_path):
    for name, text in LIBRARY.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    (pattern,) = apimine.mine("web.urls.reverse", tmp_path, jobs=1).patterns
    assert pattern.example.imports == ("from web.http import Redirect", "from web.urls import reverse")
    assert "Redirect(reverse(_quote(tidy(name))))" in pattern.example.code


def test_what_with_binds_is_the_object_that_was_made(tmp_path):
    text = "import contextlib\ndef f(x):\n    with contextlib.ExitStack() as stack:\n        stack.enter_context(x)"
    (pattern,) = mine(tmp_path, "contextlib.ExitStack", "python", text).patterns
    assert (pattern.size, len(pattern.example.marked)) == (2, 2)


def test_uses_that_differ_only_in_unrelated_lines_are_one_pattern(tmp_path):
    text = "import json\nclass Encoder(json.JSONEncoder): ...\ndef f(x):\n    #json.dumps(x, cls=Encoder)"
    (pattern,) = mine(tmp_path, "json.dumps", "python", *distinct(text, 3)).patterns
    assert "cls=Encoder" in pattern.example.code


def test_a_wrapper_is_the_last_choice_for_an_example(tmp_path):
    texts = [
        "class A { java.util.List<String> l; void clear() { l.clear(); } }",
        "class B { java.util.List<String> l; void reset() { l.clear(); } }",
    ]
    (pattern,) = mine(tmp_path, "List.clear", "java", *texts, patterns=1).patterns
    assert pattern.example.location.source == "Source1.java"


def test_a_client_is_preferred_to_the_library_itself(tmp_path):
    use = "from web.urls import reverse\ndef link(name):\n    return '<a>' + reverse(name).strip()\n"
    files = {**{f"lib/{name}": text for name, text in LIBRARY.items() if "admin" not in name}, "lib/web/links.py": use}
    for name, text in {**files, "lib/setup.py": "", "shop/setup.py": "", "shop/pages.py": use}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / name).write_text(text)
    (pattern,) = apimine.mine("web.urls.reverse", tmp_path, patterns=1, jobs=1).patterns
    assert pattern.example.location.source == "shop/pages.py"


def test_other_code_is_preferred_to_the_users_own(tmp_path, monkeypatch):
    use = "import shlex\ndef {}(line):\n    return shlex.split(line)[0]\n"
    venv.create(tmp_path / "env")
    next((tmp_path / "env").glob("lib/python*/site-packages")).joinpath("other.py").write_text(use.format("theirs"))
    (project := tmp_path / "project").mkdir()
    (project / "setup.py").write_text(use.format("mine"))
    monkeypatch.chdir(project)
    options = {"python": tmp_path / "env", "include": ["setup.py", "other.py"], "language": "python"}
    (pattern,) = apimine.mine("shlex.split", patterns=1, jobs=1, **options).patterns
    assert (pattern.size, pattern.example.location.source) == (2, "other.py")


@pytest.mark.parametrize(
    "test",
    [
        "def test_bad():\n    with pytest.raises(ValueError):\n        json.loads('{')",
        "def test_mocked():\n    reply = mock.Mock()\n    return json.loads(reply.text)",
        "def test_equal(self):\n    self.assertEqual(json.loads('1'), 1)",
    ],
)
def test_a_mock_or_an_expected_failure_is_never_shown_while_another_use_exists(tmp_path, test):
    (tmp_path / "test_it.py").write_text(f"import json, pytest\nfrom unittest import mock\n{test}\n")
    assert len(apimine.mine("json.loads", tmp_path, jobs=1).patterns) == 1
    clumsy = "import json\ndef own(x): ...\ndef f(self):\n    own(own(json.loads(own(self._a)[self._b])))\n"
    (tmp_path / "clumsy.py").write_text(clumsy)
    for count in (None, 1):
        patterns = apimine.mine("json.loads", tmp_path, patterns=count, jobs=1).patterns
        assert [pattern.example.location.source for pattern in patterns] == ["clumsy.py"]


def test_code_that_needs_no_masking_is_preferred(tmp_path):
    use = "import ftplib\ndef enter(password):\n    ftp = ftplib.FTP('example.org')\n    ftp.login('me', {})\n"
    texts = use.format("'Tr0ub4dor&3'"), use.format("password")
    (pattern,) = mine(tmp_path, "ftplib.FTP.login", "python", *texts, patterns=1).patterns
    assert pattern.example.location.source == "Source1.py"
