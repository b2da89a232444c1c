import base64
import hashlib
import json
import os
import re
import stat
import time
from email.utils import formatdate
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from corpora.trees import JAVA, MIT, PYTHON, commit, contents, git, paths, tarred, write, zipped

from apimine.corpora import manage, store
from apimine.corpora.base import CorpusError, Provenance
from apimine.corpora.defaults import choose
from apimine.corpora.home import cache_dir
from apimine.corpora.sources import git as git_source
from apimine.corpora.sources import web
from apimine.corpora.sources.base import Progress

TOKEN = "ghp_0123456789"


def add(source, **options):
    (outcome,) = manage.add([source], Progress(), **options)
    return outcome.record


def update():
    return [outcome.status for outcome in manage.update([], Progress())]


@pytest.fixture
def upstream(tmp_path, tool):
    tool("git")
    root = tmp_path / "shop.git"
    first = commit(root, {"A.java": "1", "LICENSE": MIT})
    git(root, "tag", "-a", "v1", "-m", "v1")
    return root, first, commit(root, {"A.java": "2"})


def test_git_stays_pinned_until_updated(upstream):
    root, _, second = upstream
    record = add(root.as_uri())
    assert (record.name, record.revision, record.licence) == ("shop", second, "MIT")
    assert update() == ["unchanged"]
    commit(root, {"A.java": "3"})
    assert contents(choose()[0]) == {"A.java": "2"}
    assert update() == ["updated"]
    assert contents(choose()[0]) == {"A.java": "3"}
    assert len(os.listdir(store.downloads())) == 1
    root.rename(root.with_name("moved"))
    with pytest.raises(CorpusError, match="git repository"):
        update()
    assert contents(choose()[0]) == {"A.java": "3"}
    manage.remove(["shop"], Progress())
    assert os.listdir(store.downloads()) == []


@pytest.mark.parametrize("ref", ["tag", "commit", "abbreviated"])
def test_git_refs(upstream, ref):
    root, first, _ = upstream
    assert add(root.as_uri() + "#" + {"tag": "v1", "commit": first, "abbreviated": first[:8]}[ref]).revision == first
    assert update() == ["unchanged"]
    assert contents(choose()[0]) == {"A.java": "1"}


@pytest.mark.parametrize("ref", ["absent", "0123456789"])
def test_a_missing_ref_stores_nothing(upstream, ref):
    with pytest.raises(CorpusError, match=ref):
        add(f"{upstream[0].as_uri()}#{ref}")
    assert store.load() == os.listdir(store.downloads()) == []


@pytest.mark.parametrize("ref", ["", "#main", "#commit", "#abbreviated"])
def test_a_sha256_repository(tmp_path, tool, ref):
    tool("git")
    git(tmp_path, "init", "-q", "-b", "main", "--object-format=sha256")
    revision = commit(tmp_path, {"A.java": "1"})
    assert (
        add(tmp_path.as_uri() + ref.replace("commit", revision).replace("abbreviated", revision[:9])).revision
        == revision
    )
    assert choose()[0].provenance("A.java").revision == revision
    assert update() == ["unchanged"]


def test_every_git_command_allows_long_paths(upstream, monkeypatch):
    run, answers = git_source.run, set()

    def also_ask(command, *rest):
        answers.add(run([*git_source._GIT, "config", "core.longpaths"], *rest).strip())
        return run(command, *rest)

    monkeypatch.setattr(git_source, "run", also_ask)
    add(upstream[0].as_uri())
    assert answers == {"true"}


def test_read_only_files_are_removed_where_the_system_protects_them(upstream, monkeypatch):
    add(upstream[0].as_uri())
    unlink = os.unlink

    def as_on_windows(path, *, dir_fd=None):
        if not os.lstat(path, dir_fd=dir_fd).st_mode & stat.S_IWRITE:
            raise PermissionError(13, "Access is denied")
        unlink(path, dir_fd=dir_fd)

    monkeypatch.setattr(os, "unlink", as_on_windows)
    manage.remove(["shop"], Progress())
    assert os.listdir(store.downloads()) == []


