"""Gives each expression a `Place`: how suspicious its own position is, and where its value goes next.

A step that may not carry the value unchanged, such as an unknown call, caps the suspicion that counts beyond it.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from tree_sitter import Node

from apimine.redaction import arguments, names, shapes, syntax, templates
from apimine.redaction.arguments import Entry
from apimine.redaction.names import Suspicion, suspicion_of
from apimine.redaction.syntax import STRINGS, Call, Fragment, Source, fields, operator_of, parts
from apimine.redaction.text import Span

_COMPARISON = re.compile(r"equals\w*|contentEquals|compare_digest|isEqual|assertEquals?|matches")
_MOST_OVERLOADS = 8
_ADDS = ("append", "concat", "add", "extend", "insert", "put", "push", "write")
# Expressions whose value is that of a part.
_TRANSPARENT = frozenset({
    "parenthesized_expression", "cast_expression", "array_creation_expression", "await", "boolean_operator", "lambda",
    "lambda_expression", "list_splat", "dictionary_splat", "unary_expression", "list_comprehension",
    "generator_expression", "conditional_expression", "ternary_expression", "switch_block", "switch_expression",
})  # fmt: skip


class Variable(NamedTuple):
    """Also a field, or a function whose result is followed. All of one name in a scope count as one."""

    name: str
    scope: Node


@dataclass(slots=True)
class Place:
    suspicion: Suspicion = Suspicion.NONE
    label: str = ""  # the name that the value is given here
    onward: list[tuple[Node | Variable, Suspicion]] = field(default_factory=list)  # each with its cap
    spans: list[Span] = field(
        default_factory=list
    )  # for a string: the parts that the text around it shows to be secret


class Places:
    """Reads each construct once, when a value first reaches it."""

    def __init__(self, source: Source, parameter_names: Mapping[int, Sequence[str]]) -> None:
        self.source = source
        self._parameter_names = parameter_names  # of resolved calls, by where the called name starts
        self._places: dict[Node | Variable, Place] = defaultdict(Place)
        self._read: set[Node] = set()
        self._holders: dict[Node, Node | None] = {}
        self._definitions: dict[str, list[tuple[Node, list[str]]]] = {}

    def of(self, value: Node | Variable) -> Place:
        if isinstance(value, Variable):
            if value not in self._places:
                self._places[value].onward = [(use, Suspicion.SURE) for use in self.source.occurrences(*value)]
        elif holder := self._holder(value):
            # The construct around that one can have a say too, as in `template % (user, value)`.
            for construct in filter(None, [holder, self._holder(holder)]):
                if construct not in self._read:
                    self._read.add(construct)
                    self._read_construct(construct)
        return self._places[value]

    def _holder(self, node: Node) -> Node | None:
        """The construct that decides what becomes of a value: for an argument the call, for a term the whole sum."""
        climbed = []
        holder: Node | None = node
        while holder is not None and holder not in self._holders:
            climbed.append(holder)
            holder = self.source.parent(holder)
            if holder is None or not self._is_inner(holder):
                break
        else:
            holder = self._holders[holder] if holder else None
        self._holders.update(dict.fromkeys(climbed, holder))
        return holder

    def _is_inner(self, node: Node) -> bool:
        """Whether a node is read as part of the construct around it."""
        if node.type in syntax.ARGUMENT_LISTS or node.type in syntax.PAIRS or node.type == "interpolation":
            return True
        outer = self.source.parent(node)
        if node.type in syntax.MEMBERS:
            return outer is not None and outer.child_by_field_name("function") == node
        while outer and outer.type == "parenthesized_expression":
            outer = self.source.parent(outer)
        is_term = operator_of(node) == "+" or node.type == "parenthesized_expression"
        return is_term and outer is not None and operator_of(outer) == "+"

    # Recording

    def _suspect(self, value: Node, suspicion: Suspicion) -> None:
        self._places[value].suspicion = max(self._places[value].suspicion, suspicion)

    def _label(self, value: Node, label: str) -> None:
        self._places[value].label = label
        self._suspect(value, suspicion_of(label))

    def _pass(self, value: Node, target: Node | Variable, cap: Suspicion = Suspicion.SURE) -> None:
        self._places[value].onward.append((target, cap))

    def _mark(self, secrets: Iterable[Fragment]) -> None:
        for node, start, text in secrets:
            if text == shapes.HOLE:
                self._suspect(node, Suspicion.SURE)
            else:
                self._places[node].spans.append((start, start + len(text)))

    # Constructs

    def _read_construct(self, node: Node) -> None:
        kind, operator = node.type, operator_of(node)
        if kind in syntax.CALLS:
            self._read_call(node, self.source.call(node))
        elif kind in syntax.BINDINGS:
            self._read_binding(node, *fields(node, syntax.BINDINGS[kind]))
        elif kind in syntax.LISTS or kind == "dictionary":
            self._read_container(node)
        elif kind in syntax.MEMBERS or kind in syntax.INDEXES:
            whole, member = fields(node, syntax.MEMBERS.get(kind) or syntax.INDEXES[kind])
            if whole:
                self._pass(whole, node, Suspicion.LIKELY if kind in syntax.INDEXES else Suspicion.DOUBTFUL)
            if member and kind in syntax.MEMBERS:
                self._pass(member, node)
        elif operator in ("+", "%") or kind in STRINGS:
            self._read_template(node, operator)
        elif operator in ("==", "!=", "in", "not in"):
            self._compare(parts(node))
        elif kind == "return_statement" and (function := self.source.function_around(node)):
            name = self.source.name_of(function.child_by_field_name("name"))
            for value in parts(node):
                self._suspect(value, Suspicion(max(suspicion_of(name) - 1, 0)))  # `getPassword` may return a key
                self._pass(value, Variable(name, self.source.root))
        elif kind == "expression_statement" and node.parent and node.parent.type == "switch_rule":
            self._pass(parts(node)[0], node.parent)
        elif kind in _TRANSPARENT or operator == "*":
            self._read_choice(node)
        elif kind == "ERROR":  # broken code has no structure to go by, only the words before
            for value in parts(node):
                line = self.source.before(value, 100).rpartition("\n")[2]
                if re.search(r"(?i)(?:pass|pwd|secret|cred|auth|log[io]n|connect)\w* ?[(=]", line):
                    self._suspect(value, Suspicion.LIKELY)

    def _read_choice(self, node: Node) -> None:
        """Any part may be the value. In `getenv("PASSWORD") or "text"`, one alternative says what the other is."""
        test = node.child_by_field_name("condition")
        values = (
            parts(node)[::2]
            if node.type == "conditional_expression"
            else [part for part in parts(node) if part != test]
        )
        for value in values:
            self._pass(value, node)
        if len(values) == 2 and operator_of(node) not in ("and", "*") and "lambda" not in node.type:
            self._compare(values)

    def _read_binding(self, node: Node, target: Node | None, value: Node | None) -> None:
        if target is None or value is None:
            return
        self._pass(value, node)
        if target.type not in syntax.LISTS:
            self._bind(node, target, value)
            line_before = self.source.before(node, 200).split("\n")[-2:-1]
            neighbour = re.search(r"(\w+)(?:: \w+)? *= *[\"']", "".join(line_before))
            if neighbour and names.is_user_name(neighbour[1]) and not names.is_public_name(self._places[value].label):
                self._suspect(value, Suspicion.DOUBTFUL)
        elif value.type in syntax.LISTS and not node.type.startswith("for"):
            for name, part in zip(parts(target), parts(value), strict=False):
                self._bind(node, name, part)
        else:  # which part goes to which name is not known
            for name in parts(target):
                self._suspect(value, min(suspicion_of(self.source.name_of(name)), Suspicion.LIKELY))
                self._pass(value, self._variable(node, name), Suspicion.LIKELY)

    def _bind(self, node: Node, target: Node, value: Node) -> None:
        self._label(value, self.source.name_of(target))
        if target.type in syntax.INDEXES and (whole := fields(target, syntax.INDEXES[target.type])[0]):
            self._suspect(value, min(suspicion_of(self.source.name_of(whole)), Suspicion.DOUBTFUL))
            self._pass(value, self._variable(node, whole), Suspicion.DOUBTFUL)
        else:
            self._pass(value, self._variable(node, target))

    def _variable(self, node: Node, target: Node) -> Variable:
        # In Java an assignment without a declaration may be to a field.
        is_local = target.type == "identifier" and node.type != "assignment_expression"
        function = self.source.function_around(node) if is_local else None
        name = self.source.name_of(target)
        first = next(self.source.occurrences(name, function), None) if function else None
        is_global = first and first.parent and first.parent.type == "global_statement"
        return Variable(name, function if function and not is_global else self.source.root)

    def _read_template(self, node: Node, operator: str) -> None:
        if operator == "%":
            template, filling = pieces = [parts(node)[0], parts(node)[-1]]
            is_many = filling.type in ("tuple", "dictionary")
            self._read_format(template, self.source.entries(filling) if is_many else [syntax.Argument(filling)])
        else:
            fragments = templates.joined(self.source, [node])
            pieces = self.source.operands(node) if operator else [part.node for part in fragments if part.node != node]
            self._mark(templates.secret_fragments(fragments))
        is_fixed = operator == "+" and all(piece.type in STRINGS for piece in pieces)
        for piece in pieces:
            # The fixed text around a computed part, as in `"Basic " + encoded`, is seldom the secret.
            is_frame = piece.type in STRINGS and not is_fixed and not self.source.content(piece).isalnum()
            self._pass(piece, node, Suspicion.DOUBTFUL if is_frame else Suspicion.SURE)

    def _read_container(self, node: Node) -> None:
        entries = [arguments.entry(self.source, *item) for item in self.source.entries(node)]
        self._read_entries(arguments.after_keys(self.source, entries, "") if len(entries) == 2 else entries, "")
        is_pair = len(entries) == 2 and node.type != "dictionary"
        for position, item in enumerate(entries):
            is_user = is_pair and position == 0 and (node.type == "tuple" or item.is_user)
            if is_user or item.is_host or item.is_public:
                self._pass(item.value, node, Suspicion.DOUBTFUL)
            else:
                self._pass(item.value, node, Suspicion.LIKELY if item.label else Suspicion.SURE)

    def _read_entries(self, entries: Sequence[Entry], called: str) -> None:
        for item in entries:
            if item.label:
                self._label(item.value, item.label)
            if item.label == "cookies":
                self._suspect(item.value, Suspicion.LIKELY)
            elif item.label.lower().endswith("cookie"):
                header = [Fragment(self.source.root, 0, "Cookie: "), *templates.joined(self.source, [item.value])]
                self._mark(templates.secret_fragments(header))
        for item, suspicion in arguments.by_neighbours(entries, called):
            self._suspect(item.value, suspicion)
        # Options that come first are being declared, as in `add_argument("-p", "--password")`.
        if len(entries) > 2 and any(item.text.startswith("-") for item in entries) and entries[0].text[:1] != "-":
            words = [item.value for item in entries if not item.label or not called]
            self._mark(templates.secret_words(self.source, words))

    def _compare(self, operands: Sequence[Node]) -> None:
        for one, other in zip(operands[-2:], operands[:-3:-1], strict=True):
            if one.type not in STRINGS:
                self._label(other, self.source.name_of(one))

    def _read_call(self, node: Node, call: Call) -> None:
        entries = arguments.of_call(self.source, call, self._parameter_names.get(call.at, ()))
        self._read_entries(entries, call.name)
        for item, suspicion in arguments.by_purpose(self.source, call, entries):
            self._suspect(item.value, suspicion)
        values = [item.value for item in entries]
        if _COMPARISON.fullmatch(call.name):
            self._compare([*filter(None, [call.receiver]), *values])
        elif call.name in ("format", "formatted") and values:
            if call.receiver and self.source.name_of(call.receiver) not in ("String", "MessageFormat"):
                self._read_format(call.receiver, call.arguments)
            else:
                self._read_format(values[0], call.arguments[1:])
        elif call.name == "execute" and len(values) == 2:  # SQL with parameters
            self._read_format(values[0], self.source.entries(values[1]))
        elif call.name == "append" and values:
            self._read_append(node, call)
        self._pass_to_result(node, call, entries)
        self._pass_to_parameters(call)

    def _read_format(self, template: Node, values: Sequence[syntax.Argument]) -> None:
        self._mark(templates.secret_fragments(templates.formatted(self.source, template, values)))

    def _read_append(self, node: Node, call: Call) -> None:
        """The text that is appended goes on from that of the call before, in a chain or on the line above."""
        outer = self.source.parent(node)
        statement = outer.prev_named_sibling if outer and outer.type == "expression_statement" else None
        for earlier in filter(None, [call.receiver, *(parts(statement)[:1] if statement else ())]):
            if earlier.type in syntax.CALLS and (other := self.source.call(earlier)).name == "append":
                pieces = [item.value for item in (*other.arguments[:1], call.arguments[0])]
                secrets = templates.secret_fragments(templates.joined(self.source, pieces))
                self._mark(part for part in secrets if part.start >= call.at)
                return

    def _pass_to_result(self, node: Node, call: Call, entries: Sequence[Entry]) -> None:
        if callee := node.descendant_for_byte_range(call.at, call.at + len(call.name)):
            self._pass(callee, node)  # for what a function of this file returns
        for value, cap in arguments.into_result(call, entries):
            self._pass(value, node, cap)
        if call.name in _ADDS and call.receiver and entries and not entries[-1].is_public:
            added = entries[-1].value
            self._suspect(added, min(suspicion_of(self.source.name_of(call.receiver)), Suspicion.DOUBTFUL))
            self._pass(added, self._variable(node, call.receiver), Suspicion.LIKELY)

    def _pass_to_parameters(self, call: Call) -> None:
        """Into a function of the same file."""
        if call.name not in self._definitions:
            found = self.source.definitions(call.name)
            self._definitions[call.name] = [
                (function, self.source.parameters(function)) for function in islice(found, _MOST_OVERLOADS)
            ]
        for function, parameters in self._definitions[call.name]:
            if len(call.arguments) > len(parameters):
                continue
            for (value, keyword), parameter in zip(call.arguments, parameters, strict=False):
                name = keyword or parameter
                self._suspect(value, suspicion_of(name))
                self._places[value].label = self._places[value].label or name
                self._pass(value, Variable(name, function))
