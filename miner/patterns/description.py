"""What workers keep of each usage."""

import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

from apimine.groum import form
from apimine.groum.slicer import Slice, TracedSlice, short_name, slice_around
from apimine.index.uses import Site
from apimine.patterns.examples.masking import is_suspicious, mask_text
from apimine.patterns.examples.outline import Outline
from apimine.patterns.examples.secrets import secret_constants

_LIBRARY_DEPTH = 3  # `org.apache.commons`
_LONGEST_LITERAL = 40


class Described(NamedTuple):
    slice: Slice
    item: Hashable  # what the method compares
    clutter: int  # unrelated calls among the slice's own; a cheap forecast of how clean an example it makes
    overloads: tuple[str, ...]  # one for each call
    arguments: tuple[str, ...]
    attributes: tuple[str, ...] = ()  # the names of the steps that read a field and call nothing


@dataclass(frozen=True)
class Describer:
    represent: Callable[[Site, TracedSlice], Hashable] | None = None  # None compares the slices

    def __call__(self, site: Site) -> Described:
        traced = sliced(site)
        shared = _shared(traced.slice)
        calls = [node.source for node in site.calls if isinstance(node.source, form.Call)]
        return Described(
            shared,
            self.represent(site, traced) if self.represent else shared,
            _clutter(site, traced),
            tuple([_overload(call.target) for call in calls]),
            tuple([argument for call in calls for argument in _arguments(call, site)]),
            tuple([step.name for step, nodes in traced.nodes.items() if isinstance(nodes[0].source, form.Access)]),
        )


@lru_cache(maxsize=4096)
def _shared(value: Slice) -> Slice:
    """One object for equal slices, which is then pickled and stored once."""
    return value


def api_target(site: Site) -> form.Target:
    source = site.calls[0].source
    assert isinstance(source, form.Call)
    return source.target


def sliced(site: Site) -> TracedSlice:
    api = api_target(site)
    return slice_around(
        site.groum, site.calls, lambda target: target.origin == "project" and not is_companion(api, target.declared_in)
    )


def is_companion(api: form.Target, owner: str) -> bool:
    """Whether a class or module is part of the same library as the API."""
    return api.origin != "platform" and _same_library(api.declared_in or api.owner, owner)


@cache
def _same_library(left: str, right: str) -> bool:
    packages = [re.split(r"(?:^|\.)_*[A-Z]", name)[0].split(".") for name in (left, right)]
    depth = min(*map(len, packages), _LIBRARY_DEPTH)
    return packages[0][:depth] == packages[1][:depth]


def _clutter(site: Site, traced: TracedSlice) -> int:
    near = {
        node
        for step, depth in zip(traced.slice.steps, traced.slice.depths, strict=True)
        if depth == 0 and step.relation != "near"
        for node in traced.nodes[step][:2]
    }
    indices = [node.index for node in near if node.kind != "data"]
    between = site.groum.nodes[min(indices) : max(indices)][:200]
    return sum(
        node.kind == "control"
        or (
            node.kind == "action"
            and isinstance(node.source, form.Call | form.Access)
            and node.source.target.origin != "platform"
        )
        for node in between
        if node not in near
    )


@lru_cache(maxsize=1024)
def _overload(target: form.Target) -> str:
    name = target.owner.rpartition(".")[2] if target.name == "new" else target.name
    return (
        ""
        if target.parameters is None
        else f"{name}({', '.join(kind.rpartition('.')[2] for kind in target.parameters)})"
    )


def _arguments(call: form.Call, site: Site) -> list[str]:
    """The keywords, literals and named constants among the arguments."""
    found = []
    for position, argument in enumerate(call.arguments):
        keyword = f"{call.keywords[position]}=" if call.keywords and call.keywords[position] else ""
        value = ""
        if isinstance(argument, form.Constant) and len(argument.text) <= _LONGEST_LITERAL and "\n" not in argument.text:
            value = argument.text
            if argument.kind in ("string", "number") and (
                argument in _secrets(site.function, site.code) or mask_text(value) != value
            ):
                value = ""
        elif isinstance(argument, form.Access) and argument.receiver is None and argument.target.origin != "project":
            value = short_name(argument)
        if keyword or value:
            found.append(keyword + (value or "…"))
    return found


@lru_cache(maxsize=1)
def _secrets(function: form.Function, code: bytes) -> set[form.Constant]:
    names = [" ".join((call.target.api, *call.target.parameter_names)) for call in function.calls]
    is_worth_a_look = is_suspicious(" ".join([code[function.start : function.end].decode(), *names]))
    return secret_constants(Outline(function.body)) if is_worth_a_look else set()
