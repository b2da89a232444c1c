"""What the rankings know of a use, and of a draft made from it. Every trait is a number near the range 0 to 1."""

import re
from collections.abc import Collection
from math import log1p
from typing import NamedTuple

from apimine.examples.cutting import handling
from apimine.examples.excerpt import Excerpt
from apimine.examples.library import library_of
from apimine.examples.outline import Block, is_this, variables_in
from apimine.examples.writing import Draft
from apimine.groum import form
from apimine.groum.graph import Node
from apimine.groum.usages import Occurrence, closure_of
from apimine.languages import style_of
from apimine.languages.naming import package_and_classes
from apimine.usage.attachments import Relation, attachments, holder_of, nodes_inside
from apimine.usage.names import stems_in
from apimine.usage.slicer import call_of

_WINDOW = 40  # Groum nodes on each side of the call
_SHORT_FUNCTION = 700  # bytes of its statements
_DECLARATION_NODES, _TRIVIAL_NODES = 400, 5  # of a class or member: the most that are read; too few to teach
_TEXT_WINDOW = 600  # bytes on each side
_TEACHING_PATH = re.compile(r"(?i)(?:^|/)(?:examples?|samples?|demos?|docs?|tutorials?)/|\.ipynb$")
_PRIVATE_NAME = re.compile(r"(?<!def )\b_[a-zA-Z]\w*")
_SUPPLIED = re.compile(r"= (?:/\* )?\.\.\.")
_COMMENT = re.compile(r"(?m)^\s*(?://|#) ?(?!Added:)[A-Za-z]")
_OWN_ATTRIBUTE = re.compile(r"\b(?:self|cls)\.(\w+)")
_NAME = re.compile(r"[A-Za-z_]\w*")
_KEYWORDS = frozenset({"self", "new", "return", "int", "if"})
_FORWARDED = re.compile(r"\*(?:args|kw)")
_OPERATOR = re.compile(r" [-+*/%&|^]+ ")
_CONDITIONAL = re.compile(r" \? |\S if .{1,200} else ")
_TEST_NAME = re.compile(r"(?:def|void) _?test")


class FirstLook(NamedTuple):
    """What the Groum alone tells of a use. It is taken of every use, so it must be cheap."""

    function_size: float
    is_short_function: float
    statement_size: float
    is_bare: float  # the function has one statement
    nesting: float
    local_in_statement: float  # calls of the project's own code
    local_in_flow: float  # among the makers and users of the call's values
    local_nearby: float
    unknown_in_flow: float  # unresolved calls
    calls_in_statement: float
    receiver_made: float
    receiver_is_parameter: float
    receiver_is_field: float
    receiver_is_this: float
    literal_arguments: float
    field_arguments: float
    result_used: float
    is_wrapper: float
    is_insider: float  # the library calls its own API
    has_test_helper: float
    # How the whole function would read, if it is short.
    short_size: float
    short_local_names: float
    short_unknown: float
    short_fields: float
    short_branches: float
    is_only_call: float
    is_outside_function: float
    local_types_in_flow: float


