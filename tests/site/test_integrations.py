import re
from html import unescape
from importlib.metadata import EntryPoint
from pathlib import Path

import pytest
from mkdocs.commands.build import build as build_mkdocs
from mkdocs.config import load_config
from mkdocs.config.defaults import MkDocsConfig
from sites import ATTACK, python_corpus, write
from sphinx.cmd.build import build_main, make_main

ROOT = Path(__file__).parents[2]


def text_of(page):
    assert not re.search("<(img|script)[^>]*>window.hacked|<img src=x", page)
    return unescape(re.sub("<[^>]*>", "", page))


def test_sphinx(project, tmp_path_factory, monkeypatch, capsys):
    corpus = python_corpus(tmp_path_factory.mktemp("python") / "code")
    monkeypatch.syspath_prepend(corpus / "lib")
    extensions = ["apimine.integrations.sphinx", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
    pages = {
        "conf.py": f"extensions = {extensions}\napimine_corpus = [{str(corpus)!r}]\napimine_jobs = 1",
        "index.rst": "Guide\n=====\n\n.. apimine:: Pot.stir\n   :patterns: 1\n\n.. apimine:: boil\n",
        "api.rst": ":orphan:\n\nAPI\n===\n\n.. automodule:: kitchen.pots\n   :members:",
    }
    write(project / "docs", pages)
    assert build_main(["-q", "-j", "2", "docs", "out"]) == 0
    [warning] = capsys.readouterr().err.strip().splitlines()
    assert re.search("index.rst:7: WARNING: No use of boil", warning)
    assert f'"{ATTACK}"' in text_of((project / "out/index.html").read_text())
    entries = re.split('<dt class="sig[^>]* id="', (project / "out/api.html").read_text())[1:]
    examples = {entry.partition('"')[0]: "Mined examples" in text_of(entry) for entry in entries}
    assert examples == {"kitchen.pots.Pot": True, "kitchen.pots.Pot.stir": True, "kitchen.pots.boil": False}

    # No document changes, and yet the page has to.
    write(
        project, {"apimine.toml": '[[site.example]]\napi = "Pot.stir"\nuse = "meal4.py"\npin = true\ntitle = "Gently"'}
    )
    assert build_main(["-q", "docs", "out"]) == 0
    assert re.search("Gently.*meal4.py:5", text_of((project / "out/api.html").read_text()), re.DOTALL)


@pytest.fixture
def sphinx(project, tmp_path_factory):
    """Runs `sphinx-build -M`, under which the builders share one environment, and gives the text of the index."""
    corpus = python_corpus(tmp_path_factory.mktemp("python") / "code")
    settings = f"extensions = ['apimine.integrations.sphinx']\napimine_corpus = {str(corpus)!r}\napimine_jobs = 1\n"
    entry = ".. py:method:: Pot.stir()\n   :module: kitchen"
    write(project / "docs", {"conf.py": settings, "index.rst": f"Guide\n=====\n\n{entry}", "other.rst": ":orphan:"})

    def build(builder):
        assert make_main(["-M", builder, "docs", "out", "-q"]) == 0
        [page] = (project / "out" / builder).glob("index.*")
        return page.read_text()

    return build


@pytest.mark.parametrize(
    ("file", "added"),
    [
        ("apimine.toml", '[site]\nhide = ["kitchen.Pot.stir"]'),
        ("apimine.toml", '[[site.example]]\napi = "Pot.stir"\nuse = "meal4.py"\nhide = true'),
        ("docs/conf.py", "apimine_autodoc = False"),
    ],
)
def test_every_sphinx_builder_drops_what_is_hidden(project, sphinx, file, added):
    write(project, {"apimine.toml": '[[site.example]]\napi = "Pot.stir"\nuse = "meal4.py"\npin = true\n'})
    assert "meal4.py" in sphinx("html")
    assert "meal4.py" in sphinx("text")
    write(project, {file: (project / file).read_text() + added})
    assert "meal4.py" not in sphinx("text")
    assert "meal4" not in sphinx("html") + (project / "out/html/searchindex.js").read_text()


def test_sphinx_writes_a_page_that_a_partial_build_left_out_and_then_no_more(project, sphinx):
    assert "Mined examples" in sphinx("html")
    write(project, {"apimine.toml": '[site]\nhide = ["kitchen"]'})
    assert build_main(["-q", "-d", "out/doctrees", "docs", "out/html", "docs/other.rst"]) == 0
    assert "Mined examples" not in sphinx("html")
    write(project, {"out/html/index.html": "untouched"})
    assert sphinx("html") == "untouched"


def test_sphinx_warns_of_a_hide_that_fits_nothing(project, sphinx, capsys):
    write(project, {"apimine.toml": '[site]\nhide = ["kitchen.Pto", "kitchen.Pot.new"]'})
    for _ in range(2):
        sphinx("html")
        assert re.findall("WARNING: apimine.toml: hide names ([^,]+)", capsys.readouterr().err) == ["kitchen.Pto"]


@pytest.fixture
def mkdocs(project, corpus, monkeypatch):
    # An editable install knows only the entry points that setup.cfg had at the time, so this reads them there.
    line = re.search(r"mkdocs.plugins =\s+apimine = (\S+)", (ROOT / "setup.cfg").read_text())
    monkeypatch.setitem(
        MkDocsConfig.plugins.installed_plugins, "apimine", EntryPoint("apimine", line[1], "mkdocs.plugins")
    )
    write(
        project, {"mkdocs.yml": f"site_name: Acme\nplugins:\n  - apimine:\n      corpus: ['{corpus}']\n      jobs: 1"}
    )
    return lambda **options: build_mkdocs(load_config("mkdocs.yml"), **options)


def test_a_dirty_mkdocs_build_drops_what_is_hidden_and_warns_of_a_slip(project, mkdocs, caplog):
    write(project, {"docs/index.md": "<!-- apimine: Box.put -->"})
    mkdocs()
    assert "Mined examples" in (project / "site/index.html").read_text()
    write(project, {"apimine.toml": '[site]\nhide = ["Box.put", "acme.Bx"]'})
    mkdocs(dirty=True)
    assert "Mined examples" not in (project / "site/index.html").read_text()
    assert "hide names acme.Bx" in caplog.text


def test_mkdocs(project, mkdocs, caplog):
    marks = "<!-- apimine: Box.put -->\n\n<!-- apimine: Box.unused 1 -->\n\n    <!-- apimine: Box.index -->"
    marks += "\n\n<!-- apimine: Box.idnex -->"
    write(project, {"docs/guide/boxes.md": f"# Boxes\n\n{marks}"})
    mkdocs()
    page = (project / "site/guide/boxes/index.html").read_text()
    assert page.count('class="apimine-title"') == 2
    assert ATTACK in text_of(page)
    assert "<!-- apimine: Box.index -->" in text_of(page)
    assert 'href="../../assets/apimine.css"' in page
    assert (project / "site/assets/apimine.css").exists()
    assert "guide/boxes.md: No use of Box.unused" in caplog.text
    assert "; did you mean Box.index?" in caplog.text
