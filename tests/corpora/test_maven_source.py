import hashlib

import pytest
from corpora.storing import add, stored, update
from corpora.trees import contents, zipped

from apimine.corpora import defaults, manage, store
from apimine.corpora.base import CorpusError, Provenance
from apimine.corpora.source import Source
from apimine.corpora.sources.base import Progress


def publish(site, version, files, folder="org/acme/shop", directory=None):
    jar = zipped(files)
    stem = f"/{folder}/{directory or version}/{folder.rpartition('/')[2]}-{version}"
    parent = "<groupId>org.acme</groupId><artifactId>parent</artifactId><version>3</version>"
    metadata = f"<metadata><versioning><release>{version}</release></versioning></metadata>"
    licences = "<licenses><license><name>The Apache Software License, Version 2.0</name></license></licenses>"
    site.routes |= {
        f"{stem}-sources.jar": jar,
        f"{stem}-sources.jar.sha1": f"{hashlib.sha1(jar).hexdigest().upper()}  shop.jar\n".encode(),
        f"{stem}.pom": f'<project xmlns="http://maven.apache.org/POM/4.0.0"><parent>{parent}</parent></project>'.encode(),
        "/org/acme/parent/3/parent-3.pom": f"<project>{licences}</project>".encode(),
        f"/{folder}/maven-metadata.xml": metadata.encode(),
    }
    return f"{stem}-sources.jar"


def test_maven_takes_the_latest_release_with_its_parents_licence(serve):
    site = serve()
    publish(site, "1.0", {"A.java": "1"})
    add("maven:org.acme:shop", repository=site.url)
    assert stored()[0].provenance("A.java") == Provenance("org.acme:shop", "1.0", "Apache-2.0")
    assert update() == ["unchanged"]
    jar = publish(site, "2.0", {"A.java": "2"})
    site.routes[jar] = [site.routes[jar] + b"damage", site.routes[jar]]
    with pytest.raises(CorpusError, match="does not match its sha1"):
        update()
    assert contents(stored()[0]) == {"A.java": "1"}
    assert update() == ["updated"]
    assert contents(stored()[0]) == {"A.java": "2"}


@pytest.mark.parametrize(
    ("versions", "expected"),
    [
        ("2.0.16 2.1.0-alpha1", "2.0.16"),
        ("2.9 2.10 2.9.1 3.0.0-M1 3.0.0.CR2 3.0.0-beta-2", "2.10"),
        ("5.6.Final 6.0.0.Beta1 5.7-SNAPSHOT 6.0-b03", "5.6.Final"),
        ("20040616 3.2.2 4.0-RC1", "3.2.2"),
        ("r09 33.0-android 33.0-jre 34.0-rc1-jre", "33.0-jre"),
        ("12.8.1.jre11 12.9.0.jre11-preview", "12.8.1.jre11"),
        ("1.0 1.0-rc1", "1.0"),
        ("20240303 1.1-mapr-incubating", "1.1-mapr-incubating"),
        ("1.0-alpha 1.0-beta", "1.0-beta"),
    ],
)
def test_maven_prefers_a_stable_release(serve, versions, expected):
    site, listed = serve(), "".join(f"<version>{version}</version>" for version in versions.split())
    publish(site, expected, {"A.java": ""})
    versioning = f"<release>{versions.split()[-1]}</release><versions>{listed}</versions>"
    site.routes["/org/acme/shop/maven-metadata.xml"] = (
        f"<metadata><versioning>{versioning}</versioning></metadata>".encode()
    )
    assert add("maven:org.acme:shop", repository=site.url).revision == expected


def test_maven_snapshots(serve):
    site = serve()
    publish(site, "1-20240101.120000-3", {"A.java": ""}, directory="1-SNAPSHOT")
    entry = "<classifier>sources</classifier><extension>jar</extension><value>1-20240101.120000-3</value>"
    versions = (
        f"<versioning><snapshotVersions><snapshotVersion>{entry}</snapshotVersion></snapshotVersions></versioning>"
    )
    site.routes["/org/acme/shop/1-SNAPSHOT/maven-metadata.xml"] = f"<metadata>{versions}</metadata>".encode()
    assert add("maven:org.acme:shop:1-SNAPSHOT", repository=site.url).revision == "1-20240101.120000-3"


def test_maven_refusals(serve):
    site = serve()
    publish(site, "1", {"README.md": "a placeholder"})
    del site.routes[publish(site, "2", {"A.java": ""}) + ".sha1"]
    site.routes["/org/acme/shop/maven-metadata.xml"] = b"<html>Sign in"
    for version, message in {":1": "no Java file", ":2": "no checksum", ":3": "no sources jar", "": "XML"}.items():
        with pytest.raises(CorpusError, match=message):
            add(f"maven:org.acme:shop{version}", repository=site.url)
    with pytest.raises(CorpusError, match="credentials"):
        add("maven:org.acme:shop", repository=site.url.replace("//", "//me:secret@"))
    assert store.load() == []


def test_a_starter_list_keeps_what_it_could_fetch(serve, monkeypatch):
    site = serve()
    monkeypatch.setenv("APIMINE_MAVEN_URL", site.url)
    listed = [Source("maven", f"org.acme:{name}", "1") for name in ("gone", "shop", "lost")]
    for module in (manage, defaults):
        monkeypatch.setattr(module, "starter_list", lambda language: listed)
    publish(site, "1", {"A.java": ""})
    assert "corpus add starter:java" in defaults.how_to_add("more", ["java"])
    assert [outcome.status for outcome in manage.add(["starter:java"], Progress())] == ["failed", "added", "failed"]
    assert "corpus add SOURCE" in defaults.how_to_add("more", ["java"])
    add(".")
    assert [corpus.name for corpus in defaults.choose(["starter:java"])] == ["shop"]
    assert [outcome.record.name for outcome in manage.remove(["starter:java"], Progress())] == ["shop"]
