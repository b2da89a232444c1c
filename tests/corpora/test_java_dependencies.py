import hashlib
import subprocess
from pathlib import Path

import pytest
from corpora.trees import APACHE, contents, write, zipped

from apimine import mine
from apimine.corpora.base import Provenance
from apimine.corpora.defaults import choose, java_libraries
from apimine.corpora.dependencies import Dependency, declared, graph
from apimine.corpora.dependencies.java import resolve
from apimine.corpora.dependencies.versions import closest
from apimine.corpora.home import cache_dir


def named(text):
    """`a:1` is version 1 of org.acme:a."""
    artifact, _, version = text.partition(":")
    return f"<groupId>org.acme</groupId><artifactId>{artifact}</artifactId>" + f"<version>{version}</version>" * bool(
        version
    )


def needs(*dependencies):
    """Each is `a:1`, perhaps with more XML after a space."""
    parts = (text.partition(" ") for text in dependencies)
    listed = "".join(f"<dependency>{named(name)}{rest}</dependency>" for name, _, rest in parts)
    return f"<dependencies>{listed}</dependencies>"


def manages(*dependencies):
    return f"<dependencyManagement>{needs(*dependencies)}</dependencyManagement>"


def without(artifact):
    return f"<exclusions><exclusion>{named(artifact)}</exclusion></exclusions>"


def pom(name, body=""):
    return f'<project xmlns="http://maven.apache.org/POM/4.0.0">{named(name)}{body}</project>'


def publish(name, body="", *, gradle=False, sources=None, group="org.acme"):
    artifact, version = name.split(":")
    files = {".pom": pom(name, body).encode()}
    if "<packaging>pom" not in body:
        files[".jar"] = zipped({f"org/acme/{artifact}/A.class": "", f"org/acme/{artifact}/inner/B.class": ""})
    if sources:
        files["-sources.jar"] = zipped(sources)
    for suffix, content in files.items():
        folder = f".m2/repository/{group.replace('.', '/')}/{artifact}/{version}"
        if gradle:
            folder = (
                f".gradle/caches/modules-2/files-2.1/{group}/{artifact}/{version}/{hashlib.sha1(content).hexdigest()}"
            )
        write(Path.home() / folder, {f"{artifact}-{version}{suffix}": content})


def jars(project):
    return " ".join(sorted(Path(library.jar).stem for library in resolve(project).libraries))


AS_POM, IMPORT = "<packaging>pom</packaging>", "<type>pom</type><scope>import</scope>"
MOVED_TO_B = "<distributionManagement><relocation><artifactId>b</artifactId></relocation></distributionManagement>"
NEW_JDK = "<activation><jdk>[9,)</jdk></activation>"


@pytest.fixture
def shop(tmp_path):
    for name in ("a:1", "a:2", "a:3", "b:1", "b:2", "c:1", "d:1"):
        publish(name)
    return tmp_path / "shop"


@pytest.mark.parametrize(
    ("library", "own", "expected"),
    [
        (needs("a:1", "b:1 <scope>runtime</scope>"), needs("x:1 <scope>test</scope>"), "a-1 b-1 x-1"),
        (needs("a:1 <scope>test</scope>", "b:1 <optional>true</optional>", "c:1 <scope>provided</scope>"), "", "x-1"),
        (needs("a:2"), needs("x:1", "a:1"), "a-1 x-1"),  # the nearest wins
        (needs("a:1"), manages("a:2") + needs("x:1"), "a-2 x-1"),
        (needs("a:1", "b:1"), needs(f"x:1 {without('a')}"), "b-1 x-1"),
        (needs("a:1", "b:1"), manages(f"x:1 {without('*')}") + needs("x"), "x-1"),
        (needs("a:[1,3)", "b:[1]"), "", "a-2 b-1 x-1"),
        (needs("a:1.5", "absent:1"), "", "a-2 x-1"),
        (needs("x:1", "a:${project.version}"), "", "a-1 x-1"),
        (needs("a:1", "a:2"), "", "a-2 x-1"),
        ("<name>S&oslash;ren &amp; co</name>" + needs("a:1"), "", "a-1 x-1"),
        (AS_POM + needs("a:1"), "", "a-1"),
        (AS_POM + MOVED_TO_B, "", "b-1"),
        (
            f"<profiles><profile>{NEW_JDK}{needs('a:1')}</profile><profile>{needs('b:1')}</profile></profiles>",
            "",
            "a-1 x-1",
        ),
    ],
)
def test_mavens_rules(shop, library, own, expected):
    publish("x:1", library)
    assert jars(write(shop, {"pom.xml": pom("shop:1", own or needs("x:1"))})) == expected


