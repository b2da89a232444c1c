"""A Python package, through pip and so from the index that the user has set up.

`pypi:NAME` takes the wheel, else the source archive. `pypi:NAME/FOLDER` takes one folder of the source archive, which
is where projects keep their examples.
"""

import hashlib
import os
import re
import shutil
import sys
import zipfile
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit
from urllib.request import url2pathname

from packaging.version import InvalidVersion, Version

from apimine.corpora.archives import Archive, Tar, Zip
from apimine.corpora.base import CorpusError
from apimine.corpora.files import reason
from apimine.corpora.projects import describes_project
from apimine.corpora.source import without_secrets
from apimine.corpora.sources.base import Fetched, Job, run
from apimine.corpora.sources.web import Client

# pip would run the build code of a source archive, even to download it.
_WHEEL_ONLY = ("--only-binary=:all:", "--no-deps", "--quiet", "--dest=.")
# `--no-input` would switch off keyring logins. Instead, each prompt for a user name gets an empty line.
_EMPTY_ANSWERS = "\n" * 100
_SETTINGS = {"PIP_REQUIRE_VIRTUALENV": "false", "PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_QUIET": "0"}
_CODE_SUFFIXES = (".py", ".pyi", ".ipynb", ".md", ".rst")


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
    if "/" in source.place:
        return _download_folder(job)
    try:
        wheel = _download_wheel(job)
    except CorpusError:
        if (link := _source_only_release(job, None)) is None:
            raise
        return _download_source(job, link)
    version = wheel.name.split("-")[1]
    if not source.version and (link := _source_only_release(job, version)):
        wheel.unlink()
        return _download_source(job, link, f", and the newest wheel is {source}=={version}")
    return _checked(job, Zip(wheel), version)


def _download_wheel(job: Job) -> Path:
    source = job.source
    _pip(job, "download", *_WHEEL_ONLY, f"{source.place}=={source.version}" if source.version else source.place)
    wheels = list(job.folder.glob("*-*.whl"))
    if len(wheels) != 1:
        raise CorpusError(f"{source}: pip fetched {len(wheels)} wheels, not one")
    return wheels[0]


def _releases(job: Job) -> tuple[list[_Link], Version]:
    """The package's files, and the named or else the latest version."""
    name = job.source.place.partition("/")[0]
    log = _pip(job, "index", "versions", "-vv", *["--pre"] * bool(job.source.version), name)
    latest = re.search(r"Available versions: ([^,\s]+)", log)
    links = []
    # Only pip's log names the files. It has left out those that are yanked or for another platform.
    for url, version in re.findall(r"Found link (\S+?),? .*version: (\S+)", log):
        with suppress(InvalidVersion):  # as in the names of some very old files
            links.append(_Link(url, Version(version)))
    try:
        return links, Version(job.source.version or (latest[1] if latest else ""))
    except InvalidVersion as error:
        raise CorpusError(f"{job.source}: {reason(error)}") from error


def _source_only_release(job: Job, wheel_version: str | None) -> _Link | None:
    """The source archive of the named or else the latest release, if that has no wheel for this interpreter."""
    try:
        links, wanted = _releases(job)
        wheels = {link.version for link in links if link.is_wheel}
        # A list without our wheel comes from another index, set for `pip download` alone.
        if wheel_version and (Version(wheel_version) >= wanted or Version(wheel_version) not in wheels):
            return None
    except (CorpusError, InvalidVersion):
        return None
    return None if wanted in wheels else next((link for link in links if link.version == wanted), None)


def _download_folder(job: Job) -> Fetched | None:
    """Keeps just the folder's code, as a zip: queries would else decompress the whole tar file each time."""
    links, wanted = _releases(job)
    link = next((link for link in links if link.version == wanted and not link.is_wheel), None)
    if link is None:
        raise CorpusError(f"{job.source}: the index has no source archive of version {wanted}")
    if str(wanted) == job.known_revision:
        return None
    whole, folder = _download_archive(job, link), job.source.place.partition("/")[2]
    inside = [
        entry.path
        for entry in whole.listing("python", ("",)).entries
        if entry.path.partition("/")[2].startswith(f"{folder}/")
    ]
    if not any(path.endswith(_CODE_SUFFIXES) for path in inside):
        raise CorpusError(f"{job.source}: the source archive of version {wanted} has no Python code in {folder}/")
    with zipfile.ZipFile(part := job.folder / "folder.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for path in inside:
            if path.endswith(_CODE_SUFFIXES) or describes_project(path.rpartition("/")[2]):
                archive.writestr(path, whole.read(path))
    fetched = Fetched(part.name, str(wanted), whole.declared_licence(inside[0]))
    with suppress(PermissionError):  # Windows keeps a file that is still mapped
        whole.path.unlink()
    return fetched


def _download_source(job: Job, link: _Link, alternative: str = "") -> Fetched | None:
    """The archive is read in place, like any other, and never built."""
    if str(link.version) == job.known_revision:
        return None
    try:
        archive = _download_archive(job, link)
    except CorpusError as error:
        raise CorpusError(f"{error}; {link.version} has no wheel{alternative}") from error
    return _checked(job, archive, str(link.version))


def _download_archive(job: Job, link: _Link) -> Archive:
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
        why = f"the source archive cannot be fetched ({reason(error)})"
        raise CorpusError(f"{job.source}: {without_secrets(why)}") from error
    return (Zip if path.suffix == ".zip" else Tar)(path, str(job.source))


def _checked(job: Job, archive: Archive, version: str) -> Fetched:
    entries = archive.listing("python", (".py",)).entries
    if not entries:
        raise CorpusError(f"{job.source}: version {version} holds no Python file")
    return Fetched(archive.path.name, version, archive.declared_licence(entries[0].path))


def _pip(job: Job, *arguments: str) -> str:
    pip = [sys.executable, "-m", "pip"] if find_spec("pip") else [shutil.which("pip3") or "pip"]
    # In the job's folder, neither "pip" nor the name can mean a file of the user's project.
    return run([*pip, *arguments], str(job.source), job.folder, os.environ | _SETTINGS, _EMPTY_ANSWERS)
