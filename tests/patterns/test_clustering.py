import json
import math
import random

import cupy_stand_in
import networkx as nx
import pytest

import apimine
from apimine.evaluation.methods import METHODS
from apimine.kernels import DeviceError, GraphBatch, shortest_path

USAGES = {
    "characters": "int {c}; while (({c} = {r}.read()) != -1) {{ {noise} out.write({c}); }}",
    "buffer": "char[] {c} = new char[{n}]; int n; while ((n = {r}.read({c})) > 0) {{ sb.append({c}, 0, n); }} {noise}",
    "peek": "{noise} if ({r}.read() == '#') {{ {r}.skip({n}); }}",
}


def snippets(path, counts, seed=0):
    chance = random.Random(seed)
    rows = []
    for usage, count in counts.items():
        for number in range(count):
            names = {"r": f"r{chance.randrange(99)}", "c": f"c{chance.randrange(99)}", "n": chance.randrange(2, 99)}
            body = USAGES[usage].format(**names, noise=f"own{chance.randrange(999)}();" * chance.randrange(3))
            code = f"void m(FileReader {names['r']}, Writer out, StringBuilder sb) {{ {body} }}"
            rows.append({"id": f"{usage}-{number}", "language": "java", "code": code})
    chance.shuffle(rows)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def kinds(pattern):
    return {member.source.partition("-")[0] for member in pattern.members}


@pytest.mark.parametrize("seed", range(3))
def test_planted_usages_come_back_largest_first(tmp_path, seed):
    corpus = snippets(tmp_path / "uses.jsonl", {"buffer": 12, "characters": 20, "peek": 5}, seed)
    answer = apimine.mine("FileReader.read", corpus)
    assert [(kinds(pattern), pattern.size) for pattern in answer.patterns] == [
        ({"characters"}, 20),
        ({"buffer"}, 12),
        ({"peek"}, 5),
    ]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("counts", [{"peek": 1}, {"buffer": 6}, {"buffer": 9, "characters": 9, "peek": 1}])
def test_every_use_stands_once(tmp_path, method, counts):
    answer = apimine.mine("FileReader.read", snippets(tmp_path / "uses.jsonl", counts), method=method)
    places = [*answer.uncommon, *(member for pattern in answer.patterns for member in pattern.members)]
    assert len(places) == len(set(places)) == answer.uses == sum(counts.values())
    assert all(pattern.example.location in pattern.members for pattern in answer.patterns)
    assert all(math.isfinite(pattern.example.centrality + pattern.example.specificity) for pattern in answer.patterns)


def test_identical_uses_are_one_pattern(tmp_path):
    (pattern,) = apimine.mine("FileReader.read", snippets(tmp_path / "uses.jsonl", {"buffer": 30})).patterns
    assert pattern.size == 30


@pytest.mark.parametrize("method", ["default", "codekernel"])
def test_graphs_without_edges(tmp_path, method):
    corpus = tmp_path / "uses.jsonl"
    corpus.write_text("".join(json.dumps({"id": n, "language": "java", "code": "System.gc();"}) + "\n" for n in "abc"))
    assert [pattern.size for pattern in apimine.mine("System.gc", corpus, method=method).patterns] == [3]


def test_the_number_of_patterns_can_be_set(tmp_path):
    corpus = snippets(tmp_path / "uses.jsonl", {"buffer": 8, "characters": 8, "peek": 8})
    assert [len(apimine.mine("FileReader.read", corpus, patterns=count).patterns) for count in (1, 2, 3)] == [1, 2, 3]


def test_the_long_tail_can_be_mined(tmp_path):
    corpus = snippets(tmp_path / "uses.jsonl", {"buffer": 15, "characters": 15})
    odd = "void m(FileReader r, java.util.concurrent.Executor pool) { pool.execute(() -> call(r::read)); }"
    corpus.write_text(corpus.read_text() + json.dumps({"id": "odd-0", "language": "java", "code": odd}))
    assert [use.source for use in apimine.mine("FileReader.read", corpus).uncommon] == ["odd-0"]
    tail = apimine.mine("FileReader.read", corpus, uncommon=True)
    assert [kinds(pattern) for pattern in tail.patterns] == [{"odd"}]
    assert (tail.uses, tail.uncommon_of) == (1, 31)


