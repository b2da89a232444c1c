import pytest
from python.sources import apis

from apimine.languages.python.syntax.doctypes import documented_types


@pytest.mark.parametrize(
    ("docstring", "types"),
    [
        (":type a: str\n:rtype: list[int]", {"a": "str", "return": "list[int]"}),
        (":param dict[str, int] a: The counts.\n:param b: Text: any.", {"a": "dict[str, int]"}),
        (":type a: :class:`~x.Y` or None\n:type b: :py:class:`a thing <x.Z>`", {"a": "x.Y | None", "b": "x.Z"}),
        ("@type a: L{x.Y}\n@rtype: C{str}", {"a": "x.Y", "return": "str"}),
        (
            "A.\n\n  Args:\n    a (x.Y, optional): It.\n      b (int): no.\n    c: It.\n\n  Note:\n    d (int): no",
            {"a": "x.Y"},
        ),
        ("A.\n\nReturns:\n    x.Y: The\n        thing.", {"return": "x.Y"}),
        ("A.\n\nReturns:\n    The thing: mostly.", {}),
        ("A.\n\nReturns:\n    mean: One.\n    rest: Two.", {}),
        (
            "A.\n\n  Parameters\n  ----------\n  a, b : string, default 'x'\n      c : int\n  d: list of x.Y\n\n"
            "  Returns\n  -------\n  out : x.Y of shape (n, 2)\n\n  Raises\n  ------\n  e : int\n",
            {"a": "str", "b": "str", "d": "list[x.Y]", "return": "x.Y"},
        ),
        (
            "\nParameters\n----------\na : {'x', 'y'}\nb : str, Path or None\nc : tuple of strings",
            {"a": "str", "b": "str | Path | None", "c": "tuple[str, ...]"},
        ),
        ("\nParameters\n----------\na : str or file-like\nb : {array-like, Matrix}\nc : a thing", {}),
        ("\nReturns\n-------\na : int\nb : str", {}),
    ],
)
def test_what_a_docstring_says(docstring, types):
    assert documented_types(docstring) == types


@pytest.mark.parametrize(
    ("head", "written", "use", "api"),
    [
        ("from pathlib import Path", "Path", "a.touch()", "pathlib.Path.touch"),
        ("import os", "pathlib.Path or None", "a.touch()", "pathlib.Path.touch"),
        ("import os", "List[str]", "a[0].upper()", "builtins.str.upper"),
        ("import os", "Table", "a.sort()", "pkg.Table.sort"),
        ("import pandas as pd", "pd.DataFrame", "a.head()", "pandas.DataFrame.head"),
        ("import os", "pd.DataFrame", "a.head()", "head"),
        ("import numpy as np", "np.array", "a.sum()", "sum"),
        ("import os", "str or Unknown", "a.upper()", "upper"),
        ("import os", "object", "a.__repr__()", "__repr__"),
        ("import os", "callable", "a.upper()", "upper"),
    ],
)
def test_a_documented_parameter(head, written, use, api):
    others = {"pkg/__init__.py": "from .table import Table", "pkg/table.py": "class Table:\n def sort(self): ..."}
    code = f'{head}\ndef f(a=None):\n """:type a: {written}"""\n {use}'
    assert apis(code, others, path="pkg/use.py") == [api]


def test_results_and_constructor_parameters_reach_other_files():
    library = '''
        class Box:
            """A box.

            Args:
                label (str): Its label.
            """
            def __init__(self, label):
                self.label = label
            def content(self):
                """:rtype: bytes"""
                raise NotImplementedError
            def size(self):
                """:rtype: str"""
                return 1.0
    '''
    code = "from library import Box\ndef f(b: Box): b.label.upper(), b.content().hex(), b.size().hex()"
    found = [api for api in apis(code, {"library.py": library}) if api.startswith("builtins")]
    assert found == ["builtins.str.upper", "builtins.bytes.hex", "builtins.float.hex"]