def test_parents_properties_and_boms(shop):
    publish("bom:5", AS_POM + manages("a:3", "b:1", f"bom:5 {IMPORT}"))
    publish(
        "base:1", AS_POM + "<properties><a>1</a><bom>5</bom></properties>" + manages("a:${a}", "bom:${bom} " + IMPORT)
    )
    own = f"<parent>{named('base:1')}</parent><properties><a>${{two}}</a><two>2</two></properties>" + needs("a", "b")
    assert jars(write(shop, {"pom.xml": pom("shop:1", own)})) == "a-2 b-1"


def test_modules(shop):
    publish("core:1")  # installed earlier
    parent = f"<parent>{named('shop:${revision}')}</parent>"
    modules = "<modules><module>core</module><module>web</module></modules>"
    files = {
        "pom.xml": pom("shop:${revision}", AS_POM + modules + manages("a:${version.a}") + needs("c:1")),
        ".mvn/maven.config": "-Drevision=1 -Dversion.a=2",
        "core/pom.xml": pom("core", parent + needs("a")),
        "web/pom.xml": pom("web", parent + needs("core:${project.version}", "b:1")),
    }
    assert jars(write(shop, files)) == "a-2 b-1 c-1"
    assert jars(shop / "web") == "a-2 b-1 c-1 core-1"


def test_a_moved_local_repository(shop):
    write(shop, {"pom.xml": pom("shop:1", needs("a:1"))})
    (Path.home() / ".m2/repository").rename(Path.home() / "moved")
    assert jars(shop) == ""
    write(
        Path.home(), {".m2/settings.xml": "<settings><localRepository>${user.home}/moved</localRepository></settings>"}
    )
    assert jars(shop) == "a-1"


CATALOG = """
[versions]
the-a = "2"
[libraries]
acme-a = { module = "org.acme:a", version.ref = "the-a" }
acme_b = { group = "org.acme", name = "b", version = { strictly = "1" } }
c = "org.acme:c:1"
unused = "org.acme:d:1"
bom = "org.acme:bom:1"
plain = { module = "org.acme:a" }
[bundles]
both = ["acme_b", "c"]
"""


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("implementation 'org.acme:a:1', \"org.acme:b:1@jar\" // 'org.acme:c:1'\n/* api 'org.acme:d:1' */", "a-1 b-1"),
        (
            "api group: 'org.acme', name: 'a', version: '1'\napi(group = \"org.acme\", name = \"b\", version = one)",
            "a-1 b-1",
        ),
        ('ext.v = \'2\'\napi "org.acme:a:$v"\napi "org.acme:b:${rootProject.ext.one}"', "a-2 b-1"),
        ('val v: String = "2"\napi("org.acme:a:" + v)\napi("org.acme:b:${property("one")}")', "a-2 b-1"),
        ('ext { set(\'v\', "2"); versions = [b: \'1\'] }\napi "org.acme:a:${v}", "org.acme:b:$versions.b"', "a-2 b-1"),
        ("implementation(libs.acme.a)\ntestImplementation libs.bundles.both", "a-2 b-1 c-1"),
        ('api("org.acme:a:${libs.versions.the.a.get()}")\napi(libs.findLibrary("c").get())', "a-2 c-1"),
        ("api platform('org.acme:bom:1')\napi 'org.acme:a'", "a-1"),
        ("api(platform(libs.bom))\napi(libs.plain)", "a-1"),
        ("id 'org.springframework.boot' version '3.0'\napi 'org.acme:a'", "a-2"),
        ("api 'org.acme:a:1'\napi 'org.acme:x:1'", "a-2 x-1"),  # the newest wins
        ("api 'org.acme:a:+'\napi \"org.acme:b:$unknown\"", "a-3 b-2"),
        ("buildscript { dependencies { classpath 'org.acme:a:1' } }\nurl = 'https://example.org/a:1'", ""),
        ("apply from: \"$rootDir/gradle/more.gradle\"\nimplementation fileTree(dir: 'libs')", "b-2 own"),
    ],
)
def test_gradle_scripts(shop, script, expected):
    publish("x:1", needs("a:2"), gradle=True)
    publish("bom:1", AS_POM + manages("a:1"), gradle=True)
    for version, a in (("3.0", "a:2"), ("4.0", "a:3")):
        publish(f"spring-boot-dependencies:{version}", AS_POM + manages(a), group="org.springframework.boot")
    files = {"gradle.properties": "one = 1", "gradle/libs.versions.toml": CATALOG, "libs/own.jar": zipped({})}
    files |= {"gradle/more.gradle": "api 'org.acme:b:2'", "build.gradle": script}
    assert jars(write(shop, files)) == expected


