"""Scores `apimine FILE:LINE`: does it name a step removed from a real use, and keep quiet about untouched ones?

python benchmarks/own_code.py CORPUS... [--python ENVIRONMENT]

A step is removed by editing the source text, and the edited file is analysed as a user's would be, outside the corpus.
Which steps an API has is decided here, from the text and not by apimine's comparison: those that nine tenths of its
uses visibly take. Half of the APIs, chosen by name, serve to choose the thresholds; the other half are only scored.
"""

import argparse
import itertools
import re
import tempfile
import zlib
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path
from random import Random
from typing import NamedTuple

from labelled import found_in

from apimine.errors import ApimineError
from apimine.groum import form
from apimine.index.calls import Tally, calls_in
from apimine.index.executor import Executor
from apimine.index.scope import Scope
from apimine.patterns.comparison import Thresholds, differences
from apimine.patterns.description import Describer
from apimine.patterns.mining import fold
from apimine.patterns.own_use import use_in
from apimine.patterns.request import Position
from apimine.usage.steps import Kind, steps_of

TRIALS = 200  # of each kind, in each half
LEAST_USES, MOST_USES, USUAL = 20, 400, 0.9
MOST_PER_STEP = 8  # trials of one step of one API
GRID = [Thresholds(share, uses, files) for share in (0.8, 0.85, 0.9, 0.95) for uses in (10, 20) for files in (2, 3, 5)]
# The differences that name each kind of removed step.
NAMED_BY = {
    "result": {Kind.USES_RESULT},
    "test": {Kind.TESTS_RESULT},
    "close": {Kind.CLOSES_RESULT, Kind.CLOSES_RECEIVER},
    "call": {Kind.CALLS_ON_RESULT, Kind.CALLS_BEFORE, Kind.CALLS_AFTER, Kind.CALLS_IN_FINALLY},
    "keyword": {Kind.PASSES},
    "handler": {Kind.CATCHES},
}


def removals(occurrence):
    """For each step that a use visibly takes, the edits that remove it; none where that cannot be done simply."""
    node, code, is_java = occurrence.calls[0], occurrence.code, occurrence.language == "java"
    call, statement, function = node.source, node.statement, occurrence.function
    if not isinstance(call, form.Call) or call.is_reference or call.target.kind != "call" or function.is_declaration:
        return ()
    found, is_single = {}, len(occurrence.calls) == 1
    before, after = code[statement.start : call.start], code[call.end : statement.end]
    indent = b"\n" + b" " * (statement.start - code.rfind(b"\n", 0, statement.start) - 1)
    if before.strip() not in (b"", b"await") or after.strip(b" ;"):
        is_plain = (
            is_single
            and statement.kind in ("expression", "return")
            and not re.search(rb"->|lambda| for ", before + after)
        )
        edits = [(statement.start, call.start, b""), (call.end, statement.end, b";" * is_java)]
        found["result", ""] = edits if is_plain else []
    if test := re.fullmatch(rb"(if|while) ?\(?(?:!|not )?", before):
        end = re.match(rb"\)" if is_java else rb":", after)
        opening = b"var unused = " if is_java else b"unused = "
        closing_ = b"; " + test[1] + b" (ready" if is_java else indent + test[1] + b" ready"
        is_plain = end and is_single and not code.endswith(b"else ", 0, statement.start)
        found["test", ""] = [(statement.start, call.start, opening), (call.end, call.end, closing_)] if is_plain else []
    assigned = re.search(rb"([\w.]+) = $", before) if not after.strip(b" ;") else None
    receiver = call.receiver and code[call.receiver.start : call.receiver.end]
    for name in filter(None, (assigned and assigned[1], receiver)):
        for other in re.compile(rb"(?<![\w.])%b\.(\w+)\(" % re.escape(name)).finditer(
            code, function.start, function.end
        ):
            if (method := other[1].decode(errors="replace")) != call.target.name:
                step = ("close", "") if method == "close" else ("call", method)
                found.setdefault(step, []).append((other.start(), other.end(), b"somethingElse("))
    if before == b"with " and (bound := re.match(rb" as (\w+):", after)):
        edits = [
            (statement.start, call.start, bound[1] + b" = "),
            (call.end, call.end + bound.end(), indent + b"if True:"),
        ]
        found["close", ""] = edits
    if re.fullmatch(rb"try ?\([\w <>]+= ", before) and (end := re.match(rb"\) \{", after)):
        head = b"; try {" if len(statement.clauses) > 1 else b"; {"
        found["close", ""] = [
            (statement.start, statement.start + before.index(b"(") + 1, b""),
            (call.end, call.end + end.end(), head),
        ]
    for keyword, value in zip(call.keywords, call.arguments, strict=False):
        if keyword.isidentifier():
            start = code.rfind(keyword.encode(), call.at, value.start)
            found["keyword", keyword] = [(start, re.compile(rb"\s*,?").match(code, value.end).end(), b"")] * is_single
    tries = [control.statement for control, arm in node.controls() if control.label == "TRY" and arm == "body"]
    if handlers := [clause for each in tries for clause in each.clauses if clause.kind == "catch"]:
        header = re.compile(rb"catch ?\([^)]*\)|except[^:]*").match(code, handlers[0].start)
        is_plain = header and len(tries) == 1 and len(tries[0].clauses) == 2
        found["handler", ""] = [(*header.span(), b"finally")] if is_plain else []
    return tuple((step, tuple(edits)) for step, edits in found.items())


class Trial(NamedTuple):
    api: str
    step: tuple[str, str] | None  # None for an untouched use
    usage: object
    others: list
    view: object
    own: object = None  # the description of the use, once edited


