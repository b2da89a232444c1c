"""Finds the passwords on a command line."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

_USER = re.compile(r"-[uU]|--(?:proxy-)?user(?:name)?")
_USER_AND_PASSWORD = re.compile(r"(?:-u|--user=)?[\w${][^\s:/]{0,100}:(?![\d/]|$)|[A-Za-z][^\s:/]{0,100}:(?=\d)")
_LONG_OPTION = (
    r"--?(?:[a-z]{1,20}-){0,2}(?:(?:src|dest)?(?:store|key)pass|pass(?:word|wd|phrase)|secret|token|api-?key)"
)
_PASSWORD_OPTION = re.compile(rf"(?!--?(?:no|ask|with|use|skip)-)(?:{_LONG_OPTION}|--pass|-pw)")
# What `-p` stands before when it means something else: a port, a process or a path.
_NO_PASSWORD = re.compile(r"[\d:.,]{1,5}|[\d.]{1,20}:[\w:/]{1,20}|[-/~.|<>&].*|")
_PROSE = ("is", "or", "and", "to", "option", "must", "requires")  # in a message about the option
_NEAR = 7  # words


def password_words(words: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The position of each word that ends in a password, and how many of its characters come before that."""
    for position, word in enumerate(words):
        option = words[position - 1] if position else ""
        is_user = _USER.fullmatch(option) or word.startswith(("-u", "--user="))
        if is_user and (user := _USER_AND_PASSWORD.match(word)):
            yield position, user.end()
        elif _PASSWORD_OPTION.fullmatch(option):
            is_help = word in _PROSE or (word.isupper() and word.lower() in option)
            if word and not word.startswith("-") and not is_help:
                yield position, 0
        elif option == "-p":
            if not _NO_PASSWORD.fullmatch(word) and _logs_in(words, position - 1):
                yield position, 0
        elif word.startswith("-p") and not _NO_PASSWORD.fullmatch(word[2:]) and _logs_in(words, position):
            yield position, 2


def _names_user(word: str, following: str) -> bool:
    if _USER.fullmatch(word):
        return not following.startswith("-")
    return word.startswith(("-u", "-U", "--user")) and word != "-user"


def _logs_in(words: Sequence[str], position: int) -> bool:
    """Whether the `-p` here follows a program such as `sshpass`, or has only options between it and a user's name."""
    if position and words[position - 1].endswith("pass"):
        return True
    for at in range(max(position - _NEAR, 0), min(position + _NEAR, len(words))):
        if _names_user(words[at], "".join(words[at + 1 : at + 2])):
            between = words[min(at, position) : max(at, position) + 1]
            if all(left.startswith("-") or right.startswith("-") for left, right in pairwise(between)):
                return True
    return False
