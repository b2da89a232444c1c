"""Adds, lists, updates and removes stored corpora."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from apimine.corpora import store
from apimine.corpora.base import CorpusError
from apimine.corpora.defaults import configured
from apimine.corpora.files import as_unicode, remove_tree
from apimine.corpora.home import http_cache_dir
from apimine.corpora.local import open_corpus
from apimine.corpora.ondisk import OneFile
from apimine.corpora.settings import declared
from apimine.corpora.source import Source, check_name, parse, refuse_secrets, starter_list
from apimine.corpora.sources.base import Fetched, Job, Progress
from apimine.corpora.store import Edit, Record

_FETCHERS = {"git": "git", "maven": "maven", "pypi": "pypi", "github-search": "github"}  # modules in sources/


class Outcome(NamedTuple):
    record: Record
    status: str
    error: str | None = None


def add(
    texts: Sequence[str],
    progress: Progress,
    *,
    name: str | None = None,
    repository: str | None = None,
    limit: int | None = None,
) -> list[Outcome]:
    """Each source is stored as soon as it is whole, so one that fails does not lose the others."""
    sources = [source for text in texts for source in _expand(text)]
    if name is not None and len(sources) != 1:
        raise CorpusError("a name can be given to one corpus only")
    for option, value, kind in (("repository", repository, "maven"), ("limit", limit, "github-search")):
        if value is not None and all(source.kind != kind for source in sources):
            raise CorpusError(f"a {option} applies to {kind}: sources only")
    if repository:
        refuse_secrets(repository, "~/.netrc")
    records = [
        Record(
            check_name(as_unicode(source.default_name) if name is None else name),
            source.kind,
            str(source),
            repository=repository if source.kind == "maven" else None,
            limit=limit if source.kind == "github-search" else None,
        )
        for source in sources
    ]
    with store.editing(progress.note) as edit:
        return _each(records, partial(_add, edit, progress), progress)


def update(names: Sequence[str], progress: Progress) -> list[Outcome]:
    """Moves the named corpora, or all of the user's, to what their sources now point at."""
    with store.editing(progress.note) as edit:
        records = _named(edit, names) if names else [old for old in edit.records.values() if not old.for_projects]
        return _each(records, partial(_refresh, edit, progress), progress)


def update_project(cwd: Path, progress: Progress) -> list[Outcome]:
    """Fetches what the project's apimine.toml declares. This is the only way for that file to start a download."""
    sources = declared(cwd.resolve())
    if not sources:
        raise CorpusError("no apimine.toml here declares corpora")
    with store.editing(progress.note) as edit:

        def fetch(wanted: Record) -> Outcome:
            if wanted.kind == "github-search":
                raise CorpusError(f"a project may not use your token; run: apimine corpus add '{wanted.source}'")
            if wanted.kind == "local":
                return _refresh(edit, progress, wanted)
            # Stored under its source: the project chooses no name in the user's list, and moves none of their pins.
            known = _with_source(edit, wanted.source) or wanted._replace(name=wanted.source)
            outcome = _refresh(edit, progress, known) if known.for_projects else Outcome(known, "unchanged")
            return outcome._replace(record=outcome.record._replace(name=wanted.name))

        records = [Record(name, source.kind, str(source), for_projects=True) for name, source in sources.items()]
        return _each(records, fetch, progress)


def remove(names: Sequence[str], progress: Progress) -> list[Outcome]:
    """Forgets corpora and deletes what apimine downloaded for them; never the user's own files."""
    with store.editing(progress.note) as edit:
        records = _named(edit, names)
        edit.drop({record.name for record in records})
        if any(record.kind == "github-search" for record in records):
            remove_tree(http_cache_dir())  # it holds a copy of each file that the search found
    for record in records:
        if record.download and os.path.exists(record.path):
            progress.note(f"{record.path} could not be deleted; the next corpus add, update or remove tries again")
    return [Outcome(record, "removed") for record in records]


