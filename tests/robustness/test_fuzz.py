"""Mutated source passes through both front ends, the example writer and the commands without an exception."""

import json
from contextlib import nullcontext, suppress
from pathlib import Path
from random import Random

import pytest
from robustness.fuzzing import exercise, in_process, mutated

from apimine.errors import ApimineError
from apimine.index.view import View

ROOT = Path(__file__).parents[2]
SOURCES = {
    "java": sorted([*ROOT.glob("corpora/sample/*/*.java"), *ROOT.glob("tests/java/fixtures/shop/*.java")]),
    "python": sorted(ROOT.glob("corpora/*.py")),
}


@pytest.mark.parametrize("language", SOURCES)
def test_mutated_files(tmp_path, language):
    random = Random(0)
    for source in random.sample(SOURCES[language], 12):
        (tmp_path / source.name).write_bytes(mutated(source.read_bytes(), random))
    assert exercise(tmp_path, random, most=5) > 20


@pytest.mark.parametrize("language", SOURCES)
def test_mutated_snippets(tmp_path, language):
    random, snippets = Random(1), []
    for source in random.choices(SOURCES[language], k=40):
        lines = mutated(source.read_bytes(), random).decode(errors="replace").splitlines()
        start = random.randrange(len(lines) + 1)
        snippets.append(json.dumps({"language": language, "code": "\n".join(lines[start : start + 25])}))
    (tmp_path / "snippets.jsonl").write_text("\n".join(snippets))
    assert exercise(tmp_path / "snippets.jsonl", random, most=3) > 10


@pytest.mark.parametrize("language", SOURCES)
def test_commands_on_mutated_files(tmp_path, monkeypatch, language):
    monkeypatch.setattr(View, "attempt", lambda view, file: nullcontext())  # which would hide a fault
    random, paths, snippets = Random(2), [], []
    (folder := tmp_path / "code").mkdir()
    for at, source in enumerate(sorted(SOURCES[language], key=lambda path: path.stat().st_size)[8:12] * 2):
        paths.append(folder / f"m{at}{source.suffix}")
        paths[-1].write_bytes(code := mutated(source.read_bytes(), random))
        snippets.append({"id": at, "language": language, "group": at % 4, "code": code[-900:].decode(errors="replace")})
    (tmp_path / "s.jsonl").write_text("\n".join(map(json.dumps, snippets)))
    options = "-c", folder, "-c", tmp_path / "s.jsonl", "-j", 1
    answered = 0
    for arguments in (
        *[("compare", *pair) for pair in zip(paths[:4], paths[4:], strict=True)],
        ("similar", paths[0], *options),
        ("similar", paths[1], "--by", "description", *options),
        ("clones", *options),
        ("clones", "--method", "tokens", *options),
        ("search", "get the path of a file", *options),
        ("search", "get the path of a file", "--functions", *options),
        ("eval", "clones", tmp_path / "s.jsonl", "--held-out", 1),
    ):
        with suppress(ApimineError):
            answered += bool(in_process(*arguments, "-f", random.choice(["text", "json", "html"])))
    assert answered > 7
