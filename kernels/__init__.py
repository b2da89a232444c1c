"""Graph kernels as exact sparse feature maps, on the CPU or a GPU.

The imports in this package are relative so that it also runs from a bare checkout, as `kernels`.
"""

from .backend import CPU, Array, Backend
from .batch import GraphBatch, ListGraph
from .dense import DenseFeatures
from .device import DEVICES, DeviceError, agree, choose, run, spots
from .features import Features, Trace, stack
from .matrices import estimate_work, shortest_path, weisfeiler_lehman
from .paths import sp_features
from .products import gram
from .subtrees import wl_features

__all__ = [
    "CPU",
    "DEVICES",
    "Array",
    "Backend",
    "DenseFeatures",
    "DeviceError",
    "Features",
    "GraphBatch",
    "ListGraph",
    "Trace",
    "agree",
    "choose",
    "estimate_work",
    "gram",
    "run",
    "shortest_path",
    "sp_features",
    "spots",
    "stack",
    "weisfeiler_lehman",
    "wl_features",
]
