"""Finds the passwords on a command line."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from apimine.redaction.names import Suspicion, suspicion_of

_WORD = re.compile(r"""(?<![^\s"'=])(-\w)?\\?(["'])([^\s"'\\][^"'\\\n]{0,99})\\?\2|[^\s"'\\]+""")
_USER_OPTION = re.compile(r"-[uU]|--(?:proxy-)?user(?:name)?")
_USER_AND_PASSWORD = re.compile(r"(?:-[uU]|--user=)?[\w${\0][^\s:/%]{0,100}[:%](?![\d/]+$|/|$)")
# Programs whose password follows an option that means something else elsewhere.
_OPTIONS = {
    "-p": "sshpass mysql mysqldump mysqladmin mariadb mongo mongosh mongodump mongorestore 7z 7za rar unrar login",
    "-P": "sqlcmd bcp osql isql zip unzip ipmitool mosquitto_pub mosquitto_sub",
    "-a": "redis-cli redis-benchmark valkey-cli",
    "-w": "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd add-generic-password",
    "-c": "snmpwalk snmpget snmpset",
    "-k": "openssl",
    "-N": "ssh-keygen",
}
_OPTIONS_OF = {program: [option] for option, programs in _OPTIONS.items() for program in programs.split()}
_LONG_OPTION = re.compile(r"--?(?!no-|ask-|with-|use-|skip-)[\w-]+(?<!-stdin)")
_NO_PASSWORD = re.compile(r"[\d:.,]{1,5}|[\d.]{1,20}:[\w:/]{1,20}|[-/~.|<>&].*|")  # a port, a process or a path
_PROSE = frozenset(re.findall(r"\w+", "is was or and to for with if not must requires option options flag argument"))
_NEAR = 7  # words


def command_secrets(text: str) -> Iterator[tuple[int, int, Suspicion]]:
    """The start and end of each word that may be a password, with how likely that is."""
    spans = [span for found in _WORD.finditer(text) for span in _spans(found)]
    words = [text[start:end] for start, end in spans]
    password_options: set[str] = set()
    for position, (word, (start, end)) in enumerate(zip(words, spans, strict=True)):
        option = words[position - 1] if position else ""
        program = word.rpartition("/")[2].removesuffix(".exe")
        is_user = _USER_OPTION.fullmatch(option) or word.startswith(("-u", "--user="))
        if is_user and (user := _USER_AND_PASSWORD.match(word)):
            yield start + user.end(), end, Suspicion.SURE
        elif option in password_options or (option == "-p" and _follows_user(words, position - 1)):
            if not _NO_PASSWORD.fullmatch(word):
                yield start, end, Suspicion.SURE
        elif word[:2] in password_options or (word.startswith("-p") and _follows_user(words, position)):
            if not _NO_PASSWORD.fullmatch(word[2:]) and word not in ("-pass", "-passwd", "-password", "-port", "-pw"):
                yield start + 2, end, Suspicion.SURE
        elif _LONG_OPTION.fullmatch(option) and not word.startswith("-") and not _is_help(option, word):
            yield start, end, Suspicion.LIKELY if option == "--token" else suspicion_of(option)
        if option in password_options or word in ("&&", "|", ";"):
            password_options = set()
        password_options.update(_OPTIONS_OF.get(program, ()))


def _is_help(option: str, word: str) -> bool:
    """Whether the text is about the option, as in `--password is required` and `--token TOKEN`."""
    return word in _PROSE or (word.isupper() and word.lower() in option.replace("-", "_"))


def _spans(word: re.Match[str]) -> list[tuple[int, int]]:
    """What stands in quotes is one word, but a whole command in quotes is not."""
    if word[3] is None or " -" in word[3]:
        return [part.span() for part in re.compile(r"""[^\s"'\\]+""").finditer(word.string, *word.span())]
    return [word.span(group) for group in (1, 3) if word[group]]


def _names_user(word: str, following: str) -> bool:
    if _USER_OPTION.fullmatch(word):
        return not following.startswith("-")
    return word.startswith(("-u", "-U", "--user")) and word != "-user"


def _follows_user(words: Sequence[str], position: int) -> bool:
    """Whether only options stand between the `-p` here and a user's name."""
    for at in range(max(position - _NEAR, 0), min(position + _NEAR, len(words))):
        if _names_user(words[at], "".join(words[at + 1 : at + 2])):
            between = words[min(at, position) : max(at, position) + 1]
            if all(left.startswith("-") or right.startswith("-") for left, right in pairwise(between)):
                return True
    return False
