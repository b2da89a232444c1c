"""Examples import and name things as a reader would."""

import pytest
from python.sources import analyse, apis

import apimine

FILES = {
    "lib/__init__.py": "from lib._client import Client",
    "lib/_client.py": "class Client:\n def send(self): ...",
    "web/__init__.py": "from lib import Client",
    "app/__init__.py": "",
    "app/compat.py": "import shutil\nfrom urllib.parse import quote",
}


@pytest.mark.parametrize(
    ("header", "name", "line", "respelt"),
    [
        ("import shutil as _shutil", "_shutil", "import shutil", "shutil"),
        ("import json as json_module", "json_module", "import json", "json"),
        ("import os.path as _path", "_path", "from os import path", "path"),
        ("from os import getcwd as _cwd", "_cwd", "from os import getcwd", "getcwd"),
        ("from .compat import shutil as _sh", "_sh", "import shutil", "shutil"),
        ("import numpy as np", "np", "import numpy as np", ""),
        ("from gettext import gettext as _", "_", "from gettext import gettext as _", ""),
        ("import time as _time\ndef time(): ...", "_time", "import time as _time", ""),
        ("from json import load as _a\nfrom pickle import load as _b", "_a", "from json import load as _a", ""),
        ("from lib._client import Client", "Client", "from lib import Client", ""),
        ("from .compat import quote", "quote", "from urllib.parse import quote", ""),
        ("from web import Client", "Client", "from web import Client", ""),
    ],
)
def test_imports(header, name, line, respelt):
    function = analyse(f"{header}\ndef f(): {name}", FILES, path="app/main.py", detailed=True).functions[-1]
    assert [(mention.import_line, mention.respelt) for mention in function.mentions] == [(line, respelt)]


@pytest.mark.parametrize(
    ("rest", "home"),
    [
        ("", "lib.nodes"),
        ("__all__ = ['Element']", "lib"),
        ("def __getattr__(name): ...", "lib"),
        ("else: install_lazy_module()", "lib"),
        ("from lib.nodes import Element", "lib"),
    ],
)
def test_an_import_for_type_checkers_is_no_re_export(rest, home):
    files = {
        "lib/__init__.py": f"import typing\nif typing.TYPE_CHECKING:\n from lib.nodes import Element\n{rest}",
        "lib/nodes.py": "class Element: ...",
    }
    assert apis("from lib.nodes import Element\nElement()", files) == [f"{home}.Element.new"]


def example(folder, api, code):
    (folder / "main.py").write_text(code)
    return apimine.mine(api, folder, jobs=1).patterns[0].example.code


def test_an_example_drops_private_aliases(tmp_path):
    code = (
        "import shutil as _shutil\nfrom typing import IO, cast\n"
        "def f(a, b, shutil_size):\n    _shutil.copyfileobj(cast(IO, a), cast('IO', b or a).buffer)\n"
    )
    shown = example(tmp_path, "shutil.copyfileobj", code)
    assert "import shutil\n" in shown
    assert " shutil.copyfileobj(cast(IO, a), " in shown
    assert "_shutil" not in shown


def test_a_cast_stays_in_its_own_example(tmp_path):
    assert "cast(int, x)" in example(
        tmp_path, "typing.cast", "from typing import cast\ndef f(x):\n    y = cast(int, x)"
    )


def test_an_inherited_method_is_shown_in_a_subclass(tmp_path):
    code = "import unittest\nclass Own(unittest.TestCase):\n    def f(self):\n        self.addCleanup(print)\n"
    assert "class Own(TestCase):" in example(tmp_path, "unittest.TestCase.addCleanup", code)


@pytest.mark.parametrize("value", ["models.CharField()", "dataclasses.field(default='')"])
def test_what_describes_a_field_is_not_its_value(value):
    code = f"import dataclasses, models, os\nclass A:\n path = {value}\n def f(self): os.remove(self.path)\n"
    function = analyse(code, detailed=True).functions[-1]
    assert function.calls[0].arguments[0].variable.initial is None


def test_a_receiver_that_becomes_a_parameter_gets_its_type(tmp_path):
    code = "import pathlib\ndef own(): ...\ndef f():\n    path: pathlib.Path = own()\n    path.touch()\n"
    assert "Path" in example(tmp_path, "pathlib.Path.touch", code).rpartition("def f")[2]


def test_an_example_is_evenly_written(tmp_path):
    code = "import tempfile\ndef f(n):\n    (fd, path) = tempfile.mkstemp('%d'%(n*2), (n)or n)\n"
    assert 'tempfile.mkstemp("%d" % (n * 2), (n) or n)' in example(tmp_path, "tempfile.mkstemp", code)
