"""Every kind of use is found alike by a scan and through the index, and reaches the listings and a site."""

import json

import pytest
from click.testing import CliRunner

import apimine
from apimine.cli import group
from apimine.index import locating

FILES = {
    "app/Beans.java": """package app;
        import static java.lang.System.out;
        import static java.nio.charset.StandardCharsets.*;
        import org.acme.Bean;
        @Bean class Beans {
            @Bean(when = java.time.DayOfWeek.MONDAY) Object charset = UTF_8;
            void say(@Bean String text, java.awt.Point point) { out.println(text); point.x = 1; }
        }""",
    "app/Orders.java": """package app;
        import java.util.*;
        class Orders implements Comparator<String> {
            private Comparator<String> other;
            public int compare(String a, String b) { return a.length(); }
            void reset() { other = (a, b) -> 0; }
            Comparator<String> made() { return (a, b) -> 1; }
        }""",
    "app/Sorting.java": "package app; class Sorting { void f(java.util.List<String> all) { all.sort((a, b) -> 2); } }",
    "app/Days.java": """package app;
        class Days {
            int f() { switch (java.time.LocalDate.now().getDayOfWeek()) { case MONDAY: return 1; } return 0; } }""",
    "app/Walk.java": """package app;
        import java.nio.file.*;
        class Walk {
            Object visitor = new SimpleFileVisitor<Path>() {
                public FileVisitResult visitFileFailed(Path path, java.io.IOException e) { return null; }
            };
            void f() { try { g(); } catch (InvalidPathException e) { } }
        }""",
    "jobs.py": """import enum, functools, os, typing
from subprocess import PIPE as OUT
from threading import Lock, Thread
class Level(enum.IntEnum):
    LOW = 1
class Box(typing.Generic[T]): pass
class Job(Thread):
    daemon = True
    def __init__(self):
        self.lock = Lock()
    @functools.cache
    def run(self):
        with self.lock:
            return max([], key=os.path.getmtime), OUT
def stem(path: "pathlib.Path"):
    try:
        return path.stem
    except FileNotFoundError:
        raise NotImplementedError
import pathlib
""",
}
USES = {
    "@Bean": 3, "java.lang.System.out": 1, "StandardCharsets.UTF_8": 1, "java.nio.charset.StandardCharsets": 1,
    "java.time.DayOfWeek.MONDAY": 2, "java.time.DayOfWeek": 2, "java.awt.Point.x": 1, "java.util.Comparator": 4,
    "java.util.Comparator.compare": 1, "java.nio.file.FileVisitor": 1, "java.nio.file.FileVisitor.visitFileFailed": 1,
    "java.nio.file.InvalidPathException": 1, "enum.IntEnum": 1, "typing.Generic": 1, "threading.Thread": 1,
    "threading.Thread.run": 1, "threading.Thread.daemon": 1, "threading.Lock": 2, "functools.cache": 1,
    "os.path.getmtime": 1, "subprocess.PIPE": 1, "pathlib.Path.stem": 1, "FileNotFoundError": 1,
    "NotImplementedError": 1,
}  # fmt: skip


@pytest.fixture
def corpus(tmp_path):
    for path, text in FILES.items():
        (tmp_path / "code" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "code" / path).write_text(text, encoding="utf-8")
    return tmp_path / "code"


def run(*arguments):
    result = CliRunner().invoke(group, [*map(str, arguments), "--jobs", "1"])
    assert result.exit_code == 0, result.output
    return result.stdout


def test_a_scan_and_the_index_agree(corpus, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("APIMINE_HOME", str(tmp_path / "scanned"))
        patch.setattr(locating, "_is_worth_indexing", lambda *_: False)
        scanned = {api: apimine.mine(api, corpus, jobs=1) for api in USES}
    assert {api: answer.uses for api, answer in scanned.items()} == USES
    run("index", "-c", corpus)
    assert {api: apimine.mine(api, corpus, jobs=1) for api in USES} == scanned


def test_calls_lists_only_calls_but_apis_counts_every_kind(corpus):
    called = {json.loads(line)["api"] for line in run("calls", "-c", corpus, "--format", "json").splitlines()}
    assert {"functools.cache", "java.nio.file.SimpleFileVisitor.new"} <= called
    assert called.isdisjoint({"org.acme.Bean", "java.lang.System.out", "threading.Thread.run"})
    assert "org.acme.Bean" in run("apis", "org.acme", "-c", corpus)


def test_a_site_has_a_page_for_an_annotation(corpus, tmp_path):
    run("site", "org.acme", "-c", corpus, "-o", tmp_path / "site", "--min-uses", "1")
    assert "On a field" in (tmp_path / "site/api/org.acme/-bean.html").read_text(encoding="utf-8")
