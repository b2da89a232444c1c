"""Files that GitHub's code search finds for one API."""

import base64
import json
import os
import re
import zipfile
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple
from urllib.parse import quote, urlencode

from apimine.corpora import licence
from apimine.corpora.base import CorpusError, Provenance
from apimine.corpora.checkout import COMMIT, blob_hash
from apimine.corpora.files import digest
from apimine.corpora.source import refuse_secrets
from apimine.corpora.sources.base import Fetched, Job
from apimine.corpora.sources.web import Client, NotFound, Refused
from apimine.corpora.text import decode
from apimine.corpora.views import Gathered
from apimine.corpora.walk import SKIPPED_FOLDERS
from apimine.plural import counted

_API = "https://api.github.com"
_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
_DEFAULT_LIMIT = 200
_PAGE_SIZE, _MAX_PAGES = 100, 10  # GitHub's own limits


class Hit(NamedTuple):
    repository: str
    path: str
    blob: str
    commit: str
    url: str


def fetch(job: Job) -> Fetched:
    language, _, api = job.source.place.partition(":")
    words = [word for word in re.split(r"[.#]", api) if word not in ("new", "__init__")][-2:]
    origins: dict[str, Provenance] = {}
    private: set[tuple[str, str]] = set()
    refusals: set[str] = set()
    with _client(job) as client, zipfile.ZipFile(job.folder / "hits.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        project_licence = cache(lambda repository, commit: _licence(client, repository, commit))
        try:
            found = _search(client, " ".join([*words, f"language:{language}"]), job, private)
            hits = list(islice(found, job.limit or _DEFAULT_LIMIT))
            for done, hit in enumerate(hits, 1):
                job.progress.advance("files", done, len(hits))
                content = _content(client, hit, job, refusals)
                # The search ignores punctuation and letter case.
                if content and set(words) <= set(re.findall(r"[\w$]+", decode(content))):
                    spdx = licence.of_source(content, project_licence(hit.repository, hit.commit))
                    path = f"{hit.repository}/{hit.path}"
                    origins[path] = Provenance(hit.repository, hit.commit, spdx, hit.url + "#L{line}")
                    archive.writestr(path, content)
        except (ValueError, KeyError, TypeError) as error:
            raise CorpusError(f"{client.base} does not answer like GitHub's API") from error
        archive.writestr(Gathered.MANIFEST, manifest := Gathered.manifest(origins))
    skipped = f"; skipped {counted(len(private), 'file')} in private repositories" if private else ""
    if not origins:
        raise CorpusError(f"{job.source}: GitHub gave no public file with {' and '.join(words)}{skipped}")
    job.progress.note(f"{job.source}: kept {len(origins)} of {counted(len(hits), 'file')}{skipped}")
    return Fetched("hits.zip", digest([manifest])[:12])


def _client(job: Job) -> Client:
    token = (os.environ.get("GH_TOKEN") or os.environ.get("GITHUB_TOKEN") or "").strip()
    if not re.fullmatch(r"[!-~]+", token):
        raise CorpusError("GitHub's code search needs a token in GITHUB_TOKEN or GH_TOKEN")
    base = os.environ.get("APIMINE_GITHUB_API_URL") or _API
    refuse_secrets(base, "GITHUB_TOKEN")
    if not re.match(r"https://|http://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(/|$)", base):
        raise CorpusError(f"{base}: a token is sent over https only")
    return Client(base, job.progress, token, _HEADERS)


def _search(client: Client, query: str, job: Job, private: set[tuple[str, str]]) -> Iterator[Hit]:
    """The public hits. A token also finds its owner's private code, whose places are added to `private`."""
    path = "search/code?" + urlencode({"q": query, "per_page": _PAGE_SIZE})
    seen: set[str] = set()
    for _ in range(_MAX_PAGES):
        page = client.get(path)
        answer = json.loads(page.body)
        if answer["incomplete_results"]:
            job.progress.note(f"{job.source}: GitHub's search timed out, so there may be more")
        for item in answer["items"]:
            repository = item["repository"]
            if repository["private"]:  # also true of an enterprise's internal repositories
                private.add((repository["full_name"], item["path"]))
                continue
            hit = _hit(repository["full_name"], item["path"], item["sha"], item["html_url"])
            # Copies of one file would count as separate uses, and pages can overlap.
            if hit and seen.isdisjoint(keys := {hit.blob, f"{hit.repository}/{hit.path}"}):
                seen |= keys
                yield hit
        if page.next_url is None:
            return
        if not page.next_url.startswith(client.base):
            raise CorpusError(f"{client.base} puts its next page on another host, which does not get the token")
        path = page.next_url.removeprefix(client.base)


def _hit(repository: str, path: str, blob: str, url: str) -> Hit | None:
    if not SKIPPED_FOLDERS.isdisjoint(path.split("/")):
        return None
    link = re.fullmatch(rf"https?://[^/@]+/[^/]+/[^/]+/blob/({COMMIT})/.+", url)
    plain = {"", ".", ".."}.isdisjoint(f"{repository}/{path}".split("/")) and path.isprintable() and "\\" not in path
    if link and plain and re.fullmatch(r"[\w.-]+/[\w.-]+", repository) and re.fullmatch(COMMIT, blob):
        return Hit(repository, path, blob, link[1], quote(url, safe="%/:"))
    return None


def _content(client: Client, hit: Hit, job: Job, refusals: set[str]) -> bytes | None:
    """None if the file is gone or damaged, or its repository is blocked. Such a repository joins `refusals`."""
    if hit.repository in refusals:
        return None
    try:
        page = client.get(f"repos/{hit.repository}/git/blobs/{hit.blob}", immutable=True)
    except NotFound:
        job.progress.note(f"{hit.repository}/{hit.path} is gone")
        return None
    except Refused as error:
        refusals.add(hit.repository)
        job.progress.note(f"left out {hit.repository}: {str(error).partition(': ')[2]}")
        return None
    content = base64.b64decode(json.loads(page.body)["content"])
    if blob_hash(content, len(hit.blob)) != hit.blob:
        job.progress.note(f"{hit.repository}/{hit.path} does not match its hash and is left out")
        return None
    return content


def _licence(client: Client, repository: str, commit: str) -> str | None:
    try:
        page = client.get(f"repos/{repository}/license?ref={commit}", immutable=True)
    except (NotFound, Refused):
        return None
    found = json.loads(page.body)["license"]
    return licence.expression(found["spdx_id"] or "") if found else None
