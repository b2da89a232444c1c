"""Masks what gives itself away in a piece of text: passwords, tokens, keys and home folders.

Every repetition that can fail to match is bounded, so that no text makes a pattern slow.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from enum import IntEnum
from functools import cache, lru_cache
from itertools import pairwise

from apimine.groum.form import Constant
from apimine.languages.style import Text
from apimine.redaction.commands import password_words

MASK = "****"

_KEY_OWNERS = (
    "api|access|private|secret|app|auth|account|client|consumer|licen[sc]e|encryption|crypto|signing|master|session"
    "|subscription|shared|aes|des|hmac|jwt"
)
_OWNED_KEY = rf"(?:{_KEY_OWNERS}|bearer|refresh|oauth|bot)[-_ ]?(?:key|token)"
_CLEAR = rf"[a-z]{{0,20}}(?:pass(?:word|wd|wort|phrase|code)|secret|(?:api|access)key)s?|{_OWNED_KEY}"
_SURE = rf"{_CLEAR}|pass|pw|[a-z]{{0,20}}pwd|pswd?|cred(?:ential)?s?|auth|authorization|senha|(?:db|key|store|user)pass"
# Parsers have tokens and methods have signatures, so under these names only what looks like a secret is one.
_DOUBTFUL = r"tokens?|cookie|signature|sig|j?session(?:id)?|key"
_SUFFIXES = r"(?: (?:\d+|key|value|str|string|bytes|chars|text|hash|hex|base64|id|spec|header)){0,3}$"
_SURE_NAME = re.compile(rf"(?:^| )(?:{_SURE}){_SUFFIXES}")
_SECRET_INSIDE = re.compile(rf"(?:^| )(?:{_CLEAR}|pwd|pass(?= (?:prod|dev|test|for))) ")
_ABOUT_A_SECRET = re.compile(
    r"\b(?:file|filename|path|dir|url|uri|endpoint|label|prompt|title|hint|help|message|msg|error|length|len|size|min"
    r"|max|name|field|column|col|table|param|parameter|attr|attribute|prop|property|option|env|var|type|class|format"
    r"|pattern|regex|policy|algorithm|alg|encoding|encoder|scheme|mode|method|prefix|suffix|page|view|template|sql"
    r"|query|factory|provider|manager|callback|reset|required|expired?|changed?)s?\b"
)
_PARSED = (
    r"(?:next|last|first|prev|previous|cur|current|start|end|stop|open|close|expected|special|is|has|add|[be]os|pad)"
)
_LIKELY_NAME = re.compile(rf"(?:^| )(?:(?!{_PARSED} )\w+ token|pin(?: code)?|otp|j?sessionid)(?: \d+)?$")
_DOUBTFUL_NAME = re.compile(rf"(?:^| )(?:{_DOUBTFUL}){_SUFFIXES}")
_QUOTED = re.compile(r"""(?s)([A-Za-z]{0,2}(\"\"\"|'''|"|'))(.*)\2""")
_HARMLESS = re.compile(
    r"(?i)true|false|yes|no|none|null|utf-?\d\d?\w{0,2}|iso-?8859.{1,3}|(?:us-)?ascii|latin-?1|(?:basic|bearer|token) ?"
    r"|get|post|put|(?:text|application)/[\w.+-]{1,40}"
    r"|(?:aes|des|desede|rsa|dsa|blowfish|rc[24]|md5|sha-?\d{0,3}|hmac\w{3,6}|pbkdf2\w{0,20})(?:/\w{1,20}){0,2}"
)
_FORMAT_FIELD = re.compile(r"%(?:\(\w{1,40}\))?[sdr]|\$?\{[\w.:!]{0,60}\}|\\[nrt]|[\s:=,;@/&*?{}.]")
# Where a value will be filled in or matched: a field of a format, a variable of a shell or SQL, a regular expression.
_FIELD = (
    r"""%(?:\(\w{1,40}\)|\d\$)?[sdr]|%\w{1,40}%|[$#]?\{\{?[\w.:\[\]()'", +\\-]{0,80}(?:![rsa])?\}\}?|<[\w -]{1,40}>"""
    r"|\$[A-Z_\d]{1,40}|[$:@](?i:\w{0,20}(?:password|pwd|token|secret|key))|\?\d?|\*{1,40}"
)
_NO_FIELD = rf"(?!(?:{_FIELD}){{1,3}}(?![\w!#$%^*+-])|=|\$\(|\(?(?:\.[*+]|\[\^)|\([\[\\?])"
_VALUE = r"""(?:\{[^{}"\n]{1,200}\}|(?<=')[^'"\\\n]{1,200}(?=\\?')|[^\s&;,"'\\<)]+)"""
_SETTING = rf"(?i:(?<![a-z])(?:{_SURE}|token|sig|signature|j?sessionid))"
_IN_TEXT = (
    r"(\b(?:[Bb]earer|[Bb]asic|[Tt]oken) )(?=[\w.+/=-]{0,200}[\d=])[\w.+/=-]{8,}",
    rf"""(://[^\s/:@"'\[]{{0,100}}:){_NO_FIELD}(?:[^\s/"']{{1,200}}|(?!\d{{1,5}}/)[^\s@"']{{1,200}})(?=@)""",
    r"(://)[\w-]{20,200}(?=@)",
    r"""(jdbc:\w{1,20}:\w{1,20}:\w{1,100}/)[^\s@"']{1,200}(?=@)""",
    rf"""({_SETTING}(?:\\?["'])?(?: ?= ?|:(?=\S)|(?<=["']): )(?:\\?["'](?![\s+,;.)]))?)"""
    rf"""{_NO_FIELD}(?!(?i:true|false|null|none)\b){_VALUE}""",
    rf"""((?i:[?&](?:key|appid)=|identified (?:with \w{{1,40}} )?by \\?['"]|password \\?'(?=\w)|<password>"""
    rf"""|authorization: (?:bearer|basic|token) )){_NO_FIELD}{_VALUE}""",
    # A header, or a line of YAML.
    rf"""(?m)((?:^|\\n|["']) {{0,40}}(?:[\w.-]{{0,40}}[_.-])?{_SETTING}: ["']?)"""
    rf"""{_NO_FIELD}[^\s"'\\]{{1,200}}(?=$|\\[rn]|["'])""",
    r"""(-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----)[^"']+""",
    r"(\b)(?:(?:AKIA|ASIA)[A-Z0-9]{16}|eyJ[\w-]{8}[\w.-]*)",
    r"(\b)(?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|[sr]k_(?:live|test)_|sk-|hf_|npm_|pypi-|AIza)"
    r"(?=[\w-]{0,99}[A-Z\d])[\w-]{16,}",
    r"(hooks\.slack\.com/services/|/api/webhooks/)[\w/-]+",
    r"(/home/|/Users/|\\Users\\{1,2}|\\Documents and Settings\\{1,2})(?![{%$])[\w.-]+",
)
_IN_COMMENT = rf"""({_SETTING}(?:: | is ))(?=\S{{0,40}}[\d!@#$])\S+"""
_DOCSTRING_QUOTES = ('"""', "'''")
_COMMENTED_OUT_STRING = r"""([=,(] ?(["']))([^"'\n]{1,200})(?=\2)"""
_LONG_WORD = re.compile(r"[A-Za-z0-9+/_-]{24,}={0,2}")
_OPEN_SETTING = re.compile(rf"""(?:{_SETTING}(?: ?= ?|\\?": ?)(?:\\?["'])?|Bearer |Basic |--password )$""")
_OPEN_URL = re.compile(r"://[^\s/:@]{0,100}:$")
_COMMAND_WORD = re.compile(r"""(?:(?<=-p')|(?<=-p ')|(?<=word '))[^\s'"\\][^'"\\\n]{0,99}(?=\\?')|[^\s"'\\]+""")
# These two are for text in lower case: ignoring case in the search takes several times as long.
_CUES = "pass|pw|psw|secret|cred|auth|key|token|sig|session|senha|://|bearer |basic "
_SUSPICIOUS = re.compile(
    rf"""{_CUES}|cookie|log[io]n|connect|pin(?![gt])|otp|["' ]--?u|hmac|jwt|fernet|aes|base64|bind"""
    r"|create_?\w{0,5}user|\bdes3?\b|blowfish|arc4|b64enc|encodetostring"
)
# No pattern of `_IN_TEXT` or `_IN_COMMENT` matches without one of these.
_TEXT_CUE = re.compile(
    rf"{_CUES}|jdbc:|appid=|identified |akia|asia|eyj|gh[pousr]_|github_|glpat-|xox|k_live|k_test|sk-|hf_|npm_|pypi-"
    r"|aiza|hooks|/home/|users|documents and"
)
_NAMED = re.compile(
    r"""\b(\w{1,100})(?:["']\]|\s*+:\s*+(?:Optional\s*+\[\s*+)?(?:str|bytes)\b[\w\s|\]]*?)?\s*+=\s*+$"""
)

Edits = Mapping[int, tuple[int, str]]  # from where a span starts to where it ends, and what takes its place


class Suspicion(IntEnum):
    """How much a place says about the literal in it."""

    NONE = 0
    DOUBTFUL = 1  # a secret if it looks like one
    LIKELY = 2  # a secret if it is one word
    SURE = 3


@lru_cache(maxsize=4096)
def _words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z0-9])|[\W_]+", " ", name[-100:]).lower().strip()


