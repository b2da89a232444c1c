import time
from email.utils import formatdate

import pytest

from apimine.corpora.base import CorpusError
from apimine.corpora.home import cache_dir
from apimine.corpora.sources import web
from apimine.corpora.sources.base import Progress


def get(site):
    with web.Client(site.url, Progress()) as client:
        return client.get("a").body


@pytest.mark.parametrize(
    ("reply", "wait"),
    [
        (lambda _: (429, {"Retry-After": 7}, b""), 7),
        (lambda _: (503, {"Retry-After": formatdate(time.time() + 100, usegmt=True)}, b""), 100),
        (lambda _: (403, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time()) + 100}, b""), 100),
        (lambda _: (403, {}, b'{"message": "You have exceeded a secondary rate limit"}'), 60),
        (lambda _: (502, {"Retry-After": "soon"}, b""), 1),
        (lambda _: (200, {"Content-Length": 100}, b"cut short"), 1),
    ],
)
def test_retries_wait_as_told(serve, waits, reply, wait):
    site = serve()
    site.routes["/a"] = [reply, b"whole"]
    assert get(site) == b"whole"
    assert waits == [pytest.approx(wait, rel=0.2)]


@pytest.mark.parametrize(
    ("reply", "message", "requests"),
    [
        ((500, {}, b""), "after 4 attempts", 4),
        ((403, {}, b""), "HTTP 403", 1),
        ((429, {"Retry-After": 3600}, b""), "again in 60 minutes", 1),
        ((200, {"Content-Length": 10**12}, b"x" * 100_000), "larger than the limit", 1),
    ],
)
def test_giving_up(serve, waits, reply, message, requests):
    site = serve()
    site.routes["/a"] = reply
    with pytest.raises(CorpusError, match=message):
        get(site)
    assert len(site.requests) == len(waits) + 1 == requests


def test_a_silent_server_times_out(serve, waits, monkeypatch):
    site = serve()
    site.routes["/a"] = lambda _: time.sleep(1) or b""
    monkeypatch.setattr(web, "_TIMEOUTS", (5, 0.02))
    with pytest.raises(CorpusError, match="timed out"):
        get(site)


def test_the_cache_revalidates_and_survives_damage(serve):
    site = serve()
    site.routes["/a"] = lambda request: (
        (304, {}, b"") if request.headers["If-None-Match"] else (200, {"ETag": '"1"'}, b"one")
    )
    assert get(site) == get(site) == b"one"
    (file,) = (cache_dir() / "http").iterdir()
    file.write_bytes(file.read_bytes()[:-1])
    assert get(site) == b"one"
    assert [request.headers["If-None-Match"] for request in site.requests] == [None, '"1"', None]
