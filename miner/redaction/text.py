"""Finds the secrets inside one piece of text: a URL, a connection string, a command, a header or a sentence.

Every repetition that can fail to match is bounded or possessive, so that no text makes a pattern slow.
"""

import re
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from apimine.redaction.commands import command_secrets
from apimine.redaction.names import Suspicion, is_public_name, suspicion_near, suspicion_of, words
from apimine.redaction.shapes import FIELD, HOLE, is_hex, is_random, is_sentence, threshold

MASK = "****"

Span: TypeAlias = tuple[int, int]
_Candidate: TypeAlias = tuple[int, int, Suspicion]  # a span, and how likely it is to hold a secret

_QUOTE = r"""\\?["']"""
_VALUE = rf"""{_QUOTE}(?![\s+,;.)])([^"'\\\n]{{1,500}}+)(?={_QUOTE})|(?:{_QUOTE})?([^\s"'\\<]{{1,2000}}+)"""
_GENERIC_USER = r"(?i:user(?:name)?|me|shared|public|default|runner|ubuntu|you|name|foo|\w{1,40}\.html?)(?![\w.-])"
_NAME = r"[\w.@*\0-]{1,60}"  # of a user, host or database
_BARE = r"""([^\s"'\\]{1,100})"""
_BEFORE_AT = r"""([^\s/"']{1,200})@"""
_START = r"""(?:^|[\s"'=])"""
# Formats in which the secret has a fixed place: the group that matched. A pattern is tried only on text with its cue.
_FORMATS = {
    Suspicion.SURE: (
        ("://", r"""://(?!user(?:name)?:pass(?:word)?@)[^\s/:"'\[]{0,100}:"""
                rf"""(?:{_BEFORE_AT}|(?![\d\0]{{1,5}}/)([^\s@"']{{1,200}})@)"""),
        ("@", rf"(?:{_START}|:oci:)[\w\0]{{1,60}}/{_BEFORE_AT}(?://|\(|[\w.\0-]{{1,99}}[:/])"),  # Oracle
        ("@", rf"(?:sqlplus|sqlldr|expdp|impdp|rman|:thin:)[ \w=-]{{0,30}}?\b[\w\0]{{1,60}}/{_BEFORE_AT}"),
        ("@tcp(", r"\w:(\S{1,100})@tcp\("),
        (":", rf"(?m)(?:^|\\n){_NAME}:(?:\d{{4}}|\*):{_NAME}:{_NAME}:{_BARE}"),  # .pgpass
        ("login", rf"\blogin {_NAME}(?:\s|\\n){{1,20}}password {_BARE}"),  # .netrc
        ("pass", rf"(?:\brequirepass|(?:^|\\n)PASS) {_BARE}"),
        ("authorization", r"""(?i)authorization["']?[:=] ?["']?[a-z-]{3,20} ([\w.+/=~:\0-]++)(?![ ,] ?\w)"""),
        ("identified", rf"(?:IDENTIFIED|identified(?=.{{0,50}}by {_QUOTE})) "
                       rf"(?i:(?:with \S{{1,40}} )?by (?:password )?)(?:{_VALUE})"),
        ("'", r"(?i)(?:password(?: ?\(| for \S{1,60} ?= ?| )|secret |pragma (?:re)?key ?= ?)"
              rf"""{_QUOTE}([^\s"'\\][^"'\\]{{0,99}}){_QUOTE}(?! \w+ [a-z])"""),
        ("=raw(", r"(?i:password|secret|key|token)=RAW\(([^)]{1,200})"),
        ("securestring", rf"ConvertTo-SecureString (?:-String )?(?:{_VALUE})"),
        ("echo", rf"echo (?:-n )?(?:{_QUOTE})?{_BARE}(?:{_QUOTE})? ?\|[^|\n]{{0,100}}(?:sudo -S|passw|kinit)"),
        ("private key", r"""-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,9}-----(?:\\n)?((?:(?!-----END)[^"'])++)"""),
        ("hook", r"(?:hooks\.slack\.com/\w{1,20}|/api/webhooks|/webhookb2|/hooks/catch)/([\w/@-]++)"),
        ("/", rf"(?:(?<![\w./}}\0])|(?<=/mnt/c)|(?<=file://))/(?:home|Users)/(?!{_GENERIC_USER})([\w.-]++)"),
        ("\\", rf":\\{{1,2}}(?:Users|Documents and Settings)\\{{1,2}}(?!{_GENERIC_USER})([\w.-]++)"),
    ),
    Suspicion.LIKELY: (
        ("@", rf"{_START}(?!mailto){_NAME}:{_BEFORE_AT}{_NAME}:[\d\0]"),
        (" ", rf"(?:\bnet user|\badd_user|\bhtpasswd -\w{{1,4}} \S{{1,99}}|\w LOGIN) {_NAME} {_BARE}"),
        ("/", rf"(?i)\b(?:log ?in|cred(?:ential)?s|account|user/pass\w{{0,4}})(?: is| as| with|:) {_NAME} ?/ ?{_BARE}"),
    ),
    Suspicion.DOUBTFUL: (
        ("@", rf"{_START}{_NAME}[/:]{_BEFORE_AT}[A-Za-z\0]"),
        (" ", r"""\b(?:[Bb]earer|Basic|[Tt]oken|Bot|Api-?[Kk]ey|SSWS|OAuth|AUTH) ([^\s"'\\]{7,2000}+)"""),
    ),
    Suspicion.NEARBY: (
        ("://", r"://([\w.\0-]{16,200})(?::[\w-]{0,20})?@"),  # a token in place of the user
        (":", rf"(?m)(?:^|\\n)(?:{_NAME}:){{1,4}}([^\s:/\\]{{6,100}}+)(?:$|\\n)"),  # `user:password`
    ),
}  # fmt: skip
_PROVIDER_TOKEN = re.compile(
    r"\b(?:(?:AKIA|ASIA)[A-Z\d]{16}\b|(?:bot)?\d{6,12}:[\w-]{30,}+|eyJ[\w-]{8}[\w.=-]*+"
    r"|(?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|[sr]k_(?:live|test)_|whsec_|sk-|hf_|npm_|pypi-|AIza|ya29\.|SG\."
    r"|hvs\.|shp(?:at|ss)_|dop_v1_|dapi|key-|GOCSPX-)(?=[\w.-]{0,99}\d|[\w.-]{0,99}[A-Z]{2})[\w.-]{16,}+)"
    r"|\$(?:2[aby]|apr1|argon2\w\w?)\$[\w$./+=,]{20,}+"
)
# A name and the sign after it: `password=`, `"password": `, `${password:-`, `<password>`, `name="password" value=`.
_SETTING = re.compile(
    rf"(?<![\w.-])([\w.-]{{2,80}}+)(?:{_QUOTE}\]?)?"
    r"( {0,20}(?:=>?|:=)(?!=) {0,20}(?:(?i:md5|sha\d?|crypt)\((?='))?|:-| ?: {0,20}"
    r"|(?:(?<=word) \w{1,20}=[^<>\n]{1,150})?>(?=[^<]{1,200}</)"
    r"|\s{1,40}value(?:=|: )|</\w{1,20}>\s{0,99}<value>)"
)
_SETTING_VALUE = re.compile(rf"(\{{[^{{}}\"\n]{{1,200}}\}})|{_VALUE}")
_NOT_A_VALUE = re.compile(
    rf"(?:{FIELD}|[?*]){{1,3}}(?![\w!#$%^*+-])|\$\(|[(\[]|\.[*+]|[A-Za-z_][A-Za-z_.]{{0,80}}[(\[]"
)
_REST_OF_LINE = re.compile(r"(?: \w{1,20}){1,8}(?=\n|\\n)")
_INSERT = re.compile(r"(?i)\(([\w\s,`\"]{1,500})\)\s{0,99}values")
_SQL_VALUE = re.compile(
    r"""\s*+(\))?[\s,]*+(\()?\s*+(?:\w{0,20}\(?'([^']{0,500})'(?:\)(?=\s*[,)]))??|([^,()']{1,100}))(?=\s*[,)])"""
)
_SQL = re.compile(r"(?i)\b(?:set|where|and|or|on)\s[\w\s=,.?:%]*$")
_TYPES = ("str", "string", "bytes", "bool", "int", "optional", "required", "dict", "list", "tuple", "object", "any")
_STATED = re.compile(
    r"(?i)\b(?:pass(?:word|phrase|code|wd)?|pwd?|secret|pin|key|token)\b(?: (?:for|of|on) [^\n:]{1,40}?)?"
    r"""(?: (?:is|was|to|now|still)\b:?| ?[:=-]){0,3} ["'`]?([^\s"'`\\]{4,200}+)"""
)
# In a command or a device's settings: `enable secret WORD`.
_COMMANDED = re.compile(
    r"(?m)\S (?:password|secret|community|[a-z_]{0,20}_secret\w{0,20})(?: \d)? ([^\s\\\"']{4,100}+)(?=$|\\n| -| R[OW])"
)
# The endings of words that say something about a password: it is `required`, `empty` or `too short`.
_STATE = re.compile(
    r"(?:ed|ing|ble|al|ive|ent|ct|ry|ly|id|ng|en|ss|ty|ll|set|none|short|weak|true|false|ure|own|ate|here|bad|good|ion|match|s)$"
)
_WORD = re.compile(r"""(?:\\(?:x\w\w|\d{3}|.))?([^\s"'`\\,;:=()<>\[\]{}]{6,}+)""")
_RUN = re.compile(r"(?:\\[nrt]|%[\dA-F]{2})?([\w.+/~-]{20,}+={0,2})")
_PUBLIC_DATA = re.compile(r"PUBLIC KEY|CERTIFICATE|ssh-(?:rsa|ed25519) |;base64,|sha\d{3}-")
_SECRET_URL = re.compile(r"(?:hooks?|token|key|secret|\bping|rpc|infura|ingest|/bot)\b")


