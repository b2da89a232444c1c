"""The statements without which the kept ones would do something else than they do in their function."""

from collections.abc import Iterator

from apimine.examples.excerpt import Excerpt
from apimine.examples.outline import Place, is_endless

MOST_STATEMENTS = 60  # of one kind that are kept because they must be


def missing(excerpt: Excerpt) -> Iterator[Place]:
    """The statements that the kept ones depend on. Some may be kept already, and keeping them can call for more."""
    for rule in (_jumps, _assignments, _changes, _loop_variables, _yields, _declarations):
        yield from rule(excerpt)


def _jumps(excerpt: Excerpt) -> Iterator[Place]:
    """A jump needs the statement that it leaves, and a loop without a condition needs its ways out."""
    outline = excerpt.outline
    for place in excerpt.kept:
        if place.kind in ("return", "break", "continue") and (target := outline.jump_target(place)):
            yield target
        if place.kind in ("loop", "do") and is_endless(place.statement):
            exits = [each for each in place.subtree() if each.kind == "break" and outline.jump_target(each) is place]
            yield from exits[:MOST_STATEMENTS]


def _assignments(excerpt: Excerpt) -> Iterator[Place]:
    """A value that is shown being made must be the one that is read."""
    for place in excerpt.kept:
        for variable in place.reads:
            earlier = [each for each in excerpt.outline.writers[variable] if each.start < place.start]
            first = next((at for at, each in enumerate(earlier) if each in excerpt.kept), len(earlier))
            yield from (each for each in earlier[first : first + MOST_STATEMENTS] if not each.excludes(place))


def _changes(excerpt: Excerpt) -> Iterator[Place]:
    """An object that is shown being made is shown being set up, and one that is shown in use is shown released."""
    outline = excerpt.outline
    for variable in {variable for place in excerpt.kept for variable in place.reads}:
        made = [place.start for place in outline.writers[variable] if place in excerpt.kept]
        last = max((place for place in outline.readers[variable] if place in excerpt.kept), key=lambda each: each.start)
        changers = outline.changers[variable][:MOST_STATEMENTS]
        is_changed_in_view = not excerpt.kept.isdisjoint(changers)
        for place in changers:
            is_set_up = made and min(made) < place.start < last.start and not place.excludes(last)
            is_release = (made or is_changed_in_view) and any(block.kind == "finally" for block in place.block.lineage)
            if (is_set_up or (is_release and excerpt.top in place.block.lineage)) and outline.is_portable(place):
                yield place


def _loop_variables(excerpt: Excerpt) -> Iterator[Place]:
    """What changes from one round of a shown loop to the next cannot be an input."""
    for loop in (place for place in excerpt.kept if place.kind in ("loop", "do")):
        inside = [place for place in excerpt.kept if loop.start <= place.start < loop.end]
        for variable in {variable for place in inside for variable in place.reads}:
            writers = [each for each in excerpt.outline.writers[variable] if loop.start <= each.start < loop.end]
            yield from writers[:MOST_STATEMENTS]


def _yields(excerpt: Excerpt) -> Iterator[Place]:
    """A generator that sets something up and cleans up is a context manager, which needs its `yield`."""
    code, style = excerpt.outline.occurrence.code, excerpt.outline.style
    for attempt in (place for place in excerpt.kept if place.kind in ("try", "with")):
        yield from (place for place in attempt.first_clause.places if style.is_suspension(place.statement, code))


def _declarations(excerpt: Excerpt) -> Iterator[Place]:
    """A variable that is set before it is read is no input, so its declaration is shown."""
    outline = excerpt.outline
    for variable in excerpt.inputs:
        first = next(place for place in excerpt.in_order if variable in place.reads or variable in place.assigns)
        if variable.kind == "local" and variable in first.assigns and not first.is_update(variable):
            declarations = [each for each in outline.writers[variable] if each.assigns[variable]]
            yield from (each for each in declarations if outline.is_portable(each) and not each.reads)
