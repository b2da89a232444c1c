"""Whatever happens to the files shows in the next answer."""

import os
import shutil
import sqlite3
import time
import zlib
from contextlib import closing
from random import Random

import pytest
from corpora.trees import commit
from index.support import BODIES, READ_LINE, SOURCE, cache_files, calls, index, java, run, uses, write

import apimine
from apimine.index.scope import Scope
from apimine.index.store import Store
from apimine.index.uses import UseReader


def lines_with_the_call(corpus):
    return sorted(
        (path.relative_to(corpus).as_posix(), number)
        for path in corpus.rglob("*.java")
        for number, line in enumerate(path.read_text().splitlines(), 1)
        if ".readLine()" in line
    )


def test_random_edits_additions_deletions_and_renames(corpus):
    chance = Random(0)
    for step in range(12):
        victim = chance.choice(sorted(corpus.glob("app/C*.java")))
        if step % 4 == 0:
            victim.write_text("\n" * step + java(victim.stem, *chance.choices(BODIES, k=2)))
        elif step % 4 == 1:
            write(corpus, {f"app/New{step}.java": java(f"New{step}", BODIES[0])})
        elif step % 4 == 2:
            victim.unlink()
        else:
            victim.rename(victim.with_name(f"Moved{step}.java"))
        assert uses(READ_LINE, corpus) == lines_with_the_call(corpus)
        if chance.random() < 0.6:
            assert calls(READ_LINE, corpus) == lines_with_the_call(corpus)


