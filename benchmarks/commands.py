"""Times the commands and the library on a small and on a large corpus, first with an empty cache and then again.

python benchmarks/commands.py java|python SMALL LARGE

Each time is also given as a multiple of `python -c "import click"`, measured in the same run.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SORTS = Path(__file__).with_name("sorts")
APIMINE = [sys.executable, "-m", "apimine"]
MINE = [sys.executable, "-c", "import apimine, sys; apimine.mine(sys.argv[1], sys.argv[3])"]
GROUMS = [sys.executable, "-c", "import apimine, sys; sum(map(len, apimine.groums(sys.argv[2])))"]
FUNCTIONS = {"java": f"{SORTS}/Sorts.java:bubbleSort", "python": f"{SORTS}/sorts.py:bubble_sort"}
# A method, a common one, a class and a package.
NAMES = {
    "java": ("Matcher.find", "java.util.Map.put", "java.io.FileInputStream", "java.io"),
    "python": ("re.Pattern.match", "os.path.join", "io.BytesIO", "os"),
}


def commands(language, output):
    """In an order in which a user might run them, so that each profits from the caches of those before it."""
    method, common, cls, package = NAMES[language]
    return {
        "show": [*APIMINE, method],
        "apimine.mine": [*MINE, common],
        "show, a class": [*APIMINE, cls],
        "index": [*APIMINE, "index"],
        "calls": [*APIMINE, "calls"],
        "apis": [*APIMINE, "apis"],
        "site": [*APIMINE, "site", package, "-o", f"{output}/site"],
        "study export": [*APIMINE, "study", "export", method, common, "--against", "codekernel", "-o", "{new}"],
        "similar": [*APIMINE, "similar", FUNCTIONS[language]],
        "clones": [*APIMINE, "clones"],
        "search": [*APIMINE, "search", "read a file line by line"],
        "apimine.groums": GROUMS,
    }


def seconds(command, home):
    with tempfile.TemporaryDirectory() as new:
        command, start = [new if word == "{new}" else word for word in command], time.perf_counter()
        subprocess.run(command, env=os.environ | {"APIMINE_HOME": home}, capture_output=True, check=True)
        return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("language", choices=NAMES)
    parser.add_argument("corpora", nargs=2)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        unit = min(seconds([sys.executable, "-c", "import click"], home) for _ in range(9))
        light = ["--help"], ["corpus", "list"], ["graph", FUNCTIONS[options.language]], ["compare", *FUNCTIONS.values()]
        for words in light:
            best = min(seconds([*APIMINE, *words], home) for _ in range(5))
            print(f"{words[0]:16}{best:7.2f} s {best / unit:5.1f}x")
        for number, corpus in enumerate(options.corpora):
            print(f"\n{Path(corpus).name}: first, and again")
            for name, command in commands(options.language, f"{home}/{number}").items():
                rounds = range(1 if command is GROUMS else 2)  # which has no cache
                times = [seconds([*command, "--corpus", corpus], home) for _ in rounds]
                print(f"{name:16}" + "".join(f"{each:7.2f} s {each / unit:5.0f}x" for each in times), flush=True)


if __name__ == "__main__":
    main()
