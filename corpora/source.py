"""The ways to say where a corpus comes from."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from apimine.corpora.base import CorpusError

_WORD = r"\w[\w.-]*"
_REF = r"\w[\w./+@-]*"
_FORMS = {
    "github": (rf"(\w[\w-]*/[\w.-]*?\w[\w.-]*?)(?:\.git)?(?:[#@]({_REF}))?", "github:OWNER/REPO[#REF]"),
    "maven": (rf"({_WORD}:{_WORD})(?::(\w[\w.+-]*))?", "maven:GROUP:ARTIFACT[:VERSION]"),
    "pypi": (rf"({_WORD}(?:/{_WORD})*)(?:(?:==|:|@)(\w[\w.!+-]*))?", "pypi:NAME[/FOLDER][==VERSION]"),
    "github-search": (r"([a-z]+:[\w$]+(?:[.#][\w$]+)*)()(?:\(.*\))?", "github-search:LANGUAGE:API"),
    "starter": (r"([a-z]+)()", "starter:LANGUAGE"),
}
_GIT_URL = rf"((?:https?|ssh|git|file)://(?!-)[^#?\x00-\x1f]+|{_WORD}@{_WORD}:(?!-)[^#?\s]+)(?:#({_REF}))?"


class Source(NamedTuple):
    kind: str  # local, git, maven, pypi, github-search or starter
    place: str  # an absolute path, a URL, or the coordinates
    version: str = ""  # or a git ref; empty for the latest

    def __str__(self) -> str:
        prefix = "" if self.kind in ("local", "git") else f"{self.kind}:"
        separator = {"git": "#", "pypi": "=="}.get(self.kind, ":")
        return prefix + self.place + (separator + self.version if self.version else "")

    @property
    def default_name(self) -> str:
        if self.kind == "local":
            return Path(self.place).name or "root"
        if self.kind == "pypi":
            return self.place.replace("/", "-")
        last = re.split(r"[/:]", self.place.removesuffix("/").removesuffix("/.git"))[-1].removesuffix(".git")
        return f"github-{last}" if self.kind == "github-search" else last


def parse(text: str, base: Path) -> Source:
    """A relative path starts at `base`. Nothing that passes can be taken for an option by git or pip."""
    kind, colon, rest = text.partition(":")
    if colon and kind in _FORMS:
        pattern, usage = _FORMS[kind]
        if len(rest) > 300 or not (match := re.fullmatch(pattern, rest)) or ".." in rest:
            raise CorpusError(f"{without_secrets(text)}: expected {usage}")
        if kind == "github":
            return Source("git", f"https://github.com/{match[1]}.git", match[2] or "")
        name, slash, folder = match[1].partition("/")
        return Source(kind, (package_name(name) if kind == "pypi" else name) + slash + folder, match[2] or "")
    if "://" in text or re.match(rf"{_WORD}@{_WORD}:", text):
        refuse_secrets(text, "a git credential helper")
        if not (match := re.fullmatch(_GIT_URL, text.removeprefix("git+"))):
            raise CorpusError(f"{without_secrets(text)}: expected a git URL (https, http, ssh, git or file)[#REF]")
        return Source("git", match[1], match[2] or "")
    if not text or "\0" in text:
        raise CorpusError(f"{text!r} is not a path")
    path = Path(os.path.realpath(base / os.path.expanduser(text)))
    is_bare_repository = all(os.path.exists(path / name) for name in ("HEAD", "objects", "refs"))
    return Source("git", path.as_uri()) if is_bare_repository else Source("local", str(path))


def package_name(name: str) -> str:
    """The normal form of a Python distribution's name, as in PEP 503."""
    return re.sub(r"[-_.]+", "-", name).lower()


def starter_list(language: str) -> list[Source]:
    folder = Path(__file__).with_name("starter")
    if not (file := folder / f"{language}.txt").is_file():
        known = ", ".join(f"starter:{other.stem}" for other in sorted(folder.glob("*.txt")))
        raise CorpusError(f"starter:{language}: no such list; there are {known}")
    lines = file.read_text(encoding="utf-8").splitlines()
    return [parse(line.split()[0], folder) for line in lines if line and not line.startswith("#")]


def refuse_secrets(url: str, instead: str) -> None:
    """URLs are stored and shown, so they may hold no password or token. An SSH user name is neither."""
    if "?" in url or re.search(r"(?i)https?://[^/]*@|://[^/]*:[^/]*@|://[^/:\[]*:(?!\d*/).*@", url):
        raise CorpusError(f"{without_secrets(url)}: a URL may hold no credentials or query; use {instead}")


def without_secrets(text: str) -> str:
    return re.sub(r"(://[^\s?]*)\?\S*", r"\1", re.sub(r"://\S*@", "://***@", text))


def check_name(name: str) -> str:
    if not 0 < len(name) <= 255 or not name.isprintable() or name != name.strip() or name.startswith("/"):
        raise CorpusError(f"{name[:60]!r} cannot name a corpus: use up to 255 printable characters, not a path")
    return name
