"""Chooses between CPU and GPU, and lets no result of the GPU through unchecked."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .backend import Backend, GpuBackend

DEVICES = ("auto", "cpu", "gpu")
GPU_PAYS_FROM = 3.0  # seconds on the CPU; importing CuPy and starting CUDA take a second or more

_Result = TypeVar("_Result")


class DeviceError(RuntimeError):
    """The GPU was asked for, and is missing or did not give a result that can be trusted."""


def choose(device: str, work: float, dtype: DTypeLike = np.float64) -> Backend:
    """The backend for a job that would take the CPU about `work` seconds."""
    if device not in DEVICES:
        raise ValueError(f"device must be auto, cpu or gpu, not {device!r}")
    if device == "gpu" or (device == "auto" and work >= GPU_PAYS_FROM):
        try:
            return GpuBackend(dtype)
        except Exception as error:  # without a GPU, CuPy's first call fails; a broken install fails in any way
            if device == "gpu":
                raise DeviceError(
                    f"no usable GPU ({_first_line(error)}): it takes an NVIDIA GPU, its driver, and CuPy, "
                    "which `pip install '.[gpu]'` in apimine's clone installs for CUDA 12, and '.[gpu-cuda13]' for 13"
                ) from error
    return Backend(dtype)


def run(
    job: Callable[[Backend], _Result],
    check: Callable[[_Result], bool],
    device: str,
    work: float,
    dtype: DTypeLike = np.float64,
) -> _Result:
    """Runs `job` on the chosen backend.

    A result from the GPU is used only if `check`, which redoes a small part of it on the CPU, accepts it. If the GPU
    fails, "auto" logs a warning and starts again on the CPU, and "gpu" raises `DeviceError`.
    """
    backend = choose(device, work, dtype)
    if backend.name == "cpu":
        return job(backend)
    try:
        result = job(backend)
        if check(result):
            return result
        del result
        problem = "the GPU's result differs from the CPU's in a spot check"
    except MemoryError:  # CuPy's OutOfMemoryError is one
        problem = "the GPU ran out of memory"
    except ValueError:  # the caller's mistake, not the GPU's
        raise
    except Exception as error:  # CuPy's errors from CUDA's libraries and compiler share no narrower base
        problem = f"the GPU failed ({_first_line(error)})"
        if device == "gpu":
            raise DeviceError(problem) from error
    backend.xp.get_default_memory_pool().free_all_blocks()
    if device == "gpu":
        raise DeviceError(problem)
    logging.getLogger("apimine").warning("%s; using the CPU", problem)
    return job(Backend(dtype))


def spots(count: int, most: int = 32) -> NDArray[np.int64]:
    """The rows to check, spread from the first to the last so that every large block has some."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def agree(actual: NDArray[Any], expected: NDArray[Any]) -> bool:
    """Whether two results on the host differ by no more than rounding in the precision of `actual`. NaN never does."""
    tolerance = float(np.finfo(actual.dtype).eps) ** 0.5
    return actual.shape == expected.shape and np.allclose(actual, expected, rtol=tolerance, atol=tolerance / 100)


def _first_line(error: Exception) -> str:
    return next((line.strip() for line in str(error).splitlines() if line.strip(" =")), type(error).__name__)
