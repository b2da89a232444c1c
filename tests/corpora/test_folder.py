import os
import random

import pytest
from corpora.trees import JAVA, PYTHON, commit, contents, git, paths, tarred, write, zipped

from apimine.corpora.base import CorpusError
from apimine.corpora.limits import MAX_FILE
from apimine.corpora.links import LEADS_OUT
from apimine.corpora.local import open_corpus


def test_lists_by_suffix_in_any_case_and_sorted(tmp_path):
    write(tmp_path, {"b/B.JAVA": "b", "a.java": "a", "a/Z.java": "z", "c.py": "", "d.java/E.java": "e"})
    assert list(contents(open_corpus(tmp_path))) == ["a.java", "a/Z.java", "b/B.JAVA", "d.java/E.java"]


@pytest.mark.parametrize("seed", range(8))
def test_ignores_what_git_ignores(tmp_path, tool, seed):
    tool("git")
    generator = random.Random(seed)
    folders = ["", "a/", "b/", "a/a/", "a/b/", "b/a/", "a/b/a/"]
    write(tmp_path, {folder + name: "" for folder in folders for name in ("x.java", "y.java", "a.java")})
    git(tmp_path, "init", "-q")
    if seed % 2:
        git(tmp_path, "add", *generator.sample([folder + "x.java" for folder in folders], 3))
    patterns = [
        "a",
        "a/",
        "/a",
        "b/",
        "*.java",
        "x.*",
        "a/*",
        "a/**",
        "**/b",
        "a/**/x.java",
        "*",
        "*/",
        "/*",
        "[xy].java",
    ]
    patterns += ["a/b", "b/*/", "# x.java", "x.java ", "?.java/", "**/", "a/**/", "[", "\\", "/"]
    for _ in range(25):
        for file in (".gitignore", "a/.gitignore", "a/b/.gitignore", ".git/info/exclude"):
            lines = [generator.choice(["", "!"]) + generator.choice(patterns) for _ in range(generator.randint(0, 3))]
            write(tmp_path, {file: generator.choice(["\n", "\r\n"]).join(lines)})
        kept = git(tmp_path, "ls-files", "--cached", "--others", "--exclude-standard").splitlines()
        assert paths(open_corpus(tmp_path)) == sorted(path for path in kept if path.endswith(".java"))


@pytest.mark.parametrize("layout", ["plain", "index version 4", "split index", "sparse index", "worktree", "sha256"])
def test_committed_files_are_read_even_if_ignored(tmp_path, tool, layout):
    tool("git")
    root = tmp_path / "shop"
    git(tmp_path, "init", "-q", "--object-format=" + ("sha256" if layout == "sha256" else "sha1"), root)
    kept = ["src/Gen.java", "src/build/Año.java", "src/build/deep/B.java", "src/build-tools/C.java"]
    commit(root, dict.fromkeys(kept, ""))
    revision = commit(root, {".gitignore": "build\nGen*\n"})
    if layout == "worktree":
        git(root, "worktree", "add", "-q", root := tmp_path / "other")
    elif layout == "sparse index":
        revision = commit(root, {"absent/D.java": ""})
        git(root, "sparse-checkout", "set", "--sparse-index", "src", "build")
    elif "index" in layout:
        git(root, "update-index", "--split-index" if layout == "split index" else "--index-version=4")
    write(root, dict.fromkeys(["build/Out.java", "src/build/Out.java", "src/Generated.java"], ""))
    assert paths(open_corpus(root)) == sorted(kept)
    assert paths(open_corpus(root / "src")) == sorted(path.removeprefix("src/") for path in kept)
    assert paths(named := open_corpus(root / "src/build")) == ["Año.java", "Out.java", "deep/B.java"]
    assert named.provenance("Año.java").revision == revision
    git(root, "add", "-f", "build")
    assert paths(open_corpus(root)) == sorted([*kept, "build/Out.java"])


def test_a_named_folder_is_searched_whole_under_a_checkout_that_ignores_everything(tmp_path, tool):
    tool("git")
    commit(tmp_path, {"work/notes.txt": ""})
    assert paths(open_corpus(write(tmp_path, {".gitignore": "*", "work/src/A.java": ""}) / "work")) == ["src/A.java"]


