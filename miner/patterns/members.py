"""A usage in its cluster, and the interface of a clustering method."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple

from apimine.groum.usages import Occurrence
from apimine.index.uses import Usage
from apimine.patterns.description import Described


class Profile(NamedTuple):
    """What the members of one cluster have in common. Steps are known by their labels."""

    shared: frozenset[int]  # the steps that most have
    # How well a step, or one step below another, tells the cluster from the API's other uses.
    telling: Mapping[tuple[int, int], float]


class Member(NamedTuple):
    usage: Usage[Described]
    centrality: float
    specificity: float
    position: Sequence[float] = ()  # in the spectral embedding
    profile: Profile | None = None  # of its cluster; one object for all members
    likeness: Sequence[float] = ()  # its cosine to the mean of each cluster
    cluster: int = 0  # its own place in `likeness`


Clusters = list[list[Member]]  # largest first; a usage that is in none is uncommon


class Method(NamedTuple):
    # From usages, the number of clusters if the user sets one, and the device.
    cluster: Callable[[Sequence[Usage[Described]], int | None, str], Clusters]
    represent: Callable[[Occurrence], Hashable] | None = None  # what a worker keeps of a usage besides its slice
    eligible: Callable[[Sequence[Member]], Sequence[Member]] = list  # the members that may be a cluster's example
    shows_all: bool = False  # also the clusters whose example teaches nothing
