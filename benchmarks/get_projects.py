"""Downloads the four corpora that benchmarks/labels points into. Needs Debian 12 and Python 3.11.

python benchmarks/get_projects.py PROJECTS

Nothing that is downloaded is run. A corpus whose folder exists is left as it is.
"""

import subprocess
import sys
import tarfile
import tempfile
import tomllib
import venv
from pathlib import Path

LISTS = tomllib.loads((Path(__file__).parent / "labels" / "projects.toml").read_text(encoding="utf-8"))
SOURCE_SUFFIXES = {"java": (".java",), "python": (".py", ".ipynb")}
PROJECT_FILES = {"pom.xml", "build.xml", "build.gradle", "setup.py", "pyproject.toml", "LICENSE", "COPYING"}


def apt_for_sources(state):
    """An apt-get command that reads source packages, without changing the system's own lists."""
    binary = Path("/etc/apt/sources.list.d/debian.sources").read_text(encoding="utf-8")
    (state / "debian.sources").write_text(binary.replace("Types: deb\n", "Types: deb-src\n"), encoding="utf-8")
    (state / "lists" / "partial").mkdir(parents=True)
    options = {
        "Dir::Etc::SourceList": "/dev/null",
        "Dir::Etc::SourceParts": state,
        "Dir::State::Lists": state / "lists",
    }
    command = ["apt-get", "-qq", *(f"-o{name}={value}" for name, value in options.items())]
    subprocess.run([*command, "update"], check=True)
    return command


def unpack(apt, package, folders, suffixes, target):
    def is_wanted(member):
        inside = member.name.partition("/")[2]
        is_code = inside.endswith(suffixes) and inside.startswith(tuple(folders) or "")
        return member.isfile() and (is_code or inside.rpartition("/")[2] in PROJECT_FILES)

    with tempfile.TemporaryDirectory() as downloads:
        subprocess.run([*apt, "source", "--download-only", package], cwd=downloads, capture_output=True)
        archives = [path for path in Path(downloads).glob("*.orig.tar.*") if path.suffix != ".asc"]
        if not archives:
            print(f"{package} could not be downloaded, so its labels will be missed", file=sys.stderr)
        for path in archives:
            with tarfile.open(path) as archive:
                archive.extractall(target, filter(is_wanted, archive), filter="data")


def main(root):
    with tempfile.TemporaryDirectory() as state:
        apt = apt_for_sources(Path(state))
        for name, sources in LISTS.items():
            if (root / name).exists():
                continue
            for package in sources.get("debian", ()):
                folders = sources.get("folders", {}).get(package, ())
                unpack(apt, package, folders, SOURCE_SUFFIXES[name.partition("-")[0]], root / name)
            if "pypi" in sources:
                options = ["--quiet", "--no-deps", "--no-compile", "--only-binary=:all:", f"--target={root / name}"]
                subprocess.run([sys.executable, "-m", "pip", "install", *options, *sources["pypi"]], check=True)
    # The applications' imports resolve against the libraries.
    venv.create(root / "environment")
    packages = next((root / "environment").glob("lib/python*/site-packages"))
    (packages / "libraries.pth").write_text(f"{(root / 'python-libraries').resolve()}\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
