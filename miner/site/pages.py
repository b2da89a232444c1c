"""The site as HTML."""

import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from traceback import walk_tb
from typing import Any

from jinja2 import ChoiceLoader, Environment, FileSystemLoader, PrefixLoader
from markupsafe import Markup

from apimine.errors import ApimineError
from apimine.examples.model import Listing
from apimine.patterns.answer import Example
from apimine.report import code, html
from apimine.report.terminal import printable
from apimine.site import addresses, diagram
from apimine.site.model import Contents, Entry, Holder

LONGEST_FUNCTION = 400  # lines of an original function, around the call
_POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'"
)
_CALLED = re.compile(r"(\w+)(?=(?:<[\w\s,.?<>\[\]]{0,200}>)?\()")
_BREAKS = re.compile(r"(?<=[./])|(?=[#@])")
_ROOT = "../../"  # from the pages of classes and APIs
_DEEPEST = 1_000  # Python's own limit. At mining's, a template that extends itself overflows the C stack.
_REASONS = {
    RecursionError: 'it nests too deeply or uses itself; the original is "default/NAME"',
    UnicodeDecodeError: "it must be saved as UTF-8",
}


@cache
def templates(overrides: Path | None) -> Environment:
    """A file in `overrides` replaces the one of its name in report_templates/site/, which stays as `default/NAME`."""
    shared = html.environment()
    assert shared.loader is not None
    own = html.loader("site")
    given = [FileSystemLoader(overrides, "utf-8-sig")] if overrides else []  # a byte-order mark would void a CSS rule
    loader = PrefixLoader({"site": ChoiceLoader([*given, own]), "default": own})
    environment = shared.overlay(
        loader=ChoiceLoader([loader, shared.loader]), cache_size=100, auto_reload=bool(overrides)
    )
    environment.globals = {
        **shared.globals,
        "policy": _POLICY,
        "api_path": addresses.api_path,
        "holder_path": addresses.holder_path,
        "diagram": diagram.draw,
        "linked_lines": _linked_lines,
        "function_lines": _function_lines,
        "breakable": _breakable,
    }
    return environment


def check_templates(overrides: Path | None) -> None:
    """Finds a mistake in them before the mining, which takes long."""
    for path in sorted(overrides.glob("*")) if overrides else ():
        with _reported(overrides, path.name):
            if path.suffix == ".html":
                templates(overrides).get_template(f"site/{path.name}")
            elif path.suffix in (".css", ".js"):
                source(overrides, f"site/{path.name}")


def api_page(contents: Contents, entry: Entry, overrides: Path | None, has_markdown: bool) -> str:
    heading = contents.apis[entry.answer.api]
    values = {"entry": entry, "heading": heading, "holder": contents.holders[heading.holder]}
    return _render(overrides, "api.html", site=contents, root=_ROOT, has_markdown=has_markdown, **values)


def holder_page(contents: Contents, holder: Holder, overrides: Path | None) -> str:
    return _render(overrides, "class.html", site=contents, root=_ROOT, holder=holder)


def front_files(contents: Contents, overrides: Path | None) -> Iterator[tuple[str, str]]:
    """The overview, and what all pages load."""
    yield "index.html", _render(overrides, "index.html", site=contents, root="")
    yield "static/site.css", source(overrides, "style.css", "site/site.css", "site/extra.css")
    yield "static/site.js", source(overrides, "page.js", "site/site.js")
    yield "static/theme.js", source(overrides, "site/theme.js")
    # A script, not JSON, because a page opened from a file may not fetch.
    rows = [
        [holder.name, addresses.holder_path(holder.name), holder.uses, holder.summary, []]
        for holder in contents.holders.values()
    ]
    rows += [
        [api.api, addresses.api_path(api.api), api.uses, api.summary, api.titles] for api in contents.apis.values()
    ]
    yield "static/search.js", f"window.apimineIndex = {json.dumps(rows, separators=(',', ':'))};\n"
    yield ".nojekyll", ""  # or GitHub Pages leaves out names that start with an underscore


def fragment(entry: Entry, most: int | None, page: str = "", overrides: Path | None = None, name: str = "") -> str:
    """The first examples, for another tool's page, headed by the API's `name` if given. See `site/fragment.css`."""
    return _render(overrides, "fragment.html", entry=entry, sections=entry.sections[:most], page=page, name=name)


def source(overrides: Path | None, *names: str) -> str:
    environment = templates(overrides)
    assert environment.loader is not None
    return "\n".join(environment.loader.get_source(environment, name)[0] for name in names)


def _render(overrides: Path | None, name: str, /, **values: Any) -> str:
    with _reported(overrides, name):
        return templates(overrides).get_template(f"site/{name}").render(values)


@contextmanager
def _reported(overrides: Path | None, template: str) -> Iterator[None]:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(min(limit, _DEEPEST))
    try:
        yield
    except Exception as error:  # a maintainer's template can raise anything
        # Jinja puts the templates' own files and lines into the traceback.
        places = [(Path(frame.f_code.co_filename), line) for frame, line in walk_tb(error.__traceback__)]
        own = [f"{path.name}, line {line}" for path, line in places if path.parent == overrides]
        reason = next((text for kind, text in _REASONS.items() if isinstance(error, kind)), None)
        reason = reason or f"{type(error).__name__}: {error}"
        raise ApimineError(f"template {own[-1] if own else template}: {reason}") from error
    finally:
        sys.setrecursionlimit(limit)


def _linked_lines(example: Example, language: str, site: Contents, current: str) -> list[code.Line]:
    """A called name is a link if it stands for just one API in this example, and that has a page."""
    meanings: dict[str, list[str]] = {}
    for api in example.calls:
        meanings.setdefault(api.removesuffix(".new").rpartition(".")[2], []).append(api)
    links = {
        word: _ROOT + addresses.api_path(api)
        for word, (api, *others) in meanings.items()
        if not others and api in site.apis and api != current
    }
    split = partial(_with_links, links.get)
    lines = code.lines(example, False, language)
    return [line._replace(tokens=[part for token in line.tokens for part in split(token)]) for line in lines]


def _with_links(link_of: Callable[[str, str], str], token: code.Token) -> list[code.Token]:
    if token.kind:
        return [token]
    parts = enumerate(_CALLED.split(token.text))
    return [code.Token(part, None, link_of(part, "") if index % 2 else "") for index, part in parts]


def _function_lines(function: Listing) -> list[code.Line]:
    """The lines around the call, without highlighting, which would take longer than all the rest of the page."""
    rows = function.code.split("\n")
    first = max(min(min(function.marked, default=0) - LONGEST_FUNCTION // 2, len(rows) - LONGEST_FUNCTION), 0)
    shown = rows[first : first + LONGEST_FUNCTION]
    return code.listing_lines(Listing("\n".join(shown), tuple(line - first for line in function.marked)), None)


def _breakable(name: str) -> Markup:
    """A name or a path that may wrap between its parts, so that it need not in the middle of a word."""
    return Markup("<wbr>").join(_BREAKS.split(printable(name)))
