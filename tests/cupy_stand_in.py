"""A strict stand-in for CuPy, on which the GPU's code path runs without a GPU.

It computes with NumPy, but offers only the functions, methods and keywords listed here, each read in the source of
CuPy 14.3. It never mixes host and device arrays, and it counts what a GPU would wait for. A RawKernel is compiled
as C++, and its threads run in turn. It shows that data stays where it should, not that CUDA works.
"""

import ctypes
import operator
import re
import subprocess
import sys
import tempfile
import weakref
from dataclasses import dataclass
from functools import cache, partial
from types import SimpleNamespace

import numpy as np
import scipy.sparse

# Each name with the keywords that it takes in CuPy.
FUNCTIONS = {
    "arange": "dtype",
    "argsort": "axis kind",
    "ascontiguousarray": "dtype",
    "broadcast_to": "",
    "concatenate": "axis",
    "cumsum": "axis dtype out",
    "diff": "axis prepend append",
    "empty": "dtype",
    "flatnonzero": "",
    "full": "dtype",
    "linalg.eigh": "",
    "ones": "dtype",
    "ones_like": "dtype",
    "repeat": "axis",
    "searchsorted": "side",
    "sort": "axis kind",
    "tri": "dtype",
    "unique": "return_inverse",
    "where": "",
    "zeros": "dtype",
}
UFUNCS = ("add", "maximum", "minimum", "rint", "sqrt")
METHODS = {"all": "axis", "astype": "copy", "max": "axis", "prod": "axis", "ravel": "", "reshape": "", "sum": "axis"}
ATOMIC = ("int32", "int64", "uint32", "uint64", "float32", "float64")  # the types that `ufunc.at` takes


@dataclass
class Meter:
    calls: int = 0  # each starts a kernel or a few
    waits: int = 0  # the host needs a value, and stands still until the device has caught up
    downloaded: int = 0  # bytes, like those below
    uploaded: int = 0
    held: int = 0
    memory: int = 2**30  # holding more raises MemoryError

    def release(self, size):
        self.held -= size


meter = Meter()


def unwrap(value):
    if isinstance(value, np.ndarray):
        raise TypeError("a host array was passed to the device")
    if isinstance(value, list | tuple):
        return type(value)(map(unwrap, value))
    return value.hidden if isinstance(value, DeviceArray) else value


def wrap(value):
    if isinstance(value, tuple):
        return tuple(map(wrap, value))
    return DeviceArray(value) if isinstance(value, np.ndarray | np.generic) else value


def on_device(function, keywords="", waits=lambda *arguments: False):
    def call(*arguments, **options):
        if unknown := set(options) - set(keywords.split()):
            raise TypeError(f"{function.__name__} is not known to take {unknown} in CuPy")
        if options.get("kind") not in (None, "stable"):
            raise ValueError("kind can only be None or 'stable'")
        meter.calls += 1
        meter.waits += waits(*arguments)
        return wrap(function(*unwrap(arguments), **{name: unwrap(value) for name, value in options.items()}))

    return call


def download(array):
    meter.waits += 1
    meter.downloaded += array.hidden.nbytes
    return array.hidden.copy()


def asarray(array, dtype=None):
    if isinstance(array, DeviceArray):
        return wrap(np.asarray(array.hidden, dtype))
    copy = np.array(array, dtype)
    meter.uploaded += copy.nbytes
    return wrap(copy)


class DeviceArray:
    __array_ufunc__ = None

    def __init__(self, array):
        self.hidden = np.asarray(array)
        if self.hidden.dtype.kind not in "biuf":
            raise TypeError(f"the device has no {self.hidden.dtype}")
        if self.hidden.base is None and id(self.hidden) not in _counted:
            _count(self.hidden)

    def __array__(self, *arguments, **options):
        raise TypeError("a device array was used on the host")

    def __iter__(self):
        raise TypeError("a loop over a device array waits for every element")

    def __len__(self):
        return len(self.hidden)

    def __getattr__(self, name):
        if name in ("dtype", "shape", "size", "T"):
            return wrap(getattr(self.hidden, name))
        if name in METHODS:
            return on_device(getattr(self.hidden, name), METHODS[name])
        raise AttributeError(f"ndarray.{name} is not known to exist in CuPy")

    def tolist(self):
        return download(self).tolist()


_counted = set()


def _count(array):
    if meter.held + array.nbytes > meter.memory:
        raise MemoryError  # as CuPy's OutOfMemoryError is one
    meter.held += array.nbytes
    _counted.add(id(array))
    weakref.finalize(array, meter.release, array.nbytes)
    weakref.finalize(array, _counted.discard, id(array))


def is_masked(array, index, *value):
    parts = index if isinstance(index, tuple) else (index,)
    if any(isinstance(part, list) for part in parts):
        raise TypeError("a host list indexes a device array")
    return any(isinstance(part, DeviceArray) and part.dtype == bool for part in parts)