def is_suspicious(code: str) -> bool:
    """Whether it has a word that can lead to a secret."""
    return _SUSPICIOUS.search(code.lower()) is not None


def is_secret_name(name: str) -> bool:
    return bool(_SURE_NAME.search(_words(name)))


@lru_cache(maxsize=4096)
def suspicion_of(name: str) -> Suspicion:
    if is_secret_name(name):
        return Suspicion.SURE
    words = _words(name)
    inside = _SECRET_INSIDE.search(words)
    if (inside and not _ABOUT_A_SECRET.search(words, inside.end())) or _LIKELY_NAME.search(words) or name == "TOKEN":
        return Suspicion.LIKELY
    return Suspicion.DOUBTFUL if _DOUBTFUL_NAME.search(words) else Suspicion.NONE


def is_secret(literal: str, suspicion: Suspicion) -> bool:
    if not suspicion or is_harmless(literal):
        return False
    if suspicion == Suspicion.LIKELY:
        return bool(re.fullmatch(r"[^\s<\[/]\S{3,}", content(literal)))
    return suspicion == Suspicion.SURE or _looks_secret(literal)


def content(literal: str) -> str:
    quoted = _QUOTED.fullmatch(literal)
    return quoted[3] if quoted else literal


def is_harmless(literal: str) -> bool:
    """Whether it is empty, a mere format, or a word such as a charset or a cipher's name."""
    text = content(literal)
    return bool(_HARMLESS.fullmatch(text)) or not _FORMAT_FIELD.sub("", text)


