"""Checks against javac and javalang, on the model-written project under fixtures/."""

import re
import subprocess
import zipfile
from itertools import pairwise
from pathlib import Path

import javalang
import pytest
from java.java_support import analyse, apis, calls, declare, walk, workspace

from apimine.corpora.base import CorpusError
from apimine.languages.java.resolve.classfile import read_class

HERE = Path(__file__).parent
PATHS = sorted((HERE / "fixtures").rglob("*.java"))
TEXTS = {path.relative_to(HERE / "fixtures").as_posix(): path.read_text() for path in PATHS}


def method_calls(unit):
    return [call for call in calls(unit) if call.target.name != "new" and not call.is_reference]


def resolved(texts, classpath=()):
    space, sources = workspace(texts, classpath)
    return {
        f"{Path(file.path).name} {call.end} {call.target.declared_in}({','.join(call.target.parameters or ())})"
        for file in sources.files
        for call in method_calls(space.analyse(file))
    }


@pytest.fixture(scope="module")
def classes(tool, tmp_path_factory):
    folder = tmp_path_factory.mktemp("classes")
    subprocess.run([tool("javac"), "-d", folder, *PATHS], check=True, capture_output=True)
    return folder


def test_every_call_resolves_to_the_overload_that_javac_chooses(tool):
    result = subprocess.run([tool("java"), HERE / "Resolved.java", *PATHS], check=True, capture_output=True, text=True)
    assert "error" not in result.stderr
    expected = set(result.stdout.replace(" Array(", " char[](").splitlines())  # javac's name for every array type
    assert len(expected) > 100
    assert resolved(TEXTS) == expected


def test_call_names_and_lines_equal_javalang():
    code = re.sub(r"\.<[^>]*>", ".", TEXTS["shop/Orders.java"])  # javalang misreads explicit type arguments
    tokens = list(javalang.tokenizer.tokenize(code))
    kinds = javalang.tree.MethodInvocation, javalang.tree.SuperMethodInvocation
    names = sorted(node.member for _, node in javalang.parse.parse(code) if isinstance(node, kinds))
    opened = {(a.value, a.position.line) for a, b in pairwise(tokens) if b.value == "("}
    found = method_calls(analyse({"shop/Orders.java": code}))
    assert sorted(call.target.name for call in found) == names
    assert {(call.target.name, code.count("\n", 0, call.at) + 1) for call in found} <= opened


@pytest.mark.parametrize("as_jar", [False, True])
def test_compiled_classes_resolve_as_their_source_does(classes, tmp_path, as_jar):
    with zipfile.ZipFile(tmp_path / "model.jar", "w") as jar:
        for path in (classes / "shop/model").iterdir():
            jar.write(path, path.relative_to(classes))
        jar.writestr("shop/model/Box.class", b"\xca\xfe\xba\xbe damaged")
    clients = {path: text for path, text in TEXTS.items() if "model" not in path}
    classpath = [tmp_path if as_jar else classes]
    assert resolved(clients, classpath) == {row for row in resolved(TEXTS) if not row.startswith("Item.java")}
    code = "class A { void f(shop.model.Item.Box<String> box) { box.new Lid(1); } }"
    (call,) = calls(analyse({"A.java": code}, classpath=classpath))
    assert (call.target.api, call.target.origin) == ("shop.model.Item.Box.Lid.new", "library")
    assert call.target.parameters == ("int",)


def test_a_cut_class_file_is_refused(classes):
    data = (classes / "shop/model/Item$Box.class").read_bytes()
    for size in range(0, len(data), 7):
        with pytest.raises(ValueError, match="class file"):
            read_class(data[:size])


def test_a_bad_jar_is_reported(tmp_path):
    (tmp_path / "bad.jar").write_text("not a zip")
    with pytest.raises(CorpusError, match=r"bad\.jar"):
        apis(analyse({"A.java": "class A { void f(a.B b) { b.go(); } }"}, classpath=[tmp_path / "bad.jar"]))


def test_every_type_can_be_declared_in_another_project(tool, tmp_path):
    space, sources = workspace(TEXTS)
    declarations = {
        declare("x", node.type, None)
        for file in sources.files
        for function in space.analyse(file).functions
        for node in walk(function.body)
    }
    declarations = [(line, imports) for line, imports, needs_project in declarations if not needs_project]
    assert len(declarations) > 50
    for number, (line, imports) in enumerate(declarations):
        (tmp_path / f"D{number}.java").write_text(f"{' '.join(imports)} class D{number} {{ {line} }}")
    result = subprocess.run([tool("javac"), *tmp_path.glob("*.java")], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
