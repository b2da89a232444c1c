"""Reads the types of parameters and results from docstrings in the Sphinx, Epydoc, Google and NumPy styles.

`rows : list of str, optional` gives `{"rows": "list[str]"}`. A type with any part that is prose gives nothing.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

RESULT = "return"

_TYPE_FIELD = re.compile(r"[:@](?:type +(\w+)|rtype) *:\s*+(.++)")
_PARAMETER_FIELD = re.compile(r":(?:param|parameter|arg|argument|key|keyword) +([^:\n]+) (\w+) *:")
_NUMPY_SECTION = re.compile(r"\n([ \t]*+)(Parameters|Other Parameters|Returns)[ \t]*+\n[ \t]*+---++[ \t]*+(?=\n)")
_NUMPY_HEADING = re.compile(r"\n.*+\n[ \t]*+---")
_GOOGLE_SECTION = re.compile(
    r"\n([ \t]*+)(Args|Arguments|Parameters|Keyword Args|Keyword Arguments|Returns?): *+(?=\n)"
)
_GOOGLE_PARAMETER = re.compile(r"(\w+) *\((.+?)\) *:")
_GOOGLE_RESULT = re.compile(r"((?::\w+:|[^:])+):(?: |$)")

_REFERENCE = re.compile(r"(?::[\w:]+:)?(?:`+(?:[^`<]*<([^`>]+)>|[~!.]*([^`]+))`+_*)|[LC]\{([^}]+)\}")
_REMARK = re.compile(r"(?:,? *\(?\b(?:optional|default|required|keyword-only)\b|,? (?:of |with )?shape\b).*|\.$")
_CONTAINER = re.compile(r"(list|set|frozenset|tuple) of ([\w.]+)")
_TYPE = re.compile(r"[A-Za-z_]\w*+(?:\.[A-Za-z_]\w*+)*+(?:\[[\w.,|\[\] ]++(?<=\]))?")
_SEPARATOR = re.compile(r"(?:,? or |[,|] ?| \| )(?![^\[]*\])")
_SPELLINGS = {"string": "str", "integer": "int", "boolean": "bool", "dictionary": "dict", "unicode": "str"}
_MAX_DOCSTRING = 30_000  # characters that are read
_MAX_LENGTH = 200  # of a type


def documented_types(docstring: str) -> dict[str, str]:
    """Annotations by parameter name, and under `RESULT`."""
    found = {}
    for name, written in _entries(docstring[:_MAX_DOCSTRING]) if docstring else ():
        if len(written) <= _MAX_LENGTH and (annotation := _annotation(written.strip())):
            found[name] = annotation
    return found


def _entries(docstring: str) -> Iterator[tuple[str, str]]:
    if "type" in docstring:
        yield from ((name or RESULT, written) for name, written in _TYPE_FIELD.findall(docstring))
    if ":param" in docstring or ":arg" in docstring or ":key" in docstring:
        yield from ((name, written) for written, name in _PARAMETER_FIELD.findall(docstring))
    for section in _NUMPY_SECTION.finditer(docstring) if "---" in docstring else ():
        following = _NUMPY_HEADING.search(docstring, section.end())
        lines = _lines_at(docstring[section.end() : following.start() if following else None], section[1])
        if section[2] != "Returns":
            for names, _, written in (line.partition(":") for line in lines):
                yield from ((name.strip(), written) for name in names.split(",") if name.strip().isidentifier())
        elif len(lines) == 1:  # several are the items of a tuple, some of which may be optional
            yield RESULT, re.sub(r"^\w+ *: ", "", lines[0])
    for section in _GOOGLE_SECTION.finditer(docstring) if ":\n" in docstring else ():
        body = re.match(rf"(?:\n(?:{section[1]}[ \t].*+|[ \t]*+(?=\n)))*+", docstring[section.end() :])
        indent = re.search(r"\n([ \t]*+)\S", body[0]) if body else None
        lines = _lines_at(body[0], indent[1]) if body and indent else []
        if not section[2].startswith("Return"):
            yield from ((found[1], found[2]) for found in map(_GOOGLE_PARAMETER.match, lines) if found)
        elif lines and (result := _GOOGLE_RESULT.match(lines[0])) and not any(map(_GOOGLE_RESULT.match, lines[1:])):
            yield RESULT, result[1]


def _lines_at(text: str, indent: str) -> list[str]:
    """The lines with exactly this indentation, without it."""
    return re.findall(rf"\n{indent}(\S.*+)", text)


@lru_cache(maxsize=1 << 12)
def _annotation(written: str) -> str:
    plain = _REMARK.sub("", _REFERENCE.sub(lambda found: found[1] or found[2] or found[3], written)).strip()
    if plain.startswith("{") and plain.endswith("}"):  # NumPy's list of choices
        plain = re.sub(r"""'[^']*'|"[^"]*\"""", "str", plain[1:-1])
    options = []
    for option in _SEPARATOR.split(plain):
        option = option.strip().removeprefix("instance of ").removesuffix(" instance").removesuffix(" object")
        if container := _CONTAINER.fullmatch(option):
            item = _SPELLINGS.get(container[2].removesuffix("s"), container[2])
            option = f"{container[1]}[{item}{', ...' * (container[1] == 'tuple')}]"
        if not _TYPE.fullmatch(option):
            return ""
        options.append(_SPELLINGS.get(option, option))
    return " | ".join(dict.fromkeys(options))
