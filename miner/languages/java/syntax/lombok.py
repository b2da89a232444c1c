"""Adds the members that Lombok generates to a class's record, as if they had been written out.

`@Getter class Basket { List<String> items; }` gains the header `public List<String> getItems()`. The rules are those
of https://projectlombok.org/features/. Settings in `lombok.config` are not read.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from apimine.languages.java.syntax import grammar as g
from apimine.languages.java.syntax import headers
from apimine.languages.java.syntax.grammar import optional, required, text
from apimine.languages.java.syntax.headers import ClassRecord

_LOGGERS = {
    "lombok.extern.apachecommons.CommonsLog": "org/apache/commons/logging/Log",
    "lombok.extern.flogger.Flogger": "com/google/common/flogger/FluentLogger",
    "lombok.extern.java.Log": "java/util/logging/Logger",
    "lombok.extern.jbosslog.JBossLog": "org/jboss/logging/Logger",
    "lombok.extern.log4j.Log4j": "org/apache/log4j/Logger",
    "lombok.extern.log4j.Log4j2": "org/apache/logging/log4j/Logger",
    "lombok.extern.slf4j.Slf4j": "org/slf4j/Logger",
    "lombok.extern.slf4j.XSlf4j": "org/slf4j/ext/XLogger",
}
_STABLE = (
    "AllArgsConstructor Builder Builder.Default Data Getter NoArgsConstructor NonNull RequiredArgsConstructor Setter "
    "Singular Value With"
)
_EXPERIMENTAL = "Accessors FieldDefaults FieldNameConstants NonFinal StandardException SuperBuilder UtilityClass Wither"
_ANNOTATIONS = [
    *_LOGGERS,
    *[f"lombok.{name}" for name in _STABLE.split()],
    *[f"lombok.experimental.{name}" for name in _EXPERIMENTAL.split()],
]
_LEVELS = {"PUBLIC": "public ", "PROTECTED": "protected ", "PRIVATE": "private ", "PACKAGE": "", "MODULE": ""}
# Plural endings and their singulars, for `@Singular`. The first that fits is taken.
_SINGULARS = [
    ("children", "child"), ("people", "person"), ("indices", "index"), ("movies", "movie"), ("statuses", "status"),
    ("aliases", "alias"), ("sses", "ss"), ("shes", "sh"), ("ches", "ch"), ("xes", "x"), ("ies", "y"), ("s", ""),
]  # fmt: skip
_PAIR = g.kind("element_value_pair")
_CLASS = g.kind("class_declaration")

Options = dict[str, str]  # an annotation's arguments as written; `value` for the unnamed one
Marks = dict[str, Options]  # Lombok's annotations on one declaration, by simple name


class _Field(NamedTuple):
    """A field, a record component or a parameter."""

    name: str
    type: str
    marks: Marks
    is_static: bool = False
    is_final: bool = False
    has_value: bool = False


def is_logger(name: str) -> bool:
    """Whether the field `log` that Lombok generates can be of a class whose qualified name ends in this one."""
    return any(f".{logger.replace('/', '.')}".endswith(f".{name}") for logger in _LOGGERS.values())


def annotation_names(imports: list[str]) -> dict[str, str]:
    """Each spelling that a file with these imports can give one of Lombok's annotations, with its simple name."""
    explicit = {line.rpartition(".")[2] for line in imports}
    found = {}
    for full in _ANNOTATIONS:
        package, written = re.split(r"\.(?=[A-Z])", full, maxsplit=1)
        head, simple = written.partition(".")[0], written.rpartition(".")[2]
        found[full] = simple
        if f"{package}.{head}" in imports or (f"{package}.*" in imports and head not in explicit):
            found[written] = simple
        if full in imports:
            found[simple] = simple
    return found


def add_generated_members(node: Node, record: ClassRecord, code: bytes, names: dict[str, str]) -> None:
    """For a class declaration and the classes nested in it. `names` comes from `annotation_names`."""
    for member in g.members(required(node, g.BODY)):
        if member.kind_id in g.CLASSES and (nested := record[3].get(text(required(member, g.NAME), code))):
            add_generated_members(member, nested, code, names)
    _Generator(node, record, code, names).run()


