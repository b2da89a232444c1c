"""From a request to an answer: find, fold, cluster, choose examples, title and count."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module

from apimine.corpora.base import Corpus, Provenance
from apimine.errors import NoUsesError
from apimine.examples.finished import FinishedExample
from apimine.index.executor import Executor
from apimine.index.query import Query
from apimine.index.scope import Scope
from apimine.index.uses import Usage
from apimine.index.view import View
from apimine.patterns.answer import Answer, Example, LeftOut, Location, Pattern
from apimine.patterns.copies import originals
from apimine.patterns.description import Described, Describer
from apimine.patterns.finding import Found, find
from apimine.patterns.groups import Group, with_examples, worth_showing
from apimine.patterns.hints import handed_on
from apimine.patterns.members import Clusters, Method
from apimine.patterns.request import Request
from apimine.patterns.summary import Tally
from apimine.patterns.titles import titles
from apimine.usage.facts import Topic

THIN = 5  # uses; with fewer, the answer looks for a class that this one is handed to
UNCOMMON_PATTERNS = 6


def _cluster(usages: Sequence[Usage[Described]], count: int | None, device: str) -> Clusters:
    from apimine.patterns.clustering import cluster  # NumPy is slow to load

    return cluster(usages, count, device)


DEFAULT = Method(_cluster)


def mine(request: Request, method: Method, scope: Scope, executor: Executor, notes: list[str]) -> Answer:
    executor.chores.append(partial(import_module, "apimine.patterns.clustering"))
    describe = Describer(method.represent)
    found = find(Query.parse(request.api), scope, executor, describe, request.include_unresolved, notes)
    answer = explain(found, request, method, executor)
    hints = handed_on(found.reader, scope, executor, answer.uses) if answer.uses < THIN else []
    return replace(answer, hints=tuple(hints))


def explain(found: Found[Described], request: Request, method: Method, executor: Executor) -> Answer:
    def patterns_of(usages: list[Usage[Described]], count: int | None) -> list[Group]:
        clusters = method.cluster(usages, count, request.device)
        return grouped(found, clusters, replace(request, patterns=count), executor, method=method)

    usages, left_out = fold(found)
    groups = patterns_of(usages, None if request.uncommon else request.patterns)
    if not request.uncommon:
        return assemble(found, usages, groups, left_out, request)
    if not (rest := _uncommon(usages, groups)):
        raise NoUsesError(f"Every use of {found.api} is in one of its patterns")
    # With a set number of patterns, no use is left over a second time.
    groups = patterns_of(rest, request.patterns or UNCOMMON_PATTERNS)
    return replace(assemble(found, rest, groups, left_out, request), uncommon_of=count_uses(usages))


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
