"""Times a site of the JDK's 1,000 most used APIs against a bare one-core parse of the JDK.

python benchmarks/site.py $JAVA_HOME/lib/src.zip [--top 1000]
"""

import argparse
import os
import sys
import tempfile
import zipfile
from pathlib import Path

from speed import PARSE, Bench, run


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("archive", type=Path)
    parser.add_argument("--top", type=int, default=1000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(arguments.archive, Path(work), 1)
        with zipfile.ZipFile(arguments.archive) as archive:
            archive.extractall(bench.folder)
        site, corpus = Path(work, "site"), ("-c", arguments.archive)

        def build(*options):
            return bench.apimine("site", "--top", arguments.top, "-o", site, *corpus, *options, watch_memory=True)

        def ratio(what, found, base, goal):
            text = f"{found.wall / base.wall:.3g}x ({found.cpu / base.cpu:.3g}x by CPU time), goal {goal}x"
            bench.show(what, found, bench.verdict(text, found.wall <= goal * base.wall))

        print(f"{'':<50} {'wall':>9} {'CPU':>9}  on {os.cpu_count()} cores")
        parse = run([sys.executable, "-c", PARSE, bench.folder])
        bench.show("bare parse, one core", parse)
        bench.show("apimine index", bench.apimine("index", *corpus))
        first = build()
        ratio(f"site of {arguments.top:,} APIs, to the parse", first, parse, 5)
        ratio("unchanged rebuild, to the site", build(), first, 0.1)
        # Another setting has every API mined again, from the calls that the first build resolved.
        ratio("the site with calls cached, to the parse", build("--min-uses", 6), parse, 5)
        count = int(first.output.split()[0].replace(b",", b""))
        size = sum(path.stat().st_size for path in site.rglob("*") if path.is_file()) / count / 1000
        print(bench.verdict(f"{count:,} APIs, {size:.1f} kB each, goal 100 kB", size < 100))
    sys.exit(bool(bench.missed))


if __name__ == "__main__":
    main()
