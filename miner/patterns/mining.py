"""From a request to an answer: find, fold, cluster, choose examples, title and count."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from apimine.corpora.base import Corpus, Provenance
from apimine.errors import ApimineError, NoMatchError, NoUsesError
from apimine.examples.finished import FinishedExample
from apimine.index.executor import Executor
from apimine.index.query import Query
from apimine.index.scope import Scope
from apimine.index.uses import Describe, Description, Usage
from apimine.index.view import View
from apimine.patterns.answer import Answer, ChosenPattern, Example, LeftOut, Location, Narrowing, Pattern
from apimine.patterns.copies import originals
from apimine.patterns.description import Described, Describer
from apimine.patterns.finding import Found, find
from apimine.patterns.groups import Group, with_examples, worth_showing
from apimine.patterns.hints import handed_on
from apimine.patterns.members import Clusters, Method
from apimine.patterns.request import Request
from apimine.patterns.summary import Tally
from apimine.patterns.titles import titles
from apimine.plural import counted
from apimine.usage.facts import Topic

if TYPE_CHECKING:
    from apimine.patterns.inheritance import Wider
    from apimine.patterns.own_use import OwnUse

THIN = 5  # uses; with fewer, the answer looks for a class that this one is handed to, and at a supertype
SPARSE, SPARSE_PATTERNS = 10, 3  # with fewer uses and fewer patterns, it still looks at a supertype
UNCOMMON_PATTERNS = 6


def _cluster(usages: Sequence[Usage[Described]], count: int | None, device: str) -> Clusters:
    from apimine.patterns.clustering import cluster  # NumPy is slow to load

    return cluster(usages, count, device)


DEFAULT = Method(_cluster)


def mine(request: Request, method: Method, scope: Scope, executor: Executor, notes: list[str]) -> Answer:
    executor.chores.append(partial(import_module, "apimine.patterns.clustering"))
    if request.position:
        return _mine_at_place(request, method, scope, executor, notes)
    found, narrowing = _find(Query.parse(request.api), request, Describer(method.represent), scope, executor, notes)
    answer = replace(explain(found, request, method, executor), narrowing=narrowing)
    wider = _wider(found, answer, request, executor)
    return _filled_out(answer, found, wider, request, scope, executor)


def _mine_at_place(request: Request, method: Method, scope: Scope, executor: Executor, notes: list[str]) -> Answer:
    """The answer for the API that is used at a place, and how that use compares with the others."""
    from apimine.patterns import comparison, own_use
    from apimine.usage.steps import steps_of

    describe = Describer(method.represent, steps_of)
    own = own_use.find_at(request, scope, describe)
    failures: list[NoUsesError] = []
    for query in own.queries:
        try:
            found, narrowing = _find(query, request, describe, scope, executor, [] if failures else notes, own)
            break
        except NoMatchError:
            raise
        except NoUsesError as nothing:
            failures.append(nothing)
    else:
        raise failures[0]
    answer, groups = _explained(found, request, method, executor)
    instead = [f"{first}, so this is the same method on a supertype." for first in failures[:1]]
    answer = replace(answer, narrowing=narrowing, hints=(*instead, *own.hints))
    wider = _wider(found, answer, request, executor)
    others = fold(found)[0] + (fold(wider.found)[0] if wider else [])
    place = comparison.compare(own, groups, others, (wider.found if wider else found).api)
    return _filled_out(replace(answer, place=place), found, wider, request, scope, executor)


def _find(
    query: Query,
    request: Request,
    describe: Describer,
    scope: Scope,
    executor: Executor,
    notes: list[str],
    own: "OwnUse | None" = None,
) -> tuple[Found[Described], Narrowing | None]:
    """The uses that have the request's terms and the query's arguments, without the user's own."""

    def others(describe: Describe[Description]) -> Found[Description]:
        language = own.language if own else None
        found = find(query, scope, executor, describe, request.include_unresolved, notes, language)
        return own.without_itself(found, scope) if own else found

    if not request.terms and not query.arguments:
        return others(describe), None
    from apimine.patterns.narrowing import Narrower

    narrower = Narrower.of(query, request.terms, describe)
    return narrower.narrowed(others(narrower))


def _wider(found: Found[Described], answer: Answer, request: Request, executor: Executor) -> "Wider | None":
    """For a thin answer, the uses of the same method on a supertype, if those are more."""
    is_thin = answer.uses < THIN or (answer.uses < SPARSE and len(answer.patterns) < SPARSE_PATTERNS)
    is_usual = request.method == "default" and not (answer.narrowing or answer.variants_of or request.uncommon)
    if not (is_thin and is_usual):
        return None
    from apimine.patterns.inheritance import wider_uses

    wider = wider_uses(found, executor)
    return wider if wider and count_uses(fold(wider.found)[0]) > answer.uses else None


