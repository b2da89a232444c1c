"""Headless Chromium for tests. A test module imports both fixtures: `from browser import chromium, visit`."""

from dataclasses import dataclass, field
from typing import Any

import pytest


@dataclass
class Visit:
    page: Any  # Playwright's
    errors: list[str] = field(default_factory=list)  # on the console, where breaches of the page's policy go too
    requests: list[str] = field(default_factory=list)  # for anything but the page


@pytest.fixture(scope="module")
def chromium(tool):
    from playwright.sync_api import sync_playwright  # the light suite has none, and imports this module

    path = tool("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


@pytest.fixture
def visit(chromium, tmp_path):
    """Opens HTML from a file, offline. Takes the options of Playwright's `new_context`."""
    contexts = []

    def open_page(html, **options):
        path = tmp_path / f"page{len(contexts)}.html"
        path.write_text(html, encoding="utf-8")
        context = chromium.new_context(offline=True, permissions=["clipboard-read", "clipboard-write"], **options)
        contexts.append(context)
        page = context.new_page()
        seen = Visit(page)
        page.on("console", lambda message: message.type in ("error", "warning") and seen.errors.append(message.text))
        page.on("pageerror", lambda error: seen.errors.append(str(error)))
        page.on("request", lambda request: request.url != path.as_uri() and seen.requests.append(request.url))
        page.goto(path.as_uri())
        return seen

    yield open_page
    for context in contexts:
        context.close()
