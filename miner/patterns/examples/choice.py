"""Makes examples of a pattern's best candidates, and takes the cleanest."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import NamedTuple

from apimine.corpora.base import Provenance
from apimine.errors import SourcesChangedError
from apimine.groum import form
from apimine.groum.slicer import Step
from apimine.index.uses import Search, Site, Usage
from apimine.patterns.answer import Example, Graph, Listing, Location
from apimine.patterns.description import Described, sliced
from apimine.patterns.examples.listing import whole_function
from apimine.patterns.examples.outline import Outline, operator_of
from apimine.patterns.examples.planning import SHORT, Custom, Planner, takes_code
from apimine.patterns.examples.selection import Selection, TooLargeError
from apimine.patterns.examples.subgraph import shown_graph
from apimine.patterns.examples.writing import Writer, Written
from apimine.patterns.phrases import Phrase, Phraser
from apimine.patterns.salience import is_essential
from apimine.redaction import Edits, masks

MISSING_STEP = 2.5  # the cost of not showing a call or control structure that the pattern shares
# Another candidate is tried if it could gain this much for each one tried, and for each line of its function.
_GAIN_A_TRY, _GAIN_A_LINE = 1, 0.02
_REMOTE = 2  # the depth from which it no longer matters where a value came from
_WIDE = 70  # columns


class Brief(NamedTuple):
    """What one pattern's example should be made from, and show."""

    api: str
    candidates: list[tuple[Usage[Described], float]]  # best first, each with its handicap
    custom: Custom
    lacks: Sequence[int] = ()  # how many of the shared steps each candidate does not have, where that is known


class Made(NamedTuple):
    candidate: int
    body: Listing
    imports: tuple[str, ...]
    function: Listing
    phrases: dict[Step, Phrase]  # for the steps that the example shows
    # Its calls and control structure, with and without the remote origins of values. Either may equal another's.
    shapes: tuple[tuple[str, ...], ...]
    gist: frozenset[Step]  # the little that tells two rare usages apart
    calls: tuple[str, ...]
    groum: Graph


class _Draft(NamedTuple):
    cost: float
    planner: Planner
    selection: Selection
    written: Written
    secrets: Edits


def best_example(search: Search[Described], brief: Brief) -> Made | None:
    """None if no candidate can be made into an example."""
    best: tuple[float, int, _Draft] | None = None
    tried = 0
    with ExitStack() as releases:
        for number, (usage, handicap) in enumerate(brief.candidates):
            least = handicap + MISSING_STEP * sum(brief.lacks[number : number + 1])
            if best is not None and best[0] - least <= _GAIN_A_TRY * tried + _GAIN_A_LINE * usage.length:
                continue
            tried += 1
            try:
                site = search.site(usage)
                releases.callback(site.groum.release)
                drafts = list(_drafts(site, brief))
            except SourcesChangedError:
                raise
            except Exception as error:  # mined code holds anything, and another candidate will do
                logging.getLogger("apimine").debug("no example from %s: %r", usage.file.path, error, exc_info=True)
                continue
            for draft in drafts:
                if best is None or handicap + draft.cost < best[0]:
                    best = handicap + draft.cost, number, draft
        if best is not None:
            return _finish(*best[1:])
    first = brief.candidates[0][0].file.path
    logging.getLogger("apimine").warning("no example could be made of uses like that in %s", first)
    return None


def example_of(made: Made, location: Location, origin: Provenance, centrality: float, specificity: float) -> Example:
    head = "".join(f"{line}\n" for line in (*made.imports, "")) if made.imports else ""
    return Example(
        code=head + made.body.code,
        marked=tuple(line + head.count("\n") for line in made.body.marked),
        imports=made.imports,
        function=made.function,
        location=location,
        licence=origin.licence,
        revision=origin.revision,
        url=origin.url_of(location.line),
        centrality=centrality,
        specificity=specificity,
        calls=made.calls,
        groum=made.groum,
    )


