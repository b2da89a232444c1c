"""A search skips files and functions by their text. It must find what an analysis of everything finds."""

import pytest
from python.sources import calls_in, workspace_of

LIBRARY = {
    "lib/__init__.py": "from lib.core import Table, get, make",
    "lib/core.py": """
        class Table:
            def add(self): ...
            def print(self): ...
        def make() -> Table: ...
        def get(): ...
    """,
    "other/__init__.py": "class Table:\n def add(self): ...\ndef build() -> Table: ...\ndef get(): ...\ncache = {}",
    "app/__init__.py": "",
    "app/wrapped.py": "import lib\ndef Table(): return lib.Table()",
    "app/compat.py": "from . import wrapped\nimport lib as engine\nfrom lib import Table, get, get as fetch",
}


def search(code, api, words=None):
    """The calls that a search sees, and all of them."""
    sources, workspace = workspace_of({"app/main.py": code, **LIBRARY})
    units = (
        workspace.analyse(sources.files[0], words, apis={api}),
        workspace.analyse(sources.files[0]),
    )
    return [[call.target.api for call in calls_in(unit)] for unit in units]


@pytest.mark.parametrize(
    "code",
    [
        "import lib\nlib.get()",
        "import os, lib.core\nlib.core.get()",
        "import lib as l\nl . \\\n get()",
        "from lib import *\nget()",
        "from lib import get\n# A sentence.\nget()",
        "from lib import (  # (all)\n make,\n get as g,\n)\ng()",
        "from \\\n lib import \\\n get\nget()",
        "from .compat import engine\nengine.get()",
        "from . import compat\ncompat.get()",
        "from . import compat\ncompat.engine.get()",
        "from .compat import fetch\nfetch()",
        "import lib\nload = lib.get\nload()",
        "import lib\nl = lib\nl.get()",
        "import lib\nclass A:\n def __init__(self):\n  self.backend = lib\n def f(self): self.backend.get()",
        "import other as x\ndef f():\n import lib as x\n x.get()",
        "try: import lib\nexcept ImportError: lib = None\nlib.get()",
    ],
)
def test_a_function_is_found_however_it_is_imported(code):
    seen, every = search(code, "lib.get", {"get", "fetch"})
    assert seen == every == ["lib.get"]


@pytest.mark.parametrize(
    "code",
    [
        "import other\nother.get()",
        "from other import get\nget()",
        "from other import *\ncache.get(1)",
        "import os\nenv = os.environ\nenv.get('a')",
    ],
)
def test_namesakes_of_a_function_are_not_lowered(code):
    seen, every = search(code, "lib.get", {"get"})
    assert (seen, len(every)) == ([], 1)


def test_a_method_is_looked_for_only_after_a_dot():
    code = "import lib\ndef f(): print(1)\ndef g(t: lib.Table): t.print()"
    assert search(code, "lib.Table.print", {"print"})[0] == ["lib.Table.print"]
