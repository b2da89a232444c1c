"""The results of a study: tables, the HTML report, the tidy CSV and the consensus labels."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

import msgspec

from apimine.evaluation.sheets import to_csv
from apimine.plural import counted
from apimine.report import table, wording
from apimine.report.study.pages import render
from apimine.report.table import Table
from apimine.study.agreement import Agreement, SortedUse, consensus_csv
from apimine.study.analysis import MIDPOINT, RATED, Compared, Difference, Rated, Results
from apimine.study.cleaning import Participant
from apimine.study.key import Item, Key, Shown, Task
from apimine.study.results_folder import ANSWERS, CONSENSUS, FIGURES, REPORT
from apimine.study.statistics import Estimate, Tests

_NONE = "–"
_UNEVEN = (
    "Each participant weighs the same however many answers they gave, so the figures do not follow from the counts."
)
_OTHER_NAMES = 4  # listed for a consensus group
_TESTS = ("Above", "Tied", "Below", "Sign p", "Cohen's g", "W", "Wilcoxon p", "Rank-biserial r")
_TIDY = (
    *("study", "participant", "form", "question", "position", "item", "task", "api", "condition", "against"),
    *("pattern", "side_a", "snippet", "answer", "value", "preferred", "seconds", "comment"),
)


class Bar(NamedTuple):
    label: str
    counts: Sequence[int]
    estimate: Estimate
    figure: str


class Plot(NamedTuple):
    kind: str  # `scale` or `sides`
    legend: Sequence[str]
    axis: str
    ends: tuple[float, float]
    ticks: Sequence[str]
    bars: Sequence[Bar]


class Section(NamedTuple):
    title: str
    question: str
    plot: Plot
    tables: list[Table]
    details: dict[str, Plot]  # by API


class Consensus(NamedTuple):
    """The agreed groups of one API's uses."""

    table: Table
    language: str
    groups: dict[str, list[tuple[SortedUse, Shown]]]  # by name


def summary(key: Key, results: Results, format: str, width: int | None = None) -> str:
    tables = [each for section in _sections(key, results) for each in section.tables]
    tables += [_agreement_table(results.labelling)] * bool(results.labelling)
    tables += map(_consensus_table, results.labelling)
    counts = f"{len(results.participants)} of {counted(len(key.participants), 'participant')}"
    overview = _participant_table(key, results)._replace(title=f"Study {key.study}: {counts}")
    return table.render([overview, *tables], msgspec.to_builtins(results), format, width)


def files(key: Key, participants: Sequence[Participant], results: Results) -> dict[str, str]:
    report = render(
        "study_report.html",
        [],
        key=key,
        results=results,
        sections=list(_sections(key, results)),
        agreement=_agreement_table(results.labelling),
        consensus=[_consensus(each, key.items[each.item]) for each in results.labelling],
        people=_participant_table(key, results),
        comments=_comment_table(key, participants),
    )
    found = {
        REPORT: report,
        ANSWERS: to_csv(_tidy(key, participants)),
        FIGURES: summary(key, results, "json"),
    }
    if results.labelling:
        found[CONSENSUS] = consensus_csv(results.labelling)
    return found


def _tidy(key: Key, participants: Sequence[Participant]) -> Iterator[Sequence[object]]:
    yield (*_TIDY, *(f"background_{question.id}" for question in key.wording.background))
    for participant in participants:
        for each in participant.observations:
            item = key.items[each.item]
            first, second, *_ = (*item.conditions, "", "")
            side_a = preferred = ""
            if item.task == "comparison":
                side_a = item.conditions[each.is_swapped]
                preferred = {1: first, 0: "similar", -1: second, None: ""}[each.value]
            snippet = "" if each.use is None else item.panels[0][each.use].source
            yield (
                *(key.study, participant.code, participant.form, each.question, each.position, each.item, item.task),
                *(item.api, first, second, item.pattern or "", side_a, snippet, each.answer, each.value, preferred),
                *(each.seconds, each.comment, *participant.background.values()),
            )


def _sections(key: Key, results: Results) -> Iterator[Section]:
    for compared in results.comparisons:
        yield _comparison(key, compared)
    for task in RATED:
        if rated := [each for each in results.ratings if each.task == task]:
            yield _ratings(key, task, rated, results)


