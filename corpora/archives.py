"""Zip and tar archives, read in place."""

import struct
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

from apimine.corpora import limits
from apimine.corpora.base import CorpusError, Entry, FileListing, Problem, Provenance
from apimine.corpora.files import as_unicode, reason
from apimine.corpora.ondisk import OneFile
from apimine.corpora.projects import Projects, describes_project, folders_above
from apimine.corpora.scripts import may_be_script, script_suffix
from apimine.corpora.walk import SKIPPED_FOLDERS

if TYPE_CHECKING:
    from mmap import mmap
    from zipfile import ZipInfo

_STORED, _DEFLATED = 0, 8
_LOCAL_HEADER = struct.Struct("<26xHH")  # ends with the lengths of the name and the extra field
# "._" files are macOS's resource forks.
_NOT_SOURCE = ("/__MACOSX/", "/._", *(f"/{name}/" for name in SKIPPED_FOLDERS if name.startswith(".")))


class Archive(OneFile):
    def listing(self, language: str, suffixes: tuple[str, ...]) -> FileListing:
        self._refresh()
        entries = sorted(self._entries(tuple(suffix.lower() for suffix in suffixes)))
        if hidden := self._hidden:
            entries = [entry for entry in entries if not entry.path.startswith(hidden)]
        return FileListing(
            [entry for entry in entries if _fits(entry)],
            [Problem(entry.path, limits.too_large(entry.path)) for entry in entries if not _fits(entry)],
        )

    def project(self, path: str) -> str:
        return self._projects.find(path).name

    def provenance(self, path: str) -> Provenance:
        from apimine.corpora import licence

        projects = self._projects
        project = projects.find(path)
        inherited = projects.licence(path, project, lambda: projects.licence_in("META-INF/"))
        return Provenance(project.name, projects.version(project), licence.of_source(self.read(path), inherited))

    def declared_licence(self, path: str) -> str | None:
        """The licence of the distribution that a file belongs to."""
        project = self._projects.find(path)
        of_source_archive = path.partition("/")[0] + "/PKG-INFO"
        return self._projects.declared_licence(project._replace(metadata=project.metadata or of_source_archive))

    @abstractmethod
    def _entries(self, suffixes: tuple[str, ...]) -> Iterable[Entry]: ...

    @abstractmethod
    def _paths(self) -> Iterable[str]: ...

    @cached_property
    def _hidden(self) -> tuple[str, ...]:
        """The subfolders that a walk of the unpacked archive would skip too."""
        marked = (path for path in self._paths() if path.endswith(("/.apimine-ignore", "/pyvenv.cfg")))
        return tuple(next(folders_above(path)) for path in marked)

    @cached_property
    def _projects(self) -> Projects:
        children: defaultdict[str, set[str]] = defaultdict(set)
        for path in self._paths():
            while path:
                parent, slash, name = path.rpartition("/")
                path = "" if parent + slash in children else parent
                children[parent + slash].add(name)
        return Projects(self.name, lambda folder: children.get(folder, ()), self.read)

    def _check_totals(self, count: int, expanded: int, packed: int) -> None:
        if count > limits.MAX_ARCHIVE_ENTRIES:
            raise CorpusError(f"{self.name}: more than the limit of {limits.MAX_ARCHIVE_ENTRIES:,} entries")
        if expanded > (limit := limits.expansion_limit(packed)):
            raise CorpusError(
                f"{self.name}: expands past {limit // limits.MB} MB, the limit for an archive of its size"
            )

    @contextmanager
    def _reading(self, what: str) -> Iterator[None]:
        try:
            yield
        except CorpusError:
            raise
        except Exception as error:  # each decompressor has errors of its own, and damaged headers raise almost any
            raise CorpusError(f"{self.name}: cannot read {what}: {reason(error)}") from error


