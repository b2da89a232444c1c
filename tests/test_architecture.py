"""Imports point one way only."""

import ast
import configparser
import subprocess
import sys
from functools import cache
from pathlib import Path

import networkx
import pytest

ROOT = Path(__file__).parents[1]
# A stage may import those before it.
STAGES = [
    {"errors", "plural", "report_templates"},
    {"corpora", "kernels"},
    {"groum"},
    {"languages"},
    {"index"},
    {"redaction"},
    {"usage"},
    {"examples"},
    {"patterns"},
    {"similarity"},
    {"evaluation", "search", "study"},
    {"report"},
    {"site"},
    {"library", "cli", "integrations"},
]
RANK = {name: rank for rank, names in enumerate(STAGES) for name in names}
FILES = [path for top in ("miner", "corpora", "kernels") for path in sorted((ROOT / top).rglob("*.py"))]


def parts_of(path):
    parts = path.relative_to(ROOT).with_suffix("").parts
    return parts[1:] if parts[0] == "miner" else parts


def imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom | ast.Import):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from ((prefix + alias.name).split(".") for alias in node.names)


@pytest.mark.parametrize("stage", sorted({parts_of(path)[0] for path in FILES} - {"__init__", "__main__"}))
def test_a_stage_imports_only_earlier_ones(stage):
    used = {
        name[1]
        for path in FILES
        if parts_of(path)[0] == stage
        for name in imported(path)
        if name[0] == "apimine" and name[1:]
    }
    assert {name for name in used - {"__version__"} if RANK[name] > RANK[stage]} == set()


@cache
def module_imports():
    """By module, the modules that it imports anywhere: also inside functions and under `TYPE_CHECKING`."""
    names = {path: ".".join(("apimine", *parts_of(path))).removesuffix(".__init__") for path in FILES}
    known = set(names.values())
    targets = {path: [(".".join(name), ".".join(name[:-1])) for name in imported(path)] for path in FILES}
    return {
        names[path]: {whole if whole in known else holder for whole, holder in found} & known
        for path, found in targets.items()
    }


def test_no_modules_import_each_other_in_a_circle():
    graph = networkx.DiGraph(module_imports())
    graph.remove_node("apimine")  # it imports the public names on first use, and modules read its version
    circles = [group for group in networkx.strongly_connected_components(graph) if len(group) > 1]
    assert [sorted(group) for group in circles] == []


@pytest.mark.parametrize("language", ["java", "python"])
def test_the_folders_of_a_language_import_one_way(language):
    ranks = {"syntax": 0, "resolve": 1, "lower": 2, "render": 2, "prefilter": 2}

    def folder(module):
        return module.removeprefix(f"apimine.languages.{language}.").partition(".")[0]

    wrong = [
        (module, other)
        for module, others in module_imports().items()
        for other in others
        if folder(module) in ranks
        and folder(other) != folder(module)
        and other.startswith(f"apimine.languages.{language}.")
        if ranks.get(folder(other), len(ranks)) >= ranks[folder(module)]
    ]
    assert wrong == []


def test_kernels_stand_alone():
    used = {name[0] for path in FILES if parts_of(path)[0] == "kernels" for name in imported(path)}
    assert used.isdisjoint({"apimine", "networkx", "sklearn"})


def test_only_a_language_imports_its_own_front_end():
    for path in FILES:
        for name in imported(path):
            if name[:3] in (["apimine", "languages", "java"], ["apimine", "languages", "python"]):
                assert list(parts_of(path)[:2]) == name[1:3], path


def test_every_package_is_installed():
    settings = configparser.ConfigParser()
    settings.read(ROOT / "setup.cfg")
    packages = {".".join(("apimine", *parts_of(path)[:-1])) for path in FILES if path.name == "__init__.py"}
    assert set(settings["options"]["packages"].split()) == packages | {"apimine.report_templates"}


def test_numpy_is_not_loaded_before_the_search_starts():
    code = "import sys, apimine.patterns.mining; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