class _Generator:
    def __init__(self, node: Node, record: ClassRecord, code: bytes, names: dict[str, str]) -> None:
        self._node = node
        self._record = record
        self._code = code
        self._names = names
        self._name = text(required(node, g.NAME), code)
        self._marks = self._marks_of(node)
        self._variables = self._type_parameters(node)
        self._type = self._name + _as_arguments(self._variables)
        self._members = g.members(required(node, g.BODY))
        self._fields = [field for field in self._declared_fields() if not field.name.startswith("$")]
        self._instance_fields = [field for field in self._fields if not field.is_static]
        # A final field with a value cannot be set, so constructors and builders leave it out.
        self._settable = [field for field in self._instance_fields if not (field.is_final and field.has_value)]

    def run(self) -> None:
        _, fields, methods, nested = self._record
        for field in self._fields:
            self._add_accessors(field)
        self._add_constructors()
        for node in (self._node, *self._members):
            if node is self._node or node.kind_id == g.METHOD or node.kind_id in g.CONSTRUCTORS:
                marks = self._marks_of(node)
                if (options := marks.get("Builder", marks.get("SuperBuilder"))) is not None:
                    self._add_builder(node, options, "SuperBuilder" in marks)
        for annotation, logger in _LOGGERS.items():
            if annotation.rpartition(".")[2] in self._marks:
                fields.setdefault("log", f"private static final {logger}")
        if (options := self._marks.get("FieldNameConstants")) is not None and options.get("asEnum") != "true":
            holder = _string(options, "innerTypeName", "Fields")
            constants = nested.setdefault(holder, (f"public static final class {holder}", {}, {}, {}))[1]
            constants |= {field.name: "public static final java/lang/String" for field in self._instance_fields}
        if "UtilityClass" in self._marks:
            fields |= {name: f"static {written}" for name, written in fields.items()}
            methods |= {name: [f"static {each}" for each in found] for name, found in methods.items() if name != "new"}

    def _marks_of(self, node: Node) -> Marks:
        marks: Marks = {}
        for annotation in _modifiers(node):
            if annotation.kind_id in g.ANNOTATIONS and (name := self._names.get(self._text(annotation, g.NAME))):
                listed = optional(annotation, g.ARGUMENTS)
                pairs = (
                    [g.parts(part) if part.kind_id == _PAIR else [part] for part in g.parts(listed)] if listed else []
                )
                marks[name] = {
                    text(pair[0], self._code) if len(pair) > 1 else "value": text(pair[-1], self._code)
                    for pair in pairs
                }
        return marks

    def _text(self, node: Node, field: int) -> str:
        child = optional(node, field)
        return "" if child is None else text(child, self._code)

    def _type_parameters(self, node: Node) -> str:
        return self._text(node, g.TYPE_PARAMETERS)

    def _parameters(self, node: Node) -> Iterator[_Field]:
        listed = optional(node, g.PARAMETERS)
        for parameter in g.parts(listed) if listed else ():
            if parameter.type != "receiver_parameter":
                written, holder = g.parameter_parts(parameter)
                type = text(written, self._code) + "[]" * (parameter.kind_id == g.SPREAD_PARAMETER)
                yield _Field(self._text(holder, g.NAME), type, self._marks_of(parameter), is_final=True)

    def _declared_fields(self) -> Iterator[_Field]:
        yield from self._parameters(self._node)
        are_final = "Value" in self._marks or self._marks.get("FieldDefaults", {}).get("makeFinal") == "true"
        for member in self._members:
            if member.kind_id in g.FIELDS:
                marks, keywords = self._marks_of(member), {modifier.type for modifier in _modifiers(member)}
                is_static = "static" in keywords or "UtilityClass" in self._marks
                is_final = "final" in keywords or (are_final and not is_static and "NonFinal" not in marks)
                for declarator in member.children_by_field_id(g.DECLARATOR):
                    type = self._text(member, g.TYPE) + self._text(declarator, g.DIMENSIONS)
                    has_value = optional(declarator, g.VALUE) is not None and "Default" not in marks
                    yield _Field(self._text(declarator, g.NAME), type, marks, is_static, is_final, has_value)

    def _level(self, field: _Field, *annotations: str) -> str | None:
        """The modifier that the first of these annotations gives a field's accessor; None if it gets none."""
        for marks in (field.marks, {} if field.is_static else self._marks):
            for annotation in annotations:
                if annotation in marks:
                    return _level(marks[annotation], "value")
        return None

    def _accessor_options(self, field: _Field) -> Options:
        return self._marks.get("Accessors", {}) | field.marks.get("Accessors", {})

    def _add_accessors(self, field: _Field) -> None:
        options = self._accessor_options(field)
        base = _without_prefix(field.name, options)
        if base is None:
            return
        is_fluent, is_flag = options.get("fluent") == "true", field.type == "boolean"
        stem = _capitalised(base[2:] if is_flag and re.match(r"is[^a-z]", base) else base)
        static, parameter = "static " * field.is_static, f"({field.type} {field.name})"
        if (level := self._level(field, "Getter", "Data", "Value")) is not None:
            name = base if is_fluent else ("is" if is_flag else "get") + stem
            _add_method(self._record, name, f"{level}{static}{field.type} {name}()")
        if (level := self._level(field, "Setter", "Data")) is not None and not field.is_final:
            name = base if is_fluent else f"set{stem}"
            chains = options.get("chain", options.get("fluent")) == "true" and not field.is_static
            _add_method(self._record, name, f"{level}{static}{self._type if chains else 'void'} {name}{parameter}")
        if (level := self._level(field, "With", "Wither")) is not None and field in self._settable:
            _add_method(self._record, f"with{stem}", f"{level}{self._type} with{stem}{parameter}")

    def _add_constructors(self) -> None:
        marks = self._marks
        needed = [f for f in self._settable if not f.has_value and (f.is_final or "NonNull" in f.marks)]
        kinds = {"NoArgsConstructor": [], "RequiredArgsConstructor": needed, "AllArgsConstructor": self._settable}
        chosen = [(marks[name], fields) for name, fields in kinds.items() if name in marks]
        if not chosen and "new" not in self._record[2] and self._node.kind_id == _CLASS:
            implied = [({"access": "PACKAGE"}, self._settable)] if "Builder" in marks else []
            implied += [
                (marks[name], kind) for name, kind in (("Value", self._settable), ("Data", needed)) if name in marks
            ]
            chosen = [] if "SuperBuilder" in marks else implied[:1]
        for options, fields in chosen:
            level, listed = _level(options, "access"), ", ".join(f"{field.type} {field.name}" for field in fields)
            factory = _string(options, "staticName") or _string(options, "staticConstructor")
            if level is not None:
                self._record[2].setdefault("new", []).append(f"{'private ' if factory else level}new({listed})")
                if factory:
                    _add_method(
                        self._record, factory, f"{level}static {self._variables} {self._type} {factory}({listed})"
                    )
        if "StandardException" in marks:
            message, cause = "java/lang/String message", "java/lang/Throwable cause"
            written = {headers.method_header(header).parameters for header in self._record[2].get("new", ())}
            present = {tuple(type.name.rpartition(".")[2] for type in types) for types in written}
            for parameters in ((), (message,), (cause,), (message, cause)):
                if tuple(re.split("[/ ]", each)[2] for each in parameters) not in present:
                    self._record[2].setdefault("new", []).append(f"public new({', '.join(parameters)})")

    def _add_builder(self, node: Node, options: Options, is_inherited: bool) -> None:
        """For `@Builder` on the class, a constructor or a method; `is_inherited` for `@SuperBuilder`."""
        fields = self._settable if node is self._node or not optional(node, g.PARAMETERS) else [*self._parameters(node)]
        built, variables, static = self._type, self._variables, "static "
        if node.kind_id == g.METHOD:
            built, variables = self._text(node, g.TYPE), self._type_parameters(node)
            static *= any(modifier.type == "static" for modifier in _modifiers(node))
        simple = built.partition("<")[0].rpartition(".")[2].strip()
        name = _string(options, "builderClassName", f"{_capitalised(simple)}Builder")
        builder = chained = name + _as_arguments(variables)
        header = f"public {static}class {name}{variables}"
        if is_inherited:
            # Lombok's own variables `C` and `B` make inherited setters return the subclass's builder. The method
            # `builder()` gives them as wildcards, which resolve to their bounds.
            own = variables[1:-1] + ", " if variables else ""
            arguments = _as_arguments(variables)[1:-1] + ", " if variables else ""
            header = (
                f"public abstract static class {name}<{own}_C extends {built}, _B extends {name}<{arguments}_C, _B>>"
            )
            if superclass := next((part for part in g.parts(self._node) if part.type == "superclass"), None):
                parent, _, rest = text(g.parts(superclass)[-1], self._code).partition("<")
                header += (
                    f" extends {parent}.{parent.rpartition('.')[2]}Builder<{rest[:-1] + ', ' if rest else ''}_C, _B>"
                )
            builder, chained, built = f"{name}<{arguments}?, ?>", "_B", "_C"
        record = self._record[3].setdefault(name, (header, {}, {}, {}))
        if is_inherited:  # a builder that is partly written out has its own names for the variables
            *_, built, chained = [built, chained, *dict(headers.class_header(record[0]).type_parameters)]
        for field in fields:
            record[1].setdefault(field.name, f"private {field.type}")
            for method, parameters in self._builder_methods(field, _string(options, "setterPrefix")):
                _add_method(record, method, f"public {chained} {method}({parameters})")
        finish, start = _string(options, "buildMethodName", "build"), _string(options, "builderMethodName", "builder")
        _add_method(record, finish, f"public {built} {finish}()")
        if start and not (is_inherited and any(modifier.type == "abstract" for modifier in _modifiers(node))):
            _add_method(self._record, start, f"public {static}{variables} {builder} {start}()")
        if options.get("toBuilder") == "true":
            _add_method(self._record, "toBuilder", f"public {builder} toBuilder()")

    def _builder_methods(self, field: _Field, prefix: str) -> Iterator[tuple[str, str]]:
        """The names and parameters of the methods that set one field."""
        base = _without_prefix(field.name, self._accessor_options(field)) or field.name
        name = prefix + _capitalised(base) if prefix else base
        if "Singular" not in field.marks:
            yield name, f"{field.type} {base}"
            return
        arguments = _type_arguments(field.type)
        if single := _string(field.marks["Singular"], "value") or _singular(base):
            listed = ", ".join(f"{type} {single}{number or ''}" for number, type in enumerate(arguments))
            yield (prefix + _capitalised(single) if prefix else single), listed
        yield name, f"{field.type if len(arguments) > 1 else 'java/util/Collection'} {base}"
        yield f"clear{_capitalised(base)}", ""


