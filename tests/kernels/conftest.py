"""Devices and random graphs for the kernel tests."""

import random

import cupy_stand_in
import networkx as nx
import pytest

from apimine.kernels import DeviceError, choose


@pytest.fixture
def stand_in(monkeypatch, tool):
    return cupy_stand_in.install(monkeypatch, tool("c++"))


@pytest.fixture(params=["cpu", "stand-in", "gpu"])
def device(request):
    if request.param == "stand-in":
        request.getfixturevalue("stand_in")
        return "gpu"
    try:
        choose(request.param, 0)
    except DeviceError as error:
        pytest.skip(str(error))
    return request.param


@pytest.fixture
def backend(device):
    return choose(device, 0)


@pytest.fixture
def random_graphs():
    """Makes graphs with cycles and self-loops; `rich` ones have parallel edges, edge labels and weights too."""

    def make(seed, count=12, rich=True, sizes=(0, 9), labels="abc"):
        rng = random.Random(seed)
        graphs = []
        for _ in range(count):
            graph, size = nx.MultiDiGraph() if rich else nx.DiGraph(), rng.randint(*sizes)
            for node in range(size):
                graph.add_node(node, label=rng.choice(labels), weight=rng.uniform(0.1, 2) if rich else 1)
            for _ in range(rng.randint(0, 2 * size)):
                graph.add_edge(rng.randrange(size), rng.randrange(size), label=rng.choice("ab") if rich else None)
            graphs.append(graph)
        return graphs

    return make