def test_without_git_the_ignored_files_are_reported(tmp_path, tool, monkeypatch):
    tool("git")
    root = tmp_path / "shop"
    commit(root, {"A.java": "", "build/B.java": ""})
    monkeypatch.setenv("PATH", "")
    assert open_corpus(root).listing(*JAVA).problems == []
    entries, (problem,) = open_corpus(write(root, {".gitignore": "build"})).listing(*JAVA)
    assert (len(entries), problem.source) == (1, "the ignored files of shop")


def test_outside_a_checkout_an_ignored_package_is_read_but_not_build_output(tmp_path):
    packages = ["src/acme/target/Aim.java", "src/build/__init__.py", "src/build/env.py"]
    output = ["build/lib/acme/__init__.py", "target/generated-sources/acme/Made.java"]
    corpus = open_corpus(write(tmp_path, {".gitignore": "build/\ntarget/"} | dict.fromkeys(packages + output, "")))
    assert paths(corpus) + paths(corpus, PYTHON) == packages


@pytest.mark.parametrize("name", ["folder", "a.zip", "a.tgz"])
def test_jupyters_copies_are_skipped_and_plots_do_not_count_as_code(tmp_path, name):
    files = {
        ".ipynb_checkpoints/a-checkpoint.ipynb": "",
        "x/.virtual_documents/a.py": "",
        "x/.ipynb_checkpoints/b.py": "",
    }
    files |= dict.fromkeys(["a.ipynb", "big.py"], b"x" * (MAX_FILE + 1))
    pack = {"a.zip": zipped, "a.tgz": tarred}.get(name)
    write(*((tmp_path, {name: pack(files)}) if pack else (tmp_path / name, files)))
    corpus = open_corpus(tmp_path / name)
    entries, problems = corpus.listing("python", (".py", ".ipynb"))
    assert ([entry.path for entry in entries], [problem.source for problem in problems]) == (["a.ipynb"], ["big.py"])
    assert corpus.read("a.ipynb") == files["a.ipynb"]


@pytest.mark.parametrize("mark", [".git/HEAD", ".hg/store", "pom.xml"])
@pytest.mark.parametrize("opened", ["farm/shop", "farm", "shelf"])
def test_a_link_out_of_a_project_is_named_and_not_followed(tmp_path, mark, opened):
    shop = write(tmp_path / "farm/shop", {mark: "", "src/A.java": ""})
    private = write(tmp_path / "private", {"P.java": "", "deep/Q.java": ""})
    links = {"File.java": private / "P.java", "src/dir": "../../../private", "Chain.java": "hop", "hop": "File.java"}
    for link, target in (links | {"Alias.java": "src/A.java"}).items():
        (shop / link).symlink_to(target)
    (write(tmp_path / "shelf", {"notes.txt": ""}) / "shop").symlink_to(shop)
    entries, problems = open_corpus(tmp_path / opened).listing(*JAVA)
    prefix = "" if opened == "farm/shop" else "shop/"
    assert [entry.path for entry in entries] == [prefix + "src/A.java"]
    assert problems == [(prefix + link, LEADS_OUT) for link in ("Chain.java", "File.java", "src/dir")]


def test_a_link_may_leave_the_corpus_if_it_stays_in_the_checkout(tmp_path):
    shop = write(tmp_path / "shop", {".git/HEAD": "", "src/A.java": "", "lib/B.java": "", "../private/P.java": ""})
    (shop / "src/lib").symlink_to("../lib")
    (shop / "lib/out").symlink_to("../../private")
    entries, problems = open_corpus(shop / "src").listing(*JAVA)
    assert ([entry.path for entry in entries], problems) == (["A.java", "lib/B.java"], [("lib/out", LEADS_OUT)])


def test_a_parents_rules_apply_unless_they_ignore_the_named_folder(tmp_path):
    files = ["src/A.java", "src/gen/B.java", "out/C.java", "out/gen/D.java"]
    write(tmp_path, {".git/HEAD": "", ".gitignore": "gen/\nout/", **dict.fromkeys(files, "")})
    assert paths(open_corpus(tmp_path / "src")) == ["A.java"]
    assert paths(open_corpus(tmp_path / "out")) == ["C.java", "gen/D.java"]


