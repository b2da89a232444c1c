import base64
import hashlib
import json
import re
from urllib.parse import parse_qs, urlsplit

import pytest
from corpora.storing import Notes, add, stored, update
from corpora.trees import JAVA, paths, zipped

from apimine.corpora import manage
from apimine.corpora.base import CorpusError, Provenance
from apimine.corpora.home import cache_dir
from apimine.corpora.sources.base import Progress

TOKEN = "ghp_0123456789"


@pytest.fixture
def github(serve, monkeypatch):
    """Two results a page, in the form of GitHub's REST reference."""
    site, items = serve(), []
    files = [
        ("acme/shop", "src/A b.java", "new FileReader(f).read();"),
        ("acme/shop", "Loose.java", "filereader.readLine();"),
        ("acme/copy", "A.java", "new FileReader(f).read();"),
        ("acme/shop", "../Out.java", "FileReader read out"),
        ("acme/tool", "B.java", "FileReader r; r.read();"),
    ]
    for repository, path, text in files:
        sha = hashlib.sha1(f"blob {len(text)}\0{text}".encode()).hexdigest()
        url = f"https://github.com/{repository}/blob/{'c' * 40}/{path.replace(' ', '%20')}"
        owner = {"full_name": repository, "private": False}
        items.append({"path": path, "sha": sha, "html_url": url, "repository": owner})
        blob = {"content": base64.encodebytes(text.encode()).decode(), "encoding": "base64"}
        site.routes[f"/repos/{repository}/git/blobs/{sha}"] = json.dumps(blob).encode()

    def search(request):
        page = int(parse_qs(urlsplit(request.path).query).get("page", ["1"])[0])
        link = {"Link": f'<{site.next_host}/search/code?q=x&page={page + 1}>; rel="next"'} if page < 3 else {}
        answer = {"total_count": 5, "incomplete_results": False, "items": items[2 * page - 2 : 2 * page]}
        return 200, link, json.dumps(answer).encode()

    site.next_host, site.items = site.url, items
    site.routes |= {"/search/code": search, "/repos/acme/shop/license": b'{"license": {"spdx_id": "MIT"}}'}
    monkeypatch.setenv("APIMINE_GITHUB_API_URL", site.url)
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN + "\n")
    return site


def test_code_search_pages_rechecks_and_caches(github, private_home):
    add("github-search:java:java.io.FileReader.read")
    (corpus,) = stored()
    link = f"https://github.com/acme/shop/blob/{'c' * 40}/src/A%20b.java#L{{line}}"
    assert paths(corpus, JAVA) == ["acme/shop/src/A b.java", "acme/tool/B.java"]
    assert corpus.provenance("acme/shop/src/A b.java") == Provenance("acme/shop", "c" * 40, "MIT", link)
    assert corpus.provenance("acme/tool/B.java").licence is None
    assert parse_qs(urlsplit(github.requests[0].path).query)["q"] == ["FileReader read language:java"]
    assert {request.headers["Authorization"] for request in github.requests} == {f"Bearer {TOKEN}"}
    assert not any(TOKEN.encode() in file.read_bytes() for file in private_home.rglob("*") if file.is_file())
    github.requests.clear()
    assert update() == ["unchanged"]
    assert not any("blobs" in request.path for request in github.requests)


def test_code_search_skips_and_counts_private_files(github):
    for item in github.items:
        item["repository"]["private"] = item["repository"]["full_name"] == "acme/shop"
    manage.add(["github-search:java:FileReader.read"], notes := Notes())
    assert paths(stored()[0]) == ["acme/copy/A.java", "acme/tool/B.java"]
    assert notes.heard[-1].endswith("kept 2 of 2 files; skipped 3 files in private repositories")
    assert not any("acme/shop" in request.path for request in github.requests)
    for item in github.items:
        item["repository"]["private"] = True
    with pytest.raises(CorpusError, match=r"no public file.*skipped 5 files"):
        update()


@pytest.mark.parametrize("status", [403, 451])
def test_a_blocked_repository_costs_only_its_own_files(github, status):
    blocked = (status, {"X-RateLimit-Remaining": 4000}, b'{"message": "Repository access blocked"}')
    github.routes |= {route: blocked for route in github.routes if "/shop/" in route}
    github.routes["/repos/acme/tool/license"] = blocked
    manage.add(["github-search:java:FileReader.read"], notes := Notes())
    assert paths(stored()[0]) == ["acme/tool/B.java"]
    (note,) = (note for note in notes.heard if "acme/shop" in note)
    assert re.fullmatch(rf"left out acme/shop: HTTP {status} .*: Repository access blocked", note)
    github.routes["/search/code"] = blocked
    with pytest.raises(CorpusError, match=f"HTTP {status}"):
        update()


def test_removing_a_code_search_deletes_its_cached_files(github):
    manage.remove([add("github-search:java:FileReader.read").name], Progress())
    assert [file for file in cache_dir().rglob("*") if file.is_file()] == []


def test_the_origins_of_a_code_search_have_a_version(github):
    archive = add("github-search:java:FileReader.read").path
    assert json.loads(stored()[0].read("origins.json"))["version"] == 1

    def reopened(manifest):
        archive.write_bytes(zipped({"a/b/A.java": "", "origins.json": manifest}))
        return stored()[0]

    of_release_0_2 = '{"a/b/A.java": {"licence": "MIT", "project": "a/b", "revision": "c", "url": "https://x/y"}}'
    assert paths(reopened(of_release_0_2)) == ["a/b/A.java"]
    assert reopened(of_release_0_2).provenance("a/b/A.java") == Provenance("a/b", "c", "MIT", "https://x/y")
    for manifest, why in {'{"version": 2}': "newer apimine", "{}": "damaged", "[": "damaged", "1": "damaged"}.items():
        entries, (problem,) = reopened(manifest).listing(*JAVA)
        assert (entries, why in problem.reason) == ([], True)


def test_code_search_stops_at_the_limit(github):
    add("github-search:java:FileReader.read", limit=1)
    assert len(paths(stored()[0])) == sum("search" in request.path for request in github.requests) == 1


def test_the_token_stays_with_its_host(github, serve, monkeypatch):
    other = serve()
    github.next_host = other.url
    with pytest.raises(CorpusError, match="another host"):
        add("github-search:java:FileReader.read")
    github.routes["/search/code"] = (302, {"Location": f"{other.url}/moved"}, b"")
    other.routes["/moved"] = b"<html>"
    with pytest.raises(CorpusError, match="does not answer like GitHub"):
        add("github-search:java:FileReader.read")
    assert [request.headers["Authorization"] for request in other.requests] == [None]
    github.routes["/search/code"] = (401, {}, json.dumps({"message": f"Bad credentials {TOKEN}"}).encode())
    with pytest.raises(CorpusError, match=r"Bad credentials \*\*\*$"):
        add("github-search:java:FileReader.read")
    monkeypatch.delenv("GITHUB_TOKEN")
    with pytest.raises(CorpusError, match="needs a token"):
        add("github-search:java:FileReader.read")