def _filled_out(
    answer: Answer, found: Found[Described], wider: "Wider | None", request: Request, scope: Scope, executor: Executor
) -> Answer:
    """Adds what helps a thin answer: a supertype's patterns, and the class that this one is handed to."""
    if wider:
        method = DEFAULT._replace(eligible=wider.most_complete)
        explained = _explained(wider.found, Request(wider.found.api, device=request.device), method, executor)
        answer = replace(answer, inherited=wider.inherited(*explained))
    is_thin = answer.uses < THIN and not (answer.narrowing or answer.variants_of)
    hints = handed_on(found.reader, scope, executor, answer.uses) if is_thin else []
    return replace(answer, hints=(*answer.hints, *hints))


def explain(found: Found[Described], request: Request, method: Method, executor: Executor) -> Answer:
    return _explained(found, request, method, executor)[0]


def _explained(
    found: Found[Described], request: Request, method: Method, executor: Executor
) -> tuple[Answer, list[Group]]:
    def patterns_of(usages: list[Usage[Described]], count: int | None) -> list[Group]:
        clusters = method.cluster(usages, count, request.device)
        return grouped(found, clusters, replace(request, patterns=count), executor, method=method)

    usages, left_out = fold(found)
    groups = patterns_of(usages, None if request.uncommon else request.patterns)
    uncommon_of = chosen = None
    if request.uncommon:
        uncommon_of, usages = count_uses(usages), _uncommon(usages, groups)
        if not usages:
            raise NoUsesError(f"Every use of {found.api} is in one of its patterns")
        # With a set number of patterns, no use is left over a second time.
        groups = patterns_of(usages, request.patterns or UNCOMMON_PATTERNS)
    if number := request.pattern:
        from apimine.patterns.variants import variants

        if number > len(groups):
            raise ApimineError(f"there is no pattern {number}: {found.api} has {counted(len(groups), 'pattern')} here")
        title = titles([group.outcome.titles for group in groups])[number - 1]
        chosen, uncommon_of = ChosenPattern(number, title, count_uses(usages)), None
        usages = found.reader.in_order([member.usage for member in groups[number - 1].members])
        groups = variants(found, usages, groups[number - 1].shown.usage, method, request.device, executor)
    answer = assemble(found, usages, groups, left_out, request)
    return replace(answer, uncommon_of=uncommon_of, variants_of=chosen, alternatives=found.alternatives), groups


def fold(found: Found[Described]) -> tuple[list[Usage[Described]], LeftOut]:
    """The usages that count."""
    usages = originals(found.usages, lambda described: described.facts)
    return usages, LeftOut(count_uses(found.usages) - count_uses(usages), found.internal, found.unresolved)


def grouped(
    found: Found[Described], clusters: Clusters, request: Request, executor: Executor, method: Method = DEFAULT
) -> list[Group]:
    """The patterns, largest first."""
    groups = with_examples(found, clusters, method, executor)
    return groups if request.patterns or method.shows_all else worth_showing(groups)


def assemble(
    found: Found[Described],
    usages: list[Usage[Described]],
    groups: Sequence[Group],
    left_out: LeftOut,
    request: Request,
) -> Answer:
    view, total = found.reader.view, count_uses(usages)
    names = titles([group.outcome.titles for group in groups])
    return Answer(
        api=found.api,
        language=view.language,
        method=request.method,
        uses=total,
        projects=count_projects(usages),
        corpora=tuple(corpus.name for corpus in view.corpora),
        sample=any(corpus.is_sample for corpus in view.corpora),
        patterns=tuple(_pattern(group, title, total, view) for group, title in zip(groups, names, strict=True)),
        uncommon=locations(_uncommon(usages, groups), view.corpora),
        summary=Tally(usages).summary(),
        left_out=left_out,
        hints=(),
    )


def _uncommon(usages: Sequence[Usage[Described]], groups: Sequence[Group]) -> list[Usage[Described]]:
    placed = {id(member.usage) for group in groups for member in group.members}
    return [usage for usage in usages if id(usage) not in placed]


def _pattern(group: Group, title: str, total: int, view: View) -> Pattern:
    usages, member = [member.usage for member in group.members], group.shown
    location = locations([member.usage], view.corpora)[0]
    origin = view.provenance(location.corpus, location.source)
    example = example_of(group.outcome.made, location, origin, member.centrality, member.specificity)
    before, after = map(Tally(usages).typical, (Topic.BEFORE, Topic.AFTER))
    members = locations(usages, view.corpora)
    return Pattern(title, group.uses, group.uses / total, count_projects(usages), example, members, before, after)


def example_of(
    made: FinishedExample, location: Location, origin: Provenance, centrality: float, specificity: float
) -> Example:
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


def count_uses(usages: Sequence[Usage[Described]]) -> int:
    return sum(len(usage.offsets) for usage in usages)


def count_projects(usages: Sequence[Usage[Described]]) -> int:
    files = {usage.copy_of or usage.file for usage in usages}
    return len({(file.corpus, file.project) for file in files})


def locations(usages: Sequence[Usage[Described]], corpora: Sequence[Corpus]) -> tuple[Location, ...]:
    return tuple(
        sorted(
            [
                Location(
                    corpora[usage.file.corpus].name, usage.file.path, *place, usage.file.project, usage.is_documentation
                )
                for usage in usages
                for place in usage.places
            ]
        )
    )
