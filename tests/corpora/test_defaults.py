import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from corpora.storing import add
from corpora.trees import JAVA, PYTHON, paths, write, zipped

from apimine.corpora.base import CorpusError
from apimine.corpora.defaults import choose, python_path, sample, uses_defaults
from apimine.corpora.home import cache_dir, data_dir
from apimine.corpora.installed import find_jdk
from apimine.corpora.local import open_corpus
from apimine.corpora.settings import current_project


def install(prefix, version):
    """A Python whose interpreter would leave a mark if it were run."""
    library = f"lib/python{version}"
    names = ["os.py", "test/test_os.py", "site-packages/extra.py"]
    write(prefix, {f"{library}/{name}": "" for name in names} | {"bin/python3": f"#!/bin/sh\n> {prefix}/ran"})
    (prefix / "bin/python3").chmod(0o755)
    return prefix / library


@pytest.fixture
def machine(tmp_path, monkeypatch):
    sources = zipped({"java.base/A.java": "", "tool.py": ""})
    write(tmp_path, {"jdk/lib/src.zip": sources, "jdk/release": 'JAVA_VERSION="21.0.2"', "shop/pom.xml": ""})
    write(tmp_path, {"shop/src/Shop.java": ""})
    install(tmp_path / "python", "3.9")
    monkeypatch.setenv("JAVA_HOME", str(tmp_path / "jdk"))
    monkeypatch.setenv("PATH", str(tmp_path / "python/bin"))
    return tmp_path


def test_the_built_in_defaults(machine):
    corpora = choose([], cwd=machine / "shop/src")
    assert {corpus.name: (paths(corpus), paths(corpus, PYTHON)) for corpus in corpora} == {
        "shop": (["src/Shop.java"], []),
        "JDK 21": (["java.base/A.java"], []),
        "Python 3.9 standard library": ([], ["os.py"]),
        "Python 3.9 site-packages": ([], ["extra.py"]),
    }
    assert uses_defaults([], cwd=machine / "shop")
    assert not uses_defaults(["src"], cwd=machine / "shop")
    assert not (machine / "python/ran").exists()


def test_a_stored_corpus_adds_to_the_defaults(machine):
    def names(*given):
        return [corpus.name for corpus in choose(given, cwd=machine / "shop")]

    defaults = names()
    with pytest.raises(CorpusError, match="nothing is stored"):
        names("stored:all")
    write(machine, {"more/A.java": "", "other/shop/A.java": ""})
    add(str(machine / "more"))
    add(str(machine / "jdk/lib/src.zip"))  # as was needed while stored corpora replaced the defaults
    assert names() == [*defaults, "more"]
    assert names("stored:all") == ["more", "src.zip"]
    assert names("stored:all", "more", "src") == ["more", "src.zip", "src"]
    add(str(machine / "other/shop"))
    assert names() == ["shop (default)", *defaults[1:], "more", "shop"]
    write(machine, {"shop/apimine.toml": '[corpora]\nown = "src"'})
    assert names() == ["more", "shop", "src.zip", "own"]


@pytest.mark.parametrize(
    "home",
    ["Programs/Eclipse Adoptium/jdk-99.0.2", "Programs/Zulu/zulu-99", "Programs/BellSoft/LibericaJDK-99", "me/.jdks/a"],
)
def test_a_jdk_is_found_where_its_installer_puts_it(tmp_path, monkeypatch, home):
    for folder, version in ((home, 99), ("Programs/Java/jdk-98", 98)):
        write(tmp_path / folder, {"lib/src.zip": "", "release": f'JAVA_VERSION="{version}.0.2"\r\n'})
    for name, folder in {"PROGRAMFILES": "Programs", "HOME": "me", "PATH": "none"}.items():
        monkeypatch.setenv(name, str(tmp_path / folder))
    assert find_jdk() == (tmp_path / home / "lib/src.zip", "99")


def test_a_home_folder_is_never_the_project(tmp_path, monkeypatch):
    write(tmp_path, {"pom.xml": "", "me/.git/HEAD": "", "me/notes/a": "", "me/code/setup.py": ""})
    monkeypatch.setenv("HOME", str(tmp_path / "me"))
    assert current_project(tmp_path / "me/notes") is None
    assert current_project(tmp_path / "me/code") == tmp_path / "me/code"


