"""What a text looks like: a charset, a path, a plain word, a password or a random key."""

import re
from encodings.aliases import aliases
from functools import lru_cache

from apimine.redaction.names import Suspicion, suspicion_of

HOLE = "\0"  # stands in a template for a value that is computed
# Where a value will be filled in: a field of a format, or a variable of a shell or SQL.
FIELD = (
    r"%(?:\(\w{1,40}\)|\d\$)?[-.\d]{0,5}(?:[sdrfx]|t\w)|%[A-Z_]{2,40}%|<[\w -]{1,40}>|\0"
    r"""|[$#]?\{\{?[\w.:/\[\]()'", |-]{0,80}(?:![rsa])?\}\}?"""
    r"|\$[A-Z_]{1,40}\b|[$:@](?i:\w{0,20}(?:password|pass|pwd|token|secret|key))\b|[?$:]\d\b"
)

_CHARSETS = {name.replace("_", "") for pair in aliases.items() for name in pair if not name.isdigit()}
_TECHNICAL = re.compile(
    r"""(?ix) true|false|yes|no|on|off|none|null|x{3,} | utf-8-sig|utf8mb[34]\w{0,20}|strict|ignore|replace
    | basic|bearer|token|digest|negotiate|ntlm|oauth2?|get|post|put|(?:text|application|image|multipart)/[\w.+-]{1,60}
    | jks|jceks|pkcs\#?\d\d?|(?:sun)?x\.?509|(?:tls|ssl)v?[\d.]{0,3}|pb(?:kdf2|ewith)\w{0,30}|sha1prng|ed25519|secp\w{5}
    | (?:aes|des|desede|rsa|dsa|blowfish|rc[24]|md[25]|sha(?:3|ke)?|hmac-?(?:sha|md)|[hrep]s(?=\d{3}))[-_]?\d{0,3}
      (?:with[a-z]{3,5}|[/-](?:ecb|cbc|gcm|ctr|cfb|ofb|none)\d?(?:/[\w-]{1,40})?)?
    | [a-z]{0,3}(?:int|float|complex|base|win|bool)(?:8|16|32|64|128)
    | \d{4}-\d\d-\d\d(?:[T ][\d:.+Z-]{5,21})? | (?-i:-?P(?:[\d.]+[YMWD])*(?:T(?:[\d.]+[HMS])+)?)  # dates, durations
    | v?\d{1,4}(?:\.\d{1,4}){1,3}(?:[.-]?[a-z]{1,5}\d?)?  # versions"""
)
_MERE_FORMAT = re.compile(rf"{FIELD}|\\[nrt]|[\s!-/:-@\[-`{{-~]")
_FILE = (
    r"\.(?:json|ya?ml|txt|pem|key|p12|pfx|jks|crt|ini|cfg|conf|properties|xml|env|html?|css|js|py|java|class|jar|csv|db"
    r"|log|zip|gz|png|jpg|pdf|xlsx?|dat|mat)"
)
_LOCATION = re.compile(
    rf"(?s)[a-z][\w+.:-]{{1,30}}://.*|(?:jdbc|arn|urn|classpath|file):.*|(?:~|\.\.?|[A-Z]:)[/\\].*|[\w$./\\-]+{_FILE}"
    r"|(?:/(?:[a-z\d_.*{}\0-]++|[A-Z][a-z]++))++/?"
)
_EMAIL = r"[\w.+-]{1,64}@[a-z\d-]{1,60}(?:\.[a-z\d-]{1,60}){0,4}\.[a-z]{2,10}"
_USER = re.compile(
    rf"(?i){_EMAIL}|root|sa|scott|postgres|guest|(?:cn|uid)=.*|[a-z]{{1,20}}\\\\[a-z.]{{3,30}}"
    r"|(?!user$)(?:[a-z]{1,20}[_.-]?)?(?:admin(?:istrator)?|user)(?:[_-]?\d{1,3})?|(?:svc|sa)[_.-][\w.-]{1,30}"
)
_HOST = re.compile(
    r"(?:[a-z][\w+.:-]{1,30}://|jdbc:).*|(?:localhost|\d{1,3}(?:\.\d{1,3}){3}|[a-z\d-]{1,60}(?=:\d{2,5}\b)"
    r"|(?:[a-z\d-]{1,60}\.){1,6}(?:com|org|net|io|local|internal|lan|corp|cloud|dev|example|edu|de|uk))(?:[:/][\w:/.]+)?"
)
_COMMON_PASSWORD = re.compile(
    r"(?i)change_?(?:it|me)|letmein|qwerty|swordfish|iloveyou|opensesame|^tiger$|s[e3]cr3t|s3cret|p[a@4]ssw0rd"
    r"|p[@4]ss|hunter2|(?:top|super|my)-?secret"
)
_HEX = re.compile(r"(?i)(?:0x)?[\da-f]{16,}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}")
_CHUNK = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
# Signs of a format, a regular expression, markup or a query.
_SYNTAX = re.compile(
    r"""\\|[\[({<].*[\])}>]|%[-.\d(]*[a-zA-Z]\b|%[sd]_|%[\dA-F]{2}|\w=\w|^[-^.#&*%>]|\^\d\.|::|[,;|"'`]|\.[*+]|\0"""
)
# Names that have digits, such as `value2`, `datetime64`, `10-Oct-2013` and `utf8String`.
_NUMBERED = re.compile(
    r"(?i)(?:my|some)?(?:value|val|key|name|test|foo|bar|field|item|prefix|param|header|col|column|row|node|host|server"
    r"|db|table|bean|file|path|role|group|realm|client|session|token|python|socks|signal|profile)\d\d?"
    r"|[a-z]+(?:32|64)|(?:\d\d?-)?[a-z]{3}-\d{2,4}|[a-z]+#\d|gh#?\d+|(?:utf|rfc|ipv|0x)\d.*"
)
# Markup, qualified names, versions, constants' names, headers, the start of a setting, and formats.
_STRUCTURED = re.compile(
    r"<.*>|\[.*\]|(?:[a-z]+\d?\.){2,}[A-Za-z]\w+|(?:\d+\.){2}.*|[A-Z]+(?:_[A-Z\d]+){2,}|X-[\w-]+|[a-z]+\d*="
    r"|[a-z]+\d?(?:\.[a-z]+\d?)*(?:\.[A-Za-z_]+)+|.*%(?:\(\w+\)|s_).*"
)
# A digit in place of a vowel, unlike that in `log4j` or `conv1d`.
_LEET = re.compile(
    r"(?i:[b-df-hj-np-tv-xz])(?:[034]|1(?!d)|00|33)[b-df-hk-np-tv-xz](?:[a-z]{2}|[a-z]?[A-Z][a-z0-9]{2})"
)
_SMALL_WORDS = frozenset(
    re.findall(r"\w+", "a an the is are was be to of in on for and or not no with by as at from it")
)
_NAME_OR_OPTION = re.compile(r"[A-Z]+(?:_[A-Z]+)+|[a-z]+(?:[_.][a-z]+){2,}|[-#].*|.*:")
_LONGEST_PASSWORD = 64
_LONGEST_SENTENCE = 10  # words; a longer one is a message
_LONGEST_KEY = 200  # longer random text is data, such as an image