def test_git_over_a_plain_web_server(upstream, serve):
    root, _, second = upstream
    git(root, "update-server-info")
    site, folder = serve(), root / ".git"
    site.routes |= {
        f"/shop/{file.relative_to(folder)}": file.read_bytes() for file in folder.rglob("*") if file.is_file()
    }
    assert add(f"{site.url}/shop").revision == second


def test_github_links_and_nothing_runs_or_leaks(upstream, tmp_path, monkeypatch):
    root, marker = upstream[0], tmp_path / "ran"
    (root / "Link.java").symlink_to(write(tmp_path, {"private": "private text"}) / "private")
    revision = commit(root, {".gitattributes": "* filter=x"})
    settings = (
        f'[url "{tmp_path.as_uri()}/"]\ninsteadOf = https://github.com/acme/\n[filter "x"]\nsmudge = touch {marker}\n'
    )
    write(Path.home(), {".gitconfig": settings})
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "users-own"))
    add("github:acme/shop")
    (corpus,) = choose()
    link = f"https://github.com/acme/shop/blob/{revision}/A.java#L{{line}}"
    assert corpus.provenance("A.java") == Provenance("shop", revision, "MIT", link)
    assert "private text" not in contents(corpus).values()
    assert not marker.exists()
    assert not (tmp_path / "users-own").exists()


def test_a_huge_tree_is_refused(upstream, monkeypatch):
    monkeypatch.setattr(git_source, "MAX_ARCHIVE_ENTRIES", 1)
    with pytest.raises(CorpusError, match="limit"):
        add(upstream[0].as_uri())


def publish(site, version, files, folder="org/acme/shop", directory=None):
    jar = zipped(files)
    stem = f"/{folder}/{directory or version}/{folder.rpartition('/')[2]}-{version}"
    parent = "<groupId>org.acme</groupId><artifactId>parent</artifactId><version>3</version>"
    metadata = f"<metadata><versioning><release>{version}</release></versioning></metadata>"
    licences = "<licenses><license><name>The Apache Software License, Version 2.0</name></license></licenses>"
    site.routes |= {
        f"{stem}-sources.jar": jar,
        f"{stem}-sources.jar.sha1": f"{hashlib.sha1(jar).hexdigest().upper()}  shop.jar\n".encode(),
        f"{stem}.pom": f'<project xmlns="http://maven.apache.org/POM/4.0.0"><parent>{parent}</parent></project>'.encode(),
        "/org/acme/parent/3/parent-3.pom": f"<project>{licences}</project>".encode(),
        f"/{folder}/maven-metadata.xml": metadata.encode(),
    }
    return f"{stem}-sources.jar"


def test_maven_takes_the_latest_release_with_its_parents_licence(serve):
    site = serve()
    publish(site, "1.0", {"A.java": "1"})
    add("maven:org.acme:shop", repository=site.url)
    assert choose()[0].provenance("A.java") == Provenance("org.acme:shop", "1.0", "Apache-2.0")
    assert update() == ["unchanged"]
    jar = publish(site, "2.0", {"A.java": "2"})
    site.routes[jar] = [site.routes[jar] + b"damage", site.routes[jar]]
    with pytest.raises(CorpusError, match="does not match its sha1"):
        update()
    assert contents(choose()[0]) == {"A.java": "1"}
    assert update() == ["updated"]
    assert contents(choose()[0]) == {"A.java": "2"}


@pytest.mark.parametrize(
    ("versions", "expected"),
    [
        ("2.0.16 2.1.0-alpha1", "2.0.16"),
        ("2.9 2.10 2.9.1 3.0.0-M1 3.0.0.CR2 3.0.0-beta-2", "2.10"),
        ("5.6.Final 6.0.0.Beta1 5.7-SNAPSHOT 6.0-b03", "5.6.Final"),
        ("20040616 3.2.2 4.0-RC1", "3.2.2"),
        ("r09 33.0-android 33.0-jre 34.0-rc1-jre", "33.0-jre"),
        ("12.8.1.jre11 12.9.0.jre11-preview", "12.8.1.jre11"),
        ("1.0 1.0-rc1", "1.0"),
        ("20240303 1.1-mapr-incubating", "1.1-mapr-incubating"),
        ("1.0-alpha 1.0-beta", "1.0-beta"),
    ],
)
def test_maven_prefers_a_stable_release(serve, versions, expected):
    site, listed = serve(), "".join(f"<version>{version}</version>" for version in versions.split())
    publish(site, expected, {"A.java": ""})
    versioning = f"<release>{versions.split()[-1]}</release><versions>{listed}</versions>"
    site.routes["/org/acme/shop/maven-metadata.xml"] = (
        f"<metadata><versioning>{versioning}</versioning></metadata>".encode()
    )
    assert add("maven:org.acme:shop", repository=site.url).revision == expected


