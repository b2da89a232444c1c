"""Words for the steps of a slice."""

import re
from collections.abc import Callable, Sequence

from apimine.groum import form
from apimine.groum.graph import Node
from apimine.languages.naming import package_and_classes
from apimine.usage.names import with_article
from apimine.usage.roles import Role, Step, Subject
from apimine.usage.slices import Slice

_RECEIVER, _ARGUMENT, _RESULT, _SURROUNDINGS = Subject.RECEIVER, Subject.ARGUMENT, Subject.RESULT, Subject.SURROUNDINGS
_LINKS = frozenset({Role.METHOD, Role.POSITION, Role.KEYWORD})  # steps that only lead to the call's own values
_CALLS = frozenset({Role.MADE_BY, Role.CALLED_BEFORE, Role.CALLED_AFTER, Role.PASSED_TO})
_SAME_TOPIC = {"each element": "loop", "catching": "failure"}

# By subject and role. `{}` is the step's name.
_NAMED = {
    (_RECEIVER, Role.MADE_BY): "on the result of `{}`",
    (_RECEIVER, Role.CONSTANT): "on `{}`",
    (_RECEIVER, Role.CALLED_BEFORE): "after `{}`",
    (_RECEIVER, Role.CALLED_AFTER): "followed by `{}`",
    (_ARGUMENT, Role.KEYWORD): "with `{}`",
    (_ARGUMENT, Role.MADE_BY): "with the result of `{}`",
    (_ARGUMENT, Role.CONSTANT): "with `{}`",
    (_ARGUMENT, Role.CALLED_BEFORE): "after `{}`",
    (_ARGUMENT, Role.CALLED_AFTER): "followed by `{}`",
    (_RESULT, Role.CALLED_AFTER): "followed by `{}`",
    (_RESULT, Role.ATTRIBUTE): "reading `.{}`",
    (_RESULT, Role.PASSED_TO): "passed to `{}`",
    (_RESULT, Role.CAST_TO): "cast to `{}`",
    (_SURROUNDINGS, Role.CATCHES): "catching `{}`",
    (_SURROUNDINGS, Role.PASSED_TO): "in a callback for `{}`",
    (_SURROUNDINGS, Role.NEAR_BEFORE): "together with `{}`",
    (_SURROUNDINGS, Role.NEAR_AFTER): "together with `{}`",
}
# By subject, role and name.
_FIXED = {
    (Subject.CALL, Role.REPEATED, ""): "called more than once",
    (Subject.CALL, Role.WRAPS, ""): "delegating from a wrapper",
    (Subject.CALL, Role.ARITY, "reference"): "as a method reference",
    (Subject.CALL, Role.ARITY, "unpacked"): "with unpacked arguments",
    (Subject.CALL, Role.AGAIN, "FINALLY"): "and again in `finally`",
    (_RECEIVER, Role.COMPUTED_BY, "each"): "for each element",
    (_ARGUMENT, Role.COMPUTED_BY, "each"): "for each element",
    (_ARGUMENT, Role.SOURCE, "lambda"): "with a lambda",
    (_ARGUMENT, Role.SOURCE, "reference"): "with a method reference",
    (_RESULT, Role.STORED, "field"): "kept in a field",
    (_RESULT, Role.ENDS_IN, "WITH"): "as a context manager",
    (_RESULT, Role.ENDS_IN, "TRY"): "in try-with-resources",
    (_SURROUNDINGS, Role.INSIDE, "LOOP"): "in a loop",
    (_SURROUNDINGS, Role.INSIDE, "LOOP header"): "in a loop's head",
    (_SURROUNDINGS, Role.INSIDE, "CATCH"): "in an exception handler",
    (_SURROUNDINGS, Role.INSIDE, "FINALLY"): "in `finally`",
    (_SURROUNDINGS, Role.INSIDE, "SYNCHRONIZED"): "while holding a lock",
    (_SURROUNDINGS, Role.CATCHES, "*"): "handling failure",
    (_SURROUNDINGS, Role.FINALLY, ""): "cleaning up in `finally`",
}
_HEADS = {
    "IF": "after checking `{}`",
    "LOOP": "in a loop on `{}`",
    "EACH": "for each of `{}`",
    "WITH": "inside `{}`",
}
_OPERATIONS = {
    "each": "looping over the result",
    "part": "unpacking the result",
    "concat": "building a string",
    "collect": "in a comprehension",
}


def joined(phrases: Sequence[str]) -> str:
    """The first phrase, and the next one that says something else."""

    def topic(phrase: str) -> str:
        found = re.search(r"loop|each element|catching|failure|\w+=?`", phrase)
        return _SAME_TOPIC.get(found[0], found[0]) if found else phrase

    if not phrases:
        return ""
    first = phrases[0]
    second = next((phrase for phrase in phrases if topic(phrase) != topic(first)), "")
    lead, _, name = second.partition("`")
    if name and first.startswith(f"{lead}`") and first.endswith("`"):
        return f"{first} and `{name}"
    return f"{first}, {second}" if second and not second.startswith("together") else first