def secret_spans(text: str, around: str = "") -> list[Span]:
    """The parts of a text that are secrets. A span that holds a `HOLE` says that the value put there is one.

    `around` is the code before and after the text.
    """
    if len(text) < 6:
        return []
    candidates = [*_in_formats(text), *_in_settings(text), *_in_insert(text), *_in_sentences(text, around)]
    if " -" in text:
        candidates += command_secrets(text)
    return [*confirmed(text, candidates), *_random_words(text)]


def confirmed(text: str, candidates: Iterable[_Candidate]) -> Iterator[Span]:
    """The candidates that look enough like a secret for the place they are in."""
    for start, end, suspicion in candidates:
        value = text[start:end]
        if suspicion and (suspicion >= threshold(value) or (HOLE in value and suspicion >= Suspicion.LIKELY)):
            yield start, end


def masked_text(text: str, spans: Iterable[Span]) -> str:
    """Each line of a span becomes one mask, so that the lines keep their numbers."""
    merged: list[list[int]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], end)
        else:
            merged.append([start, end])
    pieces, at = [], 0
    for start, end in merged:
        pieces += [text[at:start], re.sub(r"\S(?:[^\n\\]|\\(?!\n))*+", MASK, text[start:end])]
        at = end
    return "".join(pieces) + text[at:]