def test_gradle_subprojects_plugins_and_locks(shop):
    files = {
        "settings.gradle.kts": 'include("core",\n ":apps:web")',
        "core/build.gradle.kts": 'api("org.acme:a:1")',
        "core/gradle.lockfile": "org.acme:a:2=compileClasspath\nempty=",
        "apps/web/build.gradle": "api 'org.acme:b:1'",
        "stray/build.gradle": "api 'org.acme:d:1'",
        "buildSrc/src/main/kotlin/shop.conventions.gradle.kts": 'testImplementation("org.acme:c:1")',
    }
    assert jars(write(shop, files)) == "a-2 b-1 c-1"
    assert jars(shop / "apps/web") == "b-1 c-1"


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        ("1.10", "1.10"),
        ("1.3", "1.9"),
        ("9", "2.0"),
        ("", "2.0"),
        ("1.+", "1.10"),
        ("(,1.9]", "1.9"),
        ("(1.2,1.10)", "1.9"),
    ],
)
def test_the_closest_version(wanted, expected):
    assert closest(wanted, ["1.2", "1.9", "1.10", "2.0-rc1", "2.0"]) == expected


def test_the_result_is_kept_until_something_that_was_read_changes(shop, monkeypatch):
    write(shop, {"pom.xml": pom("shop:1", needs("a:1", "late:1"))})
    assert jars(shop) == "a-1"
    with monkeypatch.context() as patch:
        patch.delattr(graph, "follow")
        assert jars(shop) == "a-1"
    publish("late:1", gradle=True)
    assert jars(shop) == "a-1 late-1"
    write(shop, {"pom.xml": pom("shop:1", needs("b:1"))})
    assert jars(shop) == "b-1"
    next((cache_dir() / "dependencies").iterdir()).write_text("[1")
    assert jars(shop) == "b-1"


def test_bad_files_cost_only_themselves(shop):
    publish("x:1", "<unclosed>")
    write(Path.home(), {".m2/repository/org/acme/b/1/b-1.jar": "<html>", "private-1.jar": zipped({})})
    loops = (
        "<properties><p>${p}${p}${p}${p}${p}${p}${p}${p}</p></properties>"
        + f"<parent>{named('shop:1')}<relativePath>.</relativePath></parent>"
    )
    outside = f"y:1 <systemPath>{Path.home()}/private-1.jar</systemPath>"
    write(shop, {"pom.xml": pom("shop:1", loops + needs("x:1", "b:1", "c:${p}", "../../../../private:1", outside))})
    assert jars(shop) == "c-1 x-1"
    assert [problem.source for problem in resolve(shop).problems] == ["1/x-1.pom", "1/b-1.jar"]


def test_declared_dependencies_know_their_packages(shop):
    publish("x:1", needs("a:1"))
    publish("starter:1", AS_POM + needs("b:1", "c:1"))
    write(shop, {"pom.xml": pom("shop:1", needs("x:1", "starter:1", "absent:1"))})
    absent, starter, x = declared("java", shop)
    assert absent == Dependency("org.acme:absent", ("org.acme",))
    assert starter.packages == ("org.acme.b", "org.acme.c")
    assert [x.provides(api) for api in ("org.acme.x.inner.B.run", "org.acme.xy.A", "org.acme.a.A")] == [
        True,
        False,
        False,
    ]


def test_sources_jars_are_a_default_corpus(shop):
    publish("x:1", needs("y:2", "z:1"), sources={"X.java": "class X {}", "META-INF/LICENSE": APACHE})
    publish("y:2", sources={"Y.java": "class Y {}"}, gradle=True)
    publish("z:1")
    write(Path.home(), {".m2/repository/org/acme/z/1/z-1-sources.jar": "cut off"})
    write(shop, {"pom.xml": pom("shop:1", needs("x:1")), "src/A.java": ""})
    corpus = choose(cwd=shop)[1]
    assert (corpus.name, contents(corpus)) == (
        "shop dependencies",
        {"x-1/X.java": "class X {}", "y-2/Y.java": "class Y {}"},
    )
    assert corpus.provenance("x-1/X.java") == Provenance("org.acme:x", "1", "Apache-2.0")
    assert [problem.source for problem in corpus.listing("java", (".java",)).problems] == ["z-1"]
    assert [jar.name for jar in java_libraries(choose([shop / "src"]))[0]] == ["x-1.jar", "y-2.jar", "z-1.jar"]


def test_a_query_resolves_through_a_dependency(shop, tmp_path, tool, monkeypatch):
    library = {"Till.java": "package org.acme; public class Till { public StringBuilder receipt() { return null; } }"}
    subprocess.run([tool("javac"), "-d", tmp_path / "classes", write(tmp_path, library) / "Till.java"], check=True)
    jar = zipped({"org/acme/Till.class": (tmp_path / "classes/org/acme/Till.class").read_bytes()})
    write(Path.home(), {".m2/repository/org/acme/till/1/till-1.jar": jar})
    client = "class A { void f(org.acme.Till till) { till.receipt().reverse(); } }"
    write(shop, {"pom.xml": pom("shop:1", needs("till:1")), "A.java": client})
    assert mine("StringBuilder.reverse", corpus=shop, jobs=1).uses == 1
