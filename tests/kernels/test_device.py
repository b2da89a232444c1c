import inspect
import operator
import runpy
import sys
from pathlib import Path

import cupy_stand_in
import numpy as np
import pytest
from numpy.testing import assert_allclose

from apimine.kernels import DeviceError, GraphBatch, agree, choose, gram, shortest_path, sp_features, spots, wl_features

BIG = 1e6


def fail_with(error):
    def fail(*arguments, **options):
        raise error

    return fail


def test_auto_takes_the_gpu_only_for_big_jobs(stand_in):
    assert [choose("auto", 0.1).name, choose("auto", BIG).name, choose("cpu", BIG).name] == ["cpu", "gpu", "cpu"]


@pytest.mark.parametrize("missing", ["CuPy", "part of CuPy", "driver"])
def test_without_a_gpu(stand_in, monkeypatch, caplog, missing):
    if missing == "CuPy":
        monkeypatch.setitem(sys.modules, "cupy", None)
    elif missing == "part of CuPy":
        del stand_in.cuda
    else:
        stand_in.cuda.runtime.memGetInfo = fail_with(RuntimeError("cudaErrorInsufficientDriver:\nand so on"))
    assert choose("auto", BIG).name == "cpu"
    assert not caplog.records
    with pytest.raises(DeviceError, match=r"\Ano usable GPU.*pip install '\.\[gpu\]'.*\[gpu-cuda13\].*\Z"):
        choose("gpu", 0)


def test_an_unknown_device_is_refused():
    with pytest.raises(ValueError, match="auto, cpu or gpu"):
        choose("cuda", 0)


@pytest.mark.parametrize(
    ("function", "fault", "message"),
    [
        ("argsort", fail_with(MemoryError()), "ran out of memory"),
        ("argsort", fail_with(Exception("no compiler\nat all")), r"failed \(no compiler\)"),
        ("sqrt", lambda values: values, "spot check"),
        ("sqrt", lambda values: values * np.nan, "spot check"),
    ],
)
def test_a_failing_gpu(stand_in, random_graphs, monkeypatch, caplog, function, fault, message):
    monkeypatch.setattr("apimine.kernels.device.GPU_PAYS_FROM", 0)
    setattr(stand_in, function, fault)
    batch = GraphBatch.from_networkx(random_graphs(0, 50))
    with pytest.raises(DeviceError, match=message):
        shortest_path(batch, device="gpu")
    assert_allclose(shortest_path(batch, device="auto"), shortest_path(batch, device="cpu"))
    (note,) = caplog.records
    assert (note.name, note.levelname) == ("apimine", "WARNING")
    assert note.getMessage().endswith("using the CPU")


def test_a_bad_argument_is_not_blamed_on_the_gpu(stand_in):
    with pytest.raises(ValueError, match="bridge"):
        shortest_path(GraphBatch.from_lists([]), bridge=0, device="gpu")


def test_spots_are_distinct_and_reach_both_ends():
    assert spots(3).tolist() == [0, 1, 2]
    assert spots(101, 5).tolist() == [0, 25, 50, 75, 100]


def test_agreement_allows_for_precision():
    exact = np.array([1 / 3, 0])
    assert agree(exact.astype(np.float32), exact)
    assert not agree(exact + 1e-5, exact)
    assert not agree(np.zeros(2, np.float32), exact)


def test_the_host_waits_no_more_often_for_deeper_or_more_graphs(stand_in):
    def waits(depth, count):
        before = stand_in.meter.waits
        chain = range(depth), [(node, node + 1, "") for node in range(depth - 1)], None
        batch, backend = GraphBatch.from_lists([chain] * count), choose("gpu", 0)
        gram(sp_features(batch, 2, backend))
        gram(wl_features(batch, 3, backend))
        return stand_in.meter.waits - before

    assert waits(5, 3) == waits(150, 3) == waits(5, 300)


def test_a_matrix_left_on_the_device_is_never_downloaded(stand_in, random_graphs):
    gram(sp_features(GraphBatch.from_networkx(random_graphs(0, 200)), 2, choose("gpu", 0)))
    assert stand_in.meter.downloaded < 500


def test_a_matrix_for_the_host_need_not_fit_the_device(stand_in):
    batch = GraphBatch.from_lists([("ab", [], None)] * 1500)
    stand_in.meter.memory, backend = 1500**2 * 8 // 2, choose("gpu", 0)
    backend.stream = 1000
    features = wl_features(batch, 0, backend)
    assert (gram(features, on_host=True) == 2).all()
    with pytest.raises(MemoryError):
        gram(features)


def test_the_benchmark_gives_no_verdict_on_too_few_graphs(stand_in, random_graphs, tmp_path, monkeypatch, capsys):
    GraphBatch.from_networkx(random_graphs(0, 40)).save(tmp_path / "graphs.npz")
    monkeypatch.setattr(sys, "argv", ["gpu.py", str(tmp_path / "graphs.npz")])
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setitem(sys.modules, "kernels", sys.modules["apimine.kernels"])
    runpy.run_path(Path(__file__).parents[2] / "benchmarks/gpu.py", run_name="__main__")
    printed = capsys.readouterr().out
    assert "within 1 s: needs 50,000 graphs" in printed
    assert "at least 10x: needs 20,000 graphs" in printed


@pytest.mark.parametrize(
    "mistake",
    [
        lambda cupy, there: there + np.arange(3),
        lambda cupy, there: np.arange(3)[there],
        lambda cupy, there: cupy.cumsum(np.arange(3)),
        lambda cupy, there: np.bincount(there),
        lambda cupy, there: list(there),
        lambda cupy, there: cupy.argsort(there, stable=True),
        lambda cupy, there: cupy.delete(there, 0),
        lambda cupy, there: there.max(initial=0),
        lambda cupy, there: cupy.add.at(cupy.zeros(3, np.int8), there, 1),
        lambda cupy, there: sys.modules["cupyx.scipy.sparse"].coo_matrix((there, (there, there)), shape=(3, 3)),
    ],
)
def test_the_stand_in_refuses(stand_in, mistake):
    with pytest.raises((TypeError, AttributeError, ValueError, IndexError)):
        mistake(stand_in, stand_in.arange(3))


def test_the_stand_in_offers_only_what_cupy_has():
    cupy = pytest.importorskip("cupy")  # it imports without a GPU
    for name, keywords in cupy_stand_in.FUNCTIONS.items():
        assert set(keywords.split()) <= set(inspect.signature(operator.attrgetter(name)(cupy)).parameters), name
    for name, keywords in cupy_stand_in.METHODS.items():
        signature = getattr(cupy.ndarray, name).__doc__.splitlines()[0]  # compiled, so `inspect` has none
        assert all(f" {keyword}=" in signature for keyword in keywords.split()), name
    assert all(isinstance(getattr(cupy, name), cupy.ufunc) for name in cupy_stand_in.UFUNCS)
