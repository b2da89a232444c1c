"""Finds the literals that flow to where a password, token or key belongs."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple, TypeGuard

from apimine.groum import form
from apimine.redaction.commands import password_words
from apimine.redaction.text import (
    Suspicion,
    content,
    is_secret,
    is_secret_name,
    names_a_setting,
    suspicion_between,
    suspicion_of,
)

_LOGIN = re.compile(r"(?i)log[io]n|sign_?in|auth|credential|password|simple_bind|create_?(?:super)?user")
_CONNECT = re.compile(r"(?i)connect|(?:get|create|new).{0,20}connection")
# Calls whose result is their receiver or first argument in another form.
_CONVERSION = re.compile(
    r"(?i)[de][en]code|crypt|bytes|char|string$|^str$|valueOf|hex|64|trim|strip|digest|hash|md5|sha\d|wrap|spec|format"
    r"|password|secret|credential"
)
_WITH_DEFAULT = ("get", "getenv", "getProperty", "getOrDefault", "getString", "pop")
_CIPHER = re.compile(r"(?i)secret|crypt|hmac|cipher|fernet|keyspec|jwt")
# By the end of a call's name, where its key stands if no declaration says so.
_KEY_POSITIONS = {
    re.compile(r"(?i)(?:\b(?:aes|des3?|blowfish|arc4|hmac)(?:\.new)?|\bfernet(?:\.new)?|hmac_?(?:sha)?\d+)$"): 0,
    re.compile(r"(?i)(?:jwt\.(?:en|de)code|signWith)$"): 1,
}
_BASE64 = re.compile(r"(?i)b64encode|encodeToString|encodeBase64")
_ENTERS = ("orElse", "send_keys", "sendKeys")  # calls whose receiver says what the argument is
_LOOKUP = re.compile(r"get(?!Bytes)|read|pop|load|find|lookup|input|prompt|ask|open|show")
_SETTER = re.compile(r"set|put")
_KEYED = re.compile(r"set|put|add|get|with")
_FIELD = re.compile(r"%(?:(?P<number>\d)\$)?[-\d.]{0,6}[a-mo-z]|\{(?P<index>\d?)(?:[:!][^{}]{0,20})?\}")
_COMPARISON = re.compile(r"equals|contentEquals|compare_digest|assertEqual")


class _Holder(NamedTuple):
    """An expression whose value is a secret, or may be one."""

    expression: form.Expression
    suspicion: Suspicion = Suspicion.SURE
    is_named: bool = False  # as opposed to a guess from its position, where a number may be a port or a timeout


def parts(expression: form.Expression) -> Sequence[form.Expression]:
    if isinstance(expression, form.Closure):
        return _outermost(expression.body)
    return _outermost([expression.statement]) if isinstance(expression, form.Inline) else form.children(expression)


def _outermost(body: Sequence[form.Statement]) -> list[form.Expression]:
    statements = list(body)
    for statement in statements:
        statements += [inner for clause in statement.clauses for inner in clause.body]
    return [expression for statement in statements for expression in form.own_expressions(statement)]


def walk(expressions: Sequence[form.Expression]) -> list[form.Expression]:
    found = list(expressions)
    for expression in found:
        found += parts(expression)
    return found


def operator_of(expression: form.Expression) -> str:
    return expression.operator if isinstance(expression, form.Operation) else ""


def secret_constants(body: Sequence[form.Statement]) -> set[form.Constant]:
    expressions = walk(_outermost(body))
    variables = [each.variable for each in expressions if isinstance(each, form.Read)]
    initials = {variable: variable.initial for variable in variables if variable.initial}
    assigned: dict[form.Variable, list[form.Expression | None]] = {}
    for each in expressions:
        if isinstance(each, form.Assign):
            for target in walk([each.target]) if operator_of(each.target) == "list" else [each.target]:
                if isinstance(target, form.Read):
                    assigned.setdefault(target.variable, []).append(each.value)
    expressions += walk(list(initials.values()))
    if not any(isinstance(each, form.Constant) and each.kind in ("string", "number") for each in expressions):
        return set()
    holders = [holder for variable, value in initials.items() for holder in _given_to(variable.name, value)]
    compounds = [expression for expression in expressions if not isinstance(expression, (form.Read, form.Constant))]
    holders += [holder for expression in compounds for holder in _secret_parts(expression)]
    holders += _appended(expressions)
    found: set[form.Constant] = set()
    seen: set[tuple[form.Expression | form.Variable, Suspicion]] = set()
    while holders:
        expression, suspicion, is_named = holders.pop()
        key = expression.variable if isinstance(expression, form.Read) else expression, suspicion
        if is_named and suspicion >= Suspicion.LIKELY and _is_long_number(expression):
            found.add(expression)
        if key in seen or not suspicion:
            continue
        seen.add(key)
        if isinstance(expression, form.Constant):
            if expression.kind == "string" and is_secret(expression.text, suspicion):
                found.add(expression)
        elif suspicion == Suspicion.SURE and operator_of(expression) == "list":  # the bytes or characters of a key
            found.update(
                part for part in walk([expression]) if isinstance(part, form.Constant) and part.kind == "number"
            )
        carriers = _carriers(expression, assigned)
        is_template = operator_of(expression) in ("concat", "+") and not all(map(_is_literal, carriers))
        holders += [_Holder(part, _in_template(part, suspicion) if is_template else suspicion) for part in carriers]
    return found


def _in_template(part: form.Expression, suspicion: Suspicion) -> Suspicion:
    """The fixed text around a variable part, as in `"Basic " + encoded`, is seldom the secret, unless it is a word."""
    if not _is_literal(part):
        return suspicion
    return min(suspicion, Suspicion.LIKELY if _text_of(part).isalnum() else Suspicion.DOUBTFUL)


def _is_literal(expression: form.Expression) -> bool:
    return isinstance(expression, form.Constant)


def _is_long_number(expression: form.Expression) -> TypeGuard[form.Constant]:
    return isinstance(expression, form.Constant) and bool(re.fullmatch(r"\d{4,}[lL]?", expression.text))


def _text_of(expression: form.Expression) -> str:
    return content(expression.text) if isinstance(expression, form.Constant) else ""


def _given_to(name: str, value: form.Expression) -> Iterator[_Holder]:
    suspicion = suspicion_of(name)
    if suspicion and not (isinstance(value, form.Constant) and names_a_setting(name, value.text)):
        yield _Holder(value, suspicion, is_named=True)


def _name_of(expression: form.Expression) -> str:
    """What a value is called, or what a literal key says."""
    match expression:
        case form.Read(variable=variable):
            return variable.name
        case form.Call(arguments=[form.Constant() as key, *_]) | form.Operation(operator="index", operands=[_, key]):
            return _name_of(key)
        case form.Access(target=target) | form.Call(target=target):
            return target.name
        case form.Constant(kind="string", text=text) if not re.search(r"[ %{/]", text):
            return content(text)
    return ""


def _secret_parts(expression: form.Expression) -> Iterator[_Holder]:
    match expression:
        case form.Call(target=target, receiver=receiver, arguments=arguments):
            if target.name in ("format", "formatted") and arguments:
                template, *rest = [receiver, *arguments] if receiver and _is_literal(receiver) else arguments
                yield from _formatted(template, rest)
            if arguments:
                yield from _on_command_line(arguments)
                yield from _secret_arguments(expression)
                yield from _by_purpose(expression)
        case form.Assign(target=form.Operation(operator="list", operands=names), value=form.Operation() as values):
            for name, value in zip(names, values.operands, strict=False):
                yield from _given_to(_name_of(name), value)
        case form.Assign(target=target, value=value) if value is not None:
            yield from _given_to(_name_of(target), value)
        case form.Operation(operator="dict", operands=operands):
            for key, value in zip(operands[::2], operands[1::2], strict=False):
                yield from _given_to(_name_of(key), value)
        case form.Operation(operator="list", operands=[form.Constant() as key, value]):
            if not (_is_literal(value) and is_secret_name(_name_of(value))):
                yield from _given_to(_name_of(key), value)
        case form.Operation(operator="list", operands=operands):
            yield from _on_command_line(operands)
        case form.Operation(operator="==" | "!=", operands=operands):
            yield from _compared(operands)
        case form.Operation(operator="concat" | "+", operands=operands):
            yield from _joined(operands)
            if len(operands) == 2:  # also how `template % values` is lowered
                template, filling = operands
                yield from _formatted(template, parts(filling) if operator_of(filling) == "list" else [filling])


def _joined(pieces: Sequence[form.Expression]) -> Iterator[_Holder]:
    texts = [*map(_text_of, pieces), ""]
    for before, piece, after in zip(texts, pieces[1:], texts[2:], strict=False):
        yield _Holder(piece, suspicion_between(before, after))


def _appended(expressions: Sequence[form.Expression]) -> Iterator[_Holder]:
    """The calls of `append` join their arguments, whether they are chained or not."""
    calls = [call for call in expressions if isinstance(call, form.Call) and call.target.name == "append"]
    return _joined([piece for call in sorted(calls, key=lambda call: call.at) for piece in call.arguments[:1]])


def _formatted(template: form.Expression, values: Sequence[form.Expression]) -> Iterator[_Holder]:
    text = _text_of(template)
    for position, field in enumerate(_FIELD.finditer(text)):
        at = int(field["number"]) - 1 if field["number"] else int(field["index"] or position)
        before, after = text[max(field.start() - 150, 0) : field.start()], text[field.end() : field.end() + 1]
        yield from (_Holder(value, suspicion_between(before, after)) for value in values[at : at + 1])


def _on_command_line(arguments: Sequence[form.Expression]) -> Iterator[_Holder]:
    words = [_word(argument) for argument in arguments] if len(arguments) > 2 else []
    # Options that come first are being declared, as in `add_argument("-u", "--user", "-p", "pass")`.
    if words and not words[0].startswith("-"):
        for position, kept in password_words(words):
            argument = arguments[position]
            is_joined = kept and operator_of(argument) in ("concat", "+")
            yield _Holder(parts(argument)[-1] if is_joined else argument)


def _word(argument: form.Expression) -> str:
    pieces = parts(argument) if operator_of(argument) in ("concat", "+") else [argument]
    return "".join(_text_of(piece) or "value" for piece in pieces)


def _compared(operands: Sequence[form.Expression]) -> Iterator[_Holder]:
    for one, other in pairwise([*operands[-2:], *operands[-2:-1]]):
        if not isinstance(one, form.Constant):
            yield from _given_to(_name_of(one), other)


def _secret_arguments(call: form.Call) -> Iterator[_Holder]:
    target, arguments = call.target, call.arguments
    name = target.owner.rpartition(".")[2] if target.name == "new" else target.name
    for position, argument in enumerate(arguments):
        keyword = call.keywords[position] if call.keywords else ""
        parameter = keyword or "".join(target.parameter_names[position : position + 1])
        if keyword in ("default", "fallback") and position:  # of the option or setting that the call names
            yield from (holder for key in arguments[:2] for holder in _given_to(_name_of(key), argument))
        elif parameter == "cookies" and operator_of(argument) == "dict":
            yield from (_Holder(value, Suspicion.LIKELY) for value in parts(argument)[1::2])
        elif parameter != "key":
            yield from _given_to(parameter, argument)
        elif _CIPHER.search(target.api):
            yield _Holder(argument)
        # A value follows its key: `put("password", value)`, `Map.of("user", name, "password", value)`.
        key = arguments[position - 1] if position and not keyword else None
        is_key = isinstance(key, form.Constant) or (key is not None and _name_of(key).isupper())
        is_sentence = isinstance(argument, form.Constant) and argument.text.count(" ") > 1 and not _SETTER.match(name)
        if key and is_key and not is_sentence and (position % 2 or _KEYED.match(name)):
            yield from _given_to(_name_of(key), argument)
    purpose = _purpose(name)
    if purpose is _COMPARISON:
        yield from _compared(form.children(call))
    elif purpose is _CONNECT:
        # Without the declaration, go by the custom that a password comes after the address and the user.
        is_guessed = not target.parameter_names and not any(call.keywords)
        yield from map(_Holder, arguments[2:4] if is_guessed else ())
    elif purpose is _LOOKUP:
        return
    elif len(arguments) == 1 or (arguments and not target.parameter_names and is_secret_name(name)):
        yield from _given_to(name, arguments[0 if _CIPHER.search(name) else -1])
    elif purpose is _LOGIN and arguments and not target.parameter_names and not any(call.keywords):
        yield from map(_Holder, arguments[min(2, len(arguments) - 1) :])


@lru_cache(maxsize=4096)
def _purpose(name: str) -> re.Pattern[str] | None:
    """The pattern that a called name fits."""
    found = _COMPARISON.match(name) or _CONNECT.fullmatch(name) or _LOOKUP.match(name) or _LOGIN.search(name)
    return found.re if found else None


@lru_cache(maxsize=4096)
def _key_positions(api: str) -> list[int]:
    return [at for ending, at in _KEY_POSITIONS.items() if ending.search(api)]


def _by_purpose(call: form.Call) -> Iterator[_Holder]:
    """The arguments that no name gives away, but what the call does."""
    target, arguments = call.target, call.arguments
    if not target.parameter_names and not any(call.keywords[:1]):
        api = target.api if target.owner or not call.receiver else f"{_name_of(call.receiver)}.{target.name}"
        for at in _key_positions(api):
            yield from map(_Holder, arguments[at : at + 1])
    if _BASE64.search(target.name):
        for part in (arguments[0], *parts(arguments[0])[:1]):
            if re.fullmatch(r"[\w.@-]{1,100}:[^\s/]+", _text_of(part)):  # a user and a password
                yield _Holder(part)
    if target.name in _ENTERS and call.receiver:
        for part in (call.receiver, *parts(call.receiver)[-1:]):
            yield from _given_to(_name_of(part), arguments[0])


def _carriers(
    expression: form.Expression, assignments: dict[form.Variable, list[form.Expression | None]]
) -> Sequence[form.Expression]:
    """Where the value of an expression comes from. The key in `settings.get("password")` is not its value."""
    match expression:
        case form.Read(variable=variable):
            assigned = assignments.get(variable, [])
            return [value for value in (*assigned, variable.initial) if value is not None]
        case form.Operation(operator="index" | "array" | "dict") | form.Access():
            return ()
        case form.Conditional(then=then, otherwise=otherwise):
            return then, otherwise
        case form.Call(target=target, arguments=arguments) if target.name in _WITH_DEFAULT:
            return arguments[1:2]
        case form.Call(target=target, receiver=receiver, arguments=arguments):
            if _LOOKUP.match(target.name) or not _CONVERSION.search(
                target.owner if target.name == "new" else target.name
            ):
                return ()
            return [*filter(None, [receiver]), *(arguments if target.name == "format" else arguments[:1])]
    return parts(expression)