def _looks_secret(literal: str) -> bool:
    """Whether it is one word that mixes letters and digits, unlike the usual name of a thing."""
    text = content(literal)
    switches = sum(left.isdigit() != right.isdigit() for left, right in pairwise(text[:200]))
    is_mixed = switches >= 2 or (switches == 1 and not text.isupper() and sum(map(str.isdigit, text)) >= 3)
    is_odd = is_mixed or "secret" in text.lower() or (len(text) >= 16 and text.isalnum() and text == text.lower())
    return is_odd and bool(re.fullmatch(r"[\w+=!#$@-]{6,}", text))


def names_a_setting(name: str, literal: str) -> bool:
    """Whether a constant holds a property's name, as in `PROP_PASSWORD = "db.password"`."""
    text = content(literal)
    if not re.fullmatch(r"[A-Za-z._-]{1,100}", text):
        return False
    is_echo = _words(text.rpartition(".")[2]) in _words(name)
    if suspicion_of(name) == Suspicion.LIKELY:
        return is_echo or ("." in text and is_suspicious(text))
    is_key = _words(name).endswith(("key", "header")) and "." in text
    return name.isupper() and is_secret_name(text) and (is_key or is_echo)


def suspicion_between(before: str, after: str) -> Suspicion:
    """Of a value that is put between two texts, as after `&password=`, or between `://user:` and `@host`."""
    before = before[-150:]
    if _OPEN_URL.search(before):
        return Suspicion.SURE if after.startswith("@") else Suspicion.DOUBTFUL
    return Suspicion.SURE if _OPEN_SETTING.search(before) else Suspicion.NONE


@cache
def _text_patterns() -> list[re.Pattern[str]]:
    return [re.compile(pattern) for pattern in _IN_TEXT]