def test_the_order_of_environments(machine, monkeypatch):
    sites = {}
    for name in ("shop/.venv", "active", "given"):
        files = {"pyvenv.cfg": f"home = {machine}/python/bin\nversion_info = 3.9.1", "bin/python": ""}
        write(machine / name, files | {"lib/python3.9/site-packages/a.py": ""})
        sites[name] = machine / name / "lib/python3.9/site-packages"
    stdlib, shop = machine / "python/lib/python3.9", machine / "shop"
    write(sites["shop/.venv"], {"a.pth": f"import os; os.mkdir('{machine}/ran')\n{shop}/src\n"})
    assert python_path(None, shop) == (stdlib, sites["shop/.venv"], shop / "src")
    assert not (machine / "ran").exists()
    monkeypatch.setenv("VIRTUAL_ENV", str(machine / "active"))
    assert python_path(None, shop) == (stdlib, sites["active"])
    assert python_path("../given/bin/python", shop) == python_path(machine / "given", shop) == (stdlib, sites["given"])
    with pytest.raises(CorpusError, match="not a Python"):
        python_path("src", shop)


def test_pyenv(machine, monkeypatch):
    root = write(machine / "pyenv", {"shims/python3": "", "version": "3.10.1\n"})
    (root / "shims/python3").chmod(0o755)
    libraries = {name: install(root / "versions" / name, name[:4]) for name in ("3.10.1", "3.12.2", "3.12.10")}
    monkeypatch.setenv("PATH", f"{root}/shims{os.pathsep}{machine}/python/bin")
    assert python_path(None, machine)[0] == libraries["3.10.1"]
    write(machine, {".python-version": "3.12"})
    assert python_path(None, machine / "shop")[0] == libraries["3.12.10"]
    monkeypatch.setenv("PYENV_VERSION", "system")
    assert python_path(None, machine)[0] == machine / "python/lib/python3.9"


def test_another_managers_shim_is_asked(machine, monkeypatch):
    library = install(machine / "managed", "3.13")
    shim = (
        write(machine, {"tool/shims/python3": f"#!/bin/sh\necho {machine}/managed/bin/python3"}) / "tool/shims/python3"
    )
    shim.chmod(0o755)
    monkeypatch.setenv("PATH", str(shim.parent))
    assert python_path(None, machine / "shop")[0] == library


def test_the_layout_agrees_with_a_real_interpreter():
    expected = {Path(sysconfig.get_path(name)).resolve() for name in ("stdlib", "purelib")}
    assert expected <= set(python_path(sys.executable))


def test_given_corpora_are_distinct_whatever_their_order(tmp_path):
    write(tmp_path, {"a/src/A.java": "", "b/src/A.java": "", "c/A.java": ""})
    given = ["a/src", "b/src", "c", "a/../a/src/"]
    for order in (given, given[::-1]):
        assert sorted(corpus.name for corpus in choose(order, cwd=tmp_path)) == ["a/src", "b/src", "c"]


def test_the_sample_is_never_real_code():
    assert sample().is_sample
    assert sample().listing(*JAVA).entries
    assert paths(open_corpus(Path(sys.modules[sample.__module__].__file__).parent)) == []


def test_one_variable_moves_all_state(private_home):
    assert data_dir().parent == cache_dir().parent == private_home
    assert data_dir() != cache_dir()


def test_a_fingerprint_loads_no_heavy_library(machine):
    code = "import sys, apimine.corpora.defaults as d; [c.fingerprint('java', ('.java',)) for c in d.choose()]"
    result = subprocess.run(
        [sys.executable, "-c", code + "; print(*sys.modules)"], cwd=machine / "shop", capture_output=True
    )
    loaded = set(result.stdout.decode().split())
    assert "apimine.corpora.folder" in loaded
    assert loaded.isdisjoint({"requests", "tarfile", "chardet", "pathspec", "filelock", "subprocess", "tomllib"})