def test_an_edit_that_keeps_size_and_time(corpus):
    path = write(corpus, {"app/Same.java": java("Same", "in.readLine();")}) / "app/Same.java"
    index(corpus)
    assert ("app/Same.java", 5) in uses(READ_LINE, corpus)
    before = path.stat()
    path.write_text(java("Same", "in.toString();"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert ("app/Same.java", 5) not in uses(READ_LINE, corpus) + calls(READ_LINE, corpus)


@pytest.mark.parametrize("is_indexed", [False, True])
@pytest.mark.parametrize(
    ("files", "before", "after", "change"),
    [
        (
            {"app/Use.java": java("Use", "Source.open().readLine();"), "app/Source.java": SOURCE},
            READ_LINE,
            "DataInput.readLine",
            ("app/Source.java", "BufferedReader", "DataInput"),
        ),
        (
            {
                "use.py": "from source import make\nmake().close()\n",
                "source.py": "import io\ndef make() -> io.StringIO: ...",
            },
            "StringIO.close",
            "BytesIO.close",
            ("source.py", "StringIO", "BytesIO"),
        ),
    ],
)
def test_a_declaration_changes_in_another_file(tmp_path, is_indexed, files, before, after, change):
    corpus = write(tmp_path, files)
    find = (lambda api: uses(api, corpus) and calls(api, corpus)) if is_indexed else (lambda api: uses(api, corpus))
    assert (len(find(before)), find(after)) == (1, [])
    path, old, new = change
    write(corpus, {path: files[path].replace(old, new)})
    assert (find(before), len(find(after))) == ([], 1)


def test_only_changed_content_is_parsed_again(corpus):
    assert index(corpus)["java"].resolved == 25
    (corpus / "app/C1.java").touch()
    write(corpus, {"app/C2.java": java("C2", BODIES[0])})
    assert [outcome.resolved for outcome in index(corpus).values()] == [1, 0]


def edit_before_examples(monkeypatch, corpus, times):
    site, edits = UseReader.occurrence, iter(range(times))

    def editing(search, usage):
        if next(edits, None) is not None:
            path = corpus / usage.file.path
            path.write_text("\n" + path.read_text())
        return site(search, usage)

    monkeypatch.setattr(UseReader, "occurrence", editing)


def test_a_file_that_changes_between_scan_and_example(corpus, monkeypatch):
    edit_before_examples(monkeypatch, corpus, 1)
    assert uses(READ_LINE, corpus) == lines_with_the_call(corpus)


def test_files_that_never_stop_changing(corpus, monkeypatch):
    edit_before_examples(monkeypatch, corpus, 100)
    with pytest.raises(apimine.ApimineError, match="keeps changing"):
        uses(READ_LINE, corpus)


@pytest.mark.usefixtures("no_defaults")
def test_removing_a_corpus_deletes_its_cache(corpus):
    assert run("corpus", "add", corpus)[0] == run("index")[0] == 0
    assert cache_files()
    assert run("corpus", "remove", "corpus")[0] == 0
    assert cache_files() == []
    assert (corpus / "app/C0.java").exists()


def cached_text():
    """All that the cache's files hold, unpacked."""
    values = []
    for file in cache_files():
        with closing(sqlite3.connect(file)) as connection:
            values += [zlib.decompress(value) for (value,) in connection.execute("SELECT value FROM cache")]
    return b"".join(values)


@pytest.mark.parametrize("name", ["a-first", "z-last"])
@pytest.mark.usefixtures("no_defaults")
def test_removing_a_corpus_deletes_its_code_from_answers_shared_with_others(corpus, tmp_path, name):
    code = 'import shlex\ndef f(x):\n    """Quotes a word."""\n    return shlex.quote(x + "confidential")\n'
    assert run("corpus", "add", corpus, write(tmp_path / name, {"private.py": code}))[0] == run("index")[0] == 0
    for command in (
        ["shlex.quote"],
        ["search", "quote a word"],
        ["site", "shlex", "--min-uses", 1, "-o", tmp_path / "s"],
    ):
        assert run(*command, "-j", 1)[0] == 0
    assert b"confidential" in cached_text()
    of_older_version = Store(str(corpus)).path.with_name("index-0-0.sqlite")
    shutil.copy(Store(*(each.location for each in Scope().corpora)).path, of_older_version)
    assert run("corpus", "remove", name)[0] == 0
    assert b"confidential" not in cached_text()
    assert b"private.py" not in cached_text()


@pytest.mark.usefixtures("no_defaults")
def test_updating_a_corpus_deletes_the_cache_of_its_old_download(corpus, tool):
    tool("git")
    commit(corpus, {})
    assert run("corpus", "add", corpus.as_uri())[0] == run("index")[0] == run("corpus", "update")[0] == 0
    assert cache_files()
    commit(corpus, {"New.java": ""})
    assert run("corpus", "update")[0] == 0
    assert cache_files() == []


def test_a_cache_that_is_long_unused_goes(corpus):
    index(corpus / "app")
    (old,) = cache_files()
    index(corpus / "tools")
    assert old.exists()
    os.utime(old, (time.time() - 40 * 86_400,) * 2)
    index(corpus)
    assert (old.exists(), len(cache_files())) == (False, 3)


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_edit_to_an_imported_module_outside_the_corpora(tmp_path, jobs):
    module = "env/lib/python3.11/site-packages/lib/__init__.py"
    library = "class A:\n    def go(self): ...\nclass B:\n    def go(self): ...\ndef make() -> {}: ...\n"
    client = "import lib\nlib.make().go()\n#" + "." * 2000  # a batch of its own
    write(
        tmp_path,
        {
            "env/pyvenv.cfg": "home = base\nversion = 3.11.0",
            "env/bin/python": "",
            "code/a.py": client,
            "code/b.py": client,
        },
    )
    options = "-c", tmp_path / "code", "--python", tmp_path / "env", "-j", jobs
    for made, status in (("A", 0), ("B", 1)):
        write(tmp_path, {module: library.format(made)})
        outcome = run("lib.A.go", *options)
        assert outcome[0] == status, outcome
        assert run("calls", "lib.A.go", *options)[0] == status
        assert run("site", "lib.A", "--min-uses", 1, "-o", tmp_path / "site", *options)[0] == status
