import pytest
from corpora.trees import APACHE, MIT, commit, git, paths, write, zipped

from apimine.corpora import licence
from apimine.corpora.base import Provenance
from apimine.corpora.checkout import line_link
from apimine.corpora.local import open_corpus

BSD = "Redistributions in binary form must reproduce the above copyright notice."
GPL = "GNU GENERAL PUBLIC LICENSE\nVersion 3, 29 June 2007"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (MIT, "MIT"),
        (APACHE, "Apache-2.0"),
        (BSD, "BSD-2-Clause"),
        (BSD + " No name may be used to endorse or promote products derived from this software.", "BSD-3-Clause"),
        (BSD + " All advertising materials must say so.", None),
        (MIT + " The Software shall be used for Good, not Evil.", None),
        (MIT + APACHE, None),
        (BSD + " It bundles a library under this:\n" + GPL + " patent", None),
        ("Commons Clause\n" + APACHE, None),
        ("Our own terms. " * 100 + MIT, None),
        ("All rights reserved.", None),
    ],
)
def test_licence_files(text, expected):
    assert licence.of_text(text.encode()) == expected


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("class A {}", "MIT"),
        ("// SPDX-License-Identifier: (MIT OR Apache-2.0)\r\n", "(MIT OR Apache-2.0)"),
        ("// SPDX-License-Identifier: ISC\rclass A {}", "ISC"),
        ("/* SPDX-License-Identifier: EPL-2.0 */", "EPL-2.0"),
        ("# SPDX-License-Identifier: <script>", None),
        ('String tag = "SPDX-License-Identifier: GPL-2.0";', "MIT"),
        ("/* Licensed under the Apache License,\n * Version 2.0 */", "Apache-2.0"),
        ("# Under the GNU General Public License.", None),
        ("# Under the MIT licence.", "MIT"),
        ("// Proprietary and confidential.", None),
    ],
)
def test_a_header_overrides_the_projects_licence(header, expected):
    assert licence.of_source(header.encode(), "MIT") == licence.of_source(header.encode("utf-16"), "MIT") == expected


def test_projects_in_a_folder(tmp_path):
    files = {"LICENSE": MIT, "a/.git/HEAD": "", "deep/b/.git": "", "c/pom.xml": "", "c/LICENSE.txt": APACHE}
    expected = {
        "a/x/A.java": Provenance("a"),
        "deep/b/A.java": Provenance("deep/b"),
        "c/m/A.java": Provenance("c", licence="Apache-2.0"),
        "d/A.java": Provenance("all", licence="MIT"),
        "d/third_party/A.java": Provenance("all"),
    }
    corpus = open_corpus(write(tmp_path / "all", files | dict.fromkeys(expected, "")))
    assert {path: corpus.provenance(path) for path in expected} == expected
    assert open_corpus(write(tmp_path / "all", {"pom.xml": ""})).project("c/m/A.java") == "all"


@pytest.mark.parametrize("name", ["all", "all.zip"])
@pytest.mark.parametrize(
    ("marks", "projects"),
    [
        ("a/pom.xml b/PKG-INFO c/LICENSE", "a/x/A.java=a b/A.java=b c/x/A.java=c A.java=*"),
        ("", "shop-1.2/x/A.java=shop-1.2 tool-main/A.java=tool-main c/src/A.java=c"),
        ("java/a/pom.xml java/b/COPYING", "java/a/x/A.java=java/a java/b/A.java=java/b more/c_2.0/A.java=more/c_2.0"),
        ("a/pom.xml b/pom.xml", "a/A.java=a plain/x/A.java=plain"),  # most of its siblings are projects
        ("x/a/pom.xml x/b/pom.xml", "x/plain/A.java=x/plain y/plain/A.java=*"),
        ("a/LICENSE a/core/pom.xml a/web/pom.xml", "a/core/A.java=a a/web/A.java=a"),
        ("pom.xml a/pom.xml x/b/pom.xml", "a/A.java=* x/b/A.java=* c-1.0/A.java=*"),
        ("LICENSE a/LICENSE", "a/A.java=* b/src/A.java=*"),
        ("a/__init__.py a/LICENSE", "a/A.java=* org/acme/A.java=* org/v1/A.java=* com/License.java=*"),
    ],
)
def test_a_folder_of_unpacked_projects(tmp_path, name, marks, projects):
    expected = dict(pair.replace("*", name).split("=") for pair in projects.split())
    files = dict.fromkeys([*marks.split(), *expected], "")
    write(tmp_path, {name: zipped(files)} if name.endswith(".zip") else {f"all/{path}": "" for path in files})
    assert {path: open_corpus(tmp_path / name).project(path) for path in expected} == expected


