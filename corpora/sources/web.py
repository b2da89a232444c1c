"""HTTP with time-outs, retries, rate limits and a cache."""

import hashlib
import io
import json
import os
import time
from contextlib import suppress
from typing import BinaryIO, NamedTuple
from urllib.parse import urlsplit

import requests
from urllib3.exceptions import HTTPError, InvalidHeader
from urllib3.util import Retry

from apimine import __version__
from apimine.corpora.base import CorpusError
from apimine.corpora.files import digest, write_atomically
from apimine.corpora.home import http_cache_dir
from apimine.corpora.limits import MAX_DOWNLOAD, MB
from apimine.corpora.source import without_secrets
from apimine.corpora.sources.base import Progress

_TIMEOUTS = (10, 60)  # seconds to connect, and to wait for the next byte
_ATTEMPTS = 4
_LONGEST_WAIT = 300
_MAX_PAGE = 20 * MB
_TEMPORARY = (408, 500, 502, 503, 504)
_CACHE_FORMAT = "1"


class NotFound(CorpusError):
    pass


class Refused(CorpusError):
    """The server withholds this one document, and not because of a rate limit or a bad token."""


_ERRORS: dict[int, type[CorpusError]] = {403: Refused, 404: NotFound, 410: NotFound, 451: Refused}


class Page(NamedTuple):
    body: bytes
    next_url: str | None


class Client:
    """Talks to the service at one base URL. The token goes to that scheme, host and port only."""

    def __init__(self, base: str, progress: Progress, token: str = "", headers: dict[str, str] | None = None) -> None:
        if not base.startswith(("https://", "http://")):
            raise CorpusError(f"{without_secrets(base)}: expected an http or https URL")
        self.base = base.rstrip("/") + "/"
        self._progress = progress
        self._token = token
        self._session = requests.Session()
        self._session.headers.update({"User-Agent": f"apimine/{__version__}", **(headers or {})})
        if token:
            self._session.auth = self._authorize  # unlike a header, this is not replaced by one from .netrc

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self._session.close()

    def get(self, path: str, *, immutable: bool = False) -> Page:
        """A small document. A cached copy is checked with the server, unless it cannot change."""
        file = http_cache_dir() / digest([_CACHE_FORMAT, self.base, path])
        cached, etag = None, None
        with suppress(OSError, ValueError, TypeError):
            header, _, body = file.read_bytes().partition(b"\n")
            checksum, stored_etag, next_url = json.loads(header)
            if checksum == hashlib.sha256(body).hexdigest():
                cached, etag = Page(body, next_url), stored_etag
        if cached and immutable:
            return cached
        buffer = io.BytesIO()
        response = self._fetch(path, buffer, _MAX_PAGE, {"If-None-Match": etag} if etag else {})
        if cached and response.status_code == 304:
            return cached
        page = Page(buffer.getvalue(), response.links.get("next", {}).get("url"))
        header = json.dumps(
            [hashlib.sha256(page.body).hexdigest(), response.headers.get("ETag"), page.next_url]
        ).encode()
        content = header + b"\n" + page.body
        if not self._token or self._token.encode() not in content:
            with suppress(OSError):  # a full or read-only cache only costs time
                write_atomically(file, [content])
        return page

    def download(self, path: str, file: BinaryIO) -> None:
        self._fetch(path, file, MAX_DOWNLOAD, {})

    def _authorize(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        # Every request starts at the base URL, and requests drops this header when a redirect leaves it.
        request.headers["Authorization"] = f"Bearer {self._token}"
        return request

    def _fetch(self, path: str, file: BinaryIO, limit: int, headers: dict[str, str]) -> requests.Response:
        url = self.base + path
        for attempt in range(_ATTEMPTS):
            try:
                with self._session.get(url, headers=headers, timeout=_TIMEOUTS, stream=True) as response:
                    if response.status_code in (200, 304):
                        self._save(response, file, limit)
                        return response
                    failure = self._describe(response)
                    wait = _wait_for(response, failure, attempt)
                    if wait is None:
                        raise _ERRORS.get(response.status_code, CorpusError)(f"{url}: {failure}")
            except requests.exceptions.SSLError as error:
                raise CorpusError(f"{url}: the secure connection failed; is its certificate trusted?") from error
            except requests.Timeout:
                failure, wait = "timed out", 2.0**attempt
            except (requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
                failure, wait = "the connection failed", 2.0**attempt
            except (requests.RequestException, HTTPError, ValueError) as error:
                raise CorpusError(f"{url}: the request failed ({type(error).__name__})") from error
            if wait > _LONGEST_WAIT:
                raise CorpusError(f"{url}: {failure}; try again in {wait / 60:.0f} minutes")
            if attempt + 1 < _ATTEMPTS:
                self._progress.note(f"{urlsplit(url).netloc}: {failure}; trying again in {wait:.0f} s")
                time.sleep(wait)
        raise CorpusError(f"{url}: {failure}, after {_ATTEMPTS} attempts")

    def _save(self, response: requests.Response, file: BinaryIO, limit: int) -> None:
        length = response.headers.get("Content-Length", "")
        total = int(length) if length.isdecimal() else None
        file.seek(0)
        file.truncate()
        for chunk in response.iter_content(1 << 16):
            if max(file.tell() + len(chunk), total or 0) > limit:
                raise CorpusError(f"{without_secrets(response.url)}: larger than the limit of {limit // MB:,} MB")
            file.write(chunk)
            if limit > _MAX_PAGE:
                self._progress.advance(os.path.basename(urlsplit(response.url).path), file.tell(), total)

    def _describe(self, response: requests.Response) -> str:
        text = f"HTTP {response.status_code} {response.reason}"
        with suppress(ValueError, KeyError, TypeError):
            text += f": {json.loads(next(response.iter_content(4096), b''))['message']}"
        return " ".join((text.replace(self._token, "***") if self._token else text).split())[:300]


def _wait_for(response: requests.Response, failure: str, attempt: int) -> float | None:
    """Seconds until another attempt, in the order that GitHub documents; None if it would be useless."""
    status, headers = response.status_code, response.headers
    if status not in (403, 429, *_TEMPORARY):
        return None
    with suppress(KeyError, InvalidHeader):
        return Retry(0).parse_retry_after(headers["Retry-After"])
    if headers.get("X-RateLimit-Remaining") == "0" and headers.get("X-RateLimit-Reset", "").isdecimal():
        return max(int(headers["X-RateLimit-Reset"]) - time.time(), 0) + 1
    if status == 429 or "rate limit" in failure.lower():
        return 60.0 * 2.0**attempt
    return 2.0**attempt if status in _TEMPORARY else None