def test_maven_snapshots(serve):
    site = serve()
    publish(site, "1-20240101.120000-3", {"A.java": ""}, directory="1-SNAPSHOT")
    entry = "<classifier>sources</classifier><extension>jar</extension><value>1-20240101.120000-3</value>"
    versions = (
        f"<versioning><snapshotVersions><snapshotVersion>{entry}</snapshotVersion></snapshotVersions></versioning>"
    )
    site.routes["/org/acme/shop/1-SNAPSHOT/maven-metadata.xml"] = f"<metadata>{versions}</metadata>".encode()
    assert add("maven:org.acme:shop:1-SNAPSHOT", repository=site.url).revision == "1-20240101.120000-3"


def test_maven_refusals(serve):
    site = serve()
    publish(site, "1", {"README.md": "a placeholder"})
    del site.routes[publish(site, "2", {"A.java": ""}) + ".sha1"]
    site.routes["/org/acme/shop/maven-metadata.xml"] = b"<html>Sign in"
    for version, message in {":1": "no Java file", ":2": "no checksum", ":3": "no sources jar", "": "XML"}.items():
        with pytest.raises(CorpusError, match=message):
            add(f"maven:org.acme:shop{version}", repository=site.url)
    with pytest.raises(CorpusError, match="credentials"):
        add("maven:org.acme:shop", repository=site.url.replace("//", "//me:secret@"))
    assert store.load() == []


def test_a_starter_list_keeps_what_it_could_fetch(serve, monkeypatch):
    site = serve()
    monkeypatch.setenv("APIMINE_MAVEN_URL", site.url)
    group, artifact, version = str(manage.starter_list("java")[3]).split(":")[1:]
    publish(site, version, {"A.java": ""}, f"{group.replace('.', '/')}/{artifact}")
    statuses = [outcome.status for outcome in manage.add(["starter:java"], Progress())]
    assert (statuses[3], set(statuses[:3] + statuses[4:])) == ("added", {"failed"})
    assert [outcome.record.name for outcome in manage.remove(["starter:java"], Progress())] == [artifact]


def wheel(version):
    metadata = f"Metadata-Version: 2.1\nName: shop\nVersion: {version}\nLicense: MIT\nRequires-Dist: absent"
    info = {"METADATA": metadata, "WHEEL": "Wheel-Version: 1.0\nTag: py3-none-any", "RECORD": "shop.py,,"}
    files = {"shop.py": "x = 1"} | {f"shop-{version}.dist-info/{name}": text for name, text in info.items()}
    return {f"shop-{version}-py3-none-any.whl": zipped(files)}


def source_archive(version):
    files = {"setup.py": f"open('{Path.home()}/ran', 'w')", "shop.py": "x = 2", "PKG-INFO": "License: ISC"}
    return {f"shop-{version}.tar.gz": tarred({f"shop-{version}/{name}": text for name, text in files.items()})}


@pytest.fixture
def index(serve, monkeypatch):
    """A package index for the real pip."""
    site = serve()

    def offer(downloads, yanked=None):
        mark = 'data-yanked=""'
        links = [
            f'<a href="/{name}#sha256={hashlib.sha256(content).hexdigest()}" {mark * (name == yanked)}>x</a>'
            for name, content in downloads.items()
        ]
        site.routes |= {f"/{name}": content for name, content in downloads.items()}
        site.routes["/simple/shop/"] = (200, {"Content-Type": "text/html"}, "".join(links).encode())

    site.offer = offer
    monkeypatch.delenv("PIP_NO_INDEX")
    monkeypatch.setenv("PIP_NO_CACHE_DIR", "1")
    monkeypatch.setenv("PIP_INDEX_URL", f"{site.url}/simple")
    return site


