"""Finds the pytest fixture that a parameter of a test, or of another fixture, asks for.

The search is pytest's: the test's classes, its module, each `conftest.py` from its folder upwards, the modules
that those list in `pytest_plugins`, and pytest's own fixtures.
`def test_rows(db)` finds `@pytest.fixture def db()`.
"""

import re
from collections.abc import Iterator
from functools import cache

from apimine.languages.python.resolve.classes import Classes
from apimine.languages.python.resolve.names import absolute
from apimine.languages.python.resolve.values import Class, Module, Routine, Scope, Symbol
from apimine.languages.python.syntax.declarations import FIXTURE_MARKS, ModuleData, declare_module
from apimine.languages.python.syntax.definitions import fixture_name
from apimine.languages.python.syntax.grammar import parse
from apimine.languages.python.syntax.terms import Term, kind_of, last_name, string_of

# The fixtures of pytest and pytest-mock, by the annotations that their documentation gives.
BUILT_IN = {
    "cache": "pytest.Cache",
    "capfd": "pytest.CaptureFixture[str]",
    "capfdbinary": "pytest.CaptureFixture[bytes]",
    "caplog": "pytest.LogCaptureFixture",
    "capsys": "pytest.CaptureFixture[str]",
    "capsysbinary": "pytest.CaptureFixture[bytes]",
    "capteesys": "pytest.CaptureFixture[str]",
    "doctest_namespace": "dict",
    "mocker": "pytest_mock.MockerFixture",
    "monkeypatch": "pytest.MonkeyPatch",
    "pytestconfig": "pytest.Config",
    "pytester": "pytest.Pytester",
    "recwarn": "pytest.WarningsRecorder",
    "request": "pytest.FixtureRequest",
    "subtests": "pytest.Subtests",
    "testdir": "pytest.Testdir",
    "tmp_path": "pathlib.Path",
    "tmp_path_factory": "pytest.TempPathFactory",
    "tmpdir": "py.path.local",
    "tmpdir_factory": "pytest.TempdirFactory",
}
_TEST_FILE = re.compile(r"(?:^|/)(?:test_[^/]*|[^/]*_test|conftest)\.py$")


def may_use_fixtures(path: str, code: bytes) -> bool:
    return b"pytest" in code or _TEST_FILE.search(path) is not None


@cache
def _built_in() -> ModuleData:
    lines = [f"@fixture\ndef {name}() -> {annotation}: ..." for name, annotation in BUILT_IN.items()]
    return declare_module(parse("\n".join(["import pathlib, py.path, pytest, pytest_mock", *lines]).encode()))


def built_in_fixtures() -> Module:
    return Module("", _built_in(), None, "fixtures.py")


