"""What a user asks: a task in words, a signature, or both."""

import re
from dataclasses import dataclass
from functools import cached_property

from apimine.errors import ApimineError
from apimine.languages import LANGUAGES
from apimine.search.direction import Direction, direction, kinds_in
from apimine.search.signatures import Signature
from apimine.search.words import synonyms, terms

MAX_LENGTH = 1000
_LANGUAGE = re.compile(rf"(?i)(?:\b(?:in|with|using) )?\b({'|'.join(LANGUAGES)})(?:[ -]?\d[\d.]*)?\b(?!\.\w)")
_YES_OR_NO = re.compile(
    r"(?i)^(?:is|are|does|has|can)\b|\b(?:if|whether|check|test|determin|detect|verif|valid|know|tell|compar|equal"
    r"|contain|exist)"
)


@dataclass(frozen=True)
class Question:
    text: str = ""
    signature: Signature | None = None

    def __post_init__(self) -> None:
        if len(self.text) > MAX_LENGTH:
            raise ApimineError(f"a search takes at most {MAX_LENGTH:,} characters")

    @cached_property
    def language(self) -> str | None:
        """The one that the words name."""
        named = {name.lower() for name in _LANGUAGE.findall(self.text)}
        return named.pop() if len(named) == 1 else None

    @cached_property
    def task(self) -> str:
        return _LANGUAGE.sub(" ", self.text).strip()

    @cached_property
    def terms(self) -> list[str]:
        return list(dict.fromkeys(terms(self.task)))

    @cached_property
    def is_yes_or_no(self) -> bool:
        """Whether it may ask for a function that answers yes or no."""
        return bool(_YES_OR_NO.search(self.task))

    @cached_property
    def meant(self) -> frozenset[str]:
        """The terms with their synonyms."""
        return frozenset(self.terms).union(*[synonyms(term) for term in self.terms])

    @cached_property
    def identifiers(self) -> frozenset[str]:
        """The words that are spelt like code, in lower case."""
        spelt = re.findall(r"\b[A-Za-z][a-z]+[A-Z_]\w*|(?<=\w[.#])\w+|\b\w+(?=\(\))", self.task)
        return frozenset(name.lower() for name in spelt)

    @cached_property
    def direction(self) -> Direction:
        found = direction(self.task)
        return found if all(found) else Direction()

    @cached_property
    def implied(self) -> Signature | None:
        """The signature that the words ask for, as "bytes to hex" does."""
        signature = Signature(*[tuple(kinds_in(side)) for side in self.direction])
        return signature if all(signature) else None
