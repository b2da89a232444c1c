"""Where pages live. An address depends on the page's own name only, so it stays when other pages come and go."""

import re
from functools import lru_cache

from apimine.corpora.files import digest

_LONGEST = 120  # characters of a file name
_RESERVED = re.compile(r"(?:index|con|prn|aux|nul|com\d|lpt\d)(?=\.|$)")  # ours, and Windows's devices


def holder_path(holder: str, suffix: str = "html") -> str:
    return f"api/{_file_name(holder)}/index.{suffix}"


def api_path(api: str, suffix: str = "html") -> str:
    holder, _, name = api.rpartition(".")
    return f"api/{_file_name(holder)}/{_file_name(name)}.{suffix}"


@lru_cache(maxsize=1 << 14)
def _file_name(name: str) -> str:
    """`readLine` is `read-line`. No two names give file names that a file system could take for the same."""
    plain = re.sub(r"[^a-z0-9_.]", lambda found: _spelt(found[0]), name)
    plain = _RESERVED.sub(r"\g<0>~", plain, count=1) if _RESERVED.match(plain) else plain
    return plain if len(plain) <= _LONGEST else f"{plain[: _LONGEST - 20]}~~{digest(name)[:16]}"


def _spelt(character: str) -> str:
    return f"-{character.lower()}" if "A" <= character <= "Z" else f"~{ord(character):x}~"
