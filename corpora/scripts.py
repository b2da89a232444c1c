"""Scripts whose name has no suffix, such as `bin/deploy`. Their first line, the shebang, tells their language.

Among the suffixes that a listing asks for, `#!python` and `#!java` stand for such scripts.
"""

import re
from collections.abc import Callable, Collection

from apimine.corpora.base import CorpusError

HEAD = 256  # the bytes of a shebang that Linux reads

_INTERPRETERS = {
    "#!python": re.compile(rb"#!.*?(?:(?<![^/\s!])(?:python|pypy)[\d.]*[dtw]?(?!\S)|\b(?:uv|pipx) run\b)"),
    "#!java": re.compile(rb"#!.*?(?<![^/\s!])java\s+(?:\S+\s+)*?--source\b"),
}


def may_be_script(path: str) -> bool:
    name = path.rpartition("/")[2]
    return "." not in name or name.endswith((".cgi", ".fcgi", ".wsgi"))


def script_suffix(path: str, suffixes: Collection[str], read: Callable[[str], bytes]) -> str:
    """Which of the suffixes the file is a script of; empty for none. `read` gives at least its first `HEAD` bytes."""
    if not may_be_script(path) or _INTERPRETERS.keys().isdisjoint(suffixes):
        return ""
    try:
        line = read(path)[:HEAD].partition(b"\n")[0]
    except CorpusError:
        return ""  # nothing says that it is source, so there is nothing to report
    return next((suffix for suffix, shebang in _INTERPRETERS.items() if suffix in suffixes and shebang.match(line)), "")
