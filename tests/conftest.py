import os
import shutil
import zipfile

import pytest
import suites

# The tests already run on every core. Threads of OpenMP and BLAS would spin while they wait for one.
os.environ.setdefault("OMP_NUM_THREADS", "1")


def pytest_addoption(parser):
    parser.addoption("--update-golden", action="store_true", help="rewrite the expected output of golden tests")
    parser.addoption("--require-tools", action="store_true", help="fail, not skip, when javac or chromium is missing")
    parser.addoption("--suite", choices=("light", "heavy", "all"), default="all", help="see tests/suites.py")


def pytest_ignore_collect(collection_path, config):
    # The light suite runs without the packages that these files import.
    return (config.getoption("--suite") == "light" and suites.is_heavy_file(collection_path)) or None


def pytest_collection_modifyitems(config, items):
    if (suite := config.getoption("--suite")) != "all":
        config.hook.pytest_deselected(items=[test for test in items if suites.suite_of(test) != suite])
        items[:] = [test for test in items if suites.suite_of(test) == suite]


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("APIMINE_HOME", str(home))
    return home


@pytest.fixture
def no_defaults(tmp_path_factory, monkeypatch):
    """Keeps this machine's JDK and Python, and this checkout, out of a query without `--corpus`. Only git can run."""
    empty = tmp_path_factory.mktemp("machine")
    zipfile.ZipFile(empty / "src.zip", "w").close()
    if git := shutil.which("git"):
        (empty / "git").symlink_to(git)
    for name in ("JAVA_HOME", "PATH", "VIRTUAL_ENV"):
        monkeypatch.setenv(name, str(empty))
    monkeypatch.chdir(empty)


@pytest.fixture(autouse=True)
def prefilters(monkeypatch):
    """Test corpora are so small that a query would just index them, and never try its prefilter."""
    monkeypatch.setattr("apimine.index.locating._SMALL_BYTES", 0)


@pytest.fixture(scope="session")
def tool(request):
    """Finds a program that a test needs, or skips the test."""

    def find(name):
        path = shutil.which(name)
        if path is None:
            (pytest.fail if request.config.getoption("--require-tools") else pytest.skip)(f"{name} is not installed")
        return path

    return find


@pytest.fixture
def golden(request):
    """Compares text with the file that holds the expected output."""

    def compare(actual, path):
        if request.config.getoption("--update-golden"):
            path.write_text(actual, encoding="utf-8")
        assert actual == path.read_text(encoding="utf-8")

    return compare
