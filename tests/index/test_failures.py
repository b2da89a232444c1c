"""No failure of the cache changes an answer."""

import shutil
import signal
import sqlite3
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path
from random import Random

import pytest
from index.support import READ_LINE, cache_files, calls, clear_cache, index, run, show, start, uses, write

import apimine
from apimine.index.calls import Tally, count_apis
from apimine.index.executor import Executor
from apimine.index.scope import Scope
from apimine.index.store import Store, pack


def test_a_kill_at_any_moment(corpus, expected):
    for statement in Random(0).sample(range(200), 5):
        clear_cache()
        assert run("index", "-c", corpus, "-j", 1, DIE_AT=statement)[0] == -signal.SIGKILL
        assert show(READ_LINE, corpus) == expected
        assert not index(corpus)["java"].failure
        assert calls(READ_LINE, corpus) == uses(READ_LINE, corpus)


def test_an_interrupted_index_is_resumed(corpus):
    run("index", "-c", corpus, "-j", 1, DIE_AT=150)
    assert 0 < index(corpus)["java"].resolved < 25


@pytest.mark.parametrize("size", [1, 16_384])
def test_a_full_disk(corpus, expected, size):
    status, _, errors = run("index", "-c", corpus, DISK_SIZE=size)
    assert (status, errors.count("\n")) == (2, 1)
    assert "could not be saved" in errors
    assert run(READ_LINE, "-c", corpus, "-f", "json", DISK_SIZE=size)[:2] == (0, expected)
    index(corpus)
    assert show(READ_LINE, corpus) == expected


def test_a_home_that_cannot_be_written(corpus, expected, tmp_path, monkeypatch, caplog):
    (tmp_path / "file").touch()  # permissions would not stop root
    monkeypatch.setenv("APIMINE_HOME", str(tmp_path / "file/home"))
    assert show(READ_LINE, corpus) == expected
    assert [message.partition(" (")[0] for message in caplog.messages] == ["the cache cannot be written"]
    assert calls(READ_LINE, corpus) == uses(READ_LINE, corpus)


def test_several_processes_at_once(corpus, expected):
    commands = [("index",), ("calls",), (READ_LINE, "-f", "json"), ("index",), ("calls",)]
    processes = [start(*command, "-c", corpus, "-j", 2) for command in commands]
    outputs = [process.communicate(timeout=120)[0] for process in processes]
    assert [process.returncode for process in processes] == [0] * 5
    assert (outputs[1], outputs[2]) == (outputs[4], expected)
    assert index(corpus)["java"].resolved == 0


def damaged(content, chance):
    start, length = chance.randrange(len(content)), chance.choice([1, 16, 5000])
    return chance.choice([content[:start], content[:start] + chance.randbytes(length) + content[start + length :]])


def test_a_damaged_cache(corpus, expected):
    listed = calls("", corpus)
    path = max(cache_files(), key=lambda path: path.stat().st_size)
    intact, chance = path.read_bytes(), Random(0)
    for content in (b"", b"not a database" * 99, *(damaged(intact, chance) for _ in range(8))):
        path.write_bytes(content)
        assert show(READ_LINE, corpus) == expected
        assert calls("", corpus) == listed


def test_a_store_gives_the_value_or_nothing_and_then_recovers():
    chance = Random(0)
    values = {str(key): chance.randbytes(chance.randrange(1, 300)) for key in range(60)}
    packed = [(key, pack(value)) for key, value in values.items()]
    store = Store("corpus")
    store.put("shelf", packed)
    intact = store.path.read_bytes()
    in_header = [intact[:at] + b"\x7f" + intact[at + 1 :] for at in range(120)]
    for content in (*in_header, *(damaged(intact, chance) for _ in range(200))):
        store.path.write_bytes(content)
        assert store.get_many("shelf", values).items() <= values.items()
        store.put("shelf", packed)
        assert not store.failure


def test_one_bad_file_is_reported_and_sinks_nothing(corpus, caplog):
    before = uses("json.dumps", corpus)
    write(corpus, {"broken.ipynb": '{"cells": [json.dumps'})
    for _ in range(2):
        caplog.clear()
        assert uses("json.dumps", corpus) == before
        assert [message.partition(":")[0] for message in caplog.messages] == ["left out broken.ipynb"]
        assert [problem.source for problem in index(corpus)["python"].problems] == ["broken.ipynb"]


@pytest.mark.parametrize("is_deleted", [False, True])
@pytest.mark.usefixtures("no_defaults")
def test_a_damaged_stored_corpus_is_reported_without_its_path(corpus, tmp_path, is_deleted):
    archive = Path(shutil.make_archive(tmp_path / "z", "zip", corpus))
    assert run("corpus", "add", corpus, archive)[0] == 0
    archive.write_text("not a zip")
    if is_deleted:
        archive.unlink()
    status, output, notes = run(READ_LINE, "-j", 2)
    assert (status, notes.count("\n")) == (0, 1)
    assert notes.startswith("apimine: left out z.zip: ")
    assert str(tmp_path) not in output + notes
    assert run(READ_LINE, "-c", corpus, "-c", archive)[0] == 2


def test_listings_name_a_file_that_fails(corpus, monkeypatch, caplog):
    workspace = type(Scope([corpus]).view("java").workspace)
    analyse = workspace.analyse

    def fail_on_one(self, file):
        if file.path == "app/C1.java":
            raise RecursionError
        return analyse(self, file)

    monkeypatch.setattr(workspace, "analyse", fail_on_one)
    note = "left out app/C1.java: it nests past the limit"
    for _ in ("resolved", "cached"):
        with closing(Executor(1)) as executor:
            assert count_apis(Scope([corpus]), executor, "", tally := Tally())
        assert tally.notes() == [note, "read 73 functions in 27 files; skipped 0 functions"]
    assert len(list(apimine.groums(corpus))) == 73
    assert caplog.messages == [note]


def test_windows_gets_no_more_workers_than_it_allows(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(ValueError, match="max_workers"):
        ProcessPoolExecutor(62)
    with closing(Executor(128)) as executor:
        assert executor.workers._start()._max_workers == 61


def test_a_locked_cache_is_waited_for_only_once(corpus, expected, monkeypatch):
    index(corpus)
    monkeypatch.setattr("apimine.index.store._BUSY_SECONDS", 0.05)
    with closing(sqlite3.connect(max(cache_files(), key=lambda path: path.stat().st_size))) as holder:
        holder.execute("BEGIN EXCLUSIVE")
        attempts, attempt = [], Store._attempt
        monkeypatch.setattr(
            Store, "_attempt", lambda store, action: attempt(store, lambda c: attempts.append(store.path) or action(c))
        )
        assert show(READ_LINE, corpus) == expected
        locked = holder.execute("PRAGMA database_list").fetchone()[2]
    assert attempts.count(Path(locked)) == 1
