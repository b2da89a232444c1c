"""Decides which corpora a query searches."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from apimine.corpora import store
from apimine.corpora.base import Corpus, CorpusError, Problem, Provenance
from apimine.corpora.dependencies import java
from apimine.corpora.dependencies.sources_jars import SourcesJars
from apimine.corpora.files import as_unicode
from apimine.corpora.folder import Folder
from apimine.corpora.installed import find_jdk, find_python, import_roots
from apimine.corpora.local import open_corpus
from apimine.corpora.settings import current_project, declared
from apimine.corpora.source import starter_list
from apimine.corpora.store import Record
from apimine.corpora.views import Guarded, Installed, Unavailable, View

StrPath = str | os.PathLike[str]

ALL_STORED = "stored:all"
# CPython's test suite is nearly half of its library, and misuses APIs on purpose.
_NOT_STDLIB = frozenset({"site-packages", "dist-packages", "test"})


def choose(paths: Sequence[StrPath] = (), *, python: StrPath | None = None, cwd: Path | None = None) -> list[Corpus]:
    """The given corpora. Without any: the built-in defaults, or those of the apimine.toml, and the stored ones."""
    cwd = _absolute(cwd)
    if paths:
        return _named_apart({place: corpus for path in paths for place, corpus in _given(path, cwd)})
    defaults = built_in(python, cwd) if uses_defaults(cwd=cwd) else []
    places = {corpus.location for corpus in defaults}
    added = [corpus for corpus in map(_open_or_report, configured(cwd, store.load())) if corpus.location not in places]
    names = {corpus.name for corpus in added}
    for corpus in defaults:
        while corpus.name in names:
            corpus.name += " (default)"
    # The defaults come first, so the user's own version of a library is the one that names resolve to.
    return list(map(Guarded, [*defaults, *added]))


def uses_defaults(paths: Sequence[StrPath] = (), *, cwd: Path | None = None) -> bool:
    """Whether `choose` takes the built-in defaults. Only then may the sample answer."""
    return not paths and not declared(_absolute(cwd))


def how_to_add(kind: str, languages: Sequence[str]) -> str:
    """A hint for a thin answer from the defaults. `kind` is "more" or "real"."""
    stored = {record.source for record in store.load()}
    lists = [f"starter:{name}" for name in languages if stored.isdisjoint(map(str, starter_list(name)))]
    hint = f"To search {kind} code, pass `--corpus PATH` or run `apimine corpus add {' '.join(lists) or 'SOURCE'}`."
    project = current_project(_absolute(None))
    if "java" in languages and project and (project / "pom.xml").exists():
        libraries = java.resolve(project).libraries
        if libraries and not any(library.sources for library in libraries):
            hint += " After `mvn dependency:sources`, this project's libraries are searched too."
    return hint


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


def java_libraries(corpora: Sequence[Corpus]) -> tuple[list[Path], list[Problem]]:
    """The dependencies' jars, for each of the corpora that lies in a Maven or Gradle project."""
    folders = (corpus.folder for corpus in corpora if corpus.folder)
    resolved = [java.resolve(project) for project in dict.fromkeys(map(current_project, folders)) if project]
    jars = dict.fromkeys(Path(library.jar) for each in resolved for library in each.libraries)
    return list(jars), [problem for each in resolved for problem in each.problems]


def sample() -> Corpus:
    """The bundled, model-written sample."""
    corpus = View(Folder(Path(__file__).with_name("sample"), "sample"), origin=Provenance("sample"))
    corpus.is_sample = True
    return corpus


def built_in(python: StrPath | None, cwd: Path) -> list[Corpus]:
    """The current project, its libraries' sources jars, the JDK's source and the Python environment, if they exist."""
    project = current_project(cwd)
    corpora: list[Corpus] = []
    if project:
        corpora.append(Folder(project))
        corpora[0].is_current_project = True
        if with_sources := [library for library in java.resolve(project).libraries if library.sources]:
            corpora.append(View(SourcesJars(project, with_sources), "java"))
    if jdk := find_jdk():
        name = f"JDK {jdk.version}".strip()
        corpora.append(Installed(open_corpus(jdk.sources, name), "java", Provenance(name)))
    if found := find_python(python, project, cwd):
        prefix = f"Python {found.version}".strip()
        if found.stdlib:
            name = f"{prefix} standard library"
            stdlib = Folder(found.stdlib, name, skip=_NOT_STDLIB)
            corpora.append(Installed(stdlib, "python", Provenance(name, licence="PSF-2.0")))
        for number, site in enumerate(found.site_packages, 1):
            corpora.append(Installed(Folder(site, f"{prefix} site-packages" + f" {number}" * (number > 1)), "python"))
    return corpora


def _given(given: StrPath, cwd: Path) -> list[tuple[Path, Corpus]]:
    """A path that exists wins over a corpus of that name."""
    path, name = cwd / os.path.expanduser(given), os.fspath(given)
    if not os.path.lexists(path):
        for record in configured(cwd, store.load()):
            if record.name == name:
                return [(record.path, record.open())]
        if name == ALL_STORED or name.startswith("starter:"):
            return [(record.path, Guarded(_open_or_report(record))) for record in _stored_as(name)]
    corpus = open_corpus(path if given else given)
    return [(corpus.path, corpus)]


def _stored_as(name: str) -> list[Record]:
    records = [record for record in store.load() if not record.for_projects]
    if name != ALL_STORED:
        sources = set(map(str, starter_list(name.removeprefix("starter:"))))
        records = [record for record in records if record.source in sources]
    if not records:
        raise CorpusError(
            f"{name}: nothing is stored; run: apimine corpus add {'SOURCE' if name == ALL_STORED else name}"
        )
    return records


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
