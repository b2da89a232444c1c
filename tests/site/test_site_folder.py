import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from sites import PUT, apimine, contents, java_corpus, write

from apimine.errors import ApimineError
from apimine.site.addresses import api_path
from apimine.site.folder import MANIFEST, Folder

OLD = [("index.html", b"old"), ("a/b/gone.html", b"gone"), ("same.css", b"same")]
NEW = [("index.html", b"new"), ("c/added.html", b"added"), ("same.css", b"same")]


@pytest.fixture
def site(project):
    Folder(project / "site").write(OLD)
    return project / "site"


def test_only_its_own_files_change(site):
    write(site, {"CNAME": "docs.example", "a/mine.txt": "mine"})
    untouched = (site / "same.css").stat().st_ino
    assert Folder(site).write(NEW) == (2, 1, 1)
    assert contents(site).keys() == {MANIFEST, "CNAME", "a/mine.txt", *dict(NEW)}
    assert not (site / "a/b").exists()
    assert (site / "same.css").stat().st_ino == untouched


def test_a_dropped_file_that_was_edited_moves_out_of_the_site(site, private_home, caplog):
    write(site, {"a/b/gone.html": "edited"})
    assert Folder(site).write(NEW).removed == 1
    assert contents(site).keys() == {MANIFEST, *dict(NEW)}
    [copy] = private_home.rglob("gone.html")
    assert copy.read_text() == "edited"
    assert f"to {copy.parents[2]}" in caplog.text


def test_a_foreign_folder_is_refused(project):
    write(project / "docs", {"notes.txt": "mine"})
    with pytest.raises(ApimineError, match="not empty"):
        Folder(project / "docs")


@pytest.mark.parametrize("obstacle", ["c/added.html", "c", "c/added.html/inner", "link"])
def test_nothing_foreign_is_overwritten(site, project, obstacle):
    if obstacle == "link":
        (site / "c").symlink_to(write(project / "outside", {"x": ""}))
    else:
        write(site, {obstacle: "mine"})
    before = contents(project)
    with pytest.raises(ApimineError, match="in the way"):
        Folder(site).write(NEW)
    assert contents(project) == before


def test_a_manifest_cannot_point_outside(site, project):
    write(project, {"precious": "gone"})
    manifest = json.loads((site / MANIFEST).read_text())
    for name in ("../precious", str(project / "precious"), "a/../../precious"):
        manifest["files"][name] = manifest["files"]["a/b/gone.html"]
    write(site, {MANIFEST: json.dumps(manifest)})
    Folder(site).write(NEW)
    assert (project / "precious").exists()


@pytest.mark.parametrize(("text", "message"), [("[", "damaged"), ('{"version": 9}', "newer")])
def test_an_unreadable_manifest(site, text, message):
    write(site, {MANIFEST: text})
    with pytest.raises(ApimineError, match=message):
        Folder(site)


def test_an_interrupted_build_leaves_the_old_site(site):
    def interrupted():
        yield from NEW
        raise KeyboardInterrupt

    before = contents(site)
    with pytest.raises(KeyboardInterrupt):
        Folder(site).write(interrupted())
    assert contents(site) == before


def test_an_interruption_during_the_swap_waits_for_its_end(site, monkeypatch):
    real = Path.replace
    monkeypatch.setattr(Path, "replace", lambda *paths: signal.raise_signal(signal.SIGINT) or real(*paths))
    with pytest.raises(KeyboardInterrupt):
        Folder(site).write(NEW)
    assert contents(site).keys() == {MANIFEST, *dict(NEW)}
    assert Folder(site).is_intact()


@pytest.mark.parametrize("moves", [0, 2, 3])
def test_the_run_after_a_killed_one_cleans_up(site, project, moves):
    script = f"""
import os, pathlib
from apimine.site.folder import Folder
real, left = pathlib.Path.replace, iter(range({moves}))
pathlib.Path.replace = lambda *paths: os._exit(9) if next(left, None) is None else real(*paths)
Folder(pathlib.Path("site")).write({NEW})
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    assert (site / "index.html").read_bytes() == (b"new" if moves else b"old")
    Folder(site).write(OLD[:1])
    assert contents(site).keys() == {MANIFEST, "index.html"}


def test_two_builds_do_not_write_at_once(site):
    def meanwhile():
        with pytest.raises(ApimineError, match="another apimine"):
            Folder(site).write(OLD)
        yield from NEW

    assert Folder(site).write(meanwhile()).written == 2


def test_the_same_bytes_wherever_and_however_it_is_built(corpus, project):
    arguments = ["site", "acme", "java", "-f", "html", "-f", "markdown", "-f", "json"]
    apimine(*arguments, "-c", corpus, "-o", "first")
    environment = {**os.environ, "PYTHONHASHSEED": "7", "APIMINE_HOME": str(project / "home")}
    elsewhere = java_corpus(project.with_name(project.name + "-other") / "code")
    command = [sys.executable, "-m", "apimine", *arguments, "-c", elsewhere, "-o", "second", "-j", "2"]
    subprocess.run(command, env=environment, check=True)
    assert contents(project / "first") == contents(project / "second")


def test_a_rebuild_repairs_a_damaged_site(corpus, project):
    apimine("site", "acme", "-c", corpus, "-o", "site")
    before = contents(project / "site")
    (project / "site/index.html").unlink()
    write(project / "site", {api_path(PUT): "damaged"})
    assert "2 files written" in apimine("site", "acme", "-c", corpus, "-o", "site").stdout
    assert contents(project / "site") == before


def test_templates_can_be_overridden(corpus, project):
    def build():
        apimine("site", "acme", "-c", corpus, "-o", "site", "--templates", "own")
        return (project / "site" / api_path(PUT)).read_text()

    layout = '{% extends "default/layout.html" %}{% block footer %}Ask WHO about {{ site.title }}{% endblock %}'
    write(project / "own", {"layout.html": layout.replace("WHO", "us"), "extra.css": "\ufeff:root { --accent: teal; }"})
    assert "<footer>Ask us about acme examples</footer>" in build()
    assert "\n:root { --accent: teal" in (project / "site/static/site.css").read_text()
    write(project / "own", {"layout.html": layout.replace("WHO", "them")})
    assert "Ask them" in build()
    before = contents(project / "site")
    mistakes = {
        "\n{% if %}": "layout.html, line 2",
        "\n\n{{ nothing }}": "layout.html, line 3: .*'nothing' is undefined",
        '{% extends "site/layout.html" %}': "layout.html, line 1: .*uses itself",
    }
    for mistake, message in mistakes.items():
        write(project / "own", {"layout.html": mistake})
        with pytest.raises(ApimineError, match=message):
            build()
    (project / "own/extra.css").write_bytes("/* café */".encode("latin-1"))
    with pytest.raises(ApimineError, match=r"extra\.css: it must be saved as UTF-8"):
        build()
    assert contents(project / "site") == before
