"""Another tool's examples: a folder with a file, or a folder of files, for each API."""

import re
from pathlib import Path

from apimine.corpora.text import decode
from apimine.errors import ApimineError
from apimine.index.query import ends_with
from apimine.languages import LANGUAGES

MAX_EXAMPLE = 20_000  # bytes

_SUFFIXES = {".txt", *(suffix for language in LANGUAGES.values() for suffix in language.suffixes)} - {".ipynb"}


class Rival:
    """The tool that a study compares apimine with."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.name = folder.resolve().name
        self.files: dict[str, list[Path]] = {}  # by API, in the tool's order
        for entry in _in_order(folder):
            if found := list(filter(_is_example, _in_order(entry) if entry.is_dir() else [entry])):
                self.files.setdefault(entry.name if entry.is_dir() else entry.stem, []).extend(found)
        if not self.files:
            raise ApimineError(f"{folder} holds no examples; expected files such as FileReader.read/1.java")

    def examples(self, api: str) -> dict[str, str]:
        """The code of each file for the API, whose name the folder may give in full or in short."""
        names = [name for name in self.files if ends_with(api, name) or ends_with(api.partition("(")[0], name)]
        found = {}
        for file in self.files[max(names, key=len)] if names else ():
            if file.stat().st_size > MAX_EXAMPLE:
                raise ApimineError(f"{file} is too long to show as one example (over {MAX_EXAMPLE:,} bytes)")
            found[file.relative_to(self.folder).as_posix()] = decode(file.read_bytes())
        return found


def _is_example(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES and path.is_file()


def _in_order(folder: Path) -> list[Path]:
    """2.java comes before 10.java."""
    visible = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    return sorted(visible, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name))