def is_user(text: str) -> bool:
    return bool(_USER.fullmatch(text))


def is_host(text: str) -> bool:
    return bool(_HOST.fullmatch(text))


def is_sentence(text: str) -> bool:
    return not _SMALL_WORDS.isdisjoint(text.lower().split())


def is_hex(text: str) -> bool:
    """Whether it is a long hexadecimal number or a UUID, which is more often a checksum or an id than a key."""
    return bool(_HEX.fullmatch(text)) and not text.isdigit() and not text.isalpha()


def is_random(text: str) -> bool:
    """Names are made of words. In a key, a run of digits, capitals or small letters is about two characters long."""
    return len(text) <= _LONGEST_KEY and any(
        len(run) < (3 if re.search(r"\d\D+\d", run) else 2.2) * len(_CHUNK.findall(run))
        for run in re.findall(r"[A-Za-z\d+]{16,}", text)
    )


def threshold(text: str) -> Suspicion:
    """The least suspicion at which this text is masked: the more it looks like a secret, the less it takes."""
    return _threshold(text.strip()[: 2 * _LONGEST_KEY])


@lru_cache(maxsize=8192)
def _threshold(text: str) -> Suspicion:
    if re.sub(r"[-_]", "", text.lower()) in _CHARSETS or _TECHNICAL.fullmatch(text.strip(" :\0")):
        return Suspicion.NEVER
    if _LOCATION.fullmatch(text) or (not _MERE_FORMAT.sub("", text) and not re.fullmatch(r"\{\w*\d\w+\}", text)):
        return Suspicion.NEVER
    if _is_binary(text):
        return Suspicion.DOUBTFUL
    if " " in text or "\n" in text:
        return _phrase_threshold(text)
    if len(text) < 4 or is_host(text) or re.fullmatch(_EMAIL, text):
        return Suspicion.SURE
    if "abcdefghijklm" in text.lower():  # an alphabet
        return Suspicion.LIKELY
    if is_hex(text):
        return Suspicion.DOUBTFUL if "-" in text else Suspicion.NEARBY
    if is_random(text) and re.fullmatch(r"(?!(?:[a-z]+\.){3})[\w.+/=~:!@#$%^&*-]+", text):
        return Suspicion.NONE
    word = re.sub(r"(?:\\[rn])+$", "", text)
    if _COMMON_PASSWORD.search(word) and not _SYNTAX.search(word):
        return Suspicion.DOUBTFUL if word.isalpha() else Suspicion.NEARBY
    return _mixed_threshold(word) if re.search(r"[^A-Za-z_.:/#-]", word) else _plain_threshold(word)


