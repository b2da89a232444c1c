"""Reads docstrings and comments, and pairs them with what they describe."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from apimine.languages.base import Documentation
from apimine.languages.prose import MAX_COMMENT, first_sentence
from apimine.languages.python.syntax import grammar
from apimine.languages.python.syntax.grammar import field, parts, text

_MOST_READ = 4000  # characters of a docstring
_TRIPLE = rb'"""(?:[^"\\]++|\\.|"(?!""))*+"""' + rb"|'''(?:[^'\\]++|\\.|'(?!''))*+'''"
_STRING = _TRIPLE + rb"""|"(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+\'"""
_COMMENT = re.compile(rb"%b|#([^\n]*+)" % _STRING, re.DOTALL)
_OPENING = re.compile(rb"(?:\s++|#[^\n]*+)*+[rRuU]?(%b)" % _STRING, re.DOTALL)
_HEADER_END = re.compile(rb":[ \t]*+(?:#[^\n]*+)?\n")
_ROLE = re.compile(r":[\w:]+:(?=`)|[`*]++~?")
# A compiled function's docstring may open with its signature, and go on with `-> result` or `-- summary`.
_CALL_LINES = re.compile(r"(?:[ \t]*+[\w.]++\([^\n]*?\)[ \t]*+(?:->[^\n]*?)??(?:\n++|$|(?<= )-->? ))++")
_ADMONITION = re.compile(r"\A!!! [^\n]*+(?:\n[^\n]++)*+\s*+")  # a box of MkDocs, such as a link to a guide
_UNDERLINE = re.compile(r"^[ \t]*+[-=~]{3,}+[ \t]*+$", re.MULTILINE)


def docstring_at(code: bytes, start: int) -> str:
    found = _OPENING.match(code, start, start + MAX_COMMENT)
    return found[1].strip(found[1][:1]).decode(errors="replace") if found else ""


def describe(code: bytes, start: int, end: int) -> tuple[str, str]:
    header = _HEADER_END.search(code, start, end) if code.startswith((b"def", b"async"), start) else None
    docstring = docstring_at(code, header.end() if header else start)
    comments = b" ".join(filter(None, _COMMENT.findall(code, start, end)))
    return split(docstring)[0], comments.decode(errors="replace")


def split(docstring: str) -> tuple[str, str]:
    """The summary, and the rest up to any examples."""
    prose = _UNDERLINE.sub("", _ROLE.sub("", docstring[:_MOST_READ].removeprefix("\\").strip().partition(">>>")[0]))
    prose = _ADMONITION.sub("", prose)
    if (calls := _CALL_LINES.match(prose)) and calls.end() < len(prose):
        prose = prose[calls.end() :]
    summary = first_sentence(" ".join(re.split(r"\n[ \t]*+(?:\n|:\w)", prose, maxsplit=1)[0].split()))
    return summary, " ".join(prose.split())[len(summary) :]


def definitions(block: Node, code: bytes, path: str = "") -> Iterator[Documentation]:
    """The public classes, functions and properties in a scope, named from the module down."""
    for node in grammar.definitions(block):
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is None or body is None or (text(name)[0] == "_" and text(name) not in ("__init__", "__new__")):
            continue
        docstring = docstring_at(code, body.start_byte)
        if node.type == "class_definition":
            inner = f"{path}{text(name)}"
            holder = Documentation(inner, inner, f"class {text(name)}", *split(docstring), kind="class")
            yield holder
            for member in definitions(body, code, f"{inner}."):
                is_bare = member.api == f"{inner}.new" and not member.summary
                yield member._replace(summary=holder.summary, details=holder.details) if is_bare else member
        elif not (node.has_error and grammar.is_broken(node, with_bodies=False)):
            yield from _function(node, text(name), docstring, path)


def _function(node: Node, name: str, docstring: str, path: str) -> Iterator[Documentation]:
    marks = " ".join(map(text, grammar.decorators(node.parent))) if node.parent else ""
    if re.search(r"\.(?:setter|deleter)\b", marks):
        return
    cls = path.removesuffix(".").rpartition(".")[2]
    is_bound, is_new = bool(cls) and "staticmethod" not in marks, name.startswith("_")
    listed = field(node, "parameters")
    written = [" ".join(text(part).split()) for part in parts(listed)][is_bound:]
    returns = None if is_new else node.child_by_field_name("return_type")
    output = " ".join(text(returns).split()) if returns else ""
    signature = f"{cls if is_new else name}({', '.join(written).removeprefix('/').removeprefix(', ')})"
    required = [parameter for parameter in grammar.parameters(listed)[is_bound:] if parameter.kind != "**"]
    required = [parameter for at, parameter in enumerate(required) if not at or parameter.default is None]
    receiver = [cls] if is_bound and not is_new and "classmethod" not in marks else []
    inputs = (*receiver, *[text(parameter.annotation) if parameter.annotation else "" for parameter in required])
    api = path + ("new" if is_new else name)
    signature += f" -> {output}" * bool(output)
    output = cls if is_new or output == "Self" else output
    found = Documentation(api, api, signature, *split(docstring), inputs, output, "deprecated" in marks)
    is_property = re.search(r"property\b", marks)
    yield found._replace(signature=name + f": {output}" * bool(output), kind="field") if is_property else found