class Fixtures:
    def __init__(self, classes: Classes) -> None:
        self._classes = classes
        self._modules = classes.modules

    def requested(self, routine: Routine, name: str) -> Routine | None:
        """The fixture that pytest passes for a parameter without a default."""
        is_fixture = not FIXTURE_MARKS.isdisjoint(routine.marks)
        if not (is_fixture or self._is_test(routine)) or self._is_supplied(routine, name):
            return None
        # A fixture that asks for its own name gets the one that it overrides.
        overrides = is_fixture and name == _fixture_name(routine)
        for scope in self._scopes(routine):
            found = self._classes.memo.get(self._fixture_in, scope, name)
            if found and not overrides:
                return found
            overrides = overrides and not (found and found.qualified == routine.qualified)
        return None

    def _is_test(self, routine: Routine) -> bool:
        module, holder = routine.module, routine.parent
        if not routine.name.startswith("test") or not (_TEST_FILE.search(module.path) or "pytest" in module.names):
            return False
        if type(holder) is Class:  # pytest passes no arguments to the methods of a `unittest.TestCase`
            return not any(cls.name.endswith("TestCase") for cls in self._classes.hierarchy(holder).ancestors)
        return holder is module

    def _is_supplied(self, routine: Routine, name: str) -> bool:
        """Whether `parametrize`, `mock.patch` or Hypothesis's `given` fills the parameter."""
        decorators = list(routine.decorators)
        for scope in _enclosing(routine):
            for mark in scope.names.get("pytestmark", ()):
                decorators += mark[1] if kind_of(mark) in ("list", "tuple") else [mark]
        patches = 0
        for call in decorators:
            if kind_of(call) == "call":
                kind, arguments, keywords = last_name(call), call[2], call[3]
                if kind == "parametrize" and arguments:
                    listed = arguments[keywords.index("argnames") if "argnames" in keywords else 0]
                    if name in re.findall(r"\w+", " ".join(_strings(listed))) and "indirect" not in keywords:
                        return True
                elif kind == "given" and (name in keywords or "" in keywords):
                    return True
                elif kind == "patch" or (kind == "object" and kind_of(call[1]) == "attr"):
                    patches += "new" not in keywords and keywords.count("") <= 1 + (kind == "object")
        return any(each.name == name for each in routine.signature.parameters[routine.takes_self :][:patches])

    def _scopes(self, routine: Routine) -> Iterator[Scope]:
        for scope in _enclosing(routine):
            yield from self._classes.hierarchy(scope).ancestors if type(scope) is Class else [scope]
        yield from self._classes.memo.get(self._outer_modules, routine.module) or ()

    def _outer_modules(self, module: Module) -> list[Module]:
        found, folder, file = [], module.path, module.file
        while file and not file.is_snippet and folder:
            folder = folder.rpartition("/")[0]
            conftest = self._modules.files.get((file.corpus, f"{folder}/conftest.py".lstrip("/")))
            if conftest and conftest != file and conftest.project == file.project:
                found.append(self._modules.of(conftest))
                self._modules.note_import(module, found[-1].name)
        for holder in [module, *found]:
            names = [name for listed in holder.names.get("pytest_plugins", ()) for name in _strings(listed)]
            found += filter(None, [self._modules.find(name, holder) for name in names])
        return [*found, built_in_fixtures()]

    def _fixture_in(self, scope: Scope, name: str) -> Routine | None:
        """The fixture of that name which a class or module defines or imports."""
        stars = scope.stars if type(scope) is Module else ()
        for holder in filter(
            None, [scope, *(self._modules.find(absolute(scope.module, s), scope.module) for s in stars)]
        ):
            defined, imported = self._classes.memo.get(_candidates, holder) or ([], [])
            # Following every import would read many modules, so an import must have the fixture's name in its own.
            for bound in (*defined, *(bound for bound in imported if name in bound)):
                symbol = self._classes.original(self._classes.definition(holder, bound))
                for routine in reversed(self._classes.routines(symbol)) if type(symbol) is Symbol else ():
                    if not FIXTURE_MARKS.isdisjoint(routine.marks) and _fixture_name(routine, bound) == name:
                        return routine
        return None


def _candidates(scope: Scope) -> tuple[list[str], list[str]]:
    """The names of the fixtures that a scope defines, and the names that it imports."""
    bindings = [(name, binding) for name, listed in scope.names.items() for binding in listed]
    functions = [(name, binding[2]) for name, binding in bindings if kind_of(binding) == "def"]
    defined = [name for name, decorators in functions if not FIXTURE_MARKS.isdisjoint(map(last_name, decorators))]
    return defined, [name for name, binding in bindings if kind_of(binding) == "import"]


def _enclosing(routine: Routine) -> Iterator[Scope]:
    scope = routine.parent
    while scope is not None:
        yield scope
        scope = scope.parent


def _fixture_name(routine: Routine, bound: str = "") -> str:
    """The `name=` of its decorator, else the name that it is bound to."""
    return fixture_name(routine.decorators) or bound or routine.name


def _strings(term: Term) -> list[str]:
    return [found for item in (term[1] if kind_of(term) in ("list", "tuple") else [term]) if (found := string_of(item))]
