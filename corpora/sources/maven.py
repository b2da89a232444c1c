"""The sources jar of a Maven artifact."""

import hashlib
import io
import os
import re
from xml.etree import ElementTree

from apimine.corpora import licence
from apimine.corpora.archives import Zip
from apimine.corpora.base import CorpusError
from apimine.corpora.dependencies.versions import PRE_RELEASE, version_order
from apimine.corpora.source import refuse_secrets
from apimine.corpora.sources.base import Fetched, Job
from apimine.corpora.sources.web import Client, NotFound

CENTRAL = "https://repo.maven.apache.org/maven2"
_CHECKSUMS = ("sha1", "sha256", "sha512", "md5")  # only the first and the last are guaranteed
_MAX_PARENTS = 8


def fetch(job: Job) -> Fetched | None:
    repository = job.repository or os.environ.get("APIMINE_MAVEN_URL") or CENTRAL
    refuse_secrets(repository, "~/.netrc")
    group, artifact = job.source.place.split(":")
    with Client(repository, job.progress) as client:
        version = job.source.version or _latest(client, _folder(group, artifact))
        folder = _folder(group, artifact, version)
        revision = _snapshot(client, folder, version) if version.endswith("-SNAPSHOT") else version
        if revision == job.known_revision:
            return None
        stem, jar = f"{folder}{artifact}-{revision}", job.folder / "sources.jar"
        with jar.open("w+b") as file:
            try:
                client.download(f"{stem}-sources.jar", file)
            except NotFound as error:
                raise CorpusError(f"{job.source}: {client.base} has no sources jar of version {version}") from error
            algorithm, expected = _checksum(client, f"{stem}-sources.jar")
            file.seek(0)
            if (checksum := hashlib.file_digest(file, algorithm).hexdigest()) not in expected:
                raise CorpusError(f"{job.source}: the sources jar does not match its {algorithm} checksum")
        if not Zip(jar, str(job.source)).listing("java", (".java",)).entries:
            raise CorpusError(f"{job.source}: the sources jar holds no Java file")
        try:
            spdx = _licence(client, f"{stem}.pom")
        except CorpusError as error:
            job.progress.note(f"{job.source}: no licence recorded: {error}")
            spdx = None
    if revision.endswith("-SNAPSHOT"):  # such a file changes under one name
        revision += f"+{checksum[:8]}"
    return Fetched(jar.name, revision, spdx)


def _latest(client: Client, folder: str) -> str:
    """The latest stable release; a pre-release only if there is none. To Maven, all but snapshots are releases."""
    metadata = _xml(client, f"{folder}maven-metadata.xml")
    versions = [(element.text or "").strip() for element in metadata.iterfind("{*}versioning/{*}versions/{*}version")]
    releases = [version for version in versions if version and not version.endswith("-SNAPSHOT")]
    latest = metadata.findtext("{*}versioning/{*}release", "").strip() or "".join(releases[-1:])
    if not latest:
        raise CorpusError(f"{client.base}{folder} lists no release; name a version")
    if PRE_RELEASE.search(latest):
        # The bound keeps out old versions that are dates, such as 20040616.
        major = version_order(latest)[0][0]
        stable = [other for other in releases if not PRE_RELEASE.search(other) and version_order(other)[0][0] <= major]
        latest = max(reversed(stable), key=version_order, default=latest)
    return _safe(latest)


def _snapshot(client: Client, folder: str, version: str) -> str:
    """A snapshot's files are named after the time of their upload."""
    for entry in _xml(client, f"{folder}maven-metadata.xml").iterfind(".//{*}snapshotVersion"):
        if entry.findtext("{*}classifier") == "sources":
            return _safe(entry.findtext("{*}value", ""))
    return version


def _checksum(client: Client, path: str) -> tuple[str, list[str]]:
    for algorithm in _CHECKSUMS:
        text = io.BytesIO()
        try:
            client.download(f"{path}.{algorithm}", text)
        except NotFound:
            continue
        # Some tools put the file's name before or after the digest.
        return algorithm, re.findall(r"[0-9a-f]{32,}", text.getvalue()[:1000].decode("latin-1").lower())
    raise CorpusError(f"{client.base}{path} has no checksum, so it cannot be verified")


def _licence(client: Client, path: str) -> str | None:
    """The one licence that the POM, or the nearest parent with any, declares."""
    for _ in range(_MAX_PARENTS):
        pom = _xml(client, path, immutable="SNAPSHOT" not in path)
        if declared := pom.findall("{*}licenses/{*}license"):
            return licence.of_name(declared[0].findtext("{*}name", "")) if len(declared) == 1 else None
        if (parent := pom.find("{*}parent")) is None:
            break
        group, artifact, version = (
            _safe(parent.findtext("{*}" + tag, "")) for tag in ("groupId", "artifactId", "version")
        )
        path = f"{_folder(group, artifact, version)}{artifact}-{version}.pom"
    return None


def _xml(client: Client, path: str, *, immutable: bool = False) -> ElementTree.Element:
    try:
        return ElementTree.fromstring(client.get(path, immutable=immutable).body)
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise CorpusError(f"{client.base}{path} is not valid XML: {error}") from error


def _folder(group: str, *rest: str) -> str:
    return "/".join([*group.split("."), *rest, ""])


def _safe(coordinate: str) -> str:
    if not re.fullmatch(r"\w[\w.+-]*", coordinate := coordinate.strip()):
        raise CorpusError(f"the repository names an impossible coordinate: {coordinate[:80]!r}")
    return coordinate
