"""Walks a file's classes and lowers the functions that are wanted."""

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Sequence
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

from tree_sitter import Node

from apimine.groum.form import Function, Heading, Mention, Variable
from apimine.languages.base import Unit, lines_at
from apimine.languages.java.lower import attached, bodies, calls, declaration, expressions, names, statements
from apimine.languages.java.lower.bodies import Code, has_code, heading_of, member_code
from apimine.languages.java.lower.context import Choices, Context, Rules, type_of
from apimine.languages.java.resolve.classes import ClassInfo
from apimine.languages.java.resolve.files import FileScope
from apimine.languages.java.resolve.members import field_of
from apimine.languages.java.syntax import grammar as g
from apimine.languages.java.syntax.declarations import IMPLICIT
from apimine.languages.java.syntax.grammar import optional, required, text
from apimine.languages.java.syntax.headers import FINAL
from apimine.languages.java.syntax.outline import Outline, first_errors, outline
from apimine.languages.java.syntax.partial import excerpt
from apimine.languages.naming import is_set_up_outside

_RULES = Rules(bodies.RULES, calls.RULES, expressions.RULES, names.RULES, statements.RULES)
LAMBDA = "->"  # stands among the words for an interface that a lambda can implement without naming it

_SIGNED = g.CONSTRUCTORS | {g.METHOD}
_CALLED = re.compile(rb"\s*+[(</:]")
_DELEGATION = re.compile(rb"super\s*\(|this\s*\(")
_ASSIGNS = re.compile(rb"\s*+(?:(?:[-+*/%&|^]|<<|>>>?)?=(?!=)|\+\+|--)")
_PROSE = re.compile(rb"\s++(?!instanceof\b)(?:\w|\* )")
_NAME_PART = re.compile(rb"[\w$]")


@lru_cache(maxsize=8)
def _finder(words: frozenset[str]) -> re.Pattern[bytes]:
    # No leading `\b`, which would keep the engine from searching for the literal text.
    return re.compile(b"(?:%s)(?![\\w$])" % b"|".join(re.escape(word.encode()) for word in sorted(words)))


def _calls_of(words: Collection[str], code: bytes) -> list[int]:
    """Where one of the words may be called, constructed or referred to, as opposed to standing in prose."""
    return [
        match.start()
        for match in _finder(frozenset(words)).finditer(code)
        if not code[match.start() - 1 : match.start()].isalnum()
        and (
            _CALLED.match(code, match.end())
            or code[max(match.start() - 80, 0) : match.start()].rstrip().endswith((b":", b">", b"/"))
        )
    ]


def values_named(words: Collection[str], code: bytes) -> list[int]:
    """Where one of the words may be a field or a method. In prose, another word would follow."""
    return [
        match.start()
        for match in (_finder(frozenset(words)).finditer(code) if words else ())
        if not _NAME_PART.match(code[match.start() - 1 : match.start()]) and not _PROSE.match(code, match.end())
    ]


def _hits(code: bytes, words: Collection[str], names: Collection[str]) -> list[int]:
    called = set(words).difference(names, [LAMBDA])
    found = _calls_of(called, code) if called else []
    found += (
        [match.start() for match in _finder(frozenset(names)).finditer(code) if _is_name(code, match)] if names else []
    )
    found += [match.start() for match in re.finditer(LAMBDA.encode(), code)] if LAMBDA in words else []
    return sorted(found)


def _is_name(code: bytes, match: re.Match[bytes]) -> bool:
    return not _NAME_PART.match(code[match.start() - 1 : match.start()])


def _assignments_to(name: bytes, code: bytes) -> int:
    """In any scope. This searches for plain text, since compiling a pattern for each name takes far longer."""
    count, end = 0, 0
    while (start := code.find(name, end)) >= 0:
        end = start + len(name)
        if not (start and _NAME_PART.match(code, start - 1)) and not _NAME_PART.match(code, end):
            before = code[max(start - 40, 0) : start].removesuffix(b"this.").rstrip()
            count += bool(_ASSIGNS.match(code, end)) or before.endswith((b"++", b"--"))
    return count


