"""The quality of examples, in the default view.

    python benchmarks/examples.py draw PROJECTS SHEETS [--apis 60] [--seed 0] [--not-called]
    python benchmarks/examples.py score SHEETS [--keep FILE]
    python benchmarks/examples.py check java|python CORPUS... [--apis 60] [--seed 0] [--errors]

`draw` writes sheets with the answers for widely used APIs that have no labels, half in each language. A grader who sees
nothing else puts its verdicts beside them; `score` counts those. With `--not-called`, it draws the APIs that are mostly
used in another way: as annotations or decorators, supertypes, constants, lambdas or caught exceptions.

`check` has javac compile, or pyflakes check, the examples of the platform's own APIs, drawn in equal numbers from the
rare, the common and the very common ones.
"""

import argparse
import ast
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

from grading import graded, listing, source_of, write_sheet
from labelled import CORPORA, SPLITS, found_in, labels_of, scope_of
from pyflakes import checker, messages

from apimine.index.calls import Tally, count_apis, indexed_uses
from apimine.index.executor import Executor
from apimine.index.scope import Scope
from apimine.languages.java.resolve.classes import JDK
from apimine.patterns.description import Describer
from apimine.patterns.mining import DEFAULT, explain
from apimine.patterns.request import Request

BANDS = (range(5, 20), range(20, 100), range(100, 3000))  # numbers of uses
DRAWN_USES, FEWEST_PROJECTS = range(30, 3000), 5
HIDDEN = re.compile(r"\._|\.(?:\w+_)?tests?\.")  # private, or part of a test suite


def answers(scope, apis):
    for found in found_in(scope, apis, Describer()):
        if found.usages:
            yield explain(found, Request(found.api), DEFAULT, Executor(1))


def write_answer(folder, answer):
    texts, records = [], []
    for number, pattern in enumerate(answer.patterns, 1):
        example, place = pattern.example, pattern.example.location
        shown = listing(example.code, example.marked)
        texts.append(f"[{number}] {pattern.title}    ({pattern.size} uses)\n{shown}\n{source_of(example.function)}")
        use = f"{place.source}:{place.line}:{place.column}"
        records.append({"api": answer.api, "language": answer.language, "number": number, "use": use})
    write_sheet(folder, answer.api, "\n".join(texts), records)


def widely_used(scope, not_called):
    uses, others, projects = Counter(), Counter(), defaultdict(set)
    with closing(Executor()) as executor:
        for file, found in indexed_uses(scope.view(scope.language), scope.wants, executor, Tally()):
            for use, offsets in found:
                target = use.target
                if use.is_resolved and not use.is_internal and (not_called or target.is_call):
                    uses[target.api] += len(offsets)
                    others[target.api] += len(offsets) * (target.kind != "call")
                    projects[target.api].add(file.project)
                    if not_called and target.is_call:  # the answer for a class has the calls of its members too
                        uses[target.owner] += len(offsets)
                        others[target.owner] += len(offsets) * (target.kind == "anonymous")
    drawn = {api for api in uses if uses[api] in DRAWN_USES and len(projects[api]) >= FEWEST_PROJECTS}
    return {api for api in drawn if 2 * others[api] > uses[api]} if not_called else drawn


def draw(options):
    taken = {api for corpus in CORPORA for split in SPLITS for api in labels_of(corpus, split)}
    for corpus in options.corpora:
        scope = scope_of(options.projects, corpus)
        free = sorted(api for api in widely_used(scope, options.not_called) - taken if not HIDDEN.search(api))
        apis = random.Random(options.seed).sample(free, options.apis // len(options.corpora))
        taken.update(apis)
        for answer in answers(scope, apis):
            write_answer(options.sheets, answer)


def score(options):
    """`options.sheets` may also be a file that `--keep` wrote."""
    is_kept = options.sheets.is_file()
    records = list(map(json.loads, options.sheets.read_text().splitlines()) if is_kept else graded(options.sheets))
    if options.keep:
        options.keep.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    for languages in (["java"], ["python"], ["java", "python"]):
        own = [record for record in records if record["language"] in languages]
        grades, firsts = Counter(each["grade"] for each in own), [each for each in own if each["number"] == 1]
        print(
            f"{' and '.join(languages)}: {len(firsts)} APIs, {len(own)} examples;",
            *(f"{grade} {grades[grade] / len(own):.1%}," for grade in ("good", "repeat", "poor", "wrong")),
            f"first is good {statistics.fmean(each['grade'] == 'good' for each in firsts):.1%},",
            f"good an API {grades['good'] / len(firsts):.2f},",
            f"apt titles {statistics.fmean(each['title'] == 'apt' for each in own):.1%}",
        )


def body_of(example):
    return example.code.split("\n")[len(example.imports) + bool(example.imports) :]


def javac(sources, *options):
    """The error messages for each source."""
    with tempfile.TemporaryDirectory() as folder:
        for number, source in sources.items():
            Path(folder, f"E{number}.java").write_text(source, encoding="utf-8")
        names = [f"E{number}.java" for number in sources]
        command = ["javac", "-proc:none", "-nowarn", "-encoding", "UTF-8", "-Xmaxerrs", "100000", *options, *names]
        output = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False).stderr
    errors = defaultdict(list)
    for number, message in re.findall(r"(?m)^E(\d+)\.java:\d+: error: (.*)", output):
        errors[int(number)].append(message)
    return errors


