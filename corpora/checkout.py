"""The revision, upstream links and tracked files of a git checkout."""

import os
import re
from bisect import bisect_left
from functools import cached_property
from pathlib import Path

from apimine.corpora import gitdata
from apimine.corpora.files import read_optional, stamp_if_any
from apimine.corpora.limits import MB

COMMIT = r"[0-9a-f]{40}(?:[0-9a-f]{24})?"
ALGORITHMS = {40: "sha1", 64: "sha256"}
_LINE_LINKS = {
    "github.com": "blob/{revision}/{path}#L{{line}}",
    "gitlab.com": "-/blob/{revision}/{path}#L{{line}}",
    "bitbucket.org": "src/{revision}/{path}#lines-{{line}}",
    "codeberg.org": "src/commit/{revision}/{path}#L{{line}}",
}


def line_link(remote: str, revision: str, path: str) -> str | None:
    """Only the host and the repository's name are taken from the remote, so no credential can come along."""
    from urllib.parse import quote

    match = re.fullmatch(r"(?:[a-z+]+://)?(?:[^/]*@)?([\w.-]+)(?::\d+/|[:/])/?([\w./-]+?)(?:\.git)?/?", remote)
    if match is None or (host := match[1].lower()) not in _LINE_LINKS:
        return None
    return f"https://{host}/{match[2]}/" + _LINE_LINKS[host].format(revision=revision, path=quote(path))


def blob_hash(content: bytes, digits: int) -> str:
    """Git's name for a file's content."""
    import hashlib

    return hashlib.new(ALGORITHMS[digits], b"blob %d\0%b" % (len(content), content)).hexdigest()


class Checkout:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.is_index_unreadable = False  # known once `tracks` has been asked
        own = root / ".git"
        if pointer := read_optional(own).strip():  # a submodule or a linked work tree
            own = root / pointer.removeprefix("gitdir:").strip()
        self._own = own
        self._shared = own / read_optional(own / "commondir").strip()

    @cached_property
    def revision(self) -> str | None:
        head = read_optional(self._own / "HEAD").strip()
        if self._extension("refstorage") == "reftable":
            head = gitdata.reftable_head(self._own, self._shared, self._algorithm) or ""
        elif head.startswith("ref: refs/"):
            branch = head.removeprefix("ref: ")
            head = read_optional(self._shared / branch).strip() or self._packed(branch)
        return head if re.fullmatch(COMMIT, head) else None

    @cached_property
    def remote(self) -> str:
        sections = re.findall(r'(?m)^[ \t]*\[remote "(.*)"\]([^\[]*)', self._config)
        urls = {name: url[1] for name, body in sections if (url := re.search(r'(?m)^[ \t]*url *= *"?([^\s"]+)', body))}
        return urls.get("origin") or next(iter(urls.values()), "")

    def locate(self, path: str, content: bytes) -> tuple[str | None, str | None]:
        """The revision, if it has this file, and a link, if the file is the same there."""
        if self.revision is None or self._blobs is None:
            return self.revision, None
        if path not in self._blobs:
            return None, None
        for text in (content, content.replace(b"\r\n", b"\n")):  # git may have converted the line ends
            if blob_hash(text, len(self.revision)) == self._blobs[path]:
                return self.revision, line_link(self.remote, self.revision, path)
        return self.revision, None

    def tracks(self, path: str) -> bool:
        """Whether git's index has this file, or a file in this folder. The path is absolute, with forward slashes."""
        inside, tracked = os.fsencode(path.removeprefix(self.root.as_posix()).lstrip("/")), self._tracked

        def first_from(start: bytes) -> bytes:
            position = bisect_left(tracked, start)
            return tracked[position] if position < len(tracked) else b""

        return first_from(inside) == inside or first_from(inside + b"/").startswith(inside + b"/")

    @cached_property
    def _tracked(self) -> list[bytes]:
        if not os.path.isfile(index := self._own / "index"):
            return []
        paths = gitdata.tracked_paths(self._own, self._shared, self._algorithm, stamp_if_any(str(index)))
        self.is_index_unreadable = paths is None
        return paths or []

    @cached_property
    def _config(self) -> str:
        return read_optional(self._shared / "config")

    @property
    def _algorithm(self) -> str:
        return "sha256" if self._extension("objectformat") == "sha256" else "sha1"

    def _extension(self, name: str) -> str:
        setting = re.search(rf"(?im)^[ \t]*{name} *= *(\w+)", self._config)
        return setting[1] if setting else ""

    def _packed(self, branch: str) -> str:
        packed = read_optional(self._shared / "packed-refs", 200 * MB)
        before, found, _ = packed.partition(f" {branch}\n")
        return before.rpartition("\n")[2] if found else ""

    @cached_property
    def _blobs(self) -> dict[str, str] | None:
        return gitdata.committed_blobs(self._shared, self._algorithm, str(self.revision))
