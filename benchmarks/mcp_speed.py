"""Times new queries through a running `apimine mcp` and through the command line. The target is half the time.

python benchmarks/mcp_speed.py CORPUS [--index] [--queries N] [--python ENVIRONMENT]

Each side has a cache of its own, which starts the same, and gets the same queries in the same order. They are drawn at
random from the APIs with 10 to 5,000 calls. The first one starts the server's workers, and is not counted.
"""

import argparse
import asyncio
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from random import Random
from statistics import median

from mcp import Client, StdioServerParameters

APIMINE = [sys.executable, "-m", "apimine"]
LEAST_CALLS, MOST_CALLS = 10, 5000


def run(home, *arguments):
    environment = os.environ | {"APIMINE_HOME": home}
    return subprocess.run([*APIMINE, *arguments], env=environment, capture_output=True, text=True).stdout


async def timed(apis, where, homes):
    """For each API, the seconds of the server and of the command. They take turns, so both meet the same load."""
    environment = os.environ | {"APIMINE_HOME": homes[0]}
    server = StdioServerParameters(command=APIMINE[0], args=[*APIMINE[1:], "mcp", *where], env=environment)
    rows = []
    async with Client(server) as client:
        for api in apis:
            start = time.perf_counter()
            result = await client.call_tool("examples", {"api": api})
            middle = time.perf_counter()
            printed = run(homes[1], api, *where)
            rows.append((middle - start, time.perf_counter() - middle))
            assert result.content[0].text.startswith("# ") == bool(printed), f"only one side answers for {api}"
            print(f"{rows[-1][0]:7.2f} s {rows[-1][1]:7.2f} s {rows[-1][0] / rows[-1][1]:6.2f}  {api}", flush=True)
    return rows[1:]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus")
    parser.add_argument("--index", action="store_true", help="start both sides with an index")
    parser.add_argument("--queries", type=int, default=20)
    parser.add_argument("--python")
    options = parser.parse_args()
    where = ["--corpus", options.corpus, *(["--python", options.python] if options.python else [])]
    with tempfile.TemporaryDirectory() as folder:
        indexed, *homes = (f"{folder}/{name}" for name in ("indexed", "server", "command"))
        run(indexed, "index", *where)
        listed = json.loads(run(indexed, "apis", "--format", "json", *where))["apis"]
        names = sorted({entry["api"] for entry in listed if LEAST_CALLS <= entry["uses"] <= MOST_CALLS})
        for home in homes if options.index else ():
            shutil.copytree(indexed, home)
        print("   server   command  ratio")
        rows = asyncio.run(timed(Random(0).sample(names, min(len(names), options.queries + 1)), where, homes))
    ratios, (server, command) = [row[0] / row[1] for row in rows], map(sum, zip(*rows, strict=True))
    print(f"median {median(ratios):.2f}, of the totals {server / command:.2f}, worst {max(ratios):.2f}")


if __name__ == "__main__":
    main()