def _modifiers(node: Node) -> list[Node]:
    first = node.child(0)
    return first.children if first is not None and first.kind_id == g.MODIFIERS else []


def _add_method(record: ClassRecord, name: str, header: str) -> None:
    """Lombok generates no method beside one of the same name and number of parameters, unless that has `@Tolerate`."""
    count = len(headers.method_header(header).parameters) if name in record[2] else 0
    written = [other for other in record[2].get(name, ()) if "Tolerate" not in other]
    if not any(len(headers.method_header(other).parameters) == count for other in written):
        record[2].setdefault(name, []).append(header)


def _string(options: Options, key: str, default: str = "") -> str:
    literal = re.fullmatch(r'"([\w$]*)"', options.get(key, ""))
    return literal[1] if literal else default


def _level(options: Options, key: str) -> str | None:
    """The modifier for an `AccessLevel`; None for `NONE`."""
    return _LEVELS.get(options.get(key, "PUBLIC").rpartition(".")[2])


def _capitalised(name: str) -> str:
    return name[:1].upper() + name[1:]


def _without_prefix(name: str, options: Options) -> str | None:
    """A field's name less the prefix that `@Accessors` lists; None if it has none of them."""
    for prefix in re.findall(r'"([^"]*)"', options.get("prefix", "")) or [""]:
        rest = name[len(prefix) :]
        if name.startswith(prefix) and rest and not (prefix[-1:].isalpha() and rest[0].islower()):
            return rest[0].lower() + rest[1:] if prefix else name
    return None


def _singular(name: str) -> str:
    for plural, singular in _SINGULARS:
        if name.lower().endswith(plural):
            start = len(name) - len(plural)
            return name[:start] + (_capitalised(singular) if name[start].isupper() else singular)
    return ""


def _as_arguments(variables: str) -> str:
    """`<K, V>` for `<K extends Number, V>`."""
    names = [name for name, _ in headers.type_parameters(variables)]
    return f"<{', '.join(names)}>" if names else ""


def _type_arguments(type: str) -> list[str]:
    """`["A", "List<B>"]` for `Map<? extends A, List<B>>`."""
    arguments = headers.typed(type)[1].arguments or (headers.Written("?"),)
    return [
        _spelt(each.arguments[0] if each.name == "extends" and each.arguments else each, is_outermost=True)
        for each in arguments
    ]


def _spelt(type: headers.Written, is_outermost: bool = False) -> str:
    if type.name in ("?", "extends", "super"):
        return (
            "java/lang/Object"
            if is_outermost
            else " ".join(["?", *(f"{type.name} {_spelt(a)}" for a in type.arguments)])
        )
    return (
        type.name + (f"<{', '.join(map(_spelt, type.arguments))}>" if type.arguments else "") + "[]" * type.dimensions
    )
