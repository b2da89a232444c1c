"""Code whose libraries are not on the class path, or only in part."""

import io
import subprocess
import zipfile

import pytest
from java.java_support import analyse, apis, calls, snippet

from apimine.corpora.base import CorpusError
from apimine.languages.java.make_table import make_names


def last_api(imports, body, others=None, extends=""):
    lines = "".join(f"import {name};" for name in imports.split(", "))
    code = f"package app; {lines} class A {extends} {{ void f() {{ {body} }} }}"
    return apis(analyse({"app/A.java": code, **(others or {})}))[-1]


@pytest.mark.parametrize(
    ("imports", "body", "api"),
    [
        ("java.util.*, org.acme.*", "new Pump().start();", "org.acme.Pump.start"),
        ("org.acme.*", "Pump.Valve.open();", "org.acme.Pump.Valve.open"),
        ("org.acme.*, org.other.*", "Pump.start();", "Pump.start"),
        ("org.acme.*, com.google.gson.*, org.other.*", "new Gson().toJson(1);", "com.google.gson.Gson.toJson"),
        ("org.acme.*, com.google.gson.*, lombok.*", "Pump.start();", "org.acme.Pump.start"),
        (
            "jakarta.persistence.*, org.acme.*",
            "((Query) q).getResultList();",
            "jakarta.persistence.Query.getResultList",
        ),
        ("lombok.*", "Generated2.make();", "Generated2.make"),
        ("org.acme.*", "BuildConfig.get();", "BuildConfig.get"),
        ("org.acme.*", "LIMIT.get();", "get"),
        ("org.acme.*", "String.valueOf(1);", "java.lang.String.valueOf"),
        (
            "static org.junit.Assert.*, static org.mockito.Mockito.*",
            "assertEquals(1, 1);",
            "org.junit.Assert.assertEquals",
        ),
        ("static org.junit.Assert.*, static org.mockito.Mockito.*", "any();", "org.mockito.Mockito.any"),
        (
            "static org.mockito.Mockito.*, static org.mockito.ArgumentMatchers.*",
            "any();",
            "org.mockito.ArgumentMatchers.any",
        ),
        ("static org.junit.Assert.*, static org.acme.Checks.*", "check();", "org.acme.Checks.check"),
        ("static org.junit.Assert.*, static org.assertj.core.api.Assertions.*", "assertThat(1);", "assertThat"),
        ("static org.acme.Checks.*, static org.other.Checks.*", "check();", "check"),
        ("static org.mockito.Mockito.*", "mock.run();", "run"),
    ],
)
def test_star_imports(imports, body, api):
    assert last_api(imports, body) == api


def test_a_package_with_source_is_not_taken_for_the_supplier():
    others = {"app/util/Tool.java": "package app.util; public class Tool {}"}
    assert last_api("app.util.*, org.acme.*", "Pump.start();", others) == "org.acme.Pump.start"
    assert last_api("app.util.*", "Pump.start();", others) == "Pump.start"


def test_the_imports_of_the_files_in_the_same_folder_decide_between_stars():
    others = {"app/B.java": "package app; import org.other.Pump; import static org.acme.Checks.check; class B {}"}
    assert last_api("org.acme.*, org.other.*", "Pump.start();", others) == "org.other.Pump.start"
    assert (
        last_api("static org.acme.Checks.*, static org.other.Checks.*", "check();", others) == "org.acme.Checks.check"
    )


def test_an_unknown_superclass_may_supply_what_the_table_does_not_list():
    imports = "org.base.Base, static org.junit.Assert.*, static org.acme.Checks.*"
    assert last_api(imports, "assertTrue(true);", extends="extends Base") == "org.junit.Assert.assertTrue"
    assert last_api(imports, "check();", extends="extends Base") == "app.A.check"


def test_a_snippet_takes_only_listed_names_from_a_star():
    code = "import org.jsoup.nodes.*; import org.acme.*; Document page = Helper.get(); page.title();"
    assert apis(snippet(code)) == ["Helper.get", "org.jsoup.nodes.Document.title"]


@pytest.mark.parametrize("argument", ["new Token<String>() {}", "token", "new Own()"])
def test_an_overload_whose_parameter_has_no_jar(argument):
    mapper = """package lib; import core.Token; import core.Parser; public class Mapper { public static class Kind {}
        public void read(String s, Kind k) {} public void read(String s, Class<?> c) {}
        public void read(Parser p, Token t) {}
        public void read(String s, Token<?> t) {} public void read(String s, Parser p) {} }"""
    code = f"""import core.Token; class A {{ class Own extends Token<A> {{}}
        void f(lib.Mapper mapper, Token<A> token) {{ mapper.read("", {argument}); }} }}"""
    target = calls(analyse({"A.java": code, "lib/Mapper.java": mapper}))[0].target
    assert target.parameters == ("java.lang.String", "core.Token")


@pytest.fixture(scope="module")
def compiled(tool, tmp_path_factory):
    folder = tmp_path_factory.mktemp("classes")
    (folder / "Pics.java").write_text(
        "package pics; public class Pics extends Thread { public static String load() { return null; } }"
    )
    subprocess.run([tool("javac"), "-d", folder, folder / "Pics.java"], check=True)
    return (folder / "pics/Pics.class").read_bytes()


def zipped(name, content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "entry"),
    [
        ("a.aar", "classes.jar"),
        ("a.aar", "libs/extra.jar"),
        ("a.war", "WEB-INF/lib/extra.jar"),
        ("a.jar", "BOOT-INF/classes/pics/Pics.class"),
    ],
)
def test_archives_that_hold_jars(compiled, tmp_path, name, entry):
    (tmp_path / name).write_bytes(zipped(entry, zipped("pics/Pics.class", compiled) if ".jar" in entry else compiled))
    code = {"A.java": "class A { void f() { pics.Pics.load().trim(); } }"}
    for path in [tmp_path / name] + [tmp_path] * (name != "a.war"):
        assert apis(analyse(code, classpath=[path])) == ["pics.Pics.load", "java.lang.String.trim"]


def test_a_damaged_jar_in_an_android_library_is_named(tmp_path):
    (tmp_path / "a.aar").write_bytes(zipped("classes.jar", "no zip"))
    with pytest.raises(CorpusError, match=r"a\.aar \(classes\.jar\)"):
        analyse({"A.java": "class A { void f() { pics.Pics.load(); } }"}, classpath=[tmp_path / "a.aar"])


def test_the_table_of_names(compiled, tmp_path):
    (tmp_path / "a.jar").write_bytes(zipped("pics/Pics.class", compiled))
    make_names(tmp_path, tmp_path / "names.zip")
    name, own, inherited = zipfile.ZipFile(tmp_path / "names.zip").read("pics").decode().split("\t")
    assert (name, own, "sleep" in inherited.split(), "start" in inherited.split()) == ("Pics", "load", True, False)