def overview(cwd: Path) -> list[Outcome]:
    """The corpora that a query here would search, then the downloads for other projects."""
    stored = store.load()
    used = configured(cwd.resolve(), stored)
    sources = {record.source for record in used}
    others = [Outcome(record, "unused") for record in stored if record.source not in sources]
    return [*(Outcome(record, _state(record)) for record in used), *others]


def _state(record: Record) -> str:
    if record.kind != "local" and record.download is None:
        return "not fetched"
    return "ready" if os.path.exists(record.path) else "missing"


def _each(records: Sequence[Record], action: Callable[[Record], Outcome], progress: Progress) -> list[Outcome]:
    outcomes = []
    for record in records:
        try:
            outcomes.append(action(record))
        except CorpusError as error:
            if len(records) == 1:
                raise
            progress.note(f"{record.name} failed: {error}")
            outcomes.append(Outcome(record, "failed", str(error)))
    return outcomes


def _add(edit: Edit, progress: Progress, record: Record) -> Outcome:
    same = _with_source(edit, record.source)
    if same and not same.for_projects:
        if (same.repository, same.limit) != (record.repository, record.limit):
            raise CorpusError(f"{record.source} is stored as {same.name} with other options; remove that first")
        progress.note(f"{record.source} is already stored as {same.name}")
        return Outcome(same, "unchanged") if os.path.exists(same.path) else _refresh(edit, progress, same)
    if taken := edit.records.get(record.name):
        raise CorpusError(f"the name {record.name} stands for {taken.source}; remove that, or choose one with --name")
    if record.kind == "local":
        _check_local(record)
    else:
        record = _download(edit, progress, record)
    edit.put(record, instead_of=same)
    return Outcome(record, "added")


def _refresh(edit: Edit, progress: Progress, record: Record) -> Outcome:
    if record.kind == "local":
        _check_local(record)  # it is read in place, so it is always current
        return Outcome(record, "unchanged")
    fresh = _download(edit, progress, record)
    if fresh == record:
        return Outcome(record, "unchanged")
    edit.put(fresh)
    return Outcome(fresh, "updated" if record.download else "added")


def _download(edit: Edit, progress: Progress, record: Record) -> Record:
    """Fetches into a new folder, so the old version stays whole until the list names the new one."""
    source = parse(record.source, Path())
    if source.kind not in _FETCHERS:
        raise CorpusError(f"{record.source} cannot be fetched")
    known = record.revision if record.download and os.path.exists(record.path) else None
    job = Job(source, edit.new_download(), progress, known, record.repository, record.limit)
    progress.note(f"fetching {source}")
    fetched: Fetched | None = import_module(f"apimine.corpora.sources.{_FETCHERS[source.kind]}").fetch(job)
    if fetched is None or fetched.revision == known:
        return record
    download = Path(job.folder.name, fetched.file).as_posix()
    return record._replace(download=download, revision=fetched.revision, licence=fetched.licence)


def _check_local(record: Record) -> None:
    corpus = open_corpus(record.path)
    if isinstance(corpus, OneFile):
        corpus.listing("", ())  # refuses a damaged file now, not in every later query
    elif not os.access(corpus.path, os.R_OK):
        raise CorpusError(f"cannot open the corpus {record.path}: Permission denied")


def _with_source(edit: Edit, source: str) -> Record | None:
    return next((record for record in edit.records.values() if record.source == source), None)


def _named(edit: Edit, names: Sequence[str]) -> list[Record]:
    """A corpus is named by its name or by its source, a starter list by starter:LANGUAGE."""
    records: list[Record | None] = []
    for name in names:
        found = [edit.records[name]] if name in edit.records else [_with_source(edit, str(s)) for s in _expand(name)]
        if not any(found):
            raise CorpusError(f"no stored corpus is named {name}; see: apimine corpus list")
        records += found
    return list(dict.fromkeys(filter(None, records)))


def _expand(text: str) -> list[Source]:
    source = parse(text, Path())
    return starter_list(source.place) if source.kind == "starter" else [source]