def mask_prose(text: str) -> str:
    """Masks a comment or a summary."""
    return masked_text(text, secret_spans(text))


def _in_formats(text: str) -> Iterator[_Candidate]:
    lower = text.lower()
    for suspicion, formats in _FORMATS.items():
        for pattern in (pattern for cue, pattern in formats if cue in lower):
            yield from ((*found.span(found.lastindex or 0), suspicion) for found in re.finditer(pattern, text))


def _in_settings(text: str) -> Iterator[_Candidate]:
    """The values of `name=value` and `name: value`, in any syntax."""
    covered = cookies_end = 0
    for setting in _SETTING.finditer(text):
        name, sign = setting.groups()
        suspicion = suspicion_of(name)
        if words(name).endswith("cookie") and ":" in sign:
            cookies_end = setting.end() + len(text[setting.end() : setting.end() + 2000].partition("\n")[0])
        elif setting.start() < cookies_end:
            is_session = re.search("(?i)sess|sid|auth|token", name)
            suspicion = max(suspicion, Suspicion.LIKELY if is_session else Suspicion.DOUBTFUL)
        elif setting[0].lower() in ("token=", "sig=", "appid="):
            suspicion = Suspicion.LIKELY
        if suspicion and setting.start() >= covered and (value := _value_of(setting)):
            start, end, cap = value
            if min(suspicion, cap) >= threshold(text[start:end]):
                covered = end
            yield start, end, min(suspicion, cap)


