"""Reads doc comments and inline comments, and pairs them with what they describe."""

import html
import re
from collections.abc import Iterator

from tree_sitter import Node

from apimine.languages.base import Documentation
from apimine.languages.java.resolve.classes import ClassInfo
from apimine.languages.java.syntax import grammar as g
from apimine.languages.java.syntax import headers
from apimine.languages.java.syntax.grammar import text
from apimine.languages.java.syntax.headers import DEFAULT, PRIVATE, PROTECTED, PUBLIC, STATIC, Written
from apimine.languages.prose import MAX_COMMENT, first_sentence

_MARGIN = re.compile(r"^[ \t]*+(?:\*++|//++)", re.MULTILINE)
_BLOCK_TAG = re.compile(r"^[ \t]*+@(\w+)", re.MULTILINE)
_INLINE_TAG = re.compile(r"\{@(\w+)\s*+([^{}]*+)\}")
_LINK = re.compile(r"([^\s(]*+)(?:\([^)]*+\))?\s*+(.*)", re.DOTALL)
_MARKUP = re.compile(r"<pre>.{0,5000}?</pre>|</?(?:p|li|br|h\d|t[dhr])\b[^<>]*+>", re.DOTALL | re.IGNORECASE)
_ELEMENT = re.compile(r"</?[A-Za-z][^<>]*+>")
_COMMENT = re.compile(rb""""(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]|\\.)'|//([^\n]*+)|/\*((?:[^*]++|\*(?!/))*+)""")


def comment_before(code: bytes, start: int) -> str:
    """The block comment, or the run of line comments, that ends just before a declaration."""
    before = code[max(0, start - MAX_COMMENT) : start].rstrip()
    if before.endswith(b"*/"):
        opening = before.find(b"/*", before.rfind(b"*/", 0, -2) + 1)
        found = before[opening + 2 : -2] if opening >= 0 else b""
    else:
        lines = []
        while (line := before[before.rfind(b"\n") + 1 :]).lstrip().startswith(b"//"):
            lines.append(line)
            before = before[: -len(line) - 1]
        found = b"\n".join(reversed(lines))
    return _MARGIN.sub("", found.decode(errors="replace"))


def describe(code: bytes, start: int, end: int) -> tuple[str, str]:
    main = _BLOCK_TAG.split(comment_before(code, start), 1)[0]
    comments = [line or block for line, block in _COMMENT.findall(code, start, end) if line or block]
    return first_sentence(_plain(main)), b" ".join(comments).decode(errors="replace")


def _inline(tag: re.Match[str]) -> str:
    name, body = tag.groups()
    if name in ("link", "linkplain") and (link := _LINK.match(body)):
        body = link[2] or link[1].lstrip("#").replace("#", ".")
    if name == "return":
        return f"Returns {body}."
    return "" if name in ("snippet", "inheritDoc") else html.escape(body) if name in ("code", "literal") else body


def _plain(comment: str) -> str:
    for _ in range(2):  # `{@return {@code x}}`
        comment = _INLINE_TAG.sub(_inline, comment)
    return " ".join(html.unescape(_ELEMENT.sub("", _MARKUP.sub(" ", comment))).split())


def _documentation(api: str, signature: str, comment: str, header: str) -> Documentation:
    main, *tagged = _BLOCK_TAG.split(comment)
    tags = list(zip(tagged[::2], tagged[1::2], strict=True))
    prose = _plain(main)
    summary = first_sentence(prose)
    rest = _plain(" ".join(body for tag, body in tags if tag in ("param", "return")))
    is_deprecated = "@Deprecated" in header or "deprecated" in tagged[::2]
    return Documentation(api, api, signature, summary, f"{rest} {prose[len(summary) :]}", (), "", is_deprecated)


def _spelt(written: Written) -> str:
    name, arguments, dimensions = written
    if arguments and name in ("extends", "super"):
        return f"? {name} {_spelt(arguments[0])}"
    listed = f"<{', '.join(map(_spelt, arguments))}>" if arguments else ""
    return name.rpartition("/")[2] + listed + "[]" * dimensions


def of_method(cls: ClassInfo, name: str, header: str, comment: str = "") -> Documentation:
    parsed = headers.method_header(header)
    types = list(map(_spelt, parsed.parameters))
    if parsed.is_variadic:
        types[-1] = types[-1].removesuffix("[]") + "..."
    listed = ", ".join(map(" ".join, zip(types, parsed.names, strict=True)) if parsed.names else types)
    called = f"{_spelt(parsed.returns)} {name}" if parsed.returns else cls.simple_name
    is_static = bool(parsed.flags & STATIC)
    receiver = [] if is_static or name == "new" else [cls.simple_name]
    inputs = (*receiver, *[_spelt(written._replace(arguments=())) for written in parsed.parameters])
    output = _spelt(parsed.returns._replace(arguments=())) if parsed.returns else cls.simple_name
    found = _documentation(f"{cls.name}.{name}", f"{'static ' * is_static}{called}({listed})", comment, header)
    return found._replace(inputs=inputs, output=output, is_platform=cls.origin == "platform")


def of_class(cls: ClassInfo, comment: str = "") -> Documentation:
    keyword = "@interface" if "@interface" in cls.record[0] else "interface" if cls.is_interface else "class"
    found = _documentation(cls.name, f"{keyword} {cls.simple_name}", comment, cls.record[0])
    return found._replace(kind="class", is_platform=cls.origin == "platform")


def _of_field(cls: ClassInfo, name: str, comment: str) -> Iterator[Documentation]:
    """Only if it is public."""
    header = cls.record[1][name]
    flags, written = headers.typed(header)
    if flags & PUBLIC or cls.is_interface:
        is_static = bool(flags & STATIC) or cls.is_interface
        found = _documentation(
            f"{cls.name}.{name}", f"{'static ' * is_static}{_spelt(written)} {name}", comment, header
        )
        inputs, output = () if is_static else (cls.simple_name,), _spelt(written._replace(arguments=()))
        yield found._replace(inputs=inputs, output=output, kind="field", is_platform=cls.origin == "platform")


def declared_in(cls: ClassInfo, node: Node, code: bytes) -> Iterator[Documentation]:
    """A class, and those of its members that other packages can use."""
    if not cls.is_api:
        return
    yield of_class(cls, comment_before(code, node.start_byte))
    for member in g.members(g.required(node, g.BODY)):
        if member.kind_id in g.CLASSES:
            if nested := cls.own_class(text(g.required(member, g.NAME), code)):
                yield from declared_in(nested, member, code)
        elif member.kind_id in g.FIELDS or member.kind_id == g.ENUM_CONSTANT:
            for named in member.children_by_field_id(g.DECLARATOR) or [member]:
                if (name := text(g.required(named, g.NAME), code)) in cls.record[1]:
                    yield from _of_field(cls, name, comment_before(code, member.start_byte))
        elif member.kind_id == g.METHOD or member.type == "constructor_declaration":
            body = g.optional(member, g.BODY)
            header = code[member.start_byte : member.end_byte if body is None else body.start_byte].decode()
            flags = headers.method_header(header).flags
            if flags & (PUBLIC | PROTECTED | DEFAULT) or (cls.is_interface and not flags & PRIVATE):
                name = text(g.required(member, g.NAME), code) if member.kind_id == g.METHOD else "new"
                yield of_method(cls, name, header, comment_before(code, member.start_byte))