def first_look(occurrence: Occurrence) -> FirstLook:
    node, function = occurrence.calls[0], occurrence.function
    call = call_of(node)
    library = library_of(call.target, occurrence.language)

    def foreign(nodes: Collection[Node]) -> tuple[int, int]:
        """How many are the project's own, and how many unresolved."""
        targets = [
            each.source.target for each in nodes if isinstance(each.source, form.MEMBER_USES) and each is not node
        ]
        unknown = [target for target in targets if not library.knows_member(target)]
        return (local := sum([target.origin != "unknown" for target in unknown])), len(unknown) - local

    def local_types(values: Collection[Node]) -> int:
        types = [each.source.type for each in values if each.kind == "data" and each.source and each.source.type]
        return len(
            {each.name for each in types if each.origin == "project" and not library.knows(each.name, "project")}
        )

    if function.is_declaration:
        holder, closure = holder_of(node), closure_of(node)
        inside = list(nodes_inside(occurrence, holder, _DECLARATION_NODES)) if holder else []
        local, unknown = foreign(inside)
        local += local_types(inside) + sum(each.is_local for each in attachments(occurrence, node))
        statements = [each for each in (closure.body if closure else ()) if each.kind != "other" or each.expressions]
        size = sum(each.end - each.start for each in statements)
        is_short = size < form.LONGEST_SHARED
        return FirstLook(*[0.0] * len(FirstLook._fields))._replace(
            function_size=log1p(size / 200) / 3,
            is_short_function=is_short,
            short_size=is_short * size / form.LONGEST_SHARED,
            short_local_names=_few(local),
            short_unknown=_few(unknown),
            is_only_call=len(inside) < _TRIVIAL_NODES
            if call.target.kind in ("subtype", "override")
            else not statements,
            literal_arguments=_share([isinstance(each, form.Constant) for each in call.arguments]),
            is_insider=library.is_inside,
        )

    nearby = [
        each
        for each in occurrence.groum.nodes[max(node.index - _WINDOW, 0) : node.index + _WINDOW]
        if each is node or (each.kind == "action" and not isinstance(each.source, form.Attached))
    ]
    own = [each for each in nearby if each.statement is node.statement]
    makers = [maker for _, value in node.inputs for _, maker in value.inputs]
    users = [user for _, value in node.outputs for _, user in value.outputs[:_WINDOW]]
    local_in_flow, unknown_in_flow = foreign({*makers, *users, *own})
    receiver = next((value for role, value in node.inputs if role == "receiver"), None)
    given = (
        receiver.source.variable.kind
        if receiver and not receiver.inputs and isinstance(receiver.source, form.Read)
        else ""
    )
    start, end = _head(node.statement)
    body = [each for each in function.body[:_WINDOW] if each.kind != "other"] or function.body  # but for a docstring
    size = function.body[-1].end - body[0].start
    is_short = size < _SHORT_FUNCTION and not function.name.startswith("<")
    whole = occurrence.groum.nodes if is_short else []
    local_in_whole, unknown_in_whole = foreign(whole)
    fields = {
        each.source.variable
        for each in whole
        if isinstance(each.source, form.Read) and each.source.variable.kind == "field"
    }
    return FirstLook(
        function_size=log1p(size / 200) / 3,
        is_short_function=is_short,
        statement_size=log1p((end - start) / 40) / 2,
        is_bare=len(body) == 1 and not node.within,
        nesting=min(sum(1 for _ in zip(range(4), node.controls(), strict=False)), 4) / 4,
        local_in_statement=_few(foreign(own)[0]),
        local_in_flow=_few(local_in_flow),
        local_nearby=foreign(nearby)[0] / len(nearby),
        unknown_in_flow=_few(unknown_in_flow),
        calls_in_statement=_few(len(own) - 1, 4),
        receiver_made=bool(receiver and receiver.inputs and not foreign([receiver.inputs[0][1]])[0]),
        receiver_is_parameter=given == "parameter",
        receiver_is_field=given == "field",
        receiver_is_this=given == "this",
        literal_arguments=_share([isinstance(each, form.Constant) for each in call.arguments]),
        field_arguments=_share(
            [isinstance(each, form.Read) and each.variable.kind == "field" for each in call.arguments]
        ),
        result_used=any(user.label != "RETURN" for user in users),
        is_wrapper=function.name == call.target.name,
        is_insider=library.is_inside,
        has_test_helper=bool(style_of(occurrence.language).test_helpers.search(occurrence.code, start, end)),
        short_size=is_short * size / _SHORT_FUNCTION,
        short_local_names=_few(local_in_whole + local_types(whole)),
        short_unknown=_few(unknown_in_whole),
        short_fields=_few(len(fields)),
        short_branches=_few(sum([each.label == "IF" for each in whole])),
        is_only_call=occurrence.groum.call_count <= isinstance(call, form.Call),
        is_outside_function=function.name.startswith("<") or node.statement.start == function.start,
        local_types_in_flow=_few(local_types([value for each in own for _, value in each.inputs])),
    )


def has_test_double(occurrence: Occurrence) -> bool:
    """Whether the code around the call has a mock, or expects a failure."""
    at, function = call_of(occurrence.calls[0]).at, occurrence.function
    start, end = max(function.start, at - _TEXT_WINDOW), min(function.end, at + _TEXT_WINDOW)
    return style_of(occurrence.language).test_doubles.search(occurrence.code, start, end) is not None


def of_place(path: str, is_test: bool, is_generated: bool) -> dict[str, float]:
    return {"is_test": is_test, "is_generated": is_generated, "is_teaching": bool(_TEACHING_PATH.search(path))}


