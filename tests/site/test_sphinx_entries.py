"""Where the Sphinx extension puts examples, and what it says of wrong settings."""

import sys

import pytest
from sites import python_corpus, write
from sphinx.cmd.build import build_main
from sphinx.pycode import ModuleAnalyzer

DOCSTRING = '''"""Cooks.

    Attributes:
        size: In litres.

    Note:
        Keep it covered.
    """

    handles = 2
    """How many it has."""
'''


def forget_library():
    """Autodoc imports it, and other tests have another one of its name."""
    for name in ("kitchen", "kitchen.pots"):
        sys.modules.pop(name, None)
    ModuleAnalyzer.cache.clear()


@pytest.fixture
def sphinx(project, monkeypatch):
    """Builds one page as text, with more settings."""
    corpus = python_corpus(project / "code")
    library = corpus / "lib/kitchen/pots.py"
    library.write_text(library.read_text().replace('"""Cooks."""\n', DOCSTRING))
    monkeypatch.syspath_prepend(corpus / "lib")
    forget_library()

    def build(page, settings=""):
        extensions = ["apimine.integrations.sphinx", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
        conf = f"extensions = {extensions}\napimine_corpus = '../code'\napimine_jobs = 1\n{settings}"
        write(project / "docs", {"conf.py": conf, "index.rst": f"API\n===\n\n{page}\n"})
        assert build_main(["-b", "text", "--no-color", "docs", "out"]) == 0
        return (project / "out/index.txt").read_text()

    yield build
    forget_library()


def assert_in_order(text, *parts):
    assert [text.index(part) for part in parts] == sorted(text.index(part) for part in parts)


def test_a_classs_examples_stand_between_its_whole_docstring_and_its_members(sphinx, capsys):
    text = sphinx(".. autoclass:: kitchen.Pot\n   :members:")
    assert_in_order(text, "In litres", "Keep it covered", "Mined examples", "How many it has", "Stir it")
    assert "apimine: 2 of 2 documented" in capsys.readouterr().out


@pytest.mark.parametrize("member", ["autoattribute:: handles", "automethod:: stir"])
def test_examples_precede_members_that_are_listed_by_hand(sphinx, member):
    text = sphinx(f".. autoclass:: kitchen.Pot\n\n   .. {member}")
    assert_in_order(text, "Keep it covered", "Mined examples", "How many" if "handles" in member else "Stir it")


def test_hand_written_entries_with_dotted_names(sphinx):
    page = """
.. py:class:: kitchen.Pot

   Cooks.

   .. py:attribute:: size

   Keep it covered.

   .. rubric:: Its methods

   .. py:method:: stir()

      Stir it.

.. py:function:: _scrub()
"""
    text = sphinx(page)
    assert_in_order(text, "Keep it covered", "Mined examples", "Its methods", "Stir it")
    assert [part.count("Mined examples") for part in text.split("Stir it")] == [1, 1]


@pytest.mark.parametrize("package", ["kitchen", "garden"])
def test_an_entry_without_a_module_gets_examples_only_from_a_documented_package(sphinx, package):
    text = sphinx(f".. py:method:: Pot.stir()\n\n.. py:function:: {package}.boil()")
    assert ("Mined examples" in text) == (package == "kitchen")


def test_a_directive_names_its_api_and_replaces_the_automatic_examples(sphinx):
    text = sphinx(".. py:class:: kitchen.Pot\n\n   .. apimine:: Pot")
    assert text.count("Mined examples") == text.count('Mined examples of "kitchen.Pot()"') == 1


def test_exclude(sphinx):
    assert "6 uses in" in sphinx(".. apimine:: Pot.stir")
    assert "2 uses in" in sphinx(".. apimine:: Pot.stir", "apimine_exclude = ['meal[0-3].py']")


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("apimine_corpus = ['../code', 'nowhere']", "docs/nowhere: No such file"),
        ("apimine_corpus = [3]", "apimine_corpus[0]"),
        ("apimine_exclude = ['!']", "not a valid file pattern"),
        ("apimine_patterns = 0", "apimine_patterns"),
    ],
)
def test_a_wrong_setting_gives_one_line_and_leaves_the_pages(sphinx, project, capsys, setting, message):
    before = sphinx(".. apimine:: Pot.stir")
    capsys.readouterr()
    with pytest.raises(SystemExit, match="2"):
        sphinx(".. apimine:: Pot.stir", setting)
    [line] = capsys.readouterr().err.strip().splitlines()
    assert message in line
    assert (project / "out/index.txt").read_text() == before


def test_a_build_of_a_few_apis_does_not_resolve_every_call(sphinx, monkeypatch):
    monkeypatch.setattr("apimine.index.builder._resolve", None)
    assert "stir(" in sphinx(".. apimine:: kitchen.Pot.stir")