def _value_of(setting: re.Match[str]) -> _Candidate | None:
    """Where the value of a setting stands, and how sure it is that this is a value at all."""
    text, name, sign = setting.string, setting[1], setting[2]
    found = _SETTING_VALUE.match(text, setting.end())
    if found is None:
        return None
    start, end = found.span(found.lastindex or 0)
    before = text[max(setting.start() - 60, 0) : setting.start()]
    if sign == ">" and not re.search(r"(?:<[\w:]*|(?:name|key)=\W{1,2})$", before):
        return None
    if braced := found[1]:  # ODBC quotes a value in braces
        is_odbc = name.lower() == "pwd" and before.endswith(";") and not suspicion_of(braced) and len(braced) > 5
        if is_odbc or threshold(braced[1:-1]) <= Suspicion.NEARBY:
            return start + 1, end - 1, Suspicion.SURE
    if _NOT_A_VALUE.match(text, start) and text[start] != HOLE:
        return None
    if bare := found[3]:
        end = start + _bare_length(bare, before)
        if "=" in sign and re.search(r"(?:\n|\\n) *$", before) and (rest := _REST_OF_LINE.match(text, end)):
            end = rest.end()  # in a settings file, a value may have spaces
        if _is_no_value(text[start:end], sign, before, text[end : end + 2]) or text[start : end + 1] == f"{name},":
            return start, end, Suspicion.DOUBTFUL
    return start, end, Suspicion.SURE


def _bare_length(value: str, before: str) -> int:
    """Where a value without quotes ends: `&` ends it in a URL, but is part of it in a connection string."""
    closers = ("&" if before.endswith(("?", "&")) else "") + ("}" if before.endswith("{") else "")
    return len(re.split(rf"[;{closers}]|[&,?][\w.-]{{1,40}}=|[,).]{{1,3}}$", value, maxsplit=1)[0])


def _is_no_value(word: str, sign: str, before: str, after: str) -> bool:
    """Whether a bare word is a column in SQL, a variable in code, a type, or a word of a sentence."""
    if HOLE in word and "=" in sign:
        return False
    if word.lower() in _TYPES:
        return True
    if sign.endswith(": ") and "value" not in sign:
        starts_line = re.search(r"""(?:^|\n|\\n|["'{,])[ #/*-]*$""", before)
        return (
            not starts_line or after[:1] not in ("", "\n", "\\", '"', "'") or HOLE in word or bool(suspicion_of(word))
        )
    is_argument = before.endswith(("(", ", ")) and after[:1] in (",", ")")
    return is_argument or bool(_SQL.search(before)) or (" " in sign and (after[:1] == " " or "." in word))