def _ratings(key: Key, task: Task, rated: Sequence[Rated], results: Results) -> Section:
    prompt = key.wording.prompt(task)

    def plot(rows: Sequence[tuple[str, Sequence[int], Estimate]]) -> Plot:
        bars = [Bar(label, counts, mean, _mean(mean)) for label, counts, mean in rows]
        return Plot("scale", prompt.options, "Mean and 95% interval", (1, 5), list("12345"), bars)

    overall = [
        (
            each.condition,
            str(sum(each.overall.counts)),
            "/".join(map(str, each.overall.counts)),
            _mean(each.overall.mean),
            f"{each.overall.median:g}",
            _share(each.overall.positive),
            _number(each.alpha),
        )
        for each in rated
    ]
    tests = [(f"{each.condition} against {MIDPOINT}", *_tests(each.tests)) for each in rated]
    gaps = [each for each in results.differences if each.task == task]
    tests += [(" against ".join(each.conditions), *_tests(each.tests)) for each in gaps]
    is_uneven = any(
        _number(fmean(range(1, 6), each.overall.counts)) != _number(each.overall.mean.value) for each in rated
    )
    headings = ("Condition", "Ratings", "1/2/3/4/5", "Mean [95% CI]", "Median", "4 or 5 [95% CI]", "Alpha")
    return Section(
        task.capitalize(),
        prompt.question.replace("{api}", "the API"),
        plot([(each.condition, each.overall.counts, each.overall.mean) for each in rated]),
        [
            Table(task.capitalize(), headings, overall, note=_UNEVEN * is_uneven),
            *[_difference_table(gaps, rated)] * bool(gaps),
            Table("Tests on participants' mean ratings", ("Test", *_TESTS), tests),
        ],
        {
            f"{each.condition} by API": plot([(str(part.api), part.counts, part.mean) for part in each.by_api])
            for each in rated
        },
    )


def _difference_table(differences: Sequence[Difference], rated: Sequence[Rated]) -> Table:
    """Shows the means that each difference is of, since missing answers can move them away from the overall ones."""
    overall = {each.condition: _number(each.overall.mean.value) for each in rated}
    rows, note = [], ""
    for each in differences:
        means = [_number(mean) for mean in each.paired_means]
        people = each.tests.above + each.tests.tied + each.tests.below
        rows.append((" minus ".join(each.conditions), str(people), *means, _mean(each.mean)))
        if means != [overall[condition] for condition in each.conditions]:
            note = (
                "These means differ from those above because some ratings are missing. A participant's ratings of an "
                "API count here only if they rated it under both conditions."
            )
    headings = ("Conditions", "Participants", "First mean", "Second mean", "Difference [95% CI]")
    return Table("Paired differences", headings, rows, note=note)


def _comparison(key: Key, compared: Compared) -> Section:
    first, second = compared.conditions
    outcomes = (f"{first} is better", "similar", f"{second} is better")
    overall, *by_api = [
        Bar(part.api or "All APIs", part.counts, part.shares[0], _share(part.shares[0]))
        for part in (compared.overall, *compared.by_api)
    ]
    plot = Plot(
        "sides", outcomes, f"Share for {first} and 95% interval", (0, 1), ("0", "25", "50", "75", "100"), [overall]
    )
    rows = [
        (outcome, str(count), _share(share))
        for outcome, count, share in zip(outcomes, overall.counts, compared.overall.shares, strict=True)
    ]
    note = f"Krippendorff's alpha: {_number(compared.alpha)}."
    if compared.side_a:
        note += f" Side A got {_share(compared.side_a)} of the decided choices; with no bias to a side, expect 50%."
    pooled = [wording.percent(count / sum(overall.counts)) for count in overall.counts]
    if pooled != [wording.percent(share.value) for share in compared.overall.shares]:
        note += f" {_UNEVEN}"
    title = f"Comparison: {first} against {second}"
    tests = [(f"{first} against {second}", *_tests(compared.tests))]
    tables = [
        Table(title, ("Choice", "Answers", "Share [95% CI]"), rows, note=note),
        Table("Tests on participants' net preferences", ("Test", *_TESTS), tests),
    ]
    question = key.wording.comparison.question.replace("{api}", "the API")
    return Section(title, question, plot, tables, {"By API": plot._replace(bars=by_api)})


