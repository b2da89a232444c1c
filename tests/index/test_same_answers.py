"""The answer depends on the code alone: not on the index, the workers, the order of files or their encoding."""

import signal
import subprocess
import sys
import zipfile
from random import Random

import pytest
from index.support import READ_LINE, clear_cache, index, java, places, project, run, show, uses, write

import apimine
from apimine.index import scanning
from apimine.index.executor import Executor
from apimine.index.view import View


@pytest.mark.parametrize("api", [READ_LINE, "BufferedReader", "Reader.read", "json.dumps"])
def test_with_and_without_an_index(corpus, api):
    plain = show(api, corpus)
    clear_cache()
    index(corpus)
    assert show(api, corpus) == plain
    assert show(api, corpus) == plain


def test_the_index_spares_reading_files_without_the_word(corpus, monkeypatch):
    write(corpus, {"app/Idle.java": java("Idle", "in.close();")})
    index(corpus)
    read, raw = set(), View.raw
    monkeypatch.setattr(View, "raw", lambda view, file: read.add(file.path) or raw(view, file))
    assert uses(READ_LINE, corpus)
    assert "app/C0.java" in read
    assert "app/Idle.java" not in read


@pytest.mark.parametrize("api", [READ_LINE, "BufferedReader.raed"])
def test_a_repeated_question_is_not_mined_again(corpus, api, monkeypatch):
    first = uses(api, corpus)
    monkeypatch.setattr(View, "__init__", None)
    assert uses(api, corpus) == first


@pytest.mark.parametrize(("jobs", "method", "seed"), [(1, "fork", 1), (3, "fork", 2), (2, "spawn", 3)])
def test_any_workers_and_hash_seed(corpus, expected, jobs, method, seed):
    options = {"START_METHOD": method, "PYTHONHASHSEED": seed}
    if jobs > 1:
        assert run("index", "-c", corpus, "-j", jobs, **options)[0] == 0
    assert run(READ_LINE, "-c", corpus, "-f", "json", "-j", jobs, **options) == (0, expected, "")


def test_any_order_of_files_and_corpora(tmp_path):
    answers = set()
    for seed in range(3):
        files = list(project().items())
        Random(seed).shuffle(files)
        with zipfile.ZipFile(tmp_path / "code.zip", "w") as archive:
            for path, text in files:
                archive.writestr(path, text)
        answers.add(show(READ_LINE, tmp_path / "code.zip"))
    assert len(answers) == 1
    corpora = [tmp_path / "code.zip", write(tmp_path / "more", {"More.java": java("More", "in.readLine();")})]
    assert apimine.mine(READ_LINE, corpora).patterns == apimine.mine(READ_LINE, corpora[::-1]).patterns


JAVA = """import java.io.*;
// Lit la première ligne du fichier, déjà ouvert à côté.
class Café {
  String entête(BufferedReader entrée) throws IOException {
    String début = "été: " + entrée.readLine();
    return début.trim();
  }
}
"""
PYTHON = """import json
# Écrit les données du café, déjà vérifiées à côté.
def écrire(données):
    début = "été: " + json.dumps(données)
    return début.strip()
"""


@pytest.mark.parametrize(("name", "text", "api"), [("Cafe.java", JAVA, READ_LINE), ("cafe.py", PYTHON, "json.dumps")])
def test_any_encoding(tmp_path, name, text, api):
    corpus = write(tmp_path / "corpus", {name: text})
    plain = show(api, corpus)
    assert "d\\u00e9but" in plain or "début" in plain
    versions = [text.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-be", "latin-1")]
    for content in (*versions, text.replace("\n", "\r\n").encode()):
        write(corpus, {name: content})
        assert show(api, corpus) == plain
        clear_cache()
        index(corpus)
        assert show(api, corpus) == plain


@pytest.mark.heavy
def test_a_dask_cluster_that_loses_a_worker(corpus, expected, monkeypatch):
    import distributed

    monkeypatch.setattr(scanning, "_SCAN_BYTES", 1)
    monkeypatch.setattr(scanning, "_PARSE_BYTES", 1)
    options = {"n_workers": 0, "host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        address = cluster.scheduler_address
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--no-nanny", "--no-dashboard"]
        workers = [subprocess.Popen([*command, "--host=127.0.0.1", "--nthreads=2"]) for _ in range(2)]
        local_map = Executor.map

        def killing(executor, *arguments, **options):
            for result in local_map(executor, *arguments, **options):
                workers[0].kill()
                yield result

        try:
            client.wait_for_workers(2, timeout=60)
            monkeypatch.setattr(Executor, "map", killing)
            monkeypatch.setattr("apimine.index.uses.build", None)  # so that only the workers can do it
            assert show(READ_LINE, corpus, scheduler=address) == expected
            assert workers[0].wait() == -signal.SIGKILL
            assert run("index", "-c", corpus, "--scheduler", address)[0] == 0
            assert index(corpus)["java"].resolved == 0
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_overlapping_corpora_count_a_file_once(corpus):
    whole = apimine.mine(READ_LINE, corpus)
    for corpora in ([corpus, corpus / "app"], [corpus / "app/C0.java", corpus / "app", corpus]):
        answer = apimine.mine(READ_LINE, corpora)
        assert (places(answer), answer.left_out) == (places(whole), whole.left_out)
