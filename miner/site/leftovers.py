"""Recognises pages that apimine wrote but the manifest does not list, as after a bad merge of the manifest."""

import re
from collections.abc import Container, Iterator
from pathlib import Path

_PLACES = ("api/*/*", "apimine/api/*/*")  # in a site, and in a copy of Javadoc
_HEAD_BYTES = 50_000
# What only a generated page holds, however its white space was changed.
_SIGNS = {
    ".html": rb'<div\s+class="site"\s+data-root="\.\./\.\./"',
    ".md": rb"These\s+examples\s+were\s+mined\s+from\s+source\s+code|\A# `.*`\s[^\0]*`\]\([^)]+\.md\): [\d,]+ uses?\.",
    ".json": rb'"schema_version":\s*\d+,\s*"api":[^\0]*"anchors":',
}


def leftovers(site: Path, listed: Container[str]) -> Iterator[str]:
    """Their paths inside the site."""
    for path in sorted(path for place in _PLACES for path in site.glob(place)):
        name = path.relative_to(site).as_posix()
        if name not in listed and path.suffix in _SIGNS and path.is_file():
            with path.open("rb") as file:
                if re.search(_SIGNS[path.suffix], file.read(_HEAD_BYTES)):
                    yield name
