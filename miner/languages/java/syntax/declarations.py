"""What a source file declares, kept as the text of each header. Headers are parsed only when they are used."""

import re
from typing import TypeAlias

from tree_sitter import Node

from apimine.languages.java.syntax import grammar as g
from apimine.languages.java.syntax.grammar import optional, required, text
from apimine.languages.java.syntax.headers import ClassRecord
from apimine.languages.java.syntax.lombok import add_generated_members, annotation_names

# The package; the imports, as `a.B`, `a.*`, `static a.B.c` or `module a`; the top-level classes.
FileRecord: TypeAlias = tuple[str, list[str], dict[str, ClassRecord]]

IMPLICIT = ""  # the name of the class that holds a file's top-level methods and statements
MAX_CLASS_DEPTH = 100

_PACKAGE = g.kind("package_declaration")
_IMPORT = g.kind("import_declaration")
_ENUM = g.kind("enum_declaration")
_RECORD = g.kind("record_declaration")
_CONSTRUCTOR = g.kind("constructor_declaration")
_METHODS = g.kinds("method_declaration annotation_type_element_declaration")
_VARIABLES = g.FIELDS | {g.LOCAL_VARIABLE}
_NOISE = re.compile(r"/\*.*?\*/|//[^\n]*|[\s;]+", re.DOTALL)
_IMPORT_PARTS = re.compile(r"import\s*((?:static|module)(?=\s))?(.*)", re.DOTALL)


def file_record(root: Node, code: bytes) -> FileRecord:
    package = ""
    imports = []
    classes = {}
    loose = []
    uses_lombok = b"lombok." in code
    for node in g.members(root):
        kind = node.kind_id
        if kind == _IMPORT:
            if match := _IMPORT_PARTS.match(text(node, code)):
                imports.append(f"{match[1] or ''} {_NOISE.sub('', match[2])}".lstrip())
        elif kind in g.CLASSES:
            record = classes[text(required(node, g.NAME), code)] = class_record(node, code)
            if uses_lombok:
                add_generated_members(node, record, code, annotation_names(imports))
        elif kind == _PACKAGE:
            package = _NOISE.sub("", text(g.parts(node)[-1], code))
        else:
            loose.append(node)
    if loose:
        classes[IMPLICIT] = body_record("class _", loose, code)
    return package, imports, classes


def class_record(node: Node, code: bytes, depth: int = 0) -> ClassRecord:
    body = required(node, g.BODY)
    name = text(required(node, g.NAME), code)
    header = code[node.start_byte : body.start_byte].decode() or "class _"  # a snippet's wrapper has no text
    record = body_record(header, g.members(body), code, name, depth)
    _, fields, methods, _ = record
    if node.kind_id == _ENUM:
        methods.setdefault("values", []).append(f"public static {name}[] values()")
        methods.setdefault("valueOf", []).append(f"public static {name} valueOf(java/lang/String name)")
    elif node.kind_id == _RECORD:
        components = required(node, g.PARAMETERS)
        methods.setdefault("new", []).insert(0, f"public new{text(components, code)}")
        for component in g.parts(components):
            if component.type != "receiver_parameter":
                type_node, holder = g.parameter_parts(component)
                written = text(type_node, code) + "[]" * (component.kind_id == g.SPREAD_PARAMETER)
                field = text(required(holder, g.NAME), code)
                fields[field] = f"private final {written}"
                methods.setdefault(field, []).append(f"public {written} {field}()")
    return record


def body_record(header: str, members: list[Node], code: bytes, class_name: str = "", depth: int = 0) -> ClassRecord:
    fields: dict[str, str] = {}
    methods: dict[str, list[str]] = {}
    nested: dict[str, ClassRecord] = {}
    for node in members:
        kind = node.kind_id
        if kind in _METHODS or kind == _CONSTRUCTOR:
            name = "new" if kind == _CONSTRUCTOR else text(required(node, g.NAME), code)
            body = optional(node, g.BODY)
            end = node.end_byte if body is None else body.start_byte
            methods.setdefault(name, []).append(code[node.start_byte : end].decode())
        elif kind in _VARIABLES:
            written = code[node.start_byte : required(node, g.TYPE).end_byte].decode()
            for declarator in node.children_by_field_id(g.DECLARATOR):
                brackets = optional(declarator, g.DIMENSIONS)
                name = text(required(declarator, g.NAME), code)
                fields[name] = written if brackets is None else written + text(brackets, code)
        elif kind == g.ENUM_CONSTANT:
            fields[text(required(node, g.NAME), code)] = f"public static final {class_name}"
        elif kind in g.CLASSES and depth < MAX_CLASS_DEPTH:
            nested[text(required(node, g.NAME), code)] = class_record(node, code, depth + 1)
    return header, fields, methods, nested
