"""A Python package, through pip and so from the index that the user has set up: its wheel, else its source archive."""

import hashlib
import os
import re
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit
from urllib.request import url2pathname

from packaging.version import InvalidVersion, Version

from apimine.corpora.archives import Archive, Tar, Zip
from apimine.corpora.base import CorpusError
from apimine.corpora.files import reason
from apimine.corpora.source import without_secrets
from apimine.corpora.sources.base import Fetched, Job, run
from apimine.corpora.sources.web import Client

# pip would run the build code of a source archive, even to download it.
_WHEEL_ONLY = ("--only-binary=:all:", "--no-deps", "--quiet", "--dest=.")
# `--no-input` would switch off keyring logins. Instead, each prompt for a user name gets an empty line.
_EMPTY_ANSWERS = "\n" * 100
_SETTINGS = {"PIP_REQUIRE_VIRTUALENV": "false", "PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_QUIET": "0"}


class _Link(NamedTuple):
    url: str
    version: Version

    @property
    def is_wheel(self) -> bool:
        return urlsplit(self.url).path.endswith(".whl")


def fetch(job: Job) -> Fetched | None:
    source = job.source
    if source.version and job.known_revision:
        return None
    try:
        wheel = _download_wheel(job)
    except CorpusError:
        if (link := _source_only_release(job, None)) is None:
            raise
        return _download_source(job, link)
    version = wheel.name.split("-")[1]
    if not source.version and (link := _source_only_release(job, version)):
        wheel.unlink()
        return _download_source(job, link, f"; the newest wheel is {source}=={version}")
    return _checked(job, Zip(wheel), version)


def _download_wheel(job: Job) -> Path:
    source = job.source
    _pip(job, "download", *_WHEEL_ONLY, f"{source.place}=={source.version}" if source.version else source.place)
    wheels = list(job.folder.glob("*-*.whl"))
    if len(wheels) != 1:
        raise CorpusError(f"{source}: pip fetched {len(wheels)} wheels, not one")
    return wheels[0]


def _source_only_release(job: Job, wheel_version: str | None) -> _Link | None:
    """The source archive of the named or else the latest release, if that has no wheel for this interpreter."""
    try:
        log = _pip(job, "index", "versions", "-vv", *["--pre"] * bool(job.source.version), job.source.place)
        # Only pip's log names the files. It has left out those that are yanked or for another platform.
        links = [_Link(url, Version(text)) for url, text in re.findall(r"Found link (\S+?),? .*version: (\S+)", log)]
        latest = re.search(r"Available versions: ([^,\s]+)", log)
        wanted = Version(job.source.version or (latest[1] if latest else ""))
        wheels = {link.version for link in links if link.is_wheel}
        # A list without our wheel comes from another index, set for `pip download` alone.
        if wheel_version and (Version(wheel_version) >= wanted or Version(wheel_version) not in wheels):
            return None
    except (CorpusError, InvalidVersion):
        return None
    return None if wanted in wheels else next((link for link in links if link.version == wanted), None)


def _download_source(job: Job, link: _Link, alternative: str = "") -> Fetched | None:
    """The archive is read in place, like any other, and never built."""
    if str(link.version) == job.known_revision:
        return None
    url = urlsplit(link.url)
    path = job.folder / ("source.zip" if url.path.endswith(".zip") else "source.tar")  # tarfile detects compression
    try:
        with path.open("w+b") as file:
            if url.scheme == "file":
                with open(url2pathname(url.path), "rb") as local:
                    shutil.copyfileobj(local, file)
            else:
                # pip's log hides the password, so the login can only come from .netrc.
                with Client(f"{url.scheme}://{url.netloc.rpartition('@')[2]}", job.progress) as client:
                    client.download(url.path.lstrip("/") + (f"?{url.query}" if url.query else ""), file)
            file.seek(0)
            checksum = dict(parse_qsl(url.fragment)).get("sha256")
            if checksum and checksum.lower() != hashlib.file_digest(file, "sha256").hexdigest():
                raise CorpusError("it does not match its checksum")
    except (CorpusError, OSError) as error:
        why = f"{link.version} has no wheel, and its source archive cannot be fetched ({reason(error)})"
        raise CorpusError(f"{job.source}: {without_secrets(why)}{alternative}") from error
    return _checked(job, (Zip if path.suffix == ".zip" else Tar)(path, str(job.source)), str(link.version))


def _checked(job: Job, archive: Archive, version: str) -> Fetched:
    entries = archive.listing("python", (".py",)).entries
    if not entries:
        raise CorpusError(f"{job.source}: version {version} holds no Python file")
    return Fetched(archive.path.name, version, archive.declared_licence(entries[0].path))


def _pip(job: Job, *arguments: str) -> str:
    pip = [sys.executable, "-m", "pip"] if find_spec("pip") else [shutil.which("pip3") or "pip"]
    # In the job's folder, neither "pip" nor the name can mean a file of the user's project.
    return run([*pip, *arguments], str(job.source), job.folder, os.environ | _SETTINGS, _EMPTY_ANSWERS)