def of_draft(draft: Draft, api: str) -> dict[str, float]:
    excerpt, frame = draft.excerpt, draft.frame
    outline, function = excerpt.outline, excerpt.outline.occurrence.function
    call, anchor = outline.calls[0], outline.place_of[outline.occurrence.calls[0].statement]
    lines = sum(line.strip() not in ("", "{") for line in draft.code.split("\n"))
    calls = [each for place in excerpt.kept for each in place.expressions if isinstance(each, form.Call)]
    inputs = {each.variable: each for each in (*frame.parameters, *frame.fields)}
    unset = {variable for variable, each in inputs.items() if variable.kind in ("field", "free") and not each.value}
    added = [each for each in frame.parameters if each.variable not in function.parameters]
    receiver = call.receiver.variable if isinstance(call.receiver, form.Read) else None
    makers = [
        maker for role, value in outline.occurrence.calls[0].inputs if role == "receiver" for _, maker in value.inputs
    ]
    users = [user for _, value in outline.occurrence.calls[0].outputs for _, user in value.outputs]
    shown_users = [user for user in users if outline.place_of[user.statement] in excerpt.kept]
    unread = [
        variable
        for place in excerpt.kept
        for variable in place.assigns
        if place.kind == "expression" and excerpt.kept.isdisjoint(outline.readers[variable])
    ]
    arguments = {variable for argument in call.arguments for variable in variables_in(argument)}
    empty = [block for block in excerpt.blocks if block.places and excerpt.kept.isdisjoint(block.places)]
    found = {
        "lines": log1p(lines) / 2,
        "lines_over_12": min(max(lines - 12, 0) / 10, 3),
        "characters": min(len("".join(draft.code.split())) / 500, 3),
        "is_one_statement": len(excerpt.kept) == 1,
        "is_two_statements": len(excerpt.kept) == 2,
        "is_only_the_call": len(excerpt.kept) == 1 and set(calls) <= {call},
        "is_whole": excerpt.is_whole,
        "is_inner_block": excerpt.top.owner is not None,
        "is_script": function.heading.kind in ("script", "class", "field"),
        "has_class": bool(frame.base) or function.heading.kind == "constructor",
        "gaps": _few(draft.gaps, 3),
        "empty_blocks": _few(len(empty)),
        "placeholders": _few(draft.placeholders),
        "has_local_names": bool(draft.local_names),
        "local_names": _few(len(draft.local_names), 3),
        "local_names_in_statement": _few(len(outline.local_names(anchor))),
        "own_attributes": _few(len(set(_OWN_ATTRIBUTE.findall(draft.code))), 3),
        "unresolved_calls": _few(sum(each.target.origin == "unknown" for each in calls), 3),
        "other_calls": _few(len(set(calls).difference(outline.calls)), 5),
        "repeated_calls": _few(len(outline.calls) - 1),
        "inputs": _few(len(inputs), 4),
        "added_parameters": _few(len(added)),
        "unset_fields": _few(len(unset) + sum(each.is_set_up_elsewhere for each in inputs)),
        "receiver_made_in_view": any(outline.place_of[maker.statement] in excerpt.kept for maker in makers),
        "receiver_initialised": receiver in inputs and bool(inputs[receiver].value),
        "receiver_unset": receiver in unset,
        "receiver_added": any(each.variable is receiver for each in added),
        "receiver_is_own_object": is_this(call.receiver),
        "arguments_unset": _few(len(arguments & unset)),
        "arguments_added": _few(sum(each.variable in arguments for each in added)),
        "handling_cut": _few(sum(place not in excerpt.kept for place in handling(outline))),
        "result_used_in_view": any(user.label != "RETURN" for user in shown_users),
        "result_returned": any(user.label == "RETURN" for user in shown_users),
        "result_use_cut": bool(users) and not shown_users,
        "unread_variables": _few(len(unread)),
        "depth": _few(max(len(place.block.lineage) for place in excerpt.kept) - len(excerpt.top.lineage), 3),
        "has_handler": any(place.kind in ("try", "with") for place in excerpt.kept),
        "has_loop": any(place.kind in ("loop", "do") for place in excerpt.kept),
        "swallows_error": any(_is_silent(block) for block in excerpt.blocks if block.kind == "catch"),
        "branches": _few(sum(place.kind in ("if", "switch") for place in excerpt.kept)),
        "subscripts": _few(draft.code.count("[") - draft.code.count("[]"), 3),
        "private_names": _few(len(set(_PRIVATE_NAME.findall(draft.code)))),
        "supplied_values": _few(len(_SUPPLIED.findall(draft.code))),
        "distinct_words": log1p(len(stems_in(draft.code.encode()))) / 2,
        "has_comment": bool(_COMMENT.search(draft.code)),
        "is_compiled": outline.style.is_compiled,
        "shows_test_helper": _shows_test_helper(draft),
        **of_text(draft.code, draft.mark, api),
    }
    return found | _of_declaration(draft) if function.is_declaration else found


