"""Groups the corpora that are resolved together, and caches their files' declarations.

The JDK never depends on a user's code, nor a downloaded corpus on the current project. So each has an index of its
own, which other projects share and which their edits leave alone.
"""

import gc
import marshal
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from apimine.corpora.base import Corpus
from apimine.corpora.files import as_unicode, digest, stamp_if_any, tree_stamps
from apimine.index.files import SourceFiles
from apimine.index.manifest import Manifest
from apimine.index.store import Store, content_digest, pack
from apimine.languages import LANGUAGES, front_end
from apimine.languages.base import Environment, File, Workspace

# The index writes only the first shelf, so that it can later tell what an edit changed. Queries write the second.
INDEXED, QUERIED = "indexed declarations", "declarations"
_WORKSPACE_BYTES = 30_000_000


def groups(corpora: Sequence[Corpus]) -> list[tuple[list[int], list[int]]]:
    """The positions of each partition's own corpora, and of all those that it sees."""
    alone = [[at] for at, corpus in enumerate(corpora) if corpus.is_installed]
    project = [at for at, corpus in enumerate(corpora) if corpus.is_current_project]
    others = [at for at in range(len(corpora)) if [at] not in alone and at not in project]
    found = [(project, list(range(len(corpora)))), (others, others), *((own, own) for own in alone)]
    return [(own, seen) for own, seen in found if own]


class Partition:
    """The `Sources` of a front end. `peers` has the partition of each corpus."""

    def __init__(
        self,
        sources: SourceFiles,
        own: list[int],
        seen: list[int],
        environment: Environment,
        peers: "dict[int, Partition]",
    ) -> None:
        self._sources, self._peers = sources, peers
        self.own, self.seen = own, seen
        self.text = sources.text
        if any(sources.corpora[at].is_platform for at in own):
            environment = replace(environment, classpath=(), python_path=(), consulted={})
        elif LANGUAGES[sources.language].has_classpath:
            environment = replace(environment, python_path=(), consulted={})
        else:
            environment = replace(environment, classpath=())
        self.environment = replace(environment, imports=set(), cached=self._cached)
        self._declarations: dict[File, Any] = {}
        self._resolved = 0
        self._unsaved: list[tuple[str, bytes]] = []

    @cached_property
    def files(self) -> list[File]:
        return [file for file in self._sources.files if file.corpus in self.seen]

    @cached_property
    def own_files(self) -> list[File]:
        """With the pages of documentation, which have uses but no declarations."""
        return [file for file in self._sources.entries if file.corpus in self.own]

    @cached_property
    def workspace(self) -> Workspace:
        return front_end(self._sources.language).workspace(self, self.environment)

    @cached_property
    def store(self) -> Store:
        corpora, environment = self._sources.corpora, self.environment
        seen = [corpora[at].location for at in self.seen]
        variant = self._sources.language, seen, environment.classpath, environment.python_path
        return Store(*(corpora[at].location for at in self.own), variant=variant)

    @cached_property
    def surroundings(self) -> str:
        """Differs whenever the class path does, or a corpus that the partition sees but does not own."""
        others = [self._listing_digest(at) for at in self.seen if at not in self.own]
        return digest(tree_stamps(self.environment.classpath), others)

    @cached_property
    def state(self) -> str:
        """Differs whenever any file that the partition sees does."""
        return digest(self.surroundings, list(map(self._listing_digest, self.own)))

    def version(self, file: File) -> str:
        """Differs whenever the file's analysis may."""
        manifest = self.manifest
        return manifest.rows[file].version if manifest.is_refreshed and manifest.is_resolved(file) else self.state

    def _listing_digest(self, corpus: int) -> bytes:
        entries = self._sources.entries.items()
        rows = [file.project + file.path + entry.stamp for file, entry in entries if file.corpus == corpus]
        return content_digest("\0".join(rows).encode())

    @cached_property
    def manifest(self) -> Manifest:
        return Manifest(self.store, self.own, self.surroundings, self.environment)

    def declarations(self, file: File) -> Any:
        """Whatever has to be parsed for them is stored, so that a query speeds up the ones after it."""
        if file.corpus not in self.own:
            return self._peers[file.corpus].declarations(file)
        if file not in self._declarations:
            found = self._current(file)
            if found is None:
                found, stored = self.parse(file)
                self._unsaved.append(stored)
            self._declarations[file] = found
        return self._declarations[file]

    def parse(self, file: File) -> tuple[Any, tuple[str, bytes]]:
        """A file's declarations, and the same as a key and a value for either shelf."""
        sources = self._sources
        found = front_end(sources.language).declarations(file, sources.text(file))
        value = sources.entries[file].stamp, content_digest(sources.raw(file)), found
        return found, (self.key(file), pack(marshal.dumps(value)))

    def indexed_declarations(self, file: File, content: bytes) -> Any | None:
        """Those that the index read from the file when it had this digest, if they are still there."""
        _, stored_content, found = self._read(INDEXED, self.key(file))
        return found if stored_content == content else None

    def key(self, file: File) -> str:
        return f"{self.own.index(file.corpus)} {file.path}"

    def limit_memory(self, resolved: int) -> None:
        """Counts the bytes resolved, and now and then drops the workspace, which caches all that it works out."""
        self._resolved += resolved
        if self._resolved > _WORKSPACE_BYTES:
            self._resolved, self._declarations = 0, {}
            vars(self).pop("workspace", None)
            gc.collect()

    def flush(self) -> None:
        if "store" in vars(self):
            unsaved, self._unsaved = self._unsaved, []
            self.store.put(QUERIED, unsaved)
            self.store.close()

    def _cached(self, path: Path, make: Callable[[Path], Any]) -> Any:
        key, stamp = as_unicode(path), stamp_if_any(str(path))
        stored_stamp, _, found = self._read(QUERIED, key)
        if stored_stamp != stamp or found is None:
            found = make(path)
            self._unsaved.append((key, pack(marshal.dumps((stamp, b"", found)))))
        return found

    def _current(self, file: File) -> Any | None:
        for shelf in (INDEXED, QUERIED):
            stamp, content, found = self._read(shelf, self.key(file))
            if found is not None and (
                stamp == self._sources.entries[file].stamp or content == content_digest(self._sources.raw(file))
            ):
                return found
        return None

    def _read(self, shelf: str, key: str) -> tuple[str, bytes, Any]:
        self.store.keep_open()
        stored = self.store.get(shelf, key)
        return marshal.loads(stored) if stored else ("", b"", None)
