"""Reads the files of one language in the corpora."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from apimine.corpora.base import Corpus, CorpusError, Entry, FileListing
from apimine.corpora.overlap import without_overlap
from apimine.corpora.text import contains, to_utf8
from apimine.errors import ApimineError
from apimine.languages import front_end
from apimine.languages.base import File


class SourceFiles:
    def __init__(self, corpora: Sequence[Corpus], listings: Sequence[FileListing], language: str) -> None:
        self.corpora = corpora
        self.listed = listings
        self.listings = without_overlap(corpora, listings)
        self.language = language
        self.unreadable: dict[File, str] = {}
        # The latest file, its bytes and its code, since several steps in a row ask for the same one.
        self._latest: tuple[File | None, bytes, bytes | None] = None, b"", None

    def file(self, corpus: int, path: str) -> File:
        return File(corpus, path, self.corpora[corpus].project(path), self.corpora[corpus].holds_snippets)

    @cached_property
    def entries(self) -> dict[File, Entry]:
        return {
            File(number, entry.path, corpus.project(entry.path), corpus.holds_snippets): entry
            for number, corpus in enumerate(self.corpora)
            for entry in self.listings[number].entries
        }

    @cached_property
    def files(self) -> list[File]:
        """The source files, without the pages of documentation."""
        return [file for file in self.entries if not file.is_page]

    def size(self, file: File) -> int:
        return self.entries[file].size

    def raw(self, file: File) -> bytes:
        """Empty if the file cannot be read."""
        if self._latest[0] != file:
            corpus = self.corpora[file.corpus]
            try:
                self._latest = file, corpus.read(file.path), None
            except CorpusError as error:
                self.unreadable[file] = str(error).removeprefix(f"{corpus.location}/{file.path}: ")
                return b""
        return self._latest[1]

    def text(self, file: File) -> bytes:
        """The file's code, as UTF-8 with LF line ends."""
        if not (raw := self.raw(file)):
            return b""
        if (code := self._latest[2]) is None:
            try:
                code = front_end(self.language).code(file.path, to_utf8(raw))
            except ValueError as error:
                self.unreadable[file] = str(error)
                return b""
            self._latest = file, raw, code
        return code

    def may_hold(self, file: File, words: Collection[str]) -> bool:
        """Decodes nothing. A file that cannot be read may hold anything."""
        return contains(self.raw(file), words) or self.unreadable.pop(file, None) is not None

    def forget_latest(self) -> None:
        self._latest = None, b"", None

    @contextmanager
    def attempt(self, file: File) -> Iterator[None]:
        """Mined code holds anything, so a failure costs only that file, which then counts as unreadable."""
        try:
            yield
        except (ApimineError, CorpusError, MemoryError):
            raise
        except RecursionError:
            self.unreadable[file] = "it nests past the limit"
        except Exception as error:
            self.unreadable[file] = f"apimine failed on it with {error!r}"