def _of_declaration(draft: Draft) -> dict[str, float]:
    """The ranking was fitted to calls. These traits say of a declaration what the same words say of a call."""
    excerpt, use = draft.excerpt, draft.excerpt.outline.calls[0]
    code = [place for place in excerpt.kept if place.block.owner and not place.block.holds_members]
    members = [place for place in excerpt.kept if place.block.holds_members]
    closure = closure_of(excerpt.outline.occurrence.calls[0])
    is_hollow, is_field = (bool(closure and closure.kind == kind and not closure.body) for kind in ("method", "field"))
    found = attachments(excerpt.outline.occurrence, excerpt.outline.occurrence.calls[0])
    hidden = [each for each in found if each.relation is Relation.OVERRIDING and not excerpt.shows(each.node)]
    is_implemented = use.target.kind in ("subtype", "override")
    # Under an annotation, a body that is cut or has the project's names takes little from the lesson.
    weight = 1 if is_implemented else 0.5
    return {
        "is_one_statement": len(excerpt.kept) == 1,
        "is_two_statements": False,
        "is_only_the_call": not code and (is_hollow or (len(members) < 2 and not use.arguments and not is_field)),
        "is_inner_block": False,
        "depth": 0,
        "gaps": weight * _few(draft.gaps + len(hidden), 3),
        "supplied_values": is_implemented * _few(draft.gaps),  # like such a value, a cut body is the reader's to write
        "placeholders": weight * _few(draft.placeholders),
        "local_names": weight * _few(len(draft.local_names), 3),
        "own_attributes": weight * _few(len(set(_OWN_ATTRIBUTE.findall(draft.code)) - _assigned_names(excerpt)), 3),
        "unread_variables": 0,
        "related_lines": 1,
        "class_unseen": False,
        "is_compiled": is_implemented and excerpt.outline.style.is_compiled,
    }


def _assigned_names(excerpt: Excerpt) -> set[str]:
    return {variable.name for place in excerpt.kept for variable in place.assigns}


def of_text(code: str, mark: str, api: str) -> dict[str, float]:
    """Whether the code is about the call, or buries it. `mark` stands in the lines that have the call."""
    lines = [line.strip() for line in code.split("\n") if len(line.strip()) > len("// ...")]
    called = [line.replace(mark, "") for line in lines if mark in line]
    names, plain = set(_NAME.findall(" ".join(called))) - _KEYWORDS, code.replace(mark, "")
    owner = next((part for part in reversed(api.split(".")) if package_and_classes(part)[1]), "")
    return {
        "related_lines": _share([not names.isdisjoint(_NAME.findall(line.replace(mark, ""))) for line in lines]),
        "class_unseen": owner not in plain,
        "forwards_arguments": bool(_FORWARDED.search(plain)),
        "operators": _few(len(_OPERATOR.findall(plain))),
        "has_conditional": bool(_CONDITIONAL.search(plain)),
        "is_named_test": bool(_TEST_NAME.search(plain)),
    }


def _shows_test_helper(draft: Draft) -> bool:
    """Whether the draft has an assertion or a fixture. False if the API that was asked about is one itself."""
    outline = draft.excerpt.outline
    style, call = outline.style, outline.calls[0]
    if style.test_helpers.search(f"{call.target.api}(".encode()):
        return False
    return style.test_helpers.search(draft.code.encode()) is not None


def _is_silent(handler: Block) -> bool:
    return all(place.kind == "other" for place in handler.places)


def _head(statement: form.Statement) -> form.Span:
    """The statement up to its first body."""
    bodies = [clause.body for clause in statement.clauses if clause.body]
    return statement.start, bodies[0][0].start if bodies else statement.end


def _few(count: int, typical: int = 2) -> float:
    """0 for none, 1 for the typical number, and slowly more beyond."""
    return log1p(max(count, 0)) / log1p(typical)


def _share(flags: list[bool]) -> float:
    return sum(flags) / len(flags) if flags else 0
