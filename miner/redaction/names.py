"""What the name of a variable, parameter, key or call says about the value in it."""

import re
from enum import IntEnum
from functools import lru_cache


class Suspicion(IntEnum):
    """How strongly a place suggests a secret. `shapes.threshold` gives the level at which a text is masked."""

    NONE = 0
    NEARBY = 1  # the lines around it are about logging in or connecting
    DOUBTFUL = 2  # `token`, `key`, or beside a user name
    LIKELY = 3  # `GITHUB_TOKEN`, or the argument after the user in `connect`
    SURE = 4  # `password`
    NEVER = 5  # a threshold that no place reaches


_KEY_OWNERS = (
    "api|access|priv(?:ate)?|secret|app|application|auth|account|client|consumer|licen[sc]e|enc(?:ryption)?|crypto"
    "|signing|master|subscription|shared|aes|des|hmac|jwt|fernet|bearer|refresh|oauth|bot"
)
_PASSWORD = (
    r"pass ?(?:word|wd?|wort|phrase|code)|kennwort|senha|contrase ?n?a|clave|parola|haslo|mot de passe|wachtwoord"
)
_CLEAR = rf"[a-z]{{0,20}}(?:{_PASSWORD}|secret|(?:api|access)key)s?|(?:{_KEY_OWNERS}) ?(?:key|token)s?"
_SHORT = r"(?:db|key|store|user|bind|require|ssh|admin|root|smtp|ftp|mail|sql|my)?pass|[a-z]{0,20}pwd?|psw[dr]?|psk"
_SURE = rf"{_CLEAR}|{_SHORT}|cred(?:ential)?s?|auth|authori[sz]ation|(?:seed|recovery) phrase"
_SUFFIXES = r"(?: (?:\d+|key|value|str|string|bytes|chars|text|plain|raw|hash|hex|b|base|enc|encoded|spec|header))*$"
# Parsers and language models have tokens too.
_PARSED = (
    "next|last|first|prev|previous|cur|current|start|end|stop|open|close|expected|special|is|has|add|[be]os|pad|unk|sep"
    "|cls|mask|per|max|min|num|n|image|video|audio|by|to|of|check|assert|expect|parse|match|peek|skip|consume"
)
_DOUBTFUL = (
    r"[a-z]{0,20}(?:token|key)s?|cookies?|signature|session|sid|salt|pepper|pat|jwt|bearer|sas|app ?id|dsn|webhook"
    r"|login|logins|users|accounts|[ht]?otp|mfa|sk|ak"
)
_SURE_NAME = re.compile(rf"(?:^| )(?:{_SURE}){_SUFFIXES}")
_LIKELY_NAME = re.compile(
    rf"(?:^| )(?:(?!(?:{_PARSED}) )\w+ token|pin(?: code)?|otp|j?sessionid|community(?: string| data)?)(?: \d+)?$"
    rf"|(?:^| )(?:{_CLEAR}|pwd|pass(?= (?:prod|dev|test|for))) "
)
_DOUBTFUL_NAME = re.compile(rf"(?:^| )(?:(?:{_DOUBTFUL}){_SUFFIXES}|(?:{_SURE}|token|session id)\b)")
_USER = r"user(?: ?name| id)?|usr|uname|uid|login|account|e?mail|principal|(?:client|key|app) id|sid|dn"
_HOST = r"host(?: ?name)?|server|ur[li]|dsn|endpoint|addr(?:ess)?|ip|broker|jdbc|conn(?:ection)? str(?:ing)?"
_USER_NAME = re.compile(rf"(?:^| )(?:{_USER})$|^u$")
_HOST_NAME = re.compile(rf"(?:^| )(?:{_HOST})$")
# The last word of a name for something that is no secret, even if the name also says `password`.
_PUBLIC_NAME = re.compile(
    r"(?:^| )(?:file|filename|path|dir|folder|label|prompt|title|hint|help|message|msg|error|length|len|size|min|max"
    r"|name|field|column|col|table|param|parameter|attr|attribute|prop|property|option|env|var|type|class|format|fmt"
    r"|pattern|regex|re|policy|algorithm|alg|encoding|charset|encoder|scheme|mode|method|prefix|suffix|page|view|sql"
    r"|template|query|factory|provider|manager|callback|reset|required|expired?|changed?|timeout|port|count|version"
    r"|db|database|dbname|schema|region|bucket|queue|topic|model|driver|scope|role|id|uuid|guid|arn|digest|checksum"
    r"|commit|revision|rev|sha|sha \d+|md 5|etag|fingerprint|expected|alphabet|color|description|(?:pub|public) key"
    r"|hash"
    r"|(?:should|must|first|second|single|low|high) pass|ttl|content|collation|age|days"
    r"|seconds|iterations|rounds|warehouse|tenant|domain|realm|alias|namespace)s?$"
)
_CONNECTS = re.compile(
    r"conn(?:ect(?:ion|or)?)?\b|client|session|data ?source|\b(?:s?ftp|smtp|imap|ldap|ssh|telnet|redis|jedis|mongo)"
    r"|database|\b(?:db|api|sdk|bot|pool|engine|driver|service|gateway|bind|configure)\b"
)
_LOGS_IN = re.compile(
    r"\blog ?[io]n\b|sign ?in|auth(?!or\b|ors\b|ority)|credential|password|simple bind|(?:create|add) (?:super)?user$"
    r"|\b(?:pw|pwd|passwd|creds?)\b"
)
_PROTECTS = re.compile(
    r"\b(?:(?:un)?protect(?:ion|ed)?|unlock|[de][en]crypt(?:ors?|ed|ion)?|add identity|pkcs 12|private key|signer"
    r"|key and certificates|key material)\b"
)
# For text in lower case, as ignoring case in the search takes several times as long.
_TOPIC = re.compile(
    r"passw|pass\b|passphrase|pwd|\bpw\b|secret|cred|auth(?!or\b)|log ?[io]n|sign.?in|api.?key|token(?!iz)|user|admin"
    r"|connect|\bhost|jdbc:|crypt|cipher|hmac|keystore|unlock|ssh|ftp|smtp|ldap|wifi|ssid|account"
    r"|protect(?!ed)|secur|sudo|vault|licen[sc]e|\"root|://|private.?key|proxy|database|phrase"
    r"|\bapi|client|sdk"
)
_LOGIN_WORD = re.compile(r"passw|passphrase|pwd|secret|cred[es]|log ?in\b|logon|authenticat|identify |[/-]user\b|sudo")
_PASSWORD_WORD = re.compile(rf"{_PASSWORD}|\bpass\b|pwd|\bpw\b|secret|\bcred(?:ential)?s?\b|api ?key|\btoken\b|\bpin\b")