def _agreement_table(agreements: Sequence[Agreement]) -> Table:
    rows = [
        (
            each.api,
            *map(str, (each.participants, len(each.uses), each.groups, sum(bool(use.dissenters) for use in each.uses))),
            _number(each.alpha),
            _number(each.ari),
        )
        for each in agreements
    ]
    return Table("Labelling", ("API", "Participants", "Uses", "Groups", "Disputed", "Alpha", "Mean ARI"), rows)


def _groups(agreement: Agreement) -> dict[str, list[SortedUse]]:
    """The largest group first, and in each the most disputed use first."""
    ranked = sorted(agreement.uses, key=lambda use: -len(use.dissenters))
    names = Counter(use.label for use in agreement.uses).most_common()
    return {name: [use for use in ranked if use.label == name] for name, _ in names}


def _consensus_table(agreement: Agreement) -> Table:
    rows = []
    for name, uses in _groups(agreement).items():
        given = Counter(label for use in uses for person, label in use.labels.items() if person not in use.dissenters)
        others = [label for label, _ in given.most_common() if label != name]
        listed = ", ".join([*others[:_OTHER_NAMES], *["…"] * (len(others) > _OTHER_NAMES)])
        rows.append((name, listed or _NONE, str(len(uses)), str(sum(bool(use.dissenters) for use in uses))))
    return Table(f"Consensus groups of {agreement.api}", ("Group", "Also called", "Uses", "Disputed"), rows, names=2)


def _consensus(agreement: Agreement, item: Item) -> Consensus:
    shown = {use.source: use for use in item.panels[0]}
    groups = {name: [(use, shown[use.id]) for use in uses] for name, uses in _groups(agreement).items()}
    return Consensus(_consensus_table(agreement), item.language, groups)


def _participant_table(key: Key, results: Results) -> Table:
    asked = [question.id for question in key.wording.background]
    rows = [
        (
            person.code,
            person.file,
            *(person.background[name] or _NONE for name in asked),
            f"{person.answered} of {person.questions}",
            _number(person.median_seconds, 1),
        )
        for person in results.participants
    ]
    headings = ("Participant", "File", *map(str.capitalize, asked), "Answered", "Median seconds")
    return Table("Participants", headings, rows, names=2 + len(asked))


def _comment_table(key: Key, participants: Sequence[Participant]) -> Table:
    rows = []
    for each in (each for participant in participants for each in participant.observations if each.comment):
        item = key.items[each.item]
        shown = item.conditions[::-1] if each.is_swapped else item.conditions
        names = f"A = {shown[0]}, B = {shown[1]}" if item.task == "comparison" else "".join(shown)
        about = ", ".join(filter(None, (item.task, item.api, names)))
        rows.append((each.participant, about, each.answer, " ".join(each.comment.split())))
    return Table("Comments", ("Participant", "Item", "Answer", "Comment"), rows, names=4)


def _tests(tests: Tests) -> list[str]:
    return [
        *map(str, (tests.above, tests.tied, tests.below)),
        _probability(tests.sign_p),
        _number(tests.cohens_g),
        _number(tests.wilcoxon_w, 1),
        _probability(tests.wilcoxon_p),
        _number(tests.rank_biserial),
    ]


def _number(value: float | None, digits: int = 2) -> str:
    return _NONE if value is None else f"{value:z.{digits}f}"


def _probability(value: float | None) -> str:
    return "< 0.001" if value is not None and value < 0.001 else _number(value, 3)


def _mean(mean: Estimate) -> str:
    return _number(mean.value) + f" [{_number(mean.low)}, {_number(mean.high)}]" * (mean.low is not None)


def _share(share: Estimate) -> str:
    if share.low is None or share.high is None:
        return wording.percent(share.value)
    return f"{wording.percent(share.value)} [{100 * share.low:.0f}, {100 * share.high:.0f}]"
