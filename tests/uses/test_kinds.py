"""The uses that are not plain calls: which are found, and where they stand."""

import re
import sysconfig
from pathlib import Path

import pytest
from java import java_support
from python import sources

from apimine.groum.builder import build
from apimine.groum.usages import Occurrence, usages
from apimine.patterns.description import Describer

IMPORTS = "import java.io.*; import java.util.*; import java.nio.file.*; import org.acme.Bean; import org.acme.Task;"
JAVA = {
    '@Bean(name = "x") class A {}': ["annotation org.acme.Bean at Bean"],
    "class A { @Deprecated int x; void f(@Bean int y) { @org.acme.Bean int z; } }": [
        "annotation java.lang.Deprecated at Deprecated", *["annotation org.acme.Bean at Bean"] * 2],
    "record A(@Bean int x) {}": ["annotation org.acme.Bean at Bean"],
    "@Bean({@Task(File.separator)}) enum A {}": [
        "annotation org.acme.Bean at Bean", "annotation org.acme.Task at Task",
        "access java.io.File.separator at separator"],
    "class A extends Thread implements Map.Entry<A, A> {}": [
        "subtype java.lang.Thread at Thread", "subtype java.util.Map.Entry at Entry"],
    "class A implements Comparator<A> { public int compare(A a, A b) {} int compare(int a) {} }": [
        "subtype java.util.Comparator at Comparator", "override java.util.Comparator.compare at compare"],
    "class A extends Task { @Override void go() {} void other() {} }": [
        "subtype org.acme.Task at Task", "annotation java.lang.Override at Override",
        "override org.acme.Task.go at go"],
    "class A { Object x = new Runnable() { public void run() {} }; }": [
        "anonymous java.lang.Runnable.new at Runnable", "override java.lang.Runnable.run at run"],
    "class A { void f(List<A> all) { all.sort((a, b) -> 0); Runnable r = () -> {}; } }": [
        "lambda java.util.Comparator at a", "lambda java.lang.Runnable at "],
    "class A { void f() { class B implements Cloneable {} } }": ["subtype java.lang.Cloneable at Cloneable"],
    "class A { Object x = StandardOpenOption.READ; }": ["access java.nio.file.StandardOpenOption.READ at READ"],
    "class A { void f(java.awt.Point p, Thread.State s) { p.x += 1; switch (s) { case NEW: } } }": [
        "access java.awt.Point.x at x", "access java.lang.Thread.State.NEW at NEW"],
    "class A { void f() { try {} catch (IOException | Error e) {} } }": [
        "caught java.io.IOException at IOException", "caught java.lang.Error at Error"],
    "class A { static int X; int y; int f(A a, int[] b, List<File> c) { return X + A.X + y + a.y + b.length; } }": [],
}  # fmt: skip
PYTHON = {
    "@functools.cache\ndef f(): pass": ["decorator functools.cache at cache"],
    "class A:\n @property\n def x(self): pass\n @x.setter\n def x(self, v): pass": [
        "decorator builtins.property.new at property", "decorator builtins.property.setter at setter"],
    "class A(enum.IntEnum): X = 1": ["subtype enum.IntEnum at IntEnum"],
    "class A(typing.Generic[T], metaclass=abc.ABCMeta): pass": [
        "subtype typing.Generic at Generic", "value abc.ABCMeta at ABCMeta"],
    "class A(threading.Thread):\n daemon = True\n def __init__(s): pass\n def run(s): pass\n def x(): pass": [
        "subtype threading.Thread at Thread", "override threading.Thread.daemon at daemon",
        "override threading.Thread.run at run"],
    "def f():\n class A(threading.Thread):\n  def run(self): pass": [
        "subtype threading.Thread at Thread", "override threading.Thread.run at run"],
    "from absent import Model\nclass A(Model): pass": ["subtype absent.Model at Model"],
    "def f(p: pathlib.Path): return p.stem, os.path.sep": [
        "access pathlib.Path.stem at stem", "access os.path.sep at sep"],
    "sorted([], key=os.path.getsize)": ["value os.path.getsize at getsize"],
    "try: pass\nexcept (KeyError, OSError): raise NotImplementedError": [
        "caught builtins.KeyError at KeyError", "caught builtins.OSError at OSError",
        "raised builtins.NotImplementedError at NotImplementedError"],
    "lock = threading.Lock()\ndef f():\n with lock, open('x'): pass": ["with threading.Lock at lock"],
    "X = 1\nclass A:\n def f(self, p: os.PathLike): return X, self.y, A.f, os.path, isinstance(p, int)": [],
}  # fmt: skip


def described(uses, code):
    found = [use for use in uses if use.target.kind != "call"]
    return [f"{use.target.kind} {use.target.api} at {re.match(r'[A-Za-z]*', code[use.at :])[0]}" for use in found]


@pytest.mark.parametrize("code", JAVA)
def test_java(code):
    unit = java_support.analyse({"A.java": IMPORTS + code})
    assert described(java_support.uses(unit), IMPORTS + code) == JAVA[code]


@pytest.mark.parametrize("code", PYTHON)
def test_python(code):
    text = f"import abc, enum, functools, os, pathlib, threading, typing\n{code}\n"
    assert described(sources.uses_in(sources.analyse(text)), text) == PYTHON[code]


def test_a_subtype_is_also_one_of_the_interfaces_whose_methods_it_has():
    code = "class A extends SimpleFileVisitor<Path> { public FileVisitResult visitFile(Path p, B b) {} }"
    code += "class B extends IOException {}"
    uses = java_support.uses(java_support.analyse({"A.java": IMPORTS + code}))
    assert [use.target.supertypes for use in uses] == [("java.nio.file.FileVisitor",), ()]


def test_a_snippet_has_annotations_without_a_class():
    (use,) = java_support.uses(java_support.snippet("@Deprecated void f() {}"))
    assert use.target.api == "java.lang.Deprecated"


def real_files():
    for path in sorted((Path(__file__).parents[1] / "java/fixtures").rglob("*.java")):
        space, memory = java_support.workspace({path.name: path.read_text(encoding="utf-8")})
        yield pytest.param("java", space, memory, id=path.name)
    space, memory = java_support.workspace(
        {"A.java": IMPORTS + "".join(code.replace("A", f"A{n}") for n, code in enumerate(JAVA))}
    )
    yield pytest.param("java", space, memory, id="cases")
    for name in ("tempfile.py", "selectors.py"):
        memory, space = sources.workspace_of({f"copy/{name}": Path(sysconfig.get_path("stdlib"), name).read_bytes()})
        yield pytest.param("python", space, memory, id=name)


@pytest.mark.parametrize(("language", "space", "memory"), list(real_files()))
def test_a_use_is_described_alike_whether_its_whole_file_is_analysed_or_not(language, space, memory):
    (file,) = memory.files

    def description(functions, wanted):
        (found,) = [
            (f, use) for f in functions for use in f.calls if (use.at, use.target) == (wanted.at, wanted.target)
        ]
        groum = build(found[0])
        return Describer()(Occurrence(language, memory.text(file), found[0], groum, *usages(groum, found[1:])))

    whole = space.analyse(file).functions
    for use in (use for function in whole for use in function.calls if use.target.kind != "call"):
        assert description(space.around(file, [use.at], detailed=False), use) == description(whole, use)
        assert description(space.around(file, [use.at], detailed=True), use).way == description(whole, use).way
