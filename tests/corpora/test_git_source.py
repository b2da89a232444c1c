import os
import stat
from pathlib import Path

import pytest
from corpora.storing import add, stored, update
from corpora.trees import MIT, commit, contents, git, write

from apimine.corpora import manage, store
from apimine.corpora.base import CorpusError, Provenance
from apimine.corpora.sources import git as git_source
from apimine.corpora.sources.base import Progress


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
    assert contents(stored()[0]) == {"A.java": "2"}
    assert update() == ["updated"]
    assert contents(stored()[0]) == {"A.java": "3"}
    assert len(os.listdir(store.downloads())) == 1
    root.rename(root.with_name("moved"))
    with pytest.raises(CorpusError, match="git repository"):
        update()
    assert contents(stored()[0]) == {"A.java": "3"}
    manage.remove(["shop"], Progress())
    assert os.listdir(store.downloads()) == []


@pytest.mark.parametrize("ref", ["tag", "commit", "abbreviated"])
def test_git_refs(upstream, ref):
    root, first, _ = upstream
    assert add(root.as_uri() + "#" + {"tag": "v1", "commit": first, "abbreviated": first[:8]}[ref]).revision == first
    assert update() == ["unchanged"]
    assert contents(stored()[0]) == {"A.java": "1"}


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
    assert stored()[0].provenance("A.java").revision == revision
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
    (corpus,) = stored()
    link = f"https://github.com/acme/shop/blob/{revision}/A.java#L{{line}}"
    assert corpus.provenance("A.java") == Provenance("shop", revision, "MIT", link)
    assert "private text" not in contents(corpus).values()
    assert not marker.exists()
    assert not (tmp_path / "users-own").exists()


def test_a_huge_tree_is_refused(upstream, monkeypatch):
    monkeypatch.setattr(git_source, "MAX_ARCHIVE_ENTRIES", 1)
    with pytest.raises(CorpusError, match="limit"):
        add(upstream[0].as_uri())
