"""Reads the pages that `javadoc` (JDK 17 or later) generated, and copies them with examples under their members."""

import html
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from apimine.corpora.files import read_file
from apimine.corpora.limits import MB
from apimine.corpora.text import decode
from apimine.errors import ApimineError
from apimine.site import addresses, pages
from apimine.site.mining import Mined
from apimine.site.model import Link, Overload

SITE = "apimine/"  # where the site's own files go
SHOWN_PATTERNS = 3

# Written in Latin-1, a page's bytes come back as they were, whatever its encoding.
_BYTES = "latin-1"
# The section's id has a signature as it is declared. If that has type variables, the heading's id has it erased.
_ENTRY = re.compile(r'<section class="(?:detail|(class-description))" id="([^"]+)">(?:\s*<h3 id="([^"]+)")?')
_PACKAGE = re.compile(r"[\w$]+(?:\.[\w$]+)*")
_SECTION = re.compile(r"<(/?)section\b")


class _Documented(NamedTuple):
    """A class, a field or one overload on a page."""

    name: str  # of the API
    overload: Overload | None
    link: Link  # from the top of the site
    end: int  # of its section


class Javadoc:
    def __init__(self, folder: Path) -> None:
        """Refuses a folder that is not as javadoc wrote it."""
        self.folder = folder
        self.packages, modules = _read_element_list(folder)
        self._pages: dict[Path, list[_Documented]] = {}
        self._by_name: dict[str, list[_Documented]] = defaultdict(list)
        for path in sorted(folder.rglob("*.html")):
            *folders, file = path.relative_to(folder).parts
            package = ".".join(folders[1:] if folders[1:] and folders[0] in modules else folders)
            if (not package or package in self.packages) and path.is_file():
                holder = f"{package}.{path.stem}".removeprefix(".")
                address = "../" + quote("/".join([*folders, file]))
                self._pages[path] = list(_entries(path.read_bytes().decode(_BYTES), holder, address))
                for entry in self._pages[path]:
                    self._by_name[entry.name].append(entry)

    @property
    def overloads(self) -> dict[str, tuple[Overload, ...]]:
        """Of each method and constructor."""
        return {name: tuple(filter(None, (each.overload for each in found))) for name, found in self._by_name.items()}

    def links(self, names: Iterable[str]) -> dict[str, tuple[Link, ...]]:
        """To the entries of these classes and APIs. The empty name has the overview."""
        found = {name: tuple(each.link for each in self._by_name[name]) for name in names if name in self._by_name}
        return {"": (Link("Javadoc", "../index.html"),), **found}

    def with_examples(
        self, mined: Mapping[str, Mined], has_pages: bool, templates: Path | None
    ) -> Iterator[tuple[str, bytes]]:
        """Every file of the Javadoc. With `has_pages`, the site has HTML pages to link to."""
        if not any(api in self._by_name for api in mined):
            raise ApimineError(
                f"no page in {self.folder} has an API with enough uses, or its javadoc was older than 17"
            )
        with_members = {each.heading.holder for each in mined.values() if not each.heading.is_class}
        for path in filter(Path.is_file, sorted(self.folder.rglob("*"))):
            steps, content = path.relative_to(self.folder).parts, path.read_bytes()
            site = "../" * (len(steps) - 1) + SITE
            additions = {}
            for entry in self._pages.get(path, ()):
                added = _examples(entry, mined.get(entry.name), site * has_pages, templates)
                if has_pages and entry.name in with_members:
                    link = site + addresses.holder_path(entry.name)
                    added += f'<p class="apimine"><a href="{link}">Mined examples for the members of this class</a></p>'
                if added:
                    additions[entry.end] = added
            yield "/".join(steps), _inserted(content, additions, site) if additions else content
        yield f"{SITE}javadoc.css", pages.source(templates, "site/fragment.css").encode()


def _read_element_list(folder: Path) -> tuple[tuple[str, ...], set[str]]:
    """The packages and the modules that are documented."""
    if (folder / SITE / "javadoc.css").exists():
        raise ApimineError(f"{folder} has examples already; name the folder that javadoc wrote")
    if not (file := folder / "element-list").is_file():
        raise ApimineError(f"{folder} has no element-list, so javadoc did not write it")
    lines = dict.fromkeys(filter(None, map(str.strip, decode(read_file(file, MB)).splitlines())))
    names = tuple(line for line in lines if not line.startswith("module:") and line != "unnamed package")
    if not lines or not all(map(_PACKAGE.fullmatch, names)):
        raise ApimineError(f"{file} is damaged: expected one package a line")
    return names, {line.removeprefix("module:") for line in lines if line.startswith("module:")}


def _entries(page: str, holder: str, address: str) -> Iterator[_Documented]:
    done = 0
    while found := _ENTRY.search(page, done):
        if not (end := _end_of_section(page, found.start())):
            return  # the page is cut off
        done = end
        if found[1]:
            yield _Documented(holder, None, Link(holder.rpartition(".")[2], address), end)
            continue
        declared, erased = (_text(written) for written in (found[2], found[3] or found[2]))
        name, bracket, _ = declared.partition("(")
        label = re.sub(r"(?:[\w$]+\.(?!\.))+", "", declared.replace("<init>", holder)).replace(",", ", ")
        # In javadoc 17, the declared signatures of two overloads can be the same.
        link = Link(label, f"{address}#{quote(erased, safe='(),')}")
        overload = _overload(declared, erased) if bracket else None
        yield _Documented(f"{holder}.{name.replace('<init>', 'new')}", overload, link, end)


def _text(attribute: str) -> str:
    return html.unescape(attribute.encode(_BYTES).decode(errors="replace"))


def _overload(declared: str, erased: str) -> Overload:
    written, types = (re.findall(r"[^,)]+", each.partition("(")[2]) for each in (declared, erased))
    generic = tuple(at for at, (one, other) in enumerate(zip(written, types, strict=False)) if one != other)
    return Overload(tuple(each.replace("...", "[]") for each in types), generic, declared.endswith("...)"))


def _examples(documented: _Documented, mined: Mined | None, site: str, templates: Path | None) -> str:
    entry = mined and (mined.entry.overloads.get(documented.overload) if documented.overload else mined.entry)
    if not entry:
        return ""
    return pages.fragment(entry, SHOWN_PATTERNS, site and site + addresses.api_path(documented.name), templates)


def _inserted(content: bytes, additions: Mapping[int, str], site: str) -> bytes:
    """`additions` are by offset, in rising order."""
    pieces, done = [], 0
    for at, added in additions.items():
        pieces += [content[done:at], added.encode("ascii", "xmlcharrefreplace")]
        done = at
    style = f'<link rel="stylesheet" href="{site}javadoc.css">\n</head>'
    return b"".join([*pieces, content[done:]]).replace(b"</head>", style.encode(), 1)


def _end_of_section(page: str, start: int) -> int | None:
    depth = 0
    for tag in _SECTION.finditer(page, start):
        depth += -1 if tag[1] else 1
        if not depth:
            return tag.start()
    return None