def _is_binary(text: str) -> bool:
    """Whether it is a long stretch of Base64, or a short one of escaped bytes."""
    if len(text) >= _LONGEST_KEY:
        return bool(re.fullmatch(r"(?:[A-Za-z\d+/=]{40,}+(?:\s|\\n)*+)++.{0,40}", text))
    return len(set(re.findall(r"(?<!-)\\x[\da-fA-F]{2}(?!-)", text))) >= 5


def _phrase_threshold(text: str) -> Suspicion:
    """A passphrase is a row of words without the small ones that make a sentence."""
    words = text.split()
    if len(words) > _LONGEST_SENTENCE and is_sentence(text):
        return Suspicion.NEVER
    if not all(word.isalnum() for word in words) or is_sentence(text):
        return Suspicion.SURE
    if len(words) in (12, 18, 24) and len(text) > 5 * len(words) and re.fullmatch(r"(?:[a-z]{3,8}+ ?)++", text):
        return Suspicion.NONE  # a wallet's recovery phrase
    if re.fullmatch(r"(?:[a-z]{4} ){3}[a-z]{4}", text):
        return Suspicion.DOUBTFUL  # a mail provider's app password
    return Suspicion.LIKELY if len(words) > 2 and text.islower() else Suspicion.SURE


def _plain_threshold(word: str) -> Suspicion:
    if re.fullmatch(
        r"[A-Za-z][a-z]{2,}(?:-[A-Za-z][a-z]{2,}){3,}|(?!(?:.*?[aeiou]){5})[a-z]{16}", word
    ) and not suspicion_of(word):
        return Suspicion.DOUBTFUL
    if re.fullmatch(
        r"(?!by|com|en|get|low|high|band|all|sur|tres|new|old)[a-z]{2,}(?:pass(?:word|wd)?|pwd|secret)", word
    ):
        return Suspicion.DOUBTFUL
    is_short_name = not word.isalpha() or len(_CHUNK.findall(word)) <= 2
    is_setting = (is_short_name and word != "secret" and suspicion_of(word)) or _NAME_OR_OPTION.fullmatch(word)
    return Suspicion.SURE if is_setting else Suspicion.LIKELY


def _mixed_threshold(word: str) -> Suspicion:
    """Of a word with digits or signs."""
    if _STRUCTURED.fullmatch(word):
        return Suspicion.SURE
    if len(word) < 6 or not re.search(r"[A-Za-z]", word) or is_user(word) or _NUMBERED.fullmatch(word):
        return Suspicion.LIKELY
    has_digit, has_sign = re.search(r"\d", word), re.search(r"[!@#$%^&*?~]", word)
    is_mixed_case = word not in (word.lower(), word.upper())
    if _SYNTAX.search(word) or re.search(r"[/:]", word):
        is_jumbled = len(word) < 3 * len(_CHUNK.findall(word)) and not re.search(r"[\\\0]|[a-z]{5}|a-z|0-9", word)
        is_jumbled |= bool(_LEET.search(word)) and "/" not in word
        return Suspicion.DOUBTFUL if has_digit and is_mixed_case and is_jumbled else Suspicion.LIKELY
    if not has_digit:
        return Suspicion.DOUBTFUL if re.search(r"\w[!@#$%&*]+\w|[a-z]{6}[!#$]", word) else Suspicion.LIKELY
    if len(word) > _LONGEST_PASSWORD:
        return Suspicion.DOUBTFUL
    is_leet = word.isalnum() and _LEET.search(word) and (is_mixed_case or "0" in word)
    if len(word) >= 8 and (is_leet or (has_sign and (is_mixed_case or "!" in word))):
        return Suspicion.NONE
    if word.isalnum():
        is_name = len(word) < 7 or word.isupper() or re.fullmatch(r"[A-Za-z][a-z]+\d|\D+(?:2|16|32|64|256)\D*", word)
        return Suspicion.DOUBTFUL if is_name else Suspicion.NEARBY
    if has_sign or _LEET.search(word) or re.fullmatch(r"(?:[A-Z\d]{4,5}-){3,}[A-Z\d]{4,5}", word):
        return Suspicion.NEARBY
    # With `-`, `_` or `.` it is more often a name, such as `node-1` or `us-east-1`.
    is_odd = re.search(r"[a-z]\d+[a-z]{2}|[A-Za-z][-_.]?\d{3}|pass|pw|secret|[^\x00-\x7f]", word) or is_mixed_case
    return Suspicion.DOUBTFUL if is_odd else Suspicion.LIKELY


def number_threshold(digits: str) -> Suspicion:
    """A number is a PIN only with four digits or more. A round one is more likely a size or a timeout."""
    if not re.fullmatch(r"\d{4,20}[lL]?", digits):
        return Suspicion.NEVER
    value = int(digits.rstrip("lL"))
    return Suspicion.SURE if value % 100 == 0 or value.bit_count() == 1 else Suspicion.LIKELY
