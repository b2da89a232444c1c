"""Chooses the use that reads best, and the excerpt of it."""

import logging
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from apimine.errors import ApimineError
from apimine.examples import traits
from apimine.examples.cutting import excerpts
from apimine.examples.library import library_of
from apimine.examples.model import Listing
from apimine.examples.outline import Outline
from apimine.examples.ranking import score
from apimine.examples.writing import Draft, finished, write
from apimine.groum import form
from apimine.groum.graph import Node
from apimine.groum.usages import Occurrence
from apimine.index.uses import Usage, UseReader
from apimine.usage.attachments import is_attached
from apimine.usage.roles import WORD_ROLES, Role, Subject
from apimine.usage.slicer import call_of, slice_of
from apimine.usage.slices import Slice

FINALISTS = 8  # uses of one pattern that may be drafted
HEADROOM = 0.7  # by how much a use's draft may well beat the forecast from a first look
# Preferences that are policy, and that a grader of one example cannot see. They are in the units of a score.
MASKED, UNCOMPILABLE, OWN_PROJECT, TEST_ONLY = -1.0, -1.5, -1.0, -20.0
DOCUMENTATION, EXAMPLES_FOLDER = 1.0, 0.5  # written to teach
SKETCH = -1.5  # documentation with `...` for what it leaves out, with undefined variables, or with names like `foo`

TELLING_STEPS = 5  # of those that set a pattern apart, so many must be in its example

_SKETCHY = re.compile(r"(?i)(?:=|^) *(?:/\* )?\.\.\.|\b(?:foo|baz|spam|do_?some\w*)\b", re.MULTILINE)
# Other calls on the receiver or the result, such as `next` before `remove`.
_PROTOCOL = frozenset(
    (subject, role)
    for subject in (Subject.RECEIVER, Subject.RESULT)
    for role in (Role.CALLED_BEFORE, Role.CALLED_AFTER)
)
# A call such as `format_exc` or `rollback` depends on its handler, though no value flows between them.
_HANDLERS = frozenset((Subject.SURROUNDINGS, Role.INSIDE, name) for name in ("CATCH", "FINALLY"))


class Candidate(NamedTuple):
    usage: Usage[Any]
    traits: Mapping[str, float]  # those known before its function is read again
    preference: float = 0  # added to every score


class ExampleRequest(NamedTuple):
    """What one example is to be made from."""

    api: str
    candidates: Sequence[Candidate]  # best first
    shared: Collection[int] = ()  # the labels of the slice steps that most of the pattern's uses have
    telling: Sequence[int] = ()  # the labels of the steps that set the pattern apart, strongest first
    maker: str = ""  # how the corpus most often makes the receiver
    asked_for: Callable[[Occurrence], list[Node]] | None = None  # the nodes of a use that the query names besides


class Chosen(NamedTuple):
    position: int  # among the candidates
    traits: Mapping[str, float]  # of the use and its draft
    draft: Draft
    slice: Slice
    body: Listing
    imports: tuple[str, ...]


class _Ranked(NamedTuple):
    total: float
    position: int
    traits: Mapping[str, float]
    draft: Draft
    slice: Slice


def finalists(candidates: Sequence[Candidate]) -> list[int]:
    """The positions of the best by a first look. A file's second use waits, as it tends to share the first's flaws."""
    scores = [round(score("use", each.traits) + each.preference, 6) for each in candidates]
    ranked = sorted(range(len(candidates)), key=lambda position: -scores[position])[: 4 * FINALISTS]
    firsts = {candidates[position].usage.file: position for position in reversed(ranked)}
    is_repeat = {position: firsts[candidates[position].usage.file] != position for position in ranked}
    return sorted(ranked, key=lambda position: is_repeat[position] - scores[position])[:FINALISTS]


def best_example(reader: UseReader, request: ExampleRequest) -> Chosen | None:
    """None if no candidate can be made into an example."""
    ranked: list[_Ranked] = []
    for position, candidate in enumerate(request.candidates):
        forecast = score("use", candidate.traits) + candidate.preference
        if any(entry.total > forecast + HEADROOM for entry in ranked):
            continue
        with unless_it_fails(candidate):
            occurrence = reader.occurrence(candidate.usage)
            sliced, known = slice_of(occurrence), {**traits.first_look(occurrence)._asdict(), **candidate.traits}
            for _, draft, found in drafts(occurrence, sliced, request):
                total = score("draft", known | found) + candidate.preference + _policy(found, draft)
                ranked.append(_Ranked(round(total, 6), position, known | found, draft, sliced))
    return _best_finished(ranked, request)