def java_errors(examples):
    """By example. Each is compiled as the members of a class, with its imports and nothing else."""
    sources = {
        number: "\n".join([*example.imports, f"class E{number} {{", *body_of(example), "}"])
        for number, example in enumerate(examples)
    }
    syntax = javac(sources, "-XDshould-stop.ifError=PARSE", "-XDshould-stop.ifNoError=PARSE")
    # Each file is compiled to the end, whatever is wrong with the others.
    parsed = {number: source for number, source in sources.items() if number not in syntax}
    return {**syntax, **javac(parsed, "-XDshould-stop.ifError=FLOW", "-XDcompilePolicy=byfile")}


def python_errors(examples):
    """Syntax errors and undefined names, by example."""
    errors = {}
    for number, example in enumerate(examples):
        try:
            found = checker.Checker(ast.parse(example.code)).messages
        except SyntaxError as error:
            errors[number] = [str(error)]
            continue
        if names := [str(message) for message in found if isinstance(message, messages.UndefinedName)]:
            errors[number] = names
    return errors


def report(language, found, show_errors):
    rows = [(answer.api, pattern.example) for answer in found for pattern in answer.patterns]
    errors = (java_errors if language == "java" else python_errors)([example for _, example in rows])
    for number, problems in errors.items() if show_errors else ():
        api, example = rows[number]
        print(f"--- {api} {example.location.source}:{example.location.line} {problems}", *body_of(example), sep="\n")
    lengths = [len(body_of(example)) for _, example in rows]
    print(f"{language}: {len(found)} APIs, {len(rows)} examples")
    print(f"lines: median {statistics.median(lengths):g}, 90th percentile {statistics.quantiles(lengths, n=10)[-1]:g}")
    print(f"{1 - len(errors) / len(rows):.1%} {'compile' if language == 'java' else 'have no undefined name'}")


def is_platform(api, language):
    if language == "python":
        return api.partition(".")[0] in sys.stdlib_module_names
    owner = JDK.qualified(api.rpartition(".")[0])
    return bool(owner and owner.is_known)


def check(options):
    scope, chance = Scope(options.corpus, options.language), random.Random(options.seed)
    with closing(Executor()) as executor:
        counts = count_apis(scope, executor, "", Tally())
    counts = [each for each in counts if is_platform(each.api, options.language)]
    bands = [[each.api for each in counts if each.uses in band and not HIDDEN.search(each.api)] for band in BANDS]
    apis = [api for band in bands for api in chance.sample(band, min(len(band), options.apis // len(BANDS)))]
    report(options.language, list(answers(scope, apis)), options.errors)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    drawing, scoring, checking = map(commands.add_parser, ("draw", "score", "check"))
    drawing.add_argument("projects", type=Path)
    drawing.add_argument("--corpora", nargs="+", choices=CORPORA, default=CORPORA)
    drawing.add_argument("--not-called", action="store_true", help="draw APIs whose uses are mostly not calls")
    checking.add_argument("language", choices=("java", "python"))
    checking.add_argument("corpus", nargs="+")
    checking.add_argument("--errors", action="store_true", help="print the examples that fail")
    scoring.add_argument("--keep", type=Path, help="also write the grades here")
    for command, run in ((drawing, draw), (scoring, score), (checking, check)):
        command.set_defaults(run=run)
        if command is not checking:
            command.add_argument("sheets", type=Path)
        if command is not scoring:
            command.add_argument("--apis", type=int, default=60)
            command.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
