# ruff: noqa: F811 (the fixtures are imported)
"""The MkDocs plugin beside mkdocstrings and the Material theme."""

import json
import logging

import pytest
from browser import chromium  # noqa: F401
from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.exceptions import Abort
from playwright.sync_api import expect
from sites import ATTACK, python_corpus, write

# For each block: the heading of the innermost entry around it, and the text just before it.
PLACES = """blocks => blocks.map(block => [
    block.closest(".doc-object").querySelector("[id]").id, block.previousElementSibling.textContent.trim()])"""


@pytest.fixture
def mkdocs(project):
    python_corpus(project / "code")

    def run(page, options=None, is_dirty=False, **settings):
        handler = {"paths": ["code/lib"], "options": options or {}}
        plugins = [
            {"apimine": {"corpus": ["code"], "jobs": 1, **settings}},
            {"mkdocstrings": {"handlers": {"python": handler}}},
        ]
        theme = {"name": "material", "font": False, "features": ["content.code.copy"]}
        config = {"site_name": "K", "theme": theme, "plugins": plugins, "markdown_extensions": ["pymdownx.snippets"]}
        write(project, {"mkdocs.yml": json.dumps(config)} | ({"docs/index.md": page} if page else {}))
        build(load_config("mkdocs.yml"), dirty=is_dirty)
        return (project / "site/index.html").read_text()

    return run


@pytest.mark.parametrize("options", [{}, {"show_source": False, "show_root_heading": True, "separate_signature": True}])
def test_examples_follow_each_docstring_and_copy_as_they_read(mkdocs, project, chromium, caplog, options):
    with caplog.at_level(logging.INFO):
        mkdocs("# API\n\n::: kitchen.pots.Pot\n\n::: kitchen.boil", options)
    assert "2 of 3 documented functions and classes have examples" in caplog.text
    with chromium.new_context(offline=True, permissions=["clipboard-read", "clipboard-write"]) as context:
        page = context.new_page()
        page.goto((project / "site/index.html").as_uri())
        places = page.locator(".apimine").evaluate_all(PLACES)
        assert places == [["kitchen.pots.Pot", "Cooks."], ["kitchen.pots.Pot.stir", "Stir it."]]
        listing = page.locator(".apimine pre").last
        listing.get_by_title("Copy to clipboard").click()
        expect(page.get_by_text("Copied to clipboard").first).to_be_visible()
        copied = page.evaluate("navigator.clipboard.readText()")
        assert copied.split("\n") == listing.locator(".apimine-row").all_text_contents()
        assert ATTACK in copied
        assert page.evaluate("window.hacked") is None


def test_an_entry_without_a_heading_or_an_anchor(mkdocs):
    page = "```\n::: kitchen.boil\n```\n\n::: kitchen.boil\n\n::: kitchen.Pot.stir"
    html = mkdocs(page, {"show_root_toc_entry": False})
    assert [part.count("Mined examples") for part in html.split("<p>Stir it.")] == [0, 1]


def test_a_mark_names_its_api_and_replaces_the_automatic_examples(mkdocs):
    html = mkdocs("::: kitchen.Pot.stir\n\n<!-- apimine: Pot.stir 1 -->")
    assert html.count("Mined examples") == html.count("Mined examples of <code>kitchen.Pot.stir</code>") == 1


def test_the_settings(mkdocs, caplog):
    assert "5 uses in" in mkdocs("::: kitchen.Pot.stir", exclude=["meal0.py"])
    assert "Mined examples" not in mkdocs("::: kitchen.Pot.stir", mkdocstrings=False)
    with pytest.raises(Abort):
        mkdocs("::: kitchen.Pot.stir", corpus="nowhere")
    assert "nowhere: No such file" in caplog.text


def test_a_dirty_build_drops_hidden_examples_that_came_through_an_included_file(mkdocs, project):
    write(project, {"part.md": "::: kitchen.Pot.stir\n\n<!-- apimine: Pot -->\n"})
    assert mkdocs('--8<-- "part.md"').count("Mined examples") == 2
    write(project, {"apimine.toml": '[site]\nhide = ["kitchen.Pot.stir"]'})
    assert mkdocs(None, is_dirty=True).count("Mined examples") == 1
