"""The labelled APIs of benchmarks/labels, and their uses in the corpora that get_projects.py downloads."""

import json
import zlib
from contextlib import closing
from pathlib import Path

from apimine.index.executor import Executor
from apimine.index.locating import locate
from apimine.index.query import Matcher, Query
from apimine.index.recursion import deep_recursion
from apimine.index.scope import Scope
from apimine.index.uses import Findings, UseReader, describe_uses
from apimine.patterns.finding import Found

LABELS = Path(__file__).parent / "labels"
CORPORA = ("java-libraries", "java-applications", "python-libraries", "python-applications")
SPLITS = ("fitting", "set-aside")


def split_of(api):
    """A fifth of the APIs, chosen by name, take no part in any fitting."""
    return SPLITS[zlib.crc32(api.encode()) % 5 == 0]


def scope_of(projects, corpus):
    language, tests = corpus.partition("-")[0], corpus != "python-libraries"
    return Scope([projects / corpus], language, tests=tests, python=projects / "environment")


def labels_of(corpus, split):
    """For each API, the title of each labelled use's usage."""
    return {
        file.stem: {use: title for title, uses in json.loads(file.read_text(encoding="utf-8")).items() for use in uses}
        for file in sorted((LABELS / split / corpus).glob("*.json"))
    }


def use_ids(usage):
    return [f"{usage.file.path}:{line}:{column}" for line, column in usage.places]


def found_in(scope, apis, describe):
    """The uses of each API, found in one pass as for a site."""
    with closing(Executor()) as executor, deep_recursion():
        view = scope.view(scope.language)
        matchers = [Matcher.of(Query(api), view.workspace.lookup) for api in apis]
        pickles = describe_uses(view, locate(view, matchers, scope.wants, executor), describe, executor)
        for api, matcher in zip(apis, matchers, strict=True):
            yield Found.of(api, UseReader(view, matcher), Findings.of(pickles.pop(0)), 0)