def mask_text(text: str) -> str:
    """Masks the secrets inside a string literal or a comment."""
    for pattern in _text_patterns() if _TEXT_CUE.search(text.lower()) else ():
        text = pattern.sub(rf"\1{MASK}", text)
    return _LONG_WORD.sub(lambda word: MASK if _looks_random(word[0]) else word[0], _mask_command(text))


def _mask_command(text: str) -> str:
    if " -" not in text:
        return text
    words = list(_COMMAND_WORD.finditer(text))
    pieces, at = [], 0
    for position, kept in password_words([word[0] for word in words]):
        start, end = words[position].span()
        if start >= at and re.compile(_NO_FIELD).match(text, start + kept):
            pieces += [text[at : start + kept], MASK]
            at = end
    return "".join(pieces) + text[at:]


def _looks_random(word: str) -> bool:
    """Names and paths switch between letters and digits a few times; keys do so all the time."""
    switches = sum(left.isdigit() != right.isdigit() for left, right in pairwise(word))
    case_changes = sum(left.islower() and right.isupper() for left, right in pairwise(word))
    return switches >= len(word) / 4 or (switches >= 3 and switches + case_changes >= len(word) / 4)


def mask_literal(literal: str) -> str:
    """The literal with its whole content masked, but for the `-p` that a command's password may be joined to."""
    quoted = _QUOTED.fullmatch(literal)
    if quoted is None:
        return "0" if literal.lstrip("-")[:1].isdigit() else f'"{MASK}"'
    is_character = len(quoted[3].removeprefix("\\")) == 1
    option = "-p" if quoted[3].startswith("-p") else ""
    return quoted[1] + option + (MASK[0] if is_character else MASK) + quoted[2]


def mask_texts(code: bytes, texts: Iterable[Text]) -> Iterator[tuple[int, int, str]]:
    """Edits that mask strings and comments by their own text, and by the name that they are given."""
    for start, end, is_comment in texts:
        text = code[start:end].decode()
        if is_comment:
            shown = _mask_comment(text)
        elif _is_named_secret(code[max(start - 200, 0) : start], text):
            shown = mask_literal(text)
        elif quotes := next((quotes for quotes in _DOCSTRING_QUOTES if text.endswith(quotes)), ""):
            shown = mask_prose(text.removesuffix(quotes)) + quotes
        else:
            shown = mask_text(text)
        if shown != text:
            yield start, end, shown


def masked(code: bytes, texts: Iterable[Text], secrets: Iterable[Constant], offset: int = 0) -> bytes:
    """The code with its texts and the given literals masked. It starts at `offset` in the text that has these."""
    edits = {start: (end, text) for start, end, text in mask_texts(code, texts)}
    for secret in secrets:
        if 0 <= secret.start - offset < len(code):
            edits[secret.start - offset] = secret.end - offset, mask_literal(secret.text)
    return spliced(code, edits)


def spliced(code: bytes, edits: Edits) -> bytes:
    """Every line keeps its number, and an edit inside an earlier one is void."""
    pieces, at = [], 0
    for start, (end, text) in sorted(edits.items()):
        if start >= at:
            pieces += [code[at:start], text.encode(), b"\n" * (code.count(b"\n", start, end) - text.count("\n"))]
            at = end
    return b"".join([*pieces, code[at:]])


def _is_named_secret(before: bytes, literal: str) -> bool:
    """For what is no part of a function's body, such as `password: str = "…"` among its parameters."""
    if not before.rstrip().endswith(b"=") or "{" in literal or " " in literal:
        return False
    named = _NAMED.search(before.decode(errors="ignore"))
    return named is not None and is_secret(literal, suspicion_of(named[1])) and not names_a_setting(named[1], literal)


def mask_unresolved(code: str) -> str:
    """In code that is commented out or broken no name is resolved, so any string may be the password."""
    if not re.search(r"pass|pwd|secret|cred|auth|log[io]n|connect", code.lower()):
        return code
    return re.sub(_COMMENTED_OUT_STRING, lambda found: found[0] if is_harmless(found[3]) else found[1] + MASK, code)


def _mask_comment(text: str) -> str:
    return mask_prose(mask_unresolved(text))


def mask_prose(text: str) -> str:
    """Also masks what a comment or a docstring says in words, as in `the password is x1`."""
    text = mask_text(text)
    return re.sub(_IN_COMMENT, rf"\1{MASK}", text) if _TEXT_CUE.search(text.lower()) else text