def _in_insert(text: str) -> Iterator[_Candidate]:
    """The values for a column such as `password` in SQL's `INSERT`."""
    for insert in _INSERT.finditer(text):
        columns, at, position = insert[1].split(","), insert.end(), 0
        while value := _SQL_VALUE.match(text, at):
            at, position = value.end(), 0 if value[2] else position + 1
            if (value[3] or value[4] == HOLE) and position < len(columns):
                yield *value.span(3 if value[3] else 4), suspicion_of(columns[position])


def _in_sentences(text: str, around: str) -> Iterator[_Candidate]:
    """A word such as `Summer2024` in a text that speaks of passwords or logins."""
    if not re.search(r"[\s,;]|\\n", text.strip(" ")):
        return
    yield from _stated(text)
    is_about_login = suspicion_near(around) == Suspicion.DOUBTFUL
    for found in _WORD.finditer(text):
        start, end = found.start(1), found.start(1) + len(found[1].rstrip(".:"))
        word, before = text[start:end], text[max(start - 100, 0) : start]
        is_long = word.isalnum() and len(word) >= 8
        is_odd = threshold(word) <= (Suspicion.DOUBTFUL if is_long else Suspicion.NEARBY)
        if not is_odd or word.isalpha() or not word.isascii() or is_hex(word):
            continue
        is_near = is_about_login or suspicion_near(f"{before} {text[end : end + 40]}") == Suspicion.DOUBTFUL
        if is_near and "/" not in word and not _is_labelled_public(before):
            yield start, end, Suspicion.DOUBTFUL


def _stated(text: str) -> Iterator[_Candidate]:
    """The word that a sentence or a command calls a password."""
    for found in _STATED.finditer(text):
        word = found[1].rstrip(".,;)")
        is_pin = word.isdigit() and found[0].lower().startswith(("pin", "pass"))
        is_last = (
            re.search(r"(?i)^pass.* is ", found[0]) and not text[found.end() :][:9].strip("\"'`") and word.isalpha()
        )
        is_given = re.search(r"\bwith (?:the )?$", text[max(found.start() - 10, 0) : found.start()])
        is_word = not (word.islower() and _STATE.search(word)) and not is_public_name(word) and len(word) > 5
        if is_pin or (is_word and (is_last or (is_given and found[0].startswith("password ")))):
            yield found.start(1), found.start(1) + len(word), Suspicion.LIKELY
        elif not re.search(r"[(\[{=]", word):
            yield found.start(1), found.start(1) + len(word), Suspicion.DOUBTFUL
    if text[0].islower() and not is_sentence(text):
        for found in _COMMANDED.finditer(text):
            if not _STATE.search(found[1]) and not is_public_name(found[1]):
                yield *found.span(1), Suspicion.LIKELY


def _is_labelled_public(before: str) -> bool:
    return is_public_name(before[-30:]) and not re.search(r"(?i)user|login|account", before[-30:])


def _random_words(text: str) -> Iterator[Span]:
    """Tokens and keys that give themselves away. In a URL or a path only the random step is masked."""
    yield from (found.span() for found in _PROVIDER_TOKEN.finditer(text))
    if not re.search(r"[\s/=:]", text.rstrip("=")) or _PUBLIC_DATA.search(text):
        return  # a literal that is one word is judged with the place that it is in
    for run in _RUN.finditer(text):
        is_path = run[1].startswith(("/", "./", "~/")) or bool(re.search(r"\.\w+/", run[1][:100]))
        for step in re.compile(r"[^/]{20,}" if is_path else ".+").finditer(text, *run.span(1)):
            before = text[max(step.start() - 100, 0) : step.start()]
            if any(map(is_hex, re.split(r"[._/]|-(?=\w{16})", step[0]))):
                is_secret = is_path and bool(_SECRET_URL.search(before.rpartition(" ")[2]))
            else:
                is_secret = is_random(step[0]) and (is_path or not _is_labelled_public(before))
            if is_secret:
                yield step.span()
