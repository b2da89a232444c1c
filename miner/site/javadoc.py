"""Copies what `javadoc` (JDK 17 or later) generated, with examples under the members that have any."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from apimine.corpora.files import read_file
from apimine.corpora.limits import MB
from apimine.corpora.text import decode
from apimine.errors import ApimineError
from apimine.site import addresses, pages
from apimine.site.mining import Mined

SITE = "apimine/"  # where the site's own files go
SHOWN_PATTERNS = 3

# Written in Latin-1, a page's bytes come back as they were, whatever its encoding.
_BYTES = "latin-1"
_MEMBER = re.compile(r'<section class="detail" id="([^"(]+)\([^"]*">')
_PACKAGE = re.compile(r"[\w$]+(?:\.[\w$]+)*")
_SECTION = re.compile(r"<(/?)section\b")


def packages(folder: Path) -> tuple[str, ...]:
    """Those that it documents. Refuses a folder that is not as javadoc wrote it."""
    if (folder / SITE / "javadoc.css").exists():
        raise ApimineError(f"{folder} has examples already; name the folder that javadoc wrote")
    if not (file := folder / "element-list").is_file():
        raise ApimineError(f"{folder} has no element-list, so javadoc did not write it")
    lines = dict.fromkeys(filter(None, map(str.strip, decode(read_file(file, MB)).splitlines())))
    names = tuple(line for line in lines if not line.startswith("module:") and line != "unnamed package")
    if not lines or not all(map(_PACKAGE.fullmatch, names)):
        raise ApimineError(f"{file} is damaged: expected one package a line")
    return names


def with_examples(
    folder: Path, mined: Mapping[str, Mined], has_pages: bool, templates: Path | None
) -> Iterator[tuple[str, bytes]]:
    members: dict[str, dict[str, Mined]] = defaultdict(dict)
    for each in mined.values():
        members[each.heading.holder][each.heading.name] = each
    changed = 0
    for path in sorted(folder.rglob("*")):
        if not path.is_file():
            continue
        steps, content = path.relative_to(folder).parts, path.read_bytes()
        # The first folder may be a module's.
        names = [".".join(steps[start:]).removesuffix(".html") for start in (0, 1)]
        if own := next((members[name] for name in names if name in members), None):
            site = "../" * (len(steps) - 1) + SITE
            page = _inject(content.decode(_BYTES), own, site, has_pages, templates).encode(_BYTES, "xmlcharrefreplace")
            changed += page != content
            content = page
        yield "/".join(steps), content
    if not changed:
        raise ApimineError(f"no page in {folder} has an API with enough uses, or its javadoc was older than 17")
    yield f"{SITE}javadoc.css", pages.source(templates, "site/fragment.css").encode()


def _inject(page: str, members: Mapping[str, Mined], site: str, has_pages: bool, templates: Path | None) -> str:
    """An API's examples stand under its first overload, and the others link to them."""
    pieces, done, seen = [], 0, set()
    for member in _MEMBER.finditer(page):
        name = html.unescape(member[1].encode(_BYTES).decode(errors="replace")).replace("<init>", "new")
        if name not in members or member.start() < done:
            continue
        if not (end := _end_of_section(page, member.start())):
            break  # the page is cut off
        anchor = html.escape(f"apimine-{name}")
        if name in seen:
            added = f'<p class="apimine"><a href="#{anchor}">Mined examples</a></p>'
        else:
            link = site + addresses.api_path(members[name].heading.api) if has_pages else ""
            added = f'<div id="{anchor}">{pages.fragment(members[name].entry, SHOWN_PATTERNS, link, templates)}</div>'
        seen.add(name)
        pieces += [page[done:end], added.encode("ascii", "xmlcharrefreplace").decode()]
        done = end
    style = f'<link rel="stylesheet" href="{site}javadoc.css">\n' if seen else ""
    return "".join([*pieces, page[done:]]).replace("</head>", f"{style}</head>", 1)


def _end_of_section(page: str, start: int) -> int | None:
    depth = 0
    for tag in _SECTION.finditer(page, start):
        depth += -1 if tag[1] else 1
        if not depth:
            return tag.start()
    return None
