import os
import shutil

import pytest

import apimine
from apimine.corpora.local import open_corpus
from apimine.languages import LANGUAGES

FILES = {
    "bin/env": b"#!/usr/bin/env python3\nimport os\nos.getcwd()\n",
    "bin/venv": b"#! /opt/venv/bin/python3.12 -u\r\n",
    "bin/wheel": b"#!python\n",
    "bin/uv": b"#!/usr/bin/env -S uv run --script\n",
    "bin/page.cgi": b"#!/usr/bin/pypy3\n",
    "bin/tool": b"#!/usr/bin/env -S java --source 21\nclass Tool { void main() { Math.abs(1); } }\n",
    "bin/shell": b"#!/bin/sh\npython a.py\n",
    "bin/other": b"#!/opt/python/bin/perl\n",
    "bin/notes.txt": b"#!/usr/bin/python\n",
    "bin/binary": b"\x7fELF python",
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "app/bin").mkdir(parents=True)
    for path, content in FILES.items():
        (tmp_path / "app" / path).write_bytes(content)
    return tmp_path / "app"


@pytest.mark.parametrize("kind", ["folder", "zip", "gztar"])
def test_scripts_are_listed_by_their_shebang(folder, kind):
    corpus = open_corpus(folder if kind == "folder" else shutil.make_archive(str(folder), kind, folder))
    suffixes = {name: row.suffixes for name, row in LANGUAGES.items()}
    survey = corpus.survey(suffixes)
    expected = {"java": ["bin/tool"], "python": ["bin/env", "bin/page.cgi", "bin/uv", "bin/venv", "bin/wheel"]}
    for language, paths in expected.items():
        for listing in (survey.listing(language), corpus.listing(language, suffixes[language])):
            assert ([entry.path for entry in listing.entries], listing.problems) == (paths, [])


@pytest.mark.parametrize(("api", "script"), [("os.getcwd", "bin/env"), ("Math.abs", "bin/tool")])
def test_scripts_are_mined(folder, api, script):
    if hasattr(os, "mkfifo"):
        os.mkfifo(folder / "pipe")
    assert [apimine.mine(api, corpus, jobs=1).uses for corpus in (folder, folder / script)] == [1, 1]