def test_pypi_takes_the_latest_release_as_a_wheel_or_else_as_source_and_never_builds(index):
    first = wheel("1.0") | source_archive("1.0") | source_archive("2.0b1") | source_archive("3.0")
    index.offer(first, yanked="shop-3.0.tar.gz")
    assert add("pypi:Shop").licence == "MIT"
    (corpus,) = choose()
    assert (paths(corpus, PYTHON), corpus.provenance("shop.py")) == (["shop.py"], Provenance("shop", "1.0", "MIT"))
    index.offer(wheel("1.0") | source_archive("2.0"))
    index.routes["/shop-2.0.tar.gz"] = [b"damaged", index.routes["/shop-2.0.tar.gz"]]
    with pytest.raises(CorpusError, match=r"2\.0 has no wheel.*checksum.*newest wheel is pypi:shop==1\.0"):
        update()
    assert update() == ["updated"]
    (corpus,) = choose()
    assert corpus.read("shop-2.0/shop.py") == b"x = 2"
    assert corpus.provenance("shop-2.0/shop.py") == Provenance("shop", "2.0", "ISC")
    assert not (Path.home() / "ran").exists()


def test_pypi_with_a_version(index):
    index.offer(wheel("1.0") | source_archive("2.0b1") | source_archive("2.0"))
    assert add("pypi:shop==1.0").revision == "1.0"
    assert add("pypi:shop==2.0b1", name="beta").revision == "2.0b1"
    with pytest.raises(CorpusError, match=r"Could not find a version.*shop==4"):
        add("pypi:shop==4", name="absent")


def test_pip_logs_in_with_the_keyring_and_never_waits_for_a_password(index, monkeypatch, tmp_path):
    index.offer(wheel("1.0"))
    page, login = index.routes["/simple/shop/"], "Basic " + base64.b64encode(b"me:made-up").decode()
    index.routes["/simple/shop/"] = lambda request: (
        page if request.headers["Authorization"] == login else (401, {}, b"")
    )
    keyring = write(tmp_path, {"keyring.py": "def get_password(url, user): return user == 'me' and 'made-up' or None"})
    monkeypatch.setenv("PYTHONPATH", str(keyring))
    with pytest.raises(CorpusError, match="Could not find a version"):
        add("pypi:shop==1.0")
    monkeypatch.setenv("PIP_INDEX_URL", index.url.replace("//", "//me@") + "/simple")
    assert add("pypi:shop==1.0").revision == "1.0"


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
    (corpus,) = choose()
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


class Notes(Progress):
    def __init__(self):
        self.heard = []

    def note(self, message):
        self.heard.append(message)


def test_code_search_skips_and_counts_private_files(github):
    for item in github.items:
        item["repository"]["private"] = item["repository"]["full_name"] == "acme/shop"
    manage.add(["github-search:java:FileReader.read"], notes := Notes())
    assert paths(choose()[0]) == ["acme/copy/A.java", "acme/tool/B.java"]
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
    assert paths(choose()[0]) == ["acme/tool/B.java"]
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
    assert json.loads(choose()[0].read("origins.json"))["version"] == 1

    def reopened(manifest):
        archive.write_bytes(zipped({"a/b/A.java": "", "origins.json": manifest}))
        return choose()[0]

    of_release_0_2 = '{"a/b/A.java": {"licence": "MIT", "project": "a/b", "revision": "c", "url": "https://x/y"}}'
    assert paths(reopened(of_release_0_2)) == ["a/b/A.java"]
    assert reopened(of_release_0_2).provenance("a/b/A.java") == Provenance("a/b", "c", "MIT", "https://x/y")
    for manifest, why in {'{"version": 2}': "newer apimine", "{}": "damaged", "[": "damaged", "1": "damaged"}.items():
        entries, (problem,) = reopened(manifest).listing(*JAVA)
        assert (entries, why in problem.reason) == ([], True)


def test_code_search_stops_at_the_limit(github):
    add("github-search:java:FileReader.read", limit=1)
    assert len(paths(choose()[0])) == sum("search" in request.path for request in github.requests) == 1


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
