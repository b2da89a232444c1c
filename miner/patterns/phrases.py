"""Words for one step of a usage, as it stands in an example. They go by the step's role, never by the API."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from apimine.groum import form
from apimine.groum.graph import Node
from apimine.groum.slicer import SUBCLASS, Step, positional_count, short_name
from apimine.patterns.description import overload_of
from apimine.patterns.examples.outline import operator_of


class Phrase(NamedTuple):
    text: str
    topic: str  # a title says one thing on each
    weight: float = 1  # how much it tells a reader
    order: int = 0  # in the code
    exact: str = ""  # the text with the example's own literal, for a pattern that mostly has the same one


_LONGEST_LITERAL = 24
_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight")
_COLLECTING = re.compile(r"add|append|put|push|offer|insert|extend")
_PLACES = {
    "LOOP": "in a loop", "CLOSURE": "in a callback", "WITH": "in a `with` block", "CATCH": "in an exception handler",
    "FINALLY": "in a `finally` block", "SYNCHRONIZED": "in a `synchronized` block",
}  # fmt: skip
_ENDS = {
    "WITH": "in a `with` block", "TRY": "in a `try` with resources", "THROW": "thrown", "ASSERT": "in an assertion",
    "IF": "as a condition", "SWITCH": "in a switch",
}  # fmt: skip
_SOURCES = {
    "<each>": "each item of a collection", "<concat>": "a composed string", "<list>": "a list of values",
    "<dict>": "a dictionary", "<index>": "an item of a collection", "<collect>": "a comprehension",
    "<caught>": "a caught exception", "<part>": "an unpacked value", "CLOSURE": "a callback",
}  # fmt: skip
_CONSUMERS = {
    "<each>": "iterating over the result", "<concat>": "as part of a string", "<part>": "unpacking the result",
    "<store>": "storing the result", "<list>": "as part of a list", "<dict>": "as part of a dictionary",
    "<collect>": "in a comprehension", "<->": "in a subtraction", "<+>": "in a sum", "<array>": "as an array's size",
    "<call>": "calling the result",
}  # fmt: skip
_KINDS = {
    "string": "a fixed string", "character": "a fixed character", "number": "a fixed number",
    "class": "a class literal",
}  # fmt: skip


class Phraser:
    def __init__(self, calls: Sequence[Node], code: str, secrets: Collection[int], is_of_class: bool) -> None:
        self.calls = calls
        self.is_of_class = is_of_class  # so the calls may be of different methods
        self.code = code  # of the example, masked
        self.secrets = secrets

    def phrase(self, step: Step, depth: int, node: Node) -> Phrase | None:
        """None for a step that means little by itself."""
        source = node.source
        if (
            isinstance(source, form.Call)
            and source.receiver
            and source.receiver.start == source.at < source.receiver.end
        ):
            return None  # a variable is called, and its name is the project's
        if isinstance(source, form.Call | form.Access) and step.name == short_name(source):
            step = step._replace(name=self._as_written(step.name))
        if step.relation == "with" and isinstance(source, form.Call):
            found: Phrase | None = Phrase(f"together with {_thing(step.name)}", _member(step.name), 0.3)
        elif step.subject == "call":
            found = self._of_call(step, node)
        elif step.subject == "result":
            found = self._of_result(step, depth, node)
        else:
            found = self._of_input(step, depth, node)
        return found._replace(order=node.index) if found else None

    def _as_written(self, name: str) -> str:
        """`format_html` for `utils.html.format_html`, if the example imports the function itself."""
        steps = _member(name).split(".")
        endings = (".".join(steps[start:]) for start in range(len(steps)))
        return name.replace(_member(name), next((each for each in endings if each in self.code), _member(name)))

    def _of_call(self, step: Step, node: Node) -> Phrase | None:
        call, name = node.source, step.name
        match step.relation:
            case "named" if name == "__init__":
                return Phrase("subclassing", "setting", 2)
            case "named":
                return Phrase("construction" if name == "new" else f"using `{name}`", name, 2)
            case "overload" if self.is_of_class and isinstance(call, form.Call) and call.target.parameters:
                lead = "new " * (call.target.name == "new")
                return Phrase(f"using `{lead}{overload_of(call.target)}`", call.target.name, 2)
            case "takes" | "overload" | "chained" if self.is_of_class:
                return None  # it would not say of which method
            case "takes" if name == "reference":
                return Phrase("as a method reference", "signature")
            case "takes" if name == "unpacked":
                return Phrase("with unpacked arguments", "signature")
            case "serves" if name == SUBCLASS:
                is_construction = node.label.endswith((".new", ".__init__"))
                return Phrase("subclassing" if is_construction else "in a subclass", "setting", 3)
            case "serves":
                return Phrase("in a wrapper of the same name", "setting", 2)
            case "takes" | "overload" if isinstance(call, form.Call) and (positional_count(call) or not call.keywords):
                return Phrase(_signature(call), "signature")
            case "keyword":
                value = next((self._literal(value.source) for role, value in node.inputs if role == name), "")
                return Phrase(f"with `{name}`", name, exact=value and f"with `{name}{value}`")
            case "overrides":
                return Phrase(f"as an anonymous class with `{name}`", "overrides") if name in self.code else None
            case "drives":
                return Phrase(self._loop(node), "loop")
            case "inside" if name in _PLACES:
                return Phrase(_PLACES[name], name.lower())
            case "catches":
                return Phrase(f"catching `{name}`", "catch")
            case "near":
                is_earlier = node.index < self.calls[0].index
                return Phrase(f"{'after' if is_earlier else 'followed by'} `{_member(name)}`", _member(name), 0.5)
            case "chained":
                return Phrase("chained", "chained")
        return None

    def _of_result(self, step: Step, depth: int, node: Node) -> Phrase | None:
        name = step.name
        match step.relation:
            case "compared":
                return self._comparison(node)
            case "decides" if name == "LOOP":
                return Phrase(self._loop(node), "loop")
            case "decides" | "ends in" if name in _ENDS and not depth:
                return Phrase(_ENDS[name], "test" if name == "IF" else name.lower(), 0.7)
            case "cast":
                return Phrase(f"cast to `{name}`", "cast") if name in self.code else None
            case "passed to" if name == "<index>":
                is_indexed = any(maker in self.calls for _, maker in node.inputs[0][1].inputs)
                return Phrase("indexing the result" if is_indexed else "as an index", name) if not depth else None
            case "passed to" | "then" if name.startswith("<"):
                return (
                    Phrase(_CONSUMERS[name], "loop" if name == "<each>" else name)
                    if name in _CONSUMERS and not depth
                    else None
                )
            case "passed to" if name.startswith("new ") and not depth:
                return Phrase(f"passed to {_thing(name)}", _member(name))
            case "passed to" if _COLLECTING.match(name) and _is_in_loop(node):
                return Phrase(f"collecting with `{name}`", "collect")
            case "passed to" if not depth:
                return Phrase(f"passed to `{name}`", _member(name))
            case "then" if (
                not depth and isinstance(node.source, form.Call) and not self.calls[0].label.endswith(".new")
            ):
                return Phrase(f"calling `{name}` on the result", name)
            case "then" | "passed to":
                return _action(node, name, is_earlier=False)
        return None

    def _of_input(self, step: Step, depth: int, node: Node) -> Phrase | None:
        name, lead = step.name, "on" if step.subject == "receiver" else "with"
        if step.relation == "from" and not depth and (keyword := self._keyword_of(node)):
            if isinstance(node.source, form.Call) and not name.startswith("new "):
                return Phrase(f"with `{keyword}` from `{name}`", keyword, 0.9)
            constant = self._literal(node.source) if isinstance(node.source, form.Access) else ""
            return Phrase(f"with `{keyword}{constant}`", keyword, 1.2 if constant else 1)
        match step.relation:
            case "from" if isinstance(node.source, form.Access) and not node.source.target.owner:
                return None  # the field of an unknown object is likely the project's
            case "is" if not self.is_of_class:
                return self._given(lead, name, node)
            case "literal" if not name.partition(" ")[0].endswith("=") and (text := self._literal(node.source)):
                return Phrase(f"with `{text}`", "literal", 0.4 if text.isdigit() else 1)
            case "from" if name == "<array>" and not depth and lead == "with":
                value = node.outputs[0][1]
                is_filled = value.outputs[0][1] in self.calls
                return Phrase(f"{'into' if is_filled else 'with'} {_a(value.label)} buffer", "signature", 3)
            case "from" if name == "<index>" and _is_slice(node.source):
                return None if depth else Phrase(f"{lead} a slice", name)
            case "from" if name in _SOURCES:
                return None if depth else Phrase(f"{lead} {_SOURCES[name]}", "loop" if name == "<each>" else name)
            case "from" if not name.startswith("<"):
                if depth:
                    lead = "starting from" if name.startswith("new ") else "by way of"
                    weight = 0.7 if isinstance(node.source, form.Call) else 0.3
                    return Phrase(f"{lead} {_thing(name)}", _member(name), weight)
                is_call = isinstance(node.source, form.Call) and not name.startswith("new ")
                return Phrase(f"{lead} {f'the result of `{name}`' if is_call else _thing(name)}", _member(name))
            case "first" | "then" | "asked" | "passed to" if not name.startswith("<"):
                found = _action(node, name, is_earlier=node.index < self.calls[0].index)
                return found._replace(weight=1 if lead == "on" and not depth else 0.5)
        return None

    def _keyword_of(self, maker: Node) -> str:
        """Under which the call takes what a node makes."""
        roles = (role for _, value in maker.outputs for role, user in value.outputs if user in self.calls)
        return next((role for role in roles if role.endswith("=")), "")

    def _given(self, lead: str, kind: str, value: Node) -> Phrase | None:
        if any(role.endswith("=") for role, _ in value.outputs):
            return None
        if kind in ("null", "zero") and (text := self._literal(value.source)):
            return Phrase(f"{lead} `{text}`", "literal", 0.4 if text.isdigit() else 1)
        if kind in _KINDS:
            return Phrase(f"{lead} {_KINDS[kind]}", "literal", 0.3)
        return None

    def _loop(self, loop: Node) -> str:
        for test in [maker for _, value in loop.inputs for _, maker in value.inputs]:
            if self._tests_result(test) and (comparison := self._compared(test)):
                operator, value = comparison
                return f"loop until {_value(value)}" if operator == "!=" else f"loop while `{operator} {value}`"
            if isinstance(test.source, form.Call) and test.source.target.name in self.code:
                is_itself = test in self.calls and not self.is_of_class
                return "as a loop's condition" if is_itself else f"loop on `{test.source.target.name}`"
        is_around = any(control is loop for call in self.calls for control, _ in call.controls())
        return "in a loop" if is_around else "leading to a loop"

    def _tests_result(self, test: Node) -> bool:
        return any(maker in self.calls for _, value in test.inputs for _, maker in value.inputs)

    def _comparison(self, test: Node) -> Phrase | None:
        loops = [user for _, value in test.outputs for _, user in value.outputs if user.label == "LOOP"]
        if loops:
            return Phrase(self._loop(loops[0]), "loop")
        if operator_of(test.source) == "instanceof":
            return Phrase("checking the type", "test")
        if operator_of(test.source) == "in":
            return Phrase("in a membership test", "test")
        comparison = self._compared(test)
        if comparison is None:
            return Phrase("in a comparison", "test", 0.7)
        operator, value = comparison
        is_equality = operator in ("==", "!=")
        return Phrase(f"checking for {_value(value)}" if is_equality else f"checking `{operator} {value}`", "test")

    def _compared(self, test: Node) -> tuple[str, str] | None:
        """The operator and literal of `value != -1`."""
        match test.source:
            case form.Operation(operator="==" | "!=" as operator, operands=[left, right]):
                text = self._literal(right) or self._literal(left)
            case form.Operation(operator="<" | "<=" | ">" | ">=" as operator, operands=[_, right]):
                text = self._literal(right)
            case _:
                return None
        return (operator, text) if text else None

    def _literal(self, value: form.Expression | None) -> str:
        """A short literal that the example shows unmasked."""
        match value:
            case form.Constant(text=text) if value.start not in self.secrets:
                is_plain = len(text) <= _LONGEST_LITERAL and text.isprintable() and "`" not in text
                return text if is_plain and text in self.code else ""
            case form.Operation(operator="-", operands=[form.Constant(kind="number", text=text)]):
                return f"-{text}"
            case form.Access(receiver=None) if value.target.name in self.code:
                return self._as_written(short_name(value))
        return ""


def _signature(call: form.Call) -> str:
    types, count = call.target.parameters, positional_count(call)
    if types and len(types) == 1 and count == 1:
        return f"with {_a(types[0])}"
    if types and len(types) == count <= 3:
        return f"with `({', '.join(kind.rpartition('.')[2] for kind in types)})`"
    names = call.target.parameter_names[:count]
    is_telling = not any(name.startswith("_") for name in (call.target.name, *names)) and not any(call.keywords)
    if 0 < len(names) == count <= 3 and types is None and is_telling:
        return f"with only `{names[0]}`" if count == 1 else f"with `({', '.join(names)})`"
    return f"with {_NUMBERS[count] if count < len(_NUMBERS) else count} argument{'s' * (count != 1)}"


def _is_slice(index: form.Expression | None) -> bool:
    key = index.operands[-1] if isinstance(index, form.Operation) else None
    return key is not None and key.type is not None and key.type.name == "builtins.slice"


def _action(node: Node, name: str, *, is_earlier: bool) -> Phrase:
    member = _member(name)
    if isinstance(node.source, form.Access):
        return Phrase(f"{'setting' if node.label == '<store>' else 'reading'} `{member}`", member)
    return Phrase(f"{'after' if is_earlier else 'followed by'} {_thing(name)}", member)


def _is_in_loop(node: Node) -> bool:
    return any(control.label == "LOOP" for control, _ in node.controls())


def _member(name: str) -> str:
    return name.removeprefix("new ")


def _thing(name: str) -> str:
    return f"a new `{_member(name)}`" if name.startswith("new ") else f"`{name}`"


def _a(type_name: str) -> str:
    simple = type_name.rpartition(".")[2]
    return f"{'an' if simple[0] in 'AEIOaeio' else 'a'} `{simple}`"


def _value(text: str) -> str:
    return text if text.isalpha() and len(text) > 3 else f"`{text}`"