@pytest.mark.parametrize("name", ["site-packages", "a.whl"])
def test_distributions(tmp_path, name):
    files = {
        "Big_Co-2.0.dist-info/METADATA": "Name: Big-Co\nVersion: 2.0\nLicense-Expression: MIT OR ISC\n\nLicense: GPL",
        "Big_Co-2.0.dist-info/RECORD": "space/big.py,sha256=x,1\n",
        "vague-1.dist-info/METADATA": "Version: 1\nClassifier: License :: OSI Approved :: BSD License\n",
        "vague-1.dist-info/RECORD": '"space/a,b.py",,\n',
        "six-3.dist-info/METADATA": "Version: 3\n",
        "six-3.dist-info/licenses/LICENSE": APACHE,
        "six-3.dist-info/RECORD": "six.py,,\n",
    }
    expected = {
        "space/big.py": Provenance("Big_Co", "2.0", "MIT OR ISC"),
        "space/a,b.py": Provenance("vague", "1"),
        "six.py": Provenance("six", "3", "Apache-2.0"),
    }
    files |= dict.fromkeys(expected, "")
    write(*((tmp_path, {name: zipped(files)}) if name.endswith(".whl") else (tmp_path / name, files)))
    assert {path: open_corpus(tmp_path / name).provenance(path) for path in expected} == expected


@pytest.mark.parametrize(
    ("remote", "expected"),
    [
        ("https://me:secret@github.com/a/b.git", "https://github.com/a/b/blob/r/x%20%7B.java#L{line}"),
        ("git@github.com:a/b.git", "https://github.com/a/b/blob/r/x%20%7B.java#L{line}"),
        ("ssh://git@gitlab.com:22/a/b/c/", "https://gitlab.com/a/b/c/-/blob/r/x%20%7B.java#L{line}"),
        ("https://github.com/a/b?token=secret", None),
        ("https://github.com.example.org/a/b", None),
        ("/srv/b.git", None),
    ],
)
def test_links(remote, expected):
    assert line_link(remote, "r", "x {.java") == expected


@pytest.mark.parametrize("layout", ["plain", "packed", "worktree", "sha256"])
def test_only_committed_text_gets_a_link(tmp_path, tool, layout):
    tool("git")
    root = write(tmp_path / "shop", {"LICENSE": MIT})
    git(root, "init", "-q", "--object-format=" + ("sha256" if layout == "sha256" else "sha1"))
    revision = commit(root, {"src/Same.java": "a\n", "src/Edited.java": "a\n", "src/Staged.java": "a\n"})
    git(root, "remote", "add", "origin", "https://token@github.com/acme/shop.git")
    if layout == "packed":
        git(root, "gc", "-q")
    if layout == "worktree":
        git(root, "worktree", "add", "-q", tmp_path / "other")
        root = tmp_path / "other"
    write(root, {"src/Same.java": "a\r\n", "src/Edited.java": "b\n", "src/Staged.java": "b\n", "src/New.java": ""})
    git(root, "add", "src/Staged.java")
    link = f"https://github.com/acme/shop/blob/{revision}/src/Same.java#L{{line}}"
    assert open_corpus(root).provenance("src/Same.java") == Provenance(root.name, revision, "MIT", link)
    part = open_corpus(root / "src")
    assert part.provenance("Same.java") == Provenance("src", revision, "MIT", link)
    assert [part.provenance(f"{name}.java").url for name in ("Edited", "Staged", "New")] == [None] * 3


@pytest.mark.parametrize("algorithm", ["sha1", "sha256"])
def test_a_reftable_checkout_has_its_revision(tmp_path, tool, algorithm):
    tool("git")
    if tuple(map(int, git(tmp_path, "version").split()[2].split(".")[:2])) < (2, 45):
        tool("git 2.45 or later")  # skips, or fails in CI
    root = write(tmp_path / "shop", {"A.java": "1"})
    git(root, "init", "-q", "--ref-format=reftable", f"--object-format={algorithm}")
    git(root, "remote", "add", "origin", "https://github.com/acme/shop")
    first = commit(root, {})
    git(root, "worktree", "add", "-q", tmp_path / "branch")
    git(root, "worktree", "add", "-q", "--detach", tmp_path / "detached")
    revisions = {"branch": commit(tmp_path / "branch", {"A.java": "2"}), "shop": commit(root, {"A.java": "3"})}
    for name, revision in (revisions | {"detached": first}).items():
        link = f"https://github.com/acme/shop/blob/{revision}/A.java#L{{line}}"
        assert open_corpus(tmp_path / name).provenance("A.java") == Provenance(name, revision, None, link)


def test_a_checkouts_configuration_runs_nothing(tmp_path, tool):
    tool("git")
    revision, marker = commit(tmp_path, {"A.java": "", ".gitattributes": "* filter=x"}), tmp_path / "ran"
    write(tmp_path, {".gitignore": "*.java"})
    tree = git(tmp_path, "rev-parse", "HEAD^{tree}")
    git(tmp_path, "remote", "add", "origin", tmp_path / "absent")
    git(tmp_path, "config", "remote.origin.promisor", "true")
    for key in ("core.fsmonitor", "filter.x.clean", "remote.origin.uploadpack"):
        git(tmp_path, "config", key, f"touch {marker};")
    (tmp_path / ".git/objects" / tree[:2] / tree[2:]).unlink()  # git itself would now try to fetch it
    assert open_corpus(tmp_path).provenance("A.java").revision == revision
    assert paths(open_corpus(tmp_path)) == ["A.java"]
    assert not marker.exists()


def test_an_ignored_folder_takes_nothing_from_the_checkout_around_it(tmp_path, tool):
    tool("git")
    commit(tmp_path, {"LICENSE": MIT, ".gitignore": "downloads", "downloads/x/A.java": ""})
    assert open_corpus(tmp_path / "downloads/x").provenance("A.java") == Provenance("x")
