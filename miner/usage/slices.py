"""The slice of one usage: a tree of steps that grows outwards from the call."""

import zlib
from array import array
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from apimine.groum.graph import Node
from apimine.usage.roles import Role, Step, Subject

NO_PARENT = -1
MOST_STEPS = 250  # keeps a slice small in a huge function


class PackedSlice(NamedTuple):
    """A slice as the bytes of flat arrays, which are quick to pickle and to load into NumPy."""

    labels: bytes  # uint32: a hash of each step
    kinds: bytes  # uint16: see `kind_of`
    parents: bytes  # int16


def kind_of(step: Step) -> int:
    """All of a step but its name, as one number."""
    return (step.role * len(Subject) + step.subject) * 2 + step.is_local


def label_of(step: Step) -> int:
    return zlib.crc32(f"{step.subject.name} {step.role.name} {step.name}".encode(errors="replace"))


@lru_cache(1 << 16)
def _interned(subject: Subject, role: Role, name: str, is_local: bool) -> tuple[Step, int, int]:
    step = Step(subject, role, name, is_local)
    return step, label_of(step), kind_of(step)


@dataclass(slots=True)
class Slice:
    """Parents stand before their children. Equal steps under one parent are one, however often the code has them."""

    steps: list[Step] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)  # where in the Groum each step was first met
    labels: list[int] = field(default_factory=list)  # the hash of each step
    _kinds: list[int] = field(default_factory=list)
    _positions: dict[tuple[int, int], int] = field(default_factory=dict)

    def add(self, parent: int, subject: Subject, role: Role, name: str, node: Node, is_local: bool = False) -> int:
        """The position of the step; that of its parent once the slice is full."""
        step, label, kind = _interned(subject, role, name, is_local)
        position = self._positions.get((parent, label))
        if position is not None:
            return position
        if len(self.steps) == MOST_STEPS:
            return parent
        position = self._positions[parent, label] = len(self.steps)
        self.steps.append(step)
        self.parents.append(parent)
        self.nodes.append(node)
        self.labels.append(label)
        self._kinds.append(kind)
        return position

    def path(self, position: int) -> list[int]:
        """From a root down to this step."""
        path = [position]
        while self.parents[path[-1]] != NO_PARENT:
            path.append(self.parents[path[-1]])
        return path[::-1]

    def packed(self) -> PackedSlice:
        return PackedSlice(
            array("I", self.labels).tobytes(), array("H", self._kinds).tobytes(), array("h", self.parents).tobytes()
        )