def _any_between(offsets: Sequence[int], start: int, end: int) -> bool:
    position = bisect_left(offsets, start)
    return position < len(offsets) and offsets[position] < end


def _in_order(mentions: list[Mention]) -> list[Mention]:
    return sorted({each.start: each for each in mentions}.values(), key=lambda each: each.start)


def _script(cx: Context, nodes: list[Node]) -> Code:
    return Code("<script>", [], statements.sequence(cx, nodes))


class _Declaration(NamedTuple):
    """A class whose declaration is wanted, with all its members if `is_whole`, and else with the wanted ones."""

    cls: ClassInfo
    node: Node | None
    members: list[Node]
    is_whole: bool


class FileAnalysis:
    def __init__(
        self,
        code: bytes,
        scope: FileScope,
        choices: Choices,
        words: Collection[str] | None,
        detailed: bool,
        names: Collection[str] = (),
    ) -> None:
        """`words` are wanted where they look like calls; those among them that are `names`, wherever they stand."""
        self._code = code
        self._scope = scope
        self._choices = choices
        self._words = words
        self._hits = _hits(code, words, names) if words else []
        self._class_words = [word for word in words or () if not word[:1].islower() and word != LAMBDA]
        self._detailed = detailed
        self._is_tolerant = scope.file.is_snippet
        self._bodies: dict[ClassInfo, list[Node]] = {}
        self._pending: list[tuple[ClassInfo, Node, int, Callable[[Context], Code]]] = []
        self._declarations: list[_Declaration] = []
        self._skipped: list[tuple[int, int]] = []  # the spans of the functions that are lost
        self._hollow: list[int] = []  # the starts of the blocks that were not parsed

    def of_file(self) -> Unit:
        needed = None if self._words is None else self._hits
        if needed is not None and self._class_words:
            needed = sorted([*needed, *(match.start() for match in _DELEGATION.finditer(self._code))])
        if needed == [] and not self._class_words:
            return Unit([], 0)
        return self._of(outline(self._code, needed), is_whole=needed is None)

    def of_calls(self, offsets: Sequence[int]) -> Unit:
        """Just the functions around the sorted offsets."""
        if not offsets:
            return Unit([], 0)
        self._hits = list(offsets)
        return self._of(excerpt(self._code, offsets, with_fields=self._detailed), is_whole=False)

    def _of(self, tree: Outline, *, is_whole: bool) -> Unit:
        hollow = self._plan(tree)
        if not is_whole and (hollow or any(map(self._is_incomplete, self._declarations))):
            hollow = self._plan(outline(self._code, None))
        self._skipped += hollow
        return self._lower()

    def _is_incomplete(self, wanted: _Declaration) -> bool:
        """Whether a tree of only parts of the file may lack something of the declaration."""
        return wanted.is_whole or any(_any_between(self._hollow, *member.byte_range) for member in wanted.members)

    def _plan(self, tree: Outline) -> list[tuple[int, int]]:
        """Finds the functions to lower. Returns the spans of wanted ones with a block that was not parsed."""
        root, hollow = tree
        self._pending, self._declarations, self._skipped = [], [], []
        self._file(root)
        self._hollow, wanted = list(hollow), self._pending
        self._pending = [item for item in wanted if not _any_between(self._hollow, item[1].start_byte, item[2])]
        return [
            (first.start_byte, end) for _, first, end, _ in wanted if _any_between(self._hollow, first.start_byte, end)
        ]

    def of_tree(self, root: Node) -> Unit:
        self._file(root)
        return self._lower()

    def _lower(self) -> Unit:
        lowered: dict[Node, Function] = {}
        for cls, first, end, lower in self._pending:
            try:
                lowered[first] = self._function(cls, first, end, lower)
            except RecursionError:
                self._skipped.append((first.start_byte, end))
        functions = [each for node, each in lowered.items() if each.calls or node.kind_id not in g.FIELDS]
        for wanted in self._declarations:
            try:
                functions += filter(None, [self._declaration(wanted, lowered)])
            except RecursionError:
                self._skipped.append((wanted.node or wanted.members[0]).byte_range)
        lines = lines_at(self._code, first_errors(self._code, self._skipped))
        return Unit(sorted(functions, key=lambda function: function.start), len(self._skipped), lines)

    def _declaration(self, wanted: _Declaration, lowered: dict[Node, Function]) -> Function | None:
        cls, node, members, is_whole = wanted

        def function_of(member: Node) -> Function | None:
            if (
                member not in lowered
                and has_code(member, self._code)
                and not _any_between(self._hollow, *member.byte_range)
            ):
                lowered[member] = self._function(cls, member, member.end_byte, partial(member_code, node=member))
            return lowered.get(member)

        cx = Context(_RULES, self._code, self._scope, cls, self._choices, self._detailed)
        function = declaration.lowered(cx, node, members, function_of, is_whole)
        if function and self._detailed:
            function.mentions = _in_order(cx.mentions)
            function.heading = Heading("declaration")
        return function

    def _file(self, root: Node) -> None:
        scope = self._scope
        implicit = scope.declared(scope.package, IMPLICIT)
        loose = []
        nodes = [] if root.is_error and self._is_tolerant else self._members(root)
        for node in [root, *nodes] if root.is_error else nodes:
            if node.kind_id in g.CLASSES:
                self._class(scope.declared(scope.package, text(required(node, g.NAME), self._code)), node)
            elif node.kind_id == g.METHOD or (node.kind_id == g.ERROR and not self._is_tolerant):
                self._member(implicit, node)
            elif node.kind_id in _RULES.statements or node.kind_id == g.ERROR:
                loose.append(node)
        self._declare(implicit, None, [node for node in nodes if node.kind_id == g.METHOD])
        script = [node for node in loose if self._is_tolerant or not node.has_error]
        self._skipped += [node.byte_range for node in loose if node.has_error and not self._is_tolerant][:1]
        if script and self._is_wanted(script[0].start_byte, script[-1].end_byte):
            self._pending.append((implicit, script[0], script[-1].end_byte, partial(_script, nodes=script)))

    def _members(self, body: Node) -> list[Node]:
        """In a snippet, unparsed text is lowered as a whole; in a file, only the members that it holds are."""
        return g.members(body, within_errors=not self._is_tolerant)

    def _class(self, cls: ClassInfo, written: Node) -> None:
        members = self._bodies[cls] = self._members(required(written, g.BODY))
        is_wrapper = written.start_byte == required(written, g.BODY).start_byte  # a snippet's, which has no text
        declared = [node for node in members if node.kind_id in declaration.MEMBERS or node.kind_id in g.CLASSES]
        self._declare(cls, None if is_wrapper else written, declared)
        for node in members:
            if node.kind_id not in g.CLASSES:
                self._member(cls, node)
            elif nested := cls.own_class(text(required(node, g.NAME), self._code)):
                self._class(nested, node)
            else:  # nested past the limit
                self._skipped.append(node.byte_range)

    def _declare(self, cls: ClassInfo, node: Node | None, members: list[Node]) -> None:
        """The uses attached to a member are described by that member alone, but an example can show the whole class."""
        is_whole = self._words is None or bool(node and self._is_wanted(node.start_byte, declaration.head_end(node)))
        wanted = [] if is_whole else [member for member in members if self._has_wanted_head(cls, member)]
        if is_whole or (wanted and self._detailed):
            self._declarations.append(_Declaration(cls, node, members, True))
        elif wanted:
            self._declarations.append(_Declaration(cls, node, wanted, False))

    def _has_wanted_head(self, cls: ClassInfo, member: Node) -> bool:
        start, end = member.start_byte, declaration.head_end(member)
        if member.kind_id in g.CLASSES or member.has_error or not self._is_wanted(start, end):
            return False
        is_override = member.kind_id == g.METHOD and attached.overridden(cls, member, self._code)
        return bool(is_override) or self._code.find(b"@", start, end) >= 0

    def _member(self, cls: ClassInfo, node: Node) -> None:
        start, end = node.start_byte, node.end_byte
        is_wanted = self._is_wanted(start, end)
        if is_wanted and node.kind_id in _SIGNED:  # a word in the signature is not a call
            is_wanted = self._is_wanted((optional(node, g.BODY) or node).start_byte, end)
        if not (is_wanted or self._constructs_unnamed(cls, node)):
            return
        if node.kind_id == g.ERROR and self._is_tolerant:
            self._pending.append((cls, node, end, partial(_script, nodes=[node])))
        elif node.kind_id == g.ERROR:
            self._skipped += [(start, end)] * (b"(" in self._code[start:end])
        elif has_code(node, self._code):
            if node.has_error and not self._is_tolerant:
                self._skipped.append((start, end))
            else:
                self._pending.append((cls, node, end, partial(member_code, node=node)))

    def _is_wanted(self, start: int, end: int) -> bool:
        return self._words is None or _any_between(self._hits, start, end)

    def _constructs_unnamed(self, cls: ClassInfo, node: Node) -> bool:
        """`super(…)`, `this(…)` and enum constants construct a class without naming it."""
        if not self._class_words:
            return False
        kind = node.kind_id
        if kind == g.ENUM_CONSTANT or (
            kind in g.CONSTRUCTORS and _DELEGATION.search(self._code, node.start_byte, node.end_byte)
        ):
            return any(word == "Object" or word in cls.record[0] for word in self._class_words)
        return False

    def _function(self, cls: ClassInfo, first: Node, end: int, lower: Callable[[Context], Code]) -> Function:
        cx = Context(_RULES, self._code, self._scope, cls, self._choices, self._detailed)
        name, parameters, body, returns = lower(cx)
        uses = [*cx.calls, *cx.other_uses]
        function = Function(name or "<script>", cls.name, first.start_byte, end, parameters, body, uses, returns)
        if self._detailed:
            self._find_initial_values(cx, function)
            function.mentions = _in_order(cx.mentions)
            if name != "<script>":
                function.heading = heading_of(first, self._code)
        return function

    @cached_property
    def _declarators(self) -> dict[tuple[ClassInfo, str], Node]:
        return {
            (cls, text(required(declarator, g.NAME), self._code)): declarator
            for cls, members in self._bodies.items()
            for member in members
            if member.kind_id in g.FIELDS and not member.has_error
            for declarator in member.children_by_field_id(g.DECLARATOR)
        }

    def _find_initial_values(self, cx: Context, function: Function) -> None:
        done: set[Variable] = set()
        while pending := [(key, variable) for key, variable in cx.fields.items() if variable not in done]:
            for (cls, name), variable in pending:
                done.add(variable)
                declarator = self._declarators.get((cls, name))
                value = declarator and optional(declarator, g.VALUE)
                if value is None or _any_between(self._hollow, *value.byte_range):
                    continue
                if self._is_never_reassigned(cls, name):
                    inner = Context(_RULES, self._code, self._scope, cls, self._choices, True)
                    inner.fields, inner.free, inner.mentions = cx.fields, cx.free, cx.mentions
                    variable.initial = inner.expression(value, type_of(variable))
                    variable.is_set_up_elsewhere = is_set_up_outside(name, self._code, (function.start, function.end))

    def _is_never_reassigned(self, cls: ClassInfo, name: str) -> bool:
        field = field_of(cls, name)
        return bool(field and field.flags & FINAL) or _assignments_to(name.encode(), self._code) == 1
