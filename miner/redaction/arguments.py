"""Judges the arguments of a call, or the entries of a list or dictionary, by their names and their neighbours."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Node

from apimine.redaction import names, shapes
from apimine.redaction.names import Suspicion, suspicion_of
from apimine.redaction.syntax import NUMBERS, STRINGS, Call, Source

# By the end of a call's name, where its key or password stands.
_KEY_POSITIONS = {
    re.compile(
        r"(?i)(?:\b(?:(?-i:AES)|aesgcm|des3?|blowfish|arc4|hmac|fernet|totp)(?:\.new)?|hmac_?(?:sha)?\d+|keyspec|keyfor"
        r"|hashpw|checkpw|password_hash|(?:pwd|passw|crypt)\w*(?:\(\))?\.(?:encode|hash|matches|verify)"
        r"|URLSafe\w*Serializer|Encryptors\.\w+)$"
    ): 0,
    re.compile(r"(?i)(?:jwt\.(?:en|de)code|signWith|pbkdf2_hmac|(?:store|ks)\.(?:load|store|getKey)|\bbasic)$"): 1,
}
_CIPHER = re.compile(
    r"(?i)crypt|hmac|cipher|fernet|keyspec|jwt|\bsign|unlock|hashpw|checkpw|serializer|base64|b64|encodeToString"
)
_LOCKED_FILE = re.compile(r"\.(?:kdbx|p12|pfx|jks|keystore|pem|key|pdf|zip|7z|rar)$")
_TYPES_IN = re.compile(r"(?i)send_?keys|send_?line|send|type|fill|write|println|communicate|orElse|setText")
_KEYED = re.compile(r"set|put|add|get|with|header|fill|type")
_LOOKUP = re.compile(
    r"(?i)_*(?:get(?!Bytes)|read|pop|load|find|lookup|input|prompt|ask|open|show|fetch|env$|config$|require)"
)
_WITH_DEFAULT = re.compile(r"get|getenv|get\w*Property|getOrDefault|getString|pop|setdefault|getattr|env|config")
# Calls whose result is their receiver or first argument in another form.
_CONVERSION = re.compile(
    r"(?i)[de][en]code|crypt|byte|chars|chararray|string(?:builder|buffer)?$|str$|valueOf|hex|64|trim|strip|digest"
    r"|hash|md5|sha\d|wrap|spec$|quote|escape|dedent|^(?:of\w*|(?:as)?list|tuple|join|format\w*|append|orElse)$"
)
_CONNECTION = re.compile(r"^connect (?:to|with)|conn(?:ect(?:ion|or)?)?(?: db| factory)?$")
_USER_AND_PASSWORD = re.compile(r"[\w.@-]{2,100}:[^\s/]{4,}")


class Entry(NamedTuple):
    """An argument, with what tells its purpose."""

    value: Node
    label: str  # its keyword, or the name of its parameter or key
    name: str  # of the variable that is passed
    text: str  # of the string that is passed

    @property
    def is_user(self) -> bool:
        return names.is_user_name(self.label) or names.is_user_name(self.name) or shapes.is_user(self.text)

    @property
    def is_host(self) -> bool:
        return names.is_host_name(self.label) or names.is_host_name(self.name) or shapes.is_host(self.text)

    @property
    def is_public(self) -> bool:
        return names.is_public_name(self.label) or names.is_public_name(self.name)


def entry(source: Source, value: Node, label: str) -> Entry:
    return Entry(value, label, "" if value.type in STRINGS else source.name_of(value), source.content(value))


def of_call(source: Source, call: Call, parameters: Sequence[str]) -> list[Entry]:
    """Labelled by their keywords, or by those names of parameters that tell something."""
    entries = []
    for position, (value, keyword) in enumerate(call.arguments):
        declared = "".join(parameters[position : position + 1])
        is_telling = suspicion_of(declared) or names.is_public_name(declared)
        entries.append(entry(source, value, keyword or (declared if is_telling else "")))
    return after_keys(source, entries, call.name)


def after_keys(source: Source, entries: Sequence[Entry], called: str) -> list[Entry]:
    """Labels each value that follows its key: `put("password", value)`, `Map.of("user", name, "password", value)`."""
    found = list(entries)
    if _LOOKUP.match(called) and not _WITH_DEFAULT.fullmatch(called):
        return found
    stores = called.startswith(("set", "put"))
    for position, (key, item) in enumerate(pairwise(entries), 1):
        name = ""
        if key.label.lower() in ("name", "key") and item.label.lower() == "value":
            name = key.text
        elif item.label in ("default", "fallback", "defaultValue"):  # of the option or setting that the call names
            name = max([source.name_of(first.value) for first in entries[: min(position, 2)]], key=suspicion_of)
        elif (key.text or key.name.isupper()) and (position % 2 or _KEYED.search(called)):
            # In `add("password", "must not be empty")` and `get("password", "db.password")` no value follows.
            is_other_key = suspicion_of(item.text) and shapes.threshold(item.text) == Suspicion.SURE
            if not item.label and (stores or not (item.text.count(" ") > 1 or is_other_key)):
                name = source.name_of(key.value)
        if suspicion_of(name) or (stores and names.is_public_name(name)):
            found[position] = item._replace(label=name)
    return found


def by_neighbours(entries: Sequence[Entry], called: str) -> Iterator[tuple[Entry, Suspicion]]:
    """Beside a user or a host, or in a call that connects, a word that looks like a password is one.

    Even a plain word is, if it stands where custom puts the password.
    """
    connects, logs_in = names.connects(called), names.logs_in(called)
    if _LOOKUP.match(called) and not connects:
        return
    has_user = any(item.is_user for item in entries)
    is_hinted = any(item.is_host or names.mentions_password(item.text[:300]) for item in entries)
    if connects or logs_in or has_user or is_hinted:
        yield from ((item, Suspicion.DOUBTFUL) for item in entries if not item.is_public)
        is_sure = (has_user or is_hinted) and (logs_in or _CONNECTION.search(names.words(called)))
        for item in _customary_passwords(entries, called) if entries else ():
            if not item.is_public and not item.label:
                yield item, Suspicion.SURE if is_sure else Suspicion.LIKELY


def _customary_passwords(entries: Sequence[Entry], called: str) -> Sequence[Entry]:
    """By custom the password follows the user, who follows the host and the port."""
    connects, logs_in = names.connects(called), names.logs_in(called)
    rest = [item for item in entries if not (item.is_host or item.value.type in NUMBERS or "port" in item.name.lower())]
    has_host = any(item.is_host for item in entries)
    user = next((position for position, item in enumerate(rest) if item.is_user), None)
    if not called:  # in a list, only a row such as `("admin", "sunflower")`
        is_row = len(rest) == 2 and rest[0].is_user and re.search("@|admin|root", rest[0].text) and not rest[1].is_user
        return rest[1:] if is_row and re.fullmatch(r"[a-z][A-Za-z]{7,}", rest[1].text) else []
    if user is not None and (connects or logs_in or has_host or rest[user].text):
        return [item for item in rest[user + 1 : user + 3] if not (item.is_user and "@" in item.text)][:1]
    if logs_in:
        return rest[1:3] or [item for item in rest if item.value.type == "list_splat"]
    opens = called[0].isupper() or entries[0].text.startswith("jdbc:")
    if entries[0].is_host and connects and called[0].isupper() and len(rest) == 1:
        return rest  # a service without users, such as Redis
    if entries[0].is_host and (connects or (opens and all(item.text.isalnum() for item in rest[:2]))):
        return rest[1:2]
    if _CONNECTION.search(names.words(called)):
        return rest[1:2] if has_host else rest[1:3] if rest and rest[0].text else rest[2:3]
    return []


def by_purpose(source: Source, call: Call, entries: Sequence[Entry]) -> Iterator[tuple[Entry, Suspicion]]:
    """The arguments that no name gives away, but what the call does."""
    unnamed = [item for item in entries if not item.is_public]
    if not unnamed:
        return
    receiver = source.text[max(call.receiver.start_byte, call.at - 150) : call.at] if call.receiver else ""
    api = receiver[-30:] + call.name
    if _CIPHER.search(api) or names.logs_in(api):
        for item in unnamed:
            text = source.content(source.call(item.value).receiver or item.value)  # also of `"text".getBytes()`
            is_sure = item.label == "key" or _USER_AND_PASSWORD.fullmatch(text)
            yield item, Suspicion.SURE if is_sure else Suspicion.DOUBTFUL
    for ending, position in _KEY_POSITIONS.items():
        if ending.search(api):
            yield from ((item, Suspicion.SURE) for item in entries[position : position + 1] if not item.is_public)
    if names.protects(call.name) and not call.name.startswith(("get", "set", "is")):
        is_data = len(entries) == 1 and call.name.lower().startswith("encrypt") and "writer" not in receiver
        yield unnamed[-1], Suspicion.DOUBTFUL if is_data else Suspicion.LIKELY
    if re.match(r"[A-Z]|load", call.name) and any(_LOCKED_FILE.search(item.text) for item in entries[:-1]):
        yield from ((item, Suspicion.LIKELY) for item in entries[1:3] if not item.label)
    # Java's libraries take a password as an array of characters. Other text comes with an offset or a length.
    if len(entries) > 1 and not any(item.value.type in NUMBERS for item in entries):
        yield from ((item, Suspicion.LIKELY) for item in unnamed if item.name == "toCharArray")
    if _TYPES_IN.fullmatch(call.name) and _asks_for_password(source, call, receiver):
        yield unnamed[-1], Suspicion.LIKELY
    if suspicion_of(call.name) and not _LOOKUP.match(call.name):
        yield from ((item, Suspicion.DOUBTFUL) for item in unnamed)
        takes_one = len(entries) == 1 and not re.match(r"(?:is|has|add|create|make|generate) ", names.words(call.name))
        if takes_one or call.name.startswith(("set", "with")):
            yield unnamed[-1], suspicion_of(call.name)


def _asks_for_password(source: Source, call: Call, receiver: str) -> bool:
    """Whether the field that is typed into, or the prompt that the line before waited for, is for a password."""
    lines = source.text[max(call.at - 200, 0) : call.at].split("\n")
    prompt = "".join(line for line in lines[-2:-1] if re.search(r"expect|until|= *\S*find", line))
    is_caption = receiver.lower().endswith(("label.", "box.", "button."))
    return not is_caption and bool(re.search(r"(?i)assw|\bpass\b|passphrase|pwd|secret", receiver + prompt))


def into_result(call: Call, entries: Sequence[Entry]) -> Iterator[tuple[Node, Suspicion]]:
    """The receiver and the arguments, each with the most that the use of the call's result can say about it."""
    converts = _CONVERSION.search(call.name)
    if call.receiver and converts and not call.name.startswith("format"):
        yield call.receiver, Suspicion.SURE
    elif call.receiver:
        is_any_entry = call.name == "get" and entries and entries[0].name
        yield call.receiver, Suspicion.LIKELY if is_any_entry else Suspicion.DOUBTFUL
    is_unary = sum(not argument.keyword for argument in call.arguments) == 1
    for position, item in enumerate(entries):
        if _LOOKUP.match(call.name):  # the key is not the value, but the default is
            is_default = position == len(entries) - 1 and _WITH_DEFAULT.fullmatch(call.name)
            is_key = shapes.threshold(item.text) == Suspicion.SURE and " " not in item.text
            if position:
                yield item.value, Suspicion.SURE if is_default and not is_key else Suspicion.DOUBTFUL
        elif item.label:
            is_entry = call.name == "dict" and not item.is_public
            yield item.value, Suspicion.LIKELY if is_entry else Suspicion.DOUBTFUL
        elif converts and (position == 0 or call.name in ("of", "asList", "format")):
            is_format = call.name == "format" and re.search("[%{]", item.text)
            yield item.value, Suspicion.DOUBTFUL if is_format else Suspicion.SURE
        else:
            yield item.value, Suspicion.LIKELY if is_unary else Suspicion.DOUBTFUL