def test_skips_what_is_not_the_users_code(tmp_path):
    marks = [".hg/x", "env/pyvenv.cfg", "conda/conda-meta/x", "fixtures/.apimine-ignore", "apimine/__init__.py"]
    files = dict.fromkeys([*marks, "apimine/corpora/x", "env/.gitignore"], "*")
    write(tmp_path, files | {f"{mark.split('/')[0]}/A.java": "" for mark in marks} | {"A.java": ""})
    assert paths(open_corpus(tmp_path)) == ["A.java"]
    assert paths(open_corpus(tmp_path / "fixtures")) == paths(open_corpus(tmp_path / "env")) == ["A.java"]


def test_links_loops_and_pipes(tmp_path):
    write(tmp_path, {"root/z/A.java": "", "beside/B.java": "", "neighbour/C.java": ""})
    root = tmp_path / "root"
    links = {"a": "z", "z/loop": "..", "up": "..", "Alias.java": "z/A.java", "Self.java": "Self.java"}
    for link, target in (links | {"one": "../beside", "two": "../beside", "../beside/back": "../root"}).items():
        (root / link).symlink_to(target)
    for name in ("Pipe.java", ".gitignore", "LICENSE"):
        os.mkfifo(root / name)
    corpus = open_corpus(root)
    assert paths(corpus) == ["one/B.java", "z/A.java"]
    assert [problem.source for problem in corpus.listing(*JAVA).problems] == ["Pipe.java", "Self.java"]
    assert corpus.provenance("z/A.java").licence is None
    with pytest.raises(CorpusError, match="regular file"):
        corpus.read("Pipe.java")
    with pytest.raises(CorpusError, match="regular file"):
        open_corpus(root / "Pipe.java")


def test_an_undecodable_name(tmp_path):
    write(tmp_path, {os.fsdecode(b"d\xff/caf\xe9.java"): "x"})
    assert contents(open_corpus(tmp_path)) == {"d\\xff/caf\\xe9.java": "x"}


def test_a_huge_file_is_reported(tmp_path):
    write(tmp_path, {"A.java": "", "Big.java": ""})
    os.truncate(tmp_path / "Big.java", MAX_FILE + 1)
    for root, kept in ((tmp_path, 1), (tmp_path / "Big.java", 0)):
        entries, (problem,) = open_corpus(root).listing(*JAVA)
        assert (len(entries), problem.source) == (kept, "Big.java")


@pytest.mark.parametrize("opened", ["", "A.java"])
def test_an_edit_that_keeps_size_and_time_is_seen(tmp_path, opened):
    file = write(tmp_path, {"A.java": "0"}) / "A.java"
    corpus, stamps, prints = open_corpus(tmp_path / opened), set(), set()
    for text in "1234":
        file.write_text(text)
        os.utime(file, ns=(1, 1))
        stamps.add(corpus.listing(*JAVA).entries[0].stamp)
        prints |= {corpus.fingerprint(*JAVA), corpus.fingerprint(*JAVA)}
    assert len(stamps) == len(prints) == 4


@pytest.mark.parametrize("opened", ["", "src", "src/A.java"])
def test_the_fingerprint_follows_provenance_but_not_other_files(tmp_path, tool, opened):
    tool("git")
    commit(tmp_path, {"src/A.java": ""})
    corpus = open_corpus(tmp_path / opened)
    prints = [corpus.fingerprint(*JAVA)]
    write(tmp_path, {"src/notes.txt": ""})
    assert corpus.fingerprint(*JAVA) == prints[0]
    for change in (
        lambda: write(tmp_path, {"LICENSE": "x"}),
        lambda: commit(tmp_path, {}),
        lambda: git(tmp_path, "remote", "add", "origin", "https://github.com/a/b"),
    ):
        change()
        prints.append(corpus.fingerprint(*JAVA))
    assert len(set(prints)) == 4


@pytest.mark.parametrize("name", ["", "absent", "a\0b", "code.7z"])
def test_what_cannot_be_opened_is_refused(tmp_path, monkeypatch, name):
    monkeypatch.chdir(write(tmp_path, {"code.7z": ""}))
    with pytest.raises(CorpusError, match="corpus"):
        open_corpus(name)