@contextmanager
def unless_it_fails(candidate: Candidate) -> Iterator[None]:
    """Skips the rest of the block if this use cannot be handled. Mined code holds anything, and another use will do."""
    try:
        yield
    except ApimineError:
        raise
    except Exception as error:
        logging.getLogger("apimine").debug("no example from %s: %r", candidate.usage.file.path, error, exc_info=True)


def drafts(
    occurrence: Occurrence, sliced: Slice, request: ExampleRequest
) -> Iterator[tuple[str, Draft, dict[str, float]]]:
    """For each excerpt of one use: its name, the unmasked draft, and the draft's traits."""
    outline = Outline(occurrence, library_of(call_of(occurrence.calls[0]).target, occurrence.language, request.api))
    nodes = _nodes_to_show(sliced, request) + (request.asked_for(occurrence) if request.asked_for else [])
    for name, excerpt in excerpts(outline, nodes).items():
        draft = write(excerpt, request.api)
        yield name, draft, traits.of_draft(draft, request.api)


def _nodes_to_show(sliced: Slice, request: ExampleRequest) -> list[Node]:
    """The steps that define the pattern. Of those that most of its uses have, the protocol, handler and overrides."""
    code = {at: step for at, step in enumerate(sliced.steps) if step.role not in WORD_ROLES and not step.is_local}
    if is_attached(call_of(sliced.nodes[0])):  # calls that are merely near a lambda or a handler say nothing of it
        code = {at: step for at, step in code.items() if step.role not in (Role.NEAR_BEFORE, Role.NEAR_AFTER)}
    positions = {sliced.labels[at]: at for at in reversed(code)}
    wanted = [positions[label] for label in request.telling[:TELLING_STEPS] if label in positions]
    wanted += [
        at
        for at, step in code.items()
        if sliced.labels[at] in request.shared
        and (
            step[:3] in _HANDLERS
            or _is_override(sliced.nodes[at])
            or (step[:2] in _PROTOCOL and len(sliced.path(at)) == 2)
        )
    ]
    return [sliced.nodes[step] for at in wanted for step in sliced.path(at) if sliced.nodes[step].kind != "data"]


def _is_override(node: Node) -> bool:
    return isinstance(node.source, form.Attached) and node.source.target.kind == "override"


def _policy(found: Mapping[str, float], draft: Draft) -> float:
    return (
        TEST_ONLY / 2 * found["shows_test_helper"] + UNCOMPILABLE * is_uncompilable(found) + SKETCH * _is_sketch(draft)
    )


def _is_sketch(draft: Draft) -> bool:
    if draft.excerpt.outline.occurrence.function.passage is None:
        return False
    return any(variable.kind == "free" for variable in draft.excerpt.inputs) or bool(_SKETCHY.search(draft.code))


def is_uncompilable(found: Mapping[str, float]) -> bool:
    """Whether a draft with these traits names something that a compiler would not find."""
    return bool(found["is_compiled"] and found["has_local_names"])


def _best_finished(ranked: list[_Ranked], request: ExampleRequest) -> Chosen | None:
    """Masks the best draft, and looks further only while one that needs no masking could do better."""
    best: tuple[float, Chosen] | None = None
    for total, position, found, plain, sliced in sorted(ranked, key=lambda entry: -entry.total):
        if best and total <= best[0]:
            break
        with unless_it_fails(request.candidates[position]):
            draft = write(plain.excerpt, request.api, with_masks=True)
            total += MASKED * draft.is_masked
            if (not best or total > best[0]) and (body := finished(draft, added_note(draft, request.maker))):
                imports = tuple(draft.excerpt.outline.style.import_block(draft.imports))
                best = total, Chosen(position, found, draft, sliced, body, imports)
    if best is None:
        first = request.candidates[0].usage.file.path
        logging.getLogger("apimine").warning("no example could be made of uses like that in %s", first)
    return best and best[1]


def added_note(draft: Draft, maker: str) -> str:
    """Says how to get the receiver, if the example does not show it."""
    inputs = (*draft.frame.parameters, *draft.frame.fields)
    name = next((each.variable.name for each in inputs if each.is_receiver and not each.value), "")
    return f"Added: one way to get {name} is {maker}" if name and maker else ""
