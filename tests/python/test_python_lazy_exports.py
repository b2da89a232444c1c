"""Packages whose names or files are not where a plain import would find them."""

import json

import pytest
from python.sources import apis, calls_in, workspace_of

CANVAS = "class Canvas:\n def fill(self): ..."
USE = "import pix\npix.Canvas().fill()"
GETTER = "\ndef __getattr__(name): return load(TABLE, name)"


@pytest.mark.parametrize(
    "init",
    [
        "__getattr__, __dir__, __all__ = lazy.attach(__name__, [], {'_canvas': ['Canvas']})",
        "TABLE = {'Canvas': '._canvas'}" + GETTER,
        "TABLE: dict = {'Canvas': 'pix._canvas'}" + GETTER,
        "TABLE = {'Canvas': f'{__name__}._canvas'}" + GETTER,
        "TABLE = {'Canvas': 'pix._canvas:Canvas'}" + GETTER,
        "TABLE = {'Canvas': 'pix._canvas.Canvas'}" + GETTER,
        "TABLE = {'Canvas': ('._canvas', 'Canvas')}" + GETTER,
        "TABLE = {'Canvas': (__spec__.parent, '._canvas')}" + GETTER,
        "TABLE = {'pix._canvas': ('Brush', 'Canvas')}" + GETTER,
        "T = {}\ntry: check()\nexcept E: pass\nelse: T['_canvas'] = ['Canvas']\nsys.modules[__name__] = _LazyModule(T)",
        "T = {'_canvas': []}\nT['_canvas'].append('Canvas')\nsys.modules[__name__] = _LazyModule(T)",
        "apipkg.initpkg(__name__, {'Canvas': '._canvas:Canvas'})",
        "def __getattr__(name):\n if name == 'A': pass\n elif name == 'Canvas':\n"
        "  from ._canvas import Canvas\n  return Canvas",
        "N = frozenset({'Canvas'})\ndef __getattr__(name):\n if name in N:\n"
        "  from . import _canvas\n  return getattr(_canvas, name)",
        "def __getattr__(name):\n if name == 'Canvas':\n  return import_module('._canvas', __name__).Canvas",
    ],
)
def test_a_lazy_export_has_the_name_of_its_package(init):
    others = {"pix/__init__.py": init, "pix/_canvas.py": CANVAS}
    assert apis(USE, others) == ["pix.Canvas.new", "pix.Canvas.fill"]
    assert apis("from pix._canvas import Canvas\nCanvas().fill()", others)[-1] == "pix.Canvas.fill"


def test_attach_stub():
    others = {
        "pix/__init__.py": "__getattr__, __dir__, __all__ = lazy.attach_stub(__name__, __file__)",
        "pix/__init__.pyi": "from ._canvas import Canvas",
        "pix/_canvas.py": CANVAS,
    }
    assert apis(USE, others)[-1] == "pix.Canvas.fill"


def test_a_table_that_names_nothing_real_changes_nothing():
    init = "from ._canvas import *\nTABLE = {'Canvas': 'gone', 'draw': 'gone.paint', 'json': ['loads']}" + GETTER
    others = {"pix/__init__.py": init + "\ndef f(): loads('')", "pix/_canvas.py": CANVAS}
    assert apis(USE + "\npix.draw()", others) == ["pix.Canvas.new", "pix.Canvas.fill", "pix.draw"]
    assert apis(others["pix/__init__.py"], path="pix/__init__.py")[-1] == "loads"


def test_a_table_in_an_ordinary_module_is_only_data():
    others = {"pix/__init__.py": "TABLE = {'_canvas': ['Canvas']}", "pix/_canvas.py": CANVAS}
    assert apis("from pix._canvas import Canvas\nCanvas()", others) == ["pix._canvas.Canvas.new"]


def installs(checkout):
    """By installer: the files in site-packages, and the name of the package."""
    setuptools = {"__editable__.a-1.pth": "import __editable___a_1_finder; __editable___a_1_finder.install()"}
    finder, package = "__editable___a_1_finder.py", str(checkout / "src/ledger")
    origin = json.dumps({"url": checkout.as_uri(), "dir_info": {"editable": True}})
    return {
        "setuptools": (setuptools | {finder: f"MAPPING: dict[str, str] = { ({'books': package})!r}\n"}, "books"),
        "namespace": (setuptools | {finder: f"MAPPING = { ({'acme.books': package})!r}\n"}, "acme.books"),
        "editables": (
            {
                "_a.pth": "import _editable_impl_a",
                "_editable_impl_a.py": f"F.map_module('books', {package + '/__init__.py'!r})",
            },
            "books",
        ),
        "meson": (
            {
                "my-app-editable.pth": "import _my_app_editable_loader",
                "_my_app_editable_loader.py": "",
                "my_app-1.dist-info/direct_url.json": origin,
            },
            "ledger",
        ),
        "egg-link": ({"a.egg-link": f"{checkout / 'src'}\n../"}, "ledger"),
    }


@pytest.mark.parametrize("installer", ["setuptools", "namespace", "editables", "meson", "egg-link"])
def test_editable_installs(tmp_path, installer):
    site, checkout = tmp_path / "site", tmp_path / "my checkout"
    files, name = installs(checkout)[installer]
    files = {site / path: text for path, text in files.items()} | {
        site / "broken.pth": "import _broken",
        site / "_broken.py": "MAPPING = {1: f()}",
        checkout / "src/ledger/__init__.py": "from .book import title",
        checkout / "src/ledger/book.py": "def title() -> str: ...",
    }
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    sources, workspace = workspace_of({"main.py": f"import {name}\n{name}.title().upper()"}, site)
    found = [call.target.api for call in calls_in(workspace.analyse(sources.files[0]))]
    assert found == [f"{name}.title", "builtins.str.upper"]