def common_apis(scope):
    """Those of the platform and of libraries, with uses enough in several files."""
    files, counts = defaultdict(set), Counter()
    with closing(Executor()) as executor:
        for found in calls_in(scope, executor, "", False, Tally()):
            for call in found.calls:
                if (target := call.use.target).origin in ("platform", "library"):
                    files[target.api].add(found.file)
                    counts[target.api] += 1
    return sorted(api for api in counts if LEAST_USES <= counts[api] <= MOST_USES and len(files[api]) >= 5)


def candidates(scope):
    for found in found_in(scope, common_apis(scope), Describer(removals, steps_of)):
        usages = [usage for usage in fold(found)[0] if not usage.is_documentation]
        if len(usages) < LEAST_USES:
            continue
        chance = Random(found.api)
        counts = Counter(step for usage in usages for step, _ in usage.description.item)
        usual = sorted(step for step in counts if counts[step] >= USUAL * len(usages))
        for step in (None, *usual):
            able = [usage for usage in usages if step is None or dict(usage.description.item).get(step)]
            for usage in chance.sample(able, min(len(able), MOST_PER_STEP)):
                yield Trial(found.api, step, usage, [each for each in usages if each is not usage], found.reader.view)


def in_turn(trials):
    """Shuffled, with the kinds of step taking turns, since a discarded result is by far the commonest and easiest."""
    kinds = defaultdict(list)
    for trial in Random(0).sample(trials, len(trials)):
        kinds[trial.step[0]].append(trial)
    return [trial for row in itertools.zip_longest(*kinds.values()) for trial in row if trial]


def edited(trials, python):
    """The first trials whose edited file, alone in a folder, still resolves to the API."""
    with tempfile.TemporaryDirectory() as folder:
        places = []
        for number, trial in enumerate(trials):
            code, at = trial.view.text(trial.usage.file), trial.usage.offsets[0]
            for start, end, text in sorted(set(dict(trial.usage.description.item)[trial.step]), reverse=True):
                code, at = code[:start] + text + code[end:], at + (len(text) - end + start) * (end <= at)
            path = f"trial{number}{'.java' if trial.view.language == 'java' else '.py'}"
            Path(folder, path).write_bytes(code)
            column = len(code[code.rfind(b"\n", 0, at) + 1 : at].decode(errors="replace")) + 1
            places.append(Position(path, code.count(b"\n", 0, at) + 1, column))
        kept, tried, scope = [], 0, Scope([folder], python=python)
        for trial, place in zip(trials, places, strict=True):
            tried += 1
            view = scope.view(trial.view.language)
            try:
                own = use_in(view, view.file(0, place.path), place, Describer(steps_of=steps_of))
            except ApimineError:
                continue
            kept += [trial._replace(own=own.described)] * (own.queries[0].name == trial.api)
            if len(kept) == TRIALS:
                break
        print(f"  {tried - len(kept)} edited files did not resolve outside their project, and were passed over")
        return kept


def is_named(trial, thresholds):
    kind, name = trial.step
    told = differences(trial.own, trial.others, thresholds)
    return any(
        step.kind in NAMED_BY[kind] and (not name or step.name == name or f"`{name}`" in told[step].step)
        for step in told
    )


def rates(removed, untouched, thresholds):
    named = sum(is_named(trial, thresholds) for trial in removed) / len(removed)
    spoken = sum(bool(differences(trial.usage.description, trial.others, thresholds)) for trial in untouched)
    return named, spoken / len(untouched)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", nargs="+")
    parser.add_argument("--python")
    parser.add_argument("--misses", action="store_true", help="list what went wrong on the APIs for choosing")
    options = parser.parse_args()
    scopes = [Scope(options.corpora, language, python=options.python) for language in ("java", "python")]
    trials = [trial for scope in scopes if scope.views() for trial in candidates(scope)]
    for half, title in enumerate(("APIs for choosing", "APIs set aside")):
        print(title)
        own = [trial for trial in trials if zlib.crc32(trial.api.encode()) % 2 == half]
        untouched = Random(0).sample([trial for trial in own if not trial.step], TRIALS)
        removed = edited(in_turn([trial for trial in own if trial.step])[: 2 * TRIALS], options.python)
        if not half:
            scores = {thresholds: rates(removed, untouched, thresholds) for thresholds in GRID}
            # The widest margin to the targets, 80% and 5%, where a point of false alarms weighs as much as four missed.
            best = max(GRID, key=lambda each: (min(scores[each][0] - 0.8, 4 * (0.05 - scores[each][1])), each))
            print(f"  best: {best}, with {scores[best][0]:.1%} and {scores[best][1]:.1%}")
            for trial in removed * options.misses:
                if not is_named(trial, Thresholds()):
                    print("  missed", trial.api, trial.step, trial.usage.file.path, trial.usage.places[0][0])
            for trial in untouched * options.misses:
                for told in differences(trial.usage.description, trial.others).values():
                    print("  spoke", trial.api, told, trial.usage.file.path, trial.usage.places[0][0])
        named, spoken = rates(removed, untouched, Thresholds())
        apis = len({trial.api for trial in removed}), len({trial.api for trial in untouched})
        print(f"  names the step for {named:.1%} of {len(removed)} edited uses of {apis[0]} APIs")
        for kind in NAMED_BY:
            results = [is_named(trial, Thresholds()) for trial in removed if trial.step[0] == kind]
            print(f"    {kind}: {sum(results)} of {len(results)}")
        print(f"  speaks for {spoken:.1%} of {len(untouched)} untouched uses of {apis[1]} APIs")


if __name__ == "__main__":
    main()
