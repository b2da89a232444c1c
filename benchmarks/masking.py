"""How many secrets masking lets through, and how much it masks needlessly.

python benchmarks/masking.py leaks FORMS.jsonl
python benchmarks/masking.py needless CORPUS... [--apis 200 | --files 2000] [--seed 0]

`leaks` reads lines of {"language", "code", "secrets": [...], "harmless": [...]}. A form leaks if one of its secrets is
still in the masked code, or 8 characters of it in a row that the code around it does not have as well.

`needless` counts the string and number literals in the example functions of APIs drawn from real code, or in whole
files, which is quicker. It lists each masked line: whether the mask is needless is for a reader to judge.
"""

import argparse
import json
import random
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

import apimine
from apimine.index.calls import Tally, count_apis
from apimine.index.executor import Executor
from apimine.index.scope import Scope
from apimine.languages import LANGUAGES
from apimine.redaction import MASK, masked_snippet
from apimine.redaction.syntax import COMMENTS, Source

PART = 8
FEWEST_USES = 10  # of an API that can be drawn


def is_leaked(secret, code, masked):
    elsewhere = code.replace(secret, "\n")
    parts = {secret[at : at + PART] for at in range(len(secret) - PART + 1)}
    return secret in masked or any(part in masked and part not in elsewhere for part in parts)


def leaks(arguments):
    forms = [json.loads(line) for line in arguments.forms.read_text(encoding="utf-8").splitlines() if line.strip()]
    leaking = altered = 0
    for number, form in enumerate(forms, 1):
        code = form["code"]
        masked = masked_snippet(form["language"], code.encode()).decode()
        leaked = [secret for secret in form["secrets"] if is_leaked(secret, code, masked)]
        lost = [text for text in form.get("harmless", ()) if text in code and text not in masked]
        leaking, altered = leaking + bool(leaked), altered + len(lost)
        if leaked:
            print(f"line {number} leaks {leaked}:\n{masked}\n")
        if lost:
            print(f"line {number} masks the harmless {lost}")
    total, harmless = sum(bool(form["secrets"]) for form in forms), sum(len(form.get("harmless", ())) for form in forms)
    print(f"{leaking} of {total} forms with a secret leak ({leaking / max(total, 1):.1%})")
    print(f"{altered} of {harmless} harmless texts are masked")


def from_files(arguments, draw):
    """Yields the name, the language, the code and the masked code of each file."""
    languages = {suffix: name for name, row in LANGUAGES.items() for suffix in row.suffixes[:1]}
    paths = sorted(path for corpus in arguments.corpus for path in corpus.rglob("*") if path.suffix in languages)
    for path in draw.sample(paths, min(arguments.files, len(paths))):
        code = path.read_text(encoding="utf-8", errors="replace")
        yield path, languages[path.suffix], code, masked_snippet(languages[path.suffix], code.encode()).decode()


def from_examples(arguments, draw):
    """The same for the function of each example."""
    for corpus in arguments.corpus:
        if not corpus.is_dir():
            raise SystemExit(f"{corpus} is not a folder")
    scope = Scope(tuple(map(str, arguments.corpus)))
    folders = {corpus.name: folder for corpus, folder in zip(scope.corpora, arguments.corpus, strict=True)}
    with closing(Executor(arguments.jobs)) as executor:
        counts = count_apis(scope, executor, "", Tally())
    apis = sorted((count.api, count.language) for count in counts if count.uses >= FEWEST_USES)
    draw.shuffle(apis)
    for answer in islice(answers(apis, arguments), arguments.apis):
        for example in (pattern.example for pattern in answer.patterns):
            place, shown = example.location, example.function.code.split("\n")
            path = folders[place.corpus] / place.source
            lines = path.read_text(encoding="utf-8", errors="replace").split("\n")
            code = "\n".join(original(lines, shown, [place.line - mark for mark in example.function.marked]))
            yield f"{path}:{place.line}", answer.language, code, example.function.code


def answers(apis, arguments):
    """Leaves out an API that only its own class or module uses."""
    for api, language in apis:
        with suppress(apimine.NoUsesError, apimine.AmbiguousQueryError):
            yield apimine.mine(api, arguments.corpus, language=language, jobs=arguments.jobs)


def original(lines, shown, starts):
    """The lines of a file that a function shows, before masking. It starts at the one of `starts` that fits best."""

    def at(start):
        pairs = zip(lines[max(start, 0) :] + shown, shown, strict=False)
        return [copy if MASK not in copy and copy.strip() in line else line for line, copy in pairs]

    return max(map(at, starts), key=lambda found: sum(map(str.__eq__, found, shown)))


def needless(arguments):
    literals = changed = 0
    pieces = (from_files if arguments.files else from_examples)(arguments, random.Random(arguments.seed))
    for name, language, code, masked in pieces:
        source = Source(language, code.encode())
        literals += sum(bool(node) and node.type not in COMMENTS for *_, node in source.tokens(0, len(source.text)))
        for line, shown in zip(code.split("\n"), masked.split("\n"), strict=True):
            if line != shown:
                changed += 1
                print(f"{name}\n  - {line.strip()[:200]}\n  + {shown.strip()[:200]}")
    print(f"{changed} masked lines to {literals} literals ({changed / max(literals, 1):.2%}), real secrets included")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    modes = parser.add_subparsers(required=True)
    mode = modes.add_parser("leaks")
    mode.add_argument("forms", type=Path)
    mode.set_defaults(run=leaks)
    mode = modes.add_parser("needless")
    mode.add_argument("corpus", type=Path, nargs="+")
    mode.add_argument("--apis", type=int, default=200)
    mode.add_argument("--files", type=int)
    mode.add_argument("--seed", type=int, default=0)
    mode.add_argument("--jobs", type=int, default=1)
    mode.set_defaults(run=needless)
    options = parser.parse_args()
    options.run(options)
