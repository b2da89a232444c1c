import json
import os
import subprocess
import sys
import threading
from importlib.resources import files
from pathlib import Path

import jsonschema
import pytest
from click.testing import CliRunner
from corpora.storing import stored
from corpora.trees import JAVA, commit, contents, paths, write

from apimine.cli.corpus import command
from apimine.corpora import manage, store
from apimine.corpora.base import CorpusError
from apimine.corpora.defaults import choose, uses_defaults
from apimine.corpora.source import parse, starter_list
from apimine.corpora.sources.base import Progress

SCHEMA = json.loads(files("apimine.report_templates").joinpath("schemas/corpus.json").read_text())
PROGRAM = [sys.executable, "-c", "from apimine.cli.corpus import command; command()"]


def run(*arguments):
    result = CliRunner().invoke(command, [*map(str, arguments), "--format", "json"], catch_exceptions=False)
    document = json.loads(result.stdout)
    jsonschema.validate(document, SCHEMA)
    return {corpus["name"]: corpus["status"] for corpus in document["corpora"]}


def test_a_local_corpus_from_add_to_remove(tmp_path):
    write(tmp_path, {"shop/A.java": "a", "other/shop/B.java": "b"})
    assert run("add", tmp_path / "shop") == {"shop": "added"}
    assert run("add", tmp_path / "other/../shop") == run("update") == {"shop": "unchanged"}
    with pytest.raises(CorpusError, match="--name"):
        run("add", tmp_path / "other/shop")
    run("add", tmp_path / "other/shop", "--name", "two")
    assert run("list") == {"shop": "ready", "two": "ready"}
    assert {corpus.name: paths(corpus) for corpus in stored()} == {"shop": ["A.java"], "two": ["B.java"]}
    assert [paths(corpus) for corpus in choose(["two"])] == [["B.java"]]
    with pytest.raises(CorpusError, match="no stored corpus is named typo"):
        run("remove", "shop", "typo")
    assert run("remove", "shop", tmp_path / "other/shop") == {"shop": "removed", "two": "removed"}
    assert (tmp_path / "shop/A.java").read_text() == "a"


def test_a_corpus_that_is_gone_is_reported_and_the_others_answer(tmp_path):
    write(tmp_path, {"A.java": "", "B.java": ""})
    run("add", tmp_path / "A.java", tmp_path / "B.java")
    (tmp_path / "A.java").unlink()
    assert run("list") == {"A.java": "missing", "B.java": "ready"}
    assert [tuple(map(len, corpus.listing(*JAVA))) for corpus in stored()] == [(0, 1), (1, 0)]


def test_one_failure_keeps_the_rest_and_fails_the_command(tmp_path):
    write(tmp_path, {"bad.zip": "no zip", "good/A.java": ""})
    result = CliRunner().invoke(command, ["add", str(tmp_path / "bad.zip"), str(tmp_path / "good")])
    assert "1 of 2" in str(result.exception)
    assert "not a zip file" in result.stderr
    assert run("list") == {"good": "ready"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"version": 2, "corpora": {}}', "newer apimine"),
        ('{"version": 1, "corpora": [', "damaged"),
        ("", "damaged"),
        ("[]", "damaged"),
        ('{"version": 1, "corpora": [{"name": 1, "kind": "local", "source": "/a"}]}', "damaged"),
        ('{"version": 1, "corpora": [{"name": "a", "kind": "git", "source": "a", "download": "../.."}]}', "damaged"),
    ],
)
def test_a_list_that_cannot_be_read_is_left_alone(tmp_path, text, message):
    kept = "corpus-downloads/0123456789abcdef/A.java"
    folder = write(store.list_file().parent, {"corpora.json": text, kept: ""})
    for action in (choose, lambda: run("list"), lambda: run("add", tmp_path), lambda: run("remove", "a")):
        with pytest.raises(CorpusError, match=message):
            action()
    assert store.list_file().read_text() == text
    assert (folder / kept).exists()


def test_a_failed_write_keeps_the_old_list(tmp_path, monkeypatch):
    write(tmp_path, {"a/A.java": "", "b/B.java": ""})
    run("add", tmp_path / "a")

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(CorpusError, match="No space left"):
        run("add", tmp_path / "b")
    assert run("list") == {"a": "ready"}


def test_processes_at_once_lose_nothing(tmp_path):
    groups = [[write(tmp_path / f"{group}{number}", {"A.java": ""}) for number in range(15)] for group in "abc"]
    processes = [subprocess.Popen([*PROGRAM, "add", *group], stdout=subprocess.DEVNULL) for group in groups]
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert len(store.load()) == 45