def _spaced(text: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)|(?<=[A-Z])(?=[A-Z][a-z]{2})|[\W_]+", " ", text).lower()


@lru_cache(maxsize=8192)
def words(name: str) -> str:
    """`dbPassword2` and `DB_PASSWORD_2` both give `db password 2`."""
    return _spaced(name[-100:]).strip()


@lru_cache(maxsize=8192)
def suspicion_of(name: str) -> Suspicion:
    spaced = words(name)
    if _SURE_NAME.search(spaced) and not (spaced.endswith(" pass") and is_public_name(name)):
        return Suspicion.SURE
    if re.search(rf"(?:{_PASSWORD}) for ", spaced):
        return Suspicion.LIKELY
    if is_public_name(name):
        return Suspicion.DOUBTFUL if spaced.endswith(("session id", "secret id", "app id")) else Suspicion.NONE
    if _LIKELY_NAME.search(spaced) or name == "TOKEN":
        return Suspicion.LIKELY
    return Suspicion.DOUBTFUL if _DOUBTFUL_NAME.search(spaced) else Suspicion.NONE


def is_user_name(name: str) -> bool:
    return bool(_USER_NAME.search(words(name)))


def is_host_name(name: str) -> bool:
    return bool(_HOST_NAME.search(words(name)))


@lru_cache(maxsize=8192)
def is_public_name(name: str) -> bool:
    """Whether it stands for something that is not secret, such as a path, a checksum, a user or a host."""
    return bool(_PUBLIC_NAME.search(words(name))) or is_user_name(name) or is_host_name(name)


def connects(called: str) -> bool:
    return bool(_CONNECTS.search(words(called)))


def logs_in(called: str) -> bool:
    return bool(_LOGS_IN.search(words(called))) and not called.endswith(("Exception", "Error"))


def protects(called: str) -> bool:
    """Whether a call locks or unlocks something with a password, as `protectSheet` and `decrypt` do."""
    return bool(_PROTECTS.search(words(called)))


def suspicion_near(text: str) -> Suspicion:
    """Of a literal with this code or prose around it."""
    if _LOGIN_WORD.search(lower := text.lower()):
        return Suspicion.DOUBTFUL
    return Suspicion.NEARBY if _TOPIC.search(lower) else Suspicion.NONE


def mentions_password(text: str) -> bool:
    return bool(_PASSWORD_WORD.search(_spaced(text)))


def names_a_setting(name: str, text: str) -> bool:
    """Whether a constant holds the name of a setting and not its value, as in `PROP_PASSWORD = "db.password"`."""
    if not re.fullmatch(r"[A-Za-z._-]{1,100}", text) or not suspicion_of(name):
        return False
    is_echo = words(text.rpartition(".")[2]).replace(" ", "") in words(name).replace(" ", "")
    if suspicion_of(name) < Suspicion.SURE:
        return is_echo
    is_key = words(name).endswith(("key", "header")) and ("." in text or text.isupper() or text.startswith("X-"))
    return (
        (name.isupper() or (name == text and " " in words(name))) and bool(suspicion_of(text)) and (is_key or is_echo)
    )