class Zip(Archive):
    def read(self, path: str) -> bytes:
        from isal import isal_zlib  # twice as fast as zlib

        member = self._members.get(path)
        if member is None or member.file_size > limits.max_size(path):
            raise CorpusError(f"{self.name}: {path} is {limits.too_large(path) if member else 'missing'}")
        with self._reading(path):
            if member.flag_bits & 1:
                raise ValueError("it is encrypted")
            if member.compress_type not in (_STORED, _DEFLATED):
                raise ValueError("only stored and deflated entries are supported")
            offset = member.header_offset
            start = offset + _LOCAL_HEADER.size + sum(_LOCAL_HEADER.unpack_from(self._bytes, offset))
            content = self._bytes[start : start + min(member.compress_size, 2 * limits.max_size(path))]
            if member.compress_type == _DEFLATED:
                content = isal_zlib.decompressobj(-15).decompress(content, member.file_size + 1)
            if len(content) != member.file_size or isal_zlib.crc32(content) != member.CRC:
                raise ValueError("its checksum is wrong")
            return content

    def _entries(self, suffixes: tuple[str, ...]) -> Iterable[Entry]:
        entries = [
            Entry(path, f"{member.file_size}-{member.CRC:08x}", member.file_size)
            for path, member in self._members.items()
            if path.lower().endswith(suffixes) or may_be_script(path)
        ]
        expanded = sum(entry.size for entry in entries if _fits(entry))
        self._check_totals(len(self._members), expanded, len(self._bytes))
        return [e for e in entries if e.path.lower().endswith(suffixes) or script_suffix(e.path, suffixes, self.read)]

    def _paths(self) -> Iterable[str]:
        return self._members

    @cached_property
    def _bytes(self) -> "mmap":
        """A mapping has no file offset for forked workers or threads to share."""
        import mmap

        with self._reading("the archive"), self.path.open("rb") as file:
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

    @cached_property
    def _members(self) -> "dict[str, ZipInfo]":
        import stat
        import zipfile

        with self._reading("the archive"), zipfile.ZipFile(self.path) as archive:
            files = (member for member in archive.infolist() if not stat.S_ISLNK(member.external_attr >> 16))
            return {path: member for member in files if (path := _clean(member.filename.replace("\\", "/")))}


class Tar(Archive):
    """A tar file can only be read from its start, so one pass keeps all files of a suffix in memory, packed."""

    def read(self, path: str) -> bytes:
        from isal import isal_zlib

        if path not in self._packed and not self._was_scanned(path):
            self._scan(("." + path.rpartition(".")[2].lower(),))
        if path not in self._packed:
            why = limits.too_large(path) if path in self._members else "missing"
            raise CorpusError(f"{self.name}: {path} is {why}")
        return isal_zlib.decompress(self._packed[path])

    def _entries(self, suffixes: tuple[str, ...]) -> Iterable[Entry]:
        if not self._scanned.issuperset(suffixes):
            self._scan(suffixes)
        return [
            entry
            for path, entry in self._members.items()
            if path.lower().endswith(suffixes) or (path in self._packed and script_suffix(path, suffixes, self.read))
        ]

    def _paths(self) -> Iterable[str]:
        if not self._members:
            self._scan(())
        return self._members

    def _was_scanned(self, path: str) -> bool:
        return bool(self._members) and (path not in self._members or path.lower().endswith(tuple(self._scanned)))

    def _scan(self, suffixes: tuple[str, ...]) -> None:
        import tarfile
        from hashlib import blake2b

        from isal import isal_zlib

        class BoundedHeader(tarfile.TarInfo):
            def _proc_member(self, archive: tarfile.TarFile) -> Any:  # tarfile's hook for subclasses
                if not self.isreg() and self.size > limits.MB:  # tarfile would read such a header whole
                    raise ValueError("a header is larger than 1 MB")
                return super()._proc_member(archive)  # type: ignore[misc]

        members, packed = {}, {}
        with self._reading("the archive"), tarfile.open(self.path, tarinfo=BoundedHeader) as archive:
            size, expanded = self.path.stat().st_size, 0
            for count, member in enumerate(archive, 1):
                expanded += max(member.size, 0) + member.offset_data - member.offset
                self._check_totals(count, expanded, size)
                if not member.isreg() or not (path := _clean(as_unicode(member.name))):
                    continue
                members[path] = self._members.get(path) or Entry(path, "", member.size)
                wanted = path.lower().endswith(suffixes) or describes_project(path.rpartition("/")[2])
                is_read = (wanted or may_be_script(path)) and member.size <= limits.max_size(path)
                if is_read and (file := archive.extractfile(member)):
                    content = file.read()
                    if not wanted and not content.startswith(b"#!"):
                        continue
                    members[path] = Entry(path, blake2b(content, digest_size=12).hexdigest(), member.size)
                    packed[path] = isal_zlib.compress(content, 1)
            # tarfile stops quietly at a damaged header, and a compressed stream's checksum is at its very end.
            while rest := archive.fileobj.read(limits.MB):
                expanded += len(rest)
                self._check_totals(len(members), expanded, size)
                if rest.strip(b"\0"):
                    raise ValueError("a header is damaged")
        self._packed.update(packed)
        self._members.update(members)
        self._scanned.update(suffixes)

    @cached_property
    def _members(self) -> dict[str, Entry]:
        return {}

    @cached_property
    def _packed(self) -> dict[str, bytes]:
        return {}

    @cached_property
    def _scanned(self) -> set[str]:
        return set()


def _fits(entry: Entry) -> bool:
    return entry.size <= limits.max_size(entry.path)


def _clean(name: str) -> str:
    """A member's path inside the corpus; empty for a folder or for what is never source."""
    path = "/" + name
    if "/." not in path and "//" not in path and "/__MACOSX/" not in path:
        return "" if path.endswith("/") else name
    if path.endswith("/") or any(part in path for part in _NOT_SOURCE):
        return ""
    return "/".join(part for part in name.split("/") if part not in ("", ".", ".."))