def phrase_of(sliced: Slice, position: int) -> str:
    """Empty if the step says too little, or is too far from the call for the words to be true."""
    phrase, step = _phrase(sliced, position), sliced.steps[position]
    if step.subject is _RESULT and not isinstance(sliced.nodes[sliced.path(position)[0]].source, form.Call):
        return phrase.replace("the result", "it").replace("followed by", "calling its")  # a constant has no result
    return phrase


def _phrase(sliced: Slice, position: int) -> str:
    step, node = sliced.steps[position], sliced.nodes[position]
    above = [sliced.steps[each] for each in sliced.path(position)[:-1]]
    is_direct = all(each.role in _LINKS for each in above) or step.subject is _SURROUNDINGS
    if special := _SPECIAL.get(step.role):
        return special(step, node, above)
    if step[:3] in _FIXED:
        return _FIXED[step[:3]] if is_direct else ""
    if step.role is Role.MADE_BY and isinstance(node.source, form.Access):
        return ""
    if step.is_local or not step.name or (node.label == sliced.nodes[0].label and step.role in _CALLS):
        return ""
    if isinstance(node.source, form.Call) and node.source.is_reference and step.role is Role.MADE_BY:
        return "with a method reference"
    if not is_direct:
        return f"together with `{step.name}`" if step.role in _CALLS else ""
    phrase = _NAMED.get(step[:2], "").format(step.name)
    is_clean_up = step.role in (Role.CALLED_AFTER, Role.PASSED_TO) and node.within and node.within.label == "FINALLY"
    return f"{phrase} in `finally`" if phrase and is_clean_up else phrase


def _argument(step: Step, node: Node, _: Sequence[Step]) -> str:
    """The parameter by its class or its name, unless the example passes nothing much there."""
    call = node.source
    if step.subject is not _ARGUMENT or not isinstance(call, form.Call) or int(step.name) > len(call.arguments):
        return ""
    given, at = call.arguments[int(step.name) - 1], slice(int(step.name) - 1, int(step.name))
    if isinstance(given, form.Constant) and given.kind == "null":
        return ""
    types = [name.rpartition(".")[2] for name in (call.target.parameters or ())[at]]
    names = [name for name in call.target.parameter_names[at] if len(name) > 3 and name.replace("_", "").isalpha()]
    return next((_with_a(name) for name in types if _is_telling(name)), f"with `{names[0]}`" if names else "")


def _type(step: Step, _: Node, above: Sequence[Step]) -> str:
    is_argument = step.subject is _ARGUMENT and len(above) == 2 and not step.is_local
    return _with_a(step.name) if is_argument and _is_telling(step.name) else ""


def _is_telling(type: str) -> bool:
    """Whether a type is worth naming in a title, as an array or a class is, but no primitive, `Object` or `String`."""
    return type.endswith("[]") or (bool(package_and_classes(type)[1]) and type not in ("Object", "String"))


def _with_a(type: str) -> str:
    return f"with {with_article(f'`{type}`')}"


def _test(step: Step, node: Node, above: Sequence[Step]) -> str:
    """A call in the head of a statement around the API's."""
    holders = [each.name.partition(" ")[0] for each in above if each.role is Role.INSIDE]
    if step.is_local or not holders or not isinstance(node.source, form.Call):
        return ""
    is_each = any(each.role is Role.TESTS and each.name == "each" for each in above)
    return _HEADS.get("EACH" if is_each else holders[-1], "").format(step.name)


def _decision(step: Step, node: Node, above: Sequence[Step]) -> str:
    links = [each for each in above if each.role not in _LINKS]
    if step.subject is not _RESULT or any(each.role is not Role.COMPARED and each.name != "each" for each in links):
        return ""
    if any(each.name == "each" for each in links):
        return "looping over the result"
    return {"LOOP": "as a loop's condition", "SWITCH": "in a switch"}.get(
        step.name, "checking the result" if links else "as a condition"
    )


def _operand(step: Step, node: Node, above: Sequence[Step]) -> str:
    if step.subject is not _RESULT or any(each.role not in _LINKS for each in above):
        return ""
    if step.name == "index":
        makers = [maker.source for _, value in node.inputs[:1] for _, maker in value.inputs]
        is_indexed = any(isinstance(maker, form.Use) and maker.target.name == above[0].name for maker in makers)
        if node.label == "<store>":
            return "setting an item of the result" if is_indexed else ""
        return "indexing the result" if is_indexed else "as an index"
    return _OPERATIONS.get(step.name, "")


_SPECIAL: dict[Role, Callable[[Step, Node, Sequence[Step]], str]] = {
    Role.POSITION: _argument,
    Role.TYPE: _type,
    Role.TESTS: _test,
    Role.DECIDES: _decision,
    Role.OPERAND_OF: _operand,
}