def test_mining_the_long_tail_leaves_no_use_over(tmp_path):
    corpus = snippets(tmp_path / "uses.jsonl", {"buffer": 200, "characters": 200})
    odd = ["pool.execute(() -> call(r::read));", "own(a, r.read() ^ f(c));", "synchronized (x) { y[r.read()]++; }"]
    for number, body in enumerate(odd):
        code = f"void m(FileReader r, java.util.concurrent.Executor pool) {{ {body} }}"
        row = json.dumps({"id": f"odd-{number}", "language": "java", "code": code})
        corpus.write_text(f"{corpus.read_text()}{row}\n")
    tail = apimine.mine("FileReader.read", corpus).uncommon
    assert len(tail) > 1
    patterns = apimine.mine("FileReader.read", corpus, uncommon=True).patterns
    assert sorted(use for pattern in patterns for use in pattern.members) == sorted(tail)


def test_codekernel_ranks_by_the_formulas_of_the_paper(tmp_path):
    codes = ["System.gc(); a();", "System.gc(); a(); b();", "c(); System.gc(); a();", "System.gc(); b(); d();"]
    corpus = tmp_path / "uses.jsonl"
    corpus.write_text("".join(json.dumps({"id": c, "language": "java", "code": c}) + "\n" for c in codes))
    graphs = {graph.graph["source"]: nx.DiGraph(graph) for graph in apimine.groums(corpus)}
    kernel = shortest_path(GraphBatch.from_networkx(graphs.values()), normalize=False)
    edges = [[(g.nodes[a]["label"], g.nodes[b]["label"]) for a, b in g.edges] for g in graphs.values()]

    def squash(value):
        return 2 / (1 + math.exp(-value)) - 1

    expected = {}
    for row, (source, own) in enumerate(zip(graphs, edges, strict=True)):
        rarity = [math.log(4 / sum(other.count(edge) for other in edges)) for edge in own]
        expected[source] = squash((kernel[row].sum() - kernel[row, row]) / 4), squash(sum(rarity) / len(rarity))
    best = max(expected, key=lambda source: expected[source][0] - 0.2 * expected[source][1])
    example = apimine.mine("System.gc", corpus, method="codekernel", patterns=1).patterns[0].example
    assert example.location.source == best
    assert (example.centrality, example.specificity) == pytest.approx(expected[best])


@pytest.fixture
def gpu(monkeypatch, tool):
    return cupy_stand_in.install(monkeypatch, tool("c++"))


def outline(corpus, device, method="default"):
    patterns = apimine.mine("FileReader.read", corpus, device=device, method=method, jobs=1).patterns
    return [(pattern.members, pattern.example.code, round(pattern.example.centrality, 7)) for pattern in patterns]


@pytest.mark.parametrize("method", METHODS)
def test_the_gpu_finds_the_same_patterns(tmp_path, gpu, method):
    corpus = snippets(tmp_path / "uses.jsonl", {"buffer": 12, "characters": 20, "peek": 5})
    assert outline(corpus, "gpu", method) == outline(corpus, "cpu", method)


def test_only_a_few_numbers_for_each_graph_leave_the_gpu(tmp_path, gpu):
    downloads = []
    for calls in (2, 40):
        codes = [f"FileReader r; r.read(); {f'own{number}(); again();' * calls}" for number in range(30)]
        rows = [json.dumps({"id": str(number), "language": "java", "code": code}) for number, code in enumerate(codes)]
        (corpus := tmp_path / f"{calls}.jsonl").write_text("\n".join(rows))
        gpu.meter.downloaded = 0
        outline(corpus, "gpu", "codekernel")
        downloads.append(gpu.meter.downloaded)
    assert 0 < downloads[1] < 1.1 * downloads[0]


@pytest.mark.parametrize("fault", ["out of memory", "spot check"])
def test_a_failing_gpu_hands_over_to_the_cpu(tmp_path, gpu, monkeypatch, caplog, fault):
    monkeypatch.setattr("apimine.kernels.device.GPU_PAYS_FROM", 0)
    if fault == "spot check":
        monkeypatch.setattr(
            "apimine.kernels.DenseFeatures.squared_norms",
            lambda self: (self.matrix * self.matrix).sum(axis=1) * (2 if self.backend.name == "gpu" else 1),
        )
    else:
        gpu.meter.memory = 2000
    corpus = snippets(tmp_path / "uses.jsonl", {"buffer": 12, "characters": 20, "peek": 5})
    with pytest.raises(DeviceError, match=fault):
        outline(corpus, "gpu")
    assert outline(corpus, "auto") == outline(corpus, "cpu")
    (note,) = caplog.messages
    assert note.endswith(f"{fault}; using the CPU")
