"""Checks the GPU against the CPU, then measures its two targets. Needs NumPy, SciPy, CuPy and this checkout.

python benchmarks/export_groums.py $JAVA_HOME/lib/src.zip groums.npz --count 56000
python benchmarks/gpu.py groums.npz
"""

import argparse
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from kernels import (
    CPU,
    DeviceError,
    GraphBatch,
    agree,
    choose,
    gram,
    run,
    sp_features,
    spectral,
    spots,
    stack,
    wl_features,
)  # fmt: skip

GRAM_GRAPHS, MOST_SECONDS = 50_000, 1
CLUSTERED_GRAPHS, LEAST_SPEED_UP = 20_000, 10


def features_of(batch, backend):
    return stack([wl_features(batch, 3, backend).normalized(), sp_features(batch, 2, backend).normalized()])


def sample(batch, count):
    return batch.take(spots(len(batch), count))


def distinct(batch):
    """One graph of each set that WL cannot tell apart."""
    features = wl_features(batch)
    fingerprints = CPU.sum_by(
        features.row, features.keys[features.column] * features.value.astype(np.uint64), len(batch)
    )
    return batch.take(np.sort(np.unique(fingerprints, return_index=True)[1]))


def require(name, actual, expected):
    if not agree(actual, expected):
        sys.exit(f"{name}: the GPU's result differs from the CPU's")


def check(batch, dtype):
    """Compares every operation in full."""
    gpu = choose("gpu", 0, dtype)
    ours, reference = features_of(batch, gpu), features_of(batch, CPU)
    for name in ("row", "column", "keys", "levels"):
        if not np.array_equal(gpu.to_host(getattr(ours, name)), getattr(reference, name)):
            sys.exit(f"features: the GPU's `{name}` differs from the CPU's")
    dense = np.random.default_rng(0).random((len(batch), 8))
    for name, operation in {
        "feature values": lambda features: features.value,
        "Gram matrix": gram,
        "Gram matrix against landmarks": lambda features: gram(features, features.take(spots(len(batch), 100))),
        "products with a dense matrix": lambda features: features.dot(features.transposed_dot(dense)),
    }.items():
        require(name, gpu.to_host(operation(ours)), operation(reference))
    print(f"{len(batch):,} graphs, {np.dtype(dtype)}: the GPU agrees with the CPU")


def gram_seconds(batch):
    """WL plus SP in single precision, from the batch on the host to the Gram matrix on the device."""
    gpu = choose("gpu", 0, np.float32)
    start = time.perf_counter()
    matrix = gram(features_of(batch, gpu))
    gpu.to_host(matrix[-1, -1:])  # waits for the device
    elapsed = time.perf_counter() - start
    rows = spots(len(batch), 200)
    there = gpu.xp.asarray(rows)
    require("spot check", gpu.to_host(matrix[there[:, None], there]), gram(features_of(batch.take(rows), CPU)))
    return elapsed


def clustering_seconds(batch, device):
    """From the batch to cluster labels on the host, in double precision. On the GPU, that includes the spot check."""
    weights = np.ones(len(batch))
    start = time.perf_counter()
    embedding = run(
        lambda backend: spectral.embed(features_of(batch, backend), weights, 11),
        lambda result: spectral.is_sound(result, lambda rows: features_of(batch.take(rows), CPU), spectral.cosine),
        device,
        work=0,
    )
    spectral.partition(embedding, weights, 10, diffusion=True)
    return time.perf_counter() - start


def first_and_warm(timed):
    first, *later = (timed() for _ in range(4))
    return first, float(np.median(later))


def verdict(is_met, batch, needed):
    return f"needs {needed:,} graphs" if len(batch) < needed else "met" if is_met else "MISSED"


def measure(graphs):
    print(f"{len(graphs):,} distinct graphs")
    for dtype in (np.float64, np.float32):
        check(sample(graphs, 2000), dtype)

    batch = sample(graphs, GRAM_GRAPHS)
    first, warm = first_and_warm(partial(gram_seconds, batch))
    print(f"WL + SP, {len(batch):,} graphs: {first:.3f} s at first, {warm:.3f} s warm")
    print(f"    within {MOST_SECONDS} s: {verdict(warm <= MOST_SECONDS, batch, GRAM_GRAPHS)}", flush=True)

    batch = sample(graphs, CLUSTERED_GRAPHS)
    first, warm = first_and_warm(partial(clustering_seconds, batch, "gpu"))
    _, cpu = first_and_warm(partial(clustering_seconds, batch, "cpu"))
    print(f"Kernels + clustering, {len(batch):,} graphs: {first:.3f} s at first, {warm:.3f} s warm; CPU {cpu:.3f} s")
    is_met = cpu >= LEAST_SPEED_UP * warm
    print(f"    {cpu / warm:.1f}x; at least {LEAST_SPEED_UP}x: {verdict(is_met, batch, CLUSTERED_GRAPHS)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", help="graphs written by GraphBatch.save")
    arguments = parser.parse_args()
    try:
        choose("gpu", 0)
        measure(distinct(GraphBatch.load(arguments.file)))
    except DeviceError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
