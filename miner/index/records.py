"""How the index records uses.

The uses in a batch of files form one chunk, which never changes. In it, equal uses share one record with all their
offsets. Records are filed under the used name, in buckets, so that a query reads a small part of each chunk.
"""

import marshal
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields, replace
from functools import lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

from apimine.groum.form import Function, Target
from apimine.index.query import CONSTRUCTIONS, Use, is_inside, use_of
from apimine.index.store import pack

BUCKETS = 16
NEW_KEY = "new "  # followed by the class, since all constructions have one name
_target_fields = attrgetter(*(field.name for field in fields(Target)))

# By a file's position in the chunk, the offsets in it.
Offsets = dict[int, list[int]]
Bucket = dict[str, bytes]


class Record(NamedTuple):
    use: Use
    offsets: Offsets


def name_key(target: Target) -> str:
    if target.is_class:
        return f"{target.name} {target.owner.rpartition('.')[2]}"
    return NEW_KEY + target.owner.rpartition(".")[2] if target.name in CONSTRUCTIONS else target.name


def class_key(simple_name: str) -> str:
    """Under this stand the name keys of all uses on a class or its subclasses."""
    return f"class {simple_name}"


def bucket_of(key: str) -> int:
    return zlib.crc32(key.encode()) % BUCKETS


class ChunkWriter:
    def __init__(self) -> None:
        # Front ends share one target among equal calls, and its identity is far quicker to hash.
        self._offsets: dict[tuple[Any, ...], Offsets] = {}
        self._targets: dict[int, Target] = {}

    def add(self, position: int, functions: Iterable[Function]) -> None:
        for function in functions:
            for call in function.calls:
                target = self._targets[id(call.target)] = call.target
                is_internal = is_inside(function, (target.owner, target.declared_in))
                key = id(target), (*use_of(call)[1:4], is_internal, function.passage is not None)
                self._offsets.setdefault(key, {}).setdefault(position, []).append(function.in_file(call.at))

    def buckets(self) -> list[bytes]:
        filed: dict[str, list[Any]] = defaultdict(list)
        classes: dict[str, set[str]] = defaultdict(set)
        for (identity, shape), offsets in self._offsets.items():
            target = self._targets[identity]
            key = name_key(target)
            filed[key].append(((_stored_fields(target), *shape), offsets))
            for owner in filter(None, (target.owner, *target.supertypes)):
                classes[owner.rpartition(".")[2]].add(key)
        filed |= {class_key(name): sorted(keys) for name, keys in classes.items()}
        buckets: list[Bucket] = [{} for _ in range(BUCKETS)]
        for key, value in filed.items():
            buckets[bucket_of(key)][key] = marshal.dumps(value)
        return [pack(marshal.dumps(bucket)) for bucket in buckets]


def records_in(bucket: Bucket, key: str) -> Iterator[Record]:
    return (Record(_use(stored), offsets) for stored, offsets in (marshal.loads(bucket[key]) if key in bucket else ()))


def name_keys(bucket: Bucket, of_class: str | None = None) -> Sequence[str]:
    """All those of the bucket, or those that it lists under a class key."""
    if of_class is None:
        return [key for key in bucket if not key.startswith(class_key(""))]
    return marshal.loads(bucket[of_class]) if of_class in bucket else ()


@lru_cache(1 << 16)
def _stored_fields(target: Target) -> tuple[Any, ...]:
    """Without what only examples need."""
    found: tuple[Any, ...] = _target_fields(replace(target, parameter_names=(), throws=()))
    return found


@lru_cache(1 << 16)
def _use(stored: tuple[Any, ...]) -> Use:
    return Use(Target(*stored[0]), *stored[1:])
