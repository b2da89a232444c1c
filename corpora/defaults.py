"""Decides which corpora a query searches."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from apimine.corpora import store
from apimine.corpora.base import Corpus, CorpusError, Provenance
from apimine.corpora.files import as_unicode
from apimine.corpora.folder import Folder
from apimine.corpora.installed import find_jdk, find_python, import_roots
from apimine.corpora.local import open_corpus
from apimine.corpora.settings import current_project, declared
from apimine.corpora.store import Record
from apimine.corpora.views import Guarded, Unavailable, View

StrPath = str | os.PathLike[str]

REPLACED = (
    "Configured corpora replace the defaults: this project, the JDK and the Python environment. "
    "`apimine corpus add PATH` adds any of them."
)
# CPython's test suite is nearly half of its library, and misuses APIs on purpose.
_NOT_STDLIB = frozenset({"site-packages", "dist-packages", "test"})


def choose(paths: Sequence[StrPath] = (), *, python: StrPath | None = None, cwd: Path | None = None) -> list[Corpus]:
    """The given corpora; else the stored ones and the project's; else the built-in defaults."""
    cwd = _absolute(cwd)
    if paths:
        return _named_apart(dict(_given(path, cwd) for path in paths))
    corpora = [_open_or_report(record) for record in configured(cwd, store.load())] or built_in(python, cwd)
    return list(map(Guarded, corpora))


def uses_defaults(paths: Sequence[StrPath] = (), *, cwd: Path | None = None) -> bool:
    """Whether `choose` takes the built-in defaults. Only then may the sample answer."""
    return not paths and not configured(_absolute(cwd), store.load())


def configured(cwd: Path, stored: list[Record]) -> list[Record]:
    """The user's corpora and the project's, each source once."""
    fetched = {record.source: record for record in stored}
    records = {record.source: record for record in stored if not record.for_projects}
    names = {record.name for record in records.values()}
    for name, source in declared(cwd).items():
        if (text := str(source)) not in records:
            while name in names:
                name += " (project)"
            names.add(name)
            records[text] = fetched.get(text, Record(name, source.kind, text))._replace(name=name, for_projects=True)
    return list(records.values())


def python_path(python: StrPath | None = None, cwd: Path | None = None) -> tuple[Path, ...]:
    """The import roots of the user's Python environment."""
    cwd = _absolute(cwd)
    found = find_python(python, current_project(cwd), cwd)
    return import_roots(found) if found else ()


def sample() -> Corpus:
    """The bundled, model-written sample."""
    corpus = View(Folder(Path(__file__).with_name("sample"), "sample"), origin=Provenance("sample"))
    corpus.is_sample = True
    return corpus


def built_in(python: StrPath | None, cwd: Path) -> list[Corpus]:
    """The current project, the JDK's source and the Python environment, as far as they exist."""
    project = current_project(cwd)
    corpora: list[Corpus] = []
    if jdk := find_jdk():
        name = f"JDK {jdk.version}".strip()
        corpora.append(View(open_corpus(jdk.sources, name), "java", Provenance(name)))
    if found := find_python(python, project, cwd):
        prefix = f"Python {found.version}".strip()
        if found.stdlib:
            name = f"{prefix} standard library"
            stdlib = Folder(found.stdlib, name, skip=_NOT_STDLIB)
            corpora.append(View(stdlib, "python", Provenance(name, licence="PSF-2.0")))
        for number, site in enumerate(found.site_packages, 1):
            corpora.append(View(Folder(site, f"{prefix} site-packages" + f" {number}" * (number > 1)), "python"))
    if project:
        corpora.insert(0, Folder(project))
        corpora[0].is_current_project = True
    return corpora


def _given(given: StrPath, cwd: Path) -> tuple[Path, Corpus]:
    """A path that exists wins over a corpus of that name."""
    path = cwd / os.path.expanduser(given)
    if not os.path.lexists(path):
        for record in configured(cwd, store.load()):
            if record.name == os.fspath(given):
                return record.path, record.open()
    corpus = open_corpus(path if given else given)
    return corpus.path, corpus


def _open_or_report(record: Record) -> Corpus:
    try:
        return record.open()
    except CorpusError as error:
        return Unavailable(record.name, str(record.path), error)


def _named_apart(corpora: dict[Path, Corpus]) -> list[Corpus]:
    """Namesakes get as many of their parent folders as tell them apart, whatever their order."""
    for depth in range(2, max(len(path.parts) for path in corpora) + 1):
        counts = Counter(corpus.name for corpus in corpora.values())
        for path, corpus in corpora.items():
            if counts[corpus.name] > 1:
                corpus.name = as_unicode("/".join(path.parts[1:][-depth:]))
    return list(corpora.values())


def _absolute(cwd: Path | None) -> Path:
    return Path(cwd or os.curdir).resolve()