def test_a_killed_add_leaves_the_list_whole_and_is_cleaned_up(tmp_path, serve):
    run("add", write(tmp_path / "shop", {"A.java": ""}))
    site, asked, killed = serve(), threading.Event(), threading.Event()
    site.routes["/g/a/1/a-1-sources.jar"] = lambda _: (asked.set(), killed.wait(20), b"")[-1]
    process = subprocess.Popen([*PROGRAM, "add", "maven:g:a:1", "--repository", site.url], stderr=subprocess.DEVNULL)
    assert asked.wait(20)
    process.kill()
    process.wait()
    killed.set()
    assert run("list") == {"shop": "ready"}
    assert len(os.listdir(store.downloads())) == 1
    write(store.downloads(), {"mine/notes.txt": ""})
    run("update")
    assert os.listdir(store.downloads()) == ["mine"]


def test_foreign_text_cannot_steer_the_terminal(tmp_path):
    folder = write(tmp_path / "a\x1b[2J", {"A.java": ""})
    with pytest.raises(CorpusError, match="cannot name"):
        run("add", folder)
    run("add", folder, "--name", "a")
    output = CliRunner().invoke(command, ["list"], color=True).output
    assert "[2J" in output
    assert "\x1b" not in output


@pytest.mark.parametrize("name", [None, *command.commands])
def test_each_help_has_an_example(name):
    assert f"apimine corpus {name or ''}" in CliRunner().invoke(command, [*filter(None, [name]), "--help"]).output


@pytest.mark.parametrize(
    ("text", "stored", "name"),
    [
        ("github:acme/shop.js@v1.2", "https://github.com/acme/shop.js.git#v1.2", "shop.js"),
        ("github:acme/.github", "https://github.com/acme/.github.git", ".github"),
        ("git@example.org:a/b.git#release/1", "git@example.org:a/b.git#release/1", "b"),
        ("git+ssh://git@example.org:22/b/", "ssh://git@example.org:22/b/", "b"),
        ("maven:org.acme:shop:1.0-rc1", "maven:org.acme:shop:1.0-rc1", "shop"),
        ("pypi:Zope.Event:5.0", "pypi:zope-event==5.0", "zope-event"),
        ("github-search:java:Reader#read(char[])", "github-search:java:Reader#read", "github-Reader#read"),
    ],
)
def test_sources(text, stored, name):
    source = parse(text, Path())
    assert (str(source), source.default_name) == (stored, name)
    assert parse(stored, Path()) == source


@pytest.mark.parametrize(
    "text",
    [
        *(
            "github:acme",
            "github:a/..",
            "github:a/b#--upload-pack=x",
            "maven:g",
            "maven:g:a:../1",
            "pypi:-e",
            "pypi:a b",
        ),
        *("https://secret@example.org/a", "ssh://me:secret@example.org/a", "https://example.org/a?token=secret"),
        *("https://me:a/secret@example.org/a", "ext://a", "ssh://-oOption/a", "github-search:Reader.read", ""),
    ],
)
def test_bad_sources_are_refused_without_repeating_a_secret(text):
    with pytest.raises(CorpusError) as caught:
        parse(text, Path())
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(("language", "kinds"), [("java", {"git", "maven"}), ("python", {"pypi"})])
def test_starter_lists(language, kinds):
    sources = starter_list(language)
    assert {source.kind for source in sources} == kinds
    assert len({source.default_name for source in sources}) == len(sources) > 15


def test_a_project_declares_corpora_but_fetches_only_when_told(tmp_path, tool, monkeypatch, serve):
    tool("git")
    commit(tmp_path / "library", {"L.java": "l"})
    site = serve()
    monkeypatch.setenv("APIMINE_GITHUB_API_URL", site.url)
    monkeypatch.setenv("GITHUB_TOKEN", "token")
    settings = (
        f'[corpora]\nown = "src"\nlib = "{tmp_path.as_uri()}/library"\nhits = "github-search:java:A.b"\n[later]\nx = 1'
    )
    monkeypatch.chdir(write(tmp_path / "shop", {"apimine.toml": settings, "src/A.java": "a"}) / "src")
    assert run("update") == {}
    assert run("list") == {"own": "ready", "lib": "not fetched", "hits": "not fetched"}
    assert "update --project" in choose()[1].listing(*JAVA).problems[0].reason
    assert not store.downloads().exists()
    outcomes = manage.update_project(Path(), Progress())
    assert [outcome.status for outcome in outcomes] == ["unchanged", "added", "failed"]
    assert site.requests == []
    assert [contents(corpus) for corpus in choose()] == [{"A.java": "a"}, {"L.java": "l"}, {}]
    monkeypatch.chdir(tmp_path)
    assert uses_defaults()
    assert list(run("list").values()) == ["unused"]
    run("add", (tmp_path / "library").as_uri())
    assert run("list") == {"library": "ready"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version = 2", "newer apimine"),
        ("[corpora", "Expected ']'"),
        ("corpora = [1]", "expected a table"),
        ('[corpora]\na = "~"', "home folder"),
        ('[corpora]\na = "starter:cobol"', "no such list"),
        ("version = 1".encode("utf-16"), "UTF-8"),
    ],
)
def test_bad_project_settings(tmp_path, text, message):
    with pytest.raises(CorpusError, match=f"apimine.toml: .*{message}"):
        choose(cwd=write(tmp_path, {"apimine.toml": text}))
