"""What workers keep of each usage."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from apimine.groum import form
from apimine.groum.slicer import SUBCLASS, WRAPPER, Slice, TracedSlice, short_name, slice_around
from apimine.index.uses import Site
from apimine.patterns.kinship import inherited_call, library_of
from apimine.redaction import masks

_LONGEST_WRAPPER = 2  # statements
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
            tuple([overload_of(call.target) for call in calls]),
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
    library = library_of(api_target(site), site.language)

    def is_noise(target: form.Target) -> bool:
        return target.origin == "project" and not library.offers(target)

    return slice_around(site.groum, site.calls, is_noise, _setting(site))


def _setting(site: Site) -> str:
    """What the function is to the API, if more than a caller."""
    if inherited_call(site):
        return SUBCLASS
    is_namesake = site.function.name == api_target(site).name and len(site.function.body) <= _LONGEST_WRAPPER
    return WRAPPER if is_namesake and not site.calls[0].within and _is_last_word(site) else ""


def _is_last_word(site: Site) -> bool:
    last = site.function.body[-1]
    return last.kind in ("return", "expression") and site.calls[0].source in last.expressions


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
            and isinstance(node.source, form.MEMBER_USES)
            and node.source.target.origin != "platform"
        )
        for node in between
        if node not in near
    )


@lru_cache(maxsize=1024)
def overload_of(target: form.Target) -> str:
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
            if argument.kind in ("string", "number") and masks(site, argument.start, argument.end):
                value = ""
        elif isinstance(argument, form.Access) and argument.receiver is None and argument.target.origin != "project":
            value = short_name(argument)
        if keyword or value:
            found.append(keyword + (value or "…"))
    return found