for name in (
    "add",
    "sub",
    "mul",
    "truediv",
    "floordiv",
    "mod",
    "pow",
    "matmul",
    "and",
    "or",
    "xor",
    "lshift",
    "rshift",
):
    for prefix in ("", "r", "i"):
        setattr(DeviceArray, f"__{prefix}{name}__", on_device(getattr(np.ndarray, f"__{prefix}{name}__")))
for name in ("lt", "le", "eq", "ne", "gt", "ge", "neg", "abs", "invert"):
    setattr(DeviceArray, f"__{name}__", on_device(getattr(operator, name)))
for name in ("getitem", "setitem"):
    setattr(DeviceArray, f"__{name}__", on_device(getattr(operator, name), waits=is_masked))
for builtin in (bool, int, float):
    setattr(DeviceArray, f"__{builtin.__name__}__", lambda self, builtin=builtin: builtin(download(self)))


def ufunc(original):
    def at(array, indices, values):
        if array.dtype.name not in ATOMIC:
            raise TypeError(f"cupy.{original.__name__}.at does not support {array.dtype}")
        original.at(array, indices, values)

    call = on_device(original, "out")
    call.at = on_device(at)
    return call


class SparseMatrix:
    def __init__(self, entries, shape):
        if entries[0].dtype.kind != "f":
            raise ValueError("CuPy's sparse products take no integers")
        self.matrix = scipy.sparse.coo_array(unwrap(entries), shape=shape)

    def tocsr(self):
        return self

    def __matmul__(self, dense):
        if not isinstance(dense, DeviceArray):
            raise TypeError("only sparse times dense is safe in CuPy")
        return wrap(self.matrix @ dense.hidden)


HOST_PRELUDE = """
#define __global__
static struct { unsigned x; } blockIdx, blockDim, threadIdx;
extern "C" void become(unsigned block, unsigned size, unsigned thread) {
    blockIdx.x = block, blockDim.x = size, threadIdx.x = thread;
}
"""
C_TYPES = {"long long": np.int64, "int": np.int32}


@cache
def compiled(compiler, source):
    with tempfile.TemporaryDirectory() as folder:
        command = [compiler, "-x", "c++", "-shared", "-fPIC", "-O1", "-o", f"{folder}/kernel.so", "-"]
        subprocess.run(command, input=HOST_PRELUDE + source, text=True, check=True)
        return ctypes.CDLL(f"{folder}/kernel.so")


class RawKernel:
    """CUDA checks no argument against the kernel's parameters; this does."""

    def __init__(self, compiler, source, name):
        self.library, self.name = compiled(compiler, source), name
        declared = re.search(rf"void {name}\((.*?)\)", source, re.DOTALL)[1]
        self.parameters = re.findall(r"(long long|int)(\*?) \w+", declared)

    def __call__(self, grid, block, arguments):
        meter.calls += 1
        values = []
        for (kind, is_pointer), argument in zip(self.parameters, arguments, strict=True):
            if not isinstance(argument, DeviceArray if is_pointer else np.generic) or argument.dtype != C_TYPES[kind]:
                raise TypeError(f"{argument} is no {kind}{is_pointer}")
            if is_pointer and not argument.hidden.flags.c_contiguous:
                raise TypeError("a kernel knows no strides")
            scalar = np.ctypeslib.as_ctypes_type(argument.dtype)
            values.append(ctypes.c_void_p(argument.hidden.ctypes.data) if is_pointer else scalar(argument))
        (blocks,), (threads,) = grid, block
        for number in reversed(range(blocks * threads)):
            self.library.become(number // threads, threads, number % threads)
            getattr(self.library, self.name)(*values)


def install(monkeypatch, compiler):
    """Makes `import cupy` give the stand-in, and returns it. Its `meter` starts at zero."""
    monkeypatch.setattr(sys.modules[__name__], "meter", Meter())
    # The length of these results depends on the data.
    waits = {"flatnonzero": lambda _: 1, "unique": lambda _: 1, "repeat": lambda _, n: 2 * isinstance(n, DeviceArray)}
    functions = {
        name: on_device(operator.attrgetter(name)(np), keywords, waits.get(name, lambda *_: 0))
        for name, keywords in FUNCTIONS.items()
    }
    cupy = SimpleNamespace(
        linalg=SimpleNamespace(eigh=functions.pop("linalg.eigh")),
        **functions,
        **{name: ufunc(getattr(np, name)) for name in UFUNCS},
        RawKernel=partial(RawKernel, compiler),
        asarray=asarray,
        asnumpy=download,
        cuda=SimpleNamespace(runtime=SimpleNamespace(memGetInfo=lambda: (meter.memory - meter.held, meter.memory))),
        get_default_memory_pool=lambda: SimpleNamespace(free_bytes=lambda: 0, free_all_blocks=lambda: None),
        meter=meter,
    )
    monkeypatch.setitem(sys.modules, "cupy", cupy)
    monkeypatch.setitem(sys.modules, "cupyx.scipy.sparse", SimpleNamespace(coo_matrix=SparseMatrix))
    return cupy