def _drafts(site: Site, brief: Brief) -> Iterator[_Draft]:
    outline = Outline(site.function.body)
    planner = Planner(site, sliced(site), outline, brief.custom, brief.api)
    secrets = dict(masks(site, site.function.start, site.function.end))
    for value in filter(None, [variable.initial for variable in outline.uses]):
        secrets.update(masks(site, value.start, value.end))
    # The call may be of a namesake, if its receiver is unknown, or of the project's own override.
    called = planner.api
    doubt = 3 * (not called.owner or (called.origin == "project" and not brief.api.startswith(called.owner)))
    # An example should show the API's own name, and not one that the project gave it.
    calls = [node.source for node in planner.site.calls if isinstance(node.source, form.Call)]
    doubt += 3 * (called.name != "new" and not site.code.startswith(called.name.encode(), calls[0].at))
    for plan, penalty in ((planner.excerpt, doubt), (planner.call_alone, doubt + 4)):
        with suppress(TooLargeError):
            selection = plan()
            if written := Writer(selection, secrets, brief.api.rpartition(".")[0]).write():
                yield _Draft(penalty + _cost(planner, selection, written), planner, selection, written, secrets)
                if not written.blemishes:
                    return


def _cost(planner: Planner, selection: Selection, written: Written) -> float:
    """How far an example is from the ideal; a line too many costs 0.3."""
    missing = sum(
        MISSING_STEP if takes_code(step) else 1
        for step in planner.custom.shared
        if step not in planner.depths or not planner.shown_node(selection, written.shown, step)
    )
    length = len(written.lines) + sum(len(line) > _WIDE for line in written.lines) / 2
    clutter = 0.3 * max(written.holes - 2, 0) + 0.3 * max(length - SHORT, 0)
    # A value that was taken out of project logic is left unused, and a placeholder goes on in its stead.
    rewrites = map(selection.rewriter.of, selection.kept)
    loose_ends = sum(len(rewrite.lifted) for rewrite in rewrites if not rewrite.is_emptied)
    return 5 * written.blemishes + missing + 1.5 * (len(selection.supplied) + loose_ends) + clutter


def _finish(number: int, draft: _Draft) -> Made:
    planner, written = draft.planner, draft.written
    code = "\n".join(written.lines)
    nodes = {step: planner.shown_node(draft.selection, written.shown, step) for step in planner.depths}
    shown_calls = [node for node in planner.site.calls if node.source in written.shown]
    phraser = Phraser(shown_calls, code, draft.secrets, planner.is_of_class)
    phrases = {
        step: found
        for step, node in nodes.items()
        if node and (found := phraser.phrase(step, planner.depths[step], node))
    }
    gist = frozenset(step for step, node in nodes.items() if node and not planner.depths[step] and is_essential(step))
    body = Listing(code, tuple(line + 1 for line in written.marked))
    function = whole_function(planner.site)
    calls = tuple(sorted({item.target.api for item in written.shown if isinstance(item, form.Call)}))
    groum = shown_graph(planner.site, draft.selection, written.shown)
    return Made(number, body, tuple(written.imports), function, phrases, _shapes(draft), gist, calls, groum)


def _shapes(draft: _Draft) -> tuple[tuple[str, ...], ...]:
    planner = draft.planner
    # Where the result is put to work, that is the usage, and it matters less how the objects were made.
    is_working = any(step[:2] in (("result", "then"), ("result", "passed to")) for step in planner.depths)
    limits = {"from": _REMOTE - is_working, "with": _REMOTE}
    remote = {
        node.source
        for step, depth in planner.depths.items()
        if depth >= limits.get(step.relation, depth + 1)
        for node in planner.traced.nodes[step]
    }
    return _shape(draft, draft.written.shown), _shape(draft, draft.written.shown - remote)


def _shape(draft: _Draft, shown: frozenset[form.Expression]) -> tuple[str, ...]:
    shape: set[str] = {place.statement.kind for place in draft.selection.kept if place.statement.clauses}
    shape.add("subclass" if draft.planner.subclass else "")
    for expression in shown:
        if isinstance(expression, form.Call):
            overload = expression.target.parameters if expression.target.api == draft.planner.api.api else ""
            keywords = sorted(filter(None, expression.keywords))
            shape.add(f"{expression.target.api}/{len(expression.arguments)}{keywords}{overload}")
        else:
            shape.add(expression.target.api if isinstance(expression, form.Access) else operator_of(expression))
    return tuple(sorted(shape - {"", "cast"}))
