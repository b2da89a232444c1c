"""How many well-known APIs of third-party packages the projects of starter:python use.

apimine corpus add starter:python
python benchmarks/starter.py [ENVIRONMENT]

An API is covered if it has ten calls from three projects. For a class, only constructions count. Code in documentation
does not count. ENVIRONMENT only gives signatures, which calls such as `frame.groupby(…)` need; by default it is empty.
"""

import json
import subprocess
import sys
import tempfile
import venv
from collections import Counter, defaultdict
from pathlib import Path

from apimine.index.scope import Scope

CORPUS = "starter:python"
LEAST_CALLS, LEAST_PROJECTS = 10, 3


def calls_by_api(environment):
    """The number of calls from each project. Each corpus of the list is one project."""
    command = [sys.executable, "-m", "apimine", "calls", "-c", CORPUS, "--python", environment, "-f", "json", "-j", "1"]
    calls = defaultdict(Counter)
    for line in subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines():
        call = json.loads(line)
        calls[call["api"].removesuffix(".new")][call["corpus"]] += 1
    return calls


def main(environment):
    calls = calls_by_api(environment)
    lookup = Scope([CORPUS], python=environment).view("python").workspace.lookup
    for file in sorted(Path(__file__).with_name("starter").glob("*.txt")):
        names = [line for line in file.read_text("utf-8").splitlines() if not line.startswith("#")]
        thin = []
        for name in names:
            spellings = {name, *(declared.api for declared in lookup(name))}
            projects = sum((calls[spelling] for spelling in spellings), Counter())
            if projects.total() < LEAST_CALLS or len(projects) < LEAST_PROJECTS:
                thin.append(f"{name} {projects.total()}/{len(projects)}")
        print(
            f"{file.stem}: {len(names) - len(thin)} of {len(names)} covered. Not, with calls/projects:",
            *thin,
            sep="\n  ",
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as empty:
        venv.create(empty)
        main(sys.argv[1] if sys.argv[1:] else empty)
