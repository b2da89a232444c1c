import json
import random

import pytest
from python.sources import analyse

import apimine
from apimine.corpora.limits import MAX_FILE
from apimine.languages.python.syntax.notebook import notebook_code


def notebook(*cells, **metadata):
    listed = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps(
        {"cells": [{"cell_type": "markdown", "source": "title()"}, *listed], "metadata": metadata}
    ).encode()


def lines_of_uses(api, folder, text):
    (folder / "a.ipynb").write_bytes(text)
    answer = apimine.mine(api, folder, jobs=1)
    members = [member for pattern in answer.patterns for member in pattern.members]
    return sorted(place.line for place in (*members, *answer.uncommon))


def test_a_notebook_is_its_python_lines():
    text = notebook("%load_ext a\nimport json\nfiles = !ls", "%%bash\nrun()", "if json:\n  !rm a\njson.dumps(1)")
    assert notebook_code(text) == b"\nimport json\n\n\n\n\n\nif json:\n  pass\njson.dumps(1)\n"


@pytest.mark.parametrize(
    ("cell", "code"),
    [
        ("%time log = f(1,\n  2)", "log = f(1,\n  2)"),
        ("t = %timeit -o -n 10 -r3 f()", "t = f()"),
        ("for a in b:\n    %time f(a)", "for a in b:\n    f(a)"),
        ("%timeit -n1 -r 1 -qo -v best f()", "f()"),
        ("%prun -s cumulative -l 10 -q f()", "f()"),
        ("%lprun -f a.b -T out.txt f()", "f()"),
        ("a.b = %time --no-raise-error\tf()", "a.b = f()"),
        ("%memit f()", "f()"),
        ("%%timeit -n 5 a = f()\ng(a)", "a = f()\ng(a)"),
        ("%%timeit -n 5\ng(a)", "\ng(a)"),
        ("%%capture out\ng(a)", "\ng(a)"),
        ("%%writefile a.py\ng(a)", "\ng(a)"),
        ("%%writefile a.c\ng(a)", "\n"),
        ("# title\n%%bash\ng(a)", "\n\n"),
        (">>> for a in b:\n...     f(a)", "for a in b:\n    f(a)"),
        ("%time\nf()", "\nf()"),
        ("%%time\nf()", "\nf()"),
        ("!pip install a \\\n  b\nf()", "\n\nf()"),
        ("!echo it's (\nf()", "\nf()"),
        ("f?\ng.h??", "\n"),
        ("%sql\nselect(1)", "\n"),
        ('q = """\n%s!\n!"""\nf(a\n  %b,\n  c\n  != d)', None),
        ("a = '(' # [\n%ls", "a = '(' # [\n"),
        ("  f()\n  if a:\n    g()", "f()\nif a:\n  g()"),
        ("cd ..\nimport os", "\nimport os"),
        ("@a\ndef f(): pass\ntry: g()\nfinally: h()\nx = (", "@a\ndef f(): pass\ntry: g()\nfinally: h()\n"),
        ("print 'two'", None),
    ],
)
def test_what_remains_of_a_cell(cell, code):
    assert notebook_code(notebook(cell)).decode() == (cell if code is None else code) + "\n"


def test_pylab_imports_what_ipython_does():
    unit = analyse(notebook("%pylab inline", "plt.plot(np.zeros(1))"), path="a.ipynb")
    assert [call.target.api for call in unit.functions[0].calls] == ["matplotlib.pyplot.plot", "numpy.zeros"]


def test_the_oldest_format_and_cells_without_code():
    cells = [{"cell_type": "code"}, {"cell_type": "code", "code": "f()"}]
    assert notebook_code(json.dumps({"cells": cells}).encode()) == b"\n\nf()\n"


def test_no_cell_costs_the_ones_after_it():
    unfinished = ["cd ..", "pip install x", "f(1,", "x = [", 's = """a', "s = 'a", "def f(", "if x:", "x = \\", "@mark"]
    unfinished += ["else:", "try:\n  x", "a.", "x =", "  y = 1", "class A:", "for i in", "lambda", ")", "!ls \\", "x +"]
    for seed in range(100):
        chance, cells, expected = random.Random(seed), ["import json"], []
        for number in range(8):
            cells += chance.sample(unfinished, 2)
            expected.append(sum(cell.count("\n") + 2 for cell in cells) + 1)
            cells.append(f"v{number} = json.dumps(d{number}, indent={number})")
        text = notebook(*cells)
        calls = [call for function in analyse(text, path="a.ipynb").functions for call in function.calls]
        assert [notebook_code(text)[: call.at].count(b"\n") + 1 for call in calls] == expected, cells


def test_an_object_made_under_a_timing_magic_keeps_its_type(tmp_path):
    text = notebook("from pathlib import Path", "%time log = Path('run.log')", "print(log.read_text())")
    assert lines_of_uses("pathlib.Path.read_text", tmp_path, text) == [5]


def test_large_plots_do_not_count_but_large_code_does(tmp_path):
    book = json.loads(notebook("import json", "json.dumps(1)"))
    book["cells"][1]["outputs"] = [{"data": {"image/png": "iVBO" * (MAX_FILE // 3)}}]
    assert lines_of_uses("json.dumps", tmp_path, json.dumps(book).encode()) == [3]
    with pytest.raises(ValueError, match="code is larger than the limit of 8 MB"):
        notebook_code(notebook("x" * MAX_FILE))


@pytest.mark.parametrize(
    "source", [["import re\n", "re.escape(a)"], ["import re", "re.escape(a)"], "import re\nre.escape(a)"]
)
def test_format_3(source):
    cells = [{"cell_type": "code", "language": "python", "input": source}, {"cell_type": "heading", "source": "A"}]
    assert notebook_code(json.dumps({"worksheets": [{"cells": cells}]}).encode()) == b"import re\nre.escape(a)\n"


@pytest.mark.parametrize(
    ("metadata", "language"),
    [
        ({"kernelspec": {"name": "ir", "language": "R"}}, "R"),
        ({"kernelspec": {"name": "ir"}, "language_info": {"name": "python"}}, "R"),
        ({"kernelspec": {"name": "julia-1.10"}}, "Julia"),
        ({"language_info": {"name": "scala"}}, "scala"),
        ({"kernelspec": {"name": "iris-env", "language": ""}, "language_info": {"name": "pyspark"}}, None),
        ({"kernelspec": {"name": "ir", "language": "Python"}}, None),
        ({"kernelspec": None, "language_info": 3}, None),
    ],
)
def test_a_notebook_in_another_language_is_refused(metadata, language):
    text = notebook("print(1)", **metadata)
    if language is None:
        assert notebook_code(text) == b"print(1)\n"
    else:
        with pytest.raises(ValueError, match=f"^the notebook is in {language}, not Python$"):
            notebook_code(text)


def test_a_cell_in_another_language_is_blanked():
    book = json.loads(notebook("count(1)", "print(1)"))
    book["cells"][1]["metadata"] = {"vscode": {"languageId": "sql"}}
    assert notebook_code(json.dumps(book).encode()) == b"\n\nprint(1)\n"


@pytest.mark.parametrize("text", [b"{", b"[]", b'{"cells": [1]}', b'{"cells": [{"cell_type": "code", "source": 1}]}'])
def test_a_broken_notebook_is_refused(text):
    with pytest.raises(ValueError, match=r"^the notebook [^\n]+$"):
        notebook_code(text)
