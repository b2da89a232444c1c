"""What a user asks: a task in words, a signature, or both."""

import re
from dataclasses import dataclass
from functools import cached_property

from apimine.errors import ApimineError
from apimine.languages import LANGUAGES
from apimine.search.direction import Direction, direction, kinds_in
from apimine.search.facts import whole
from apimine.search.signatures import Signature
from apimine.search.words import SYNONYMS, terms, tokens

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
        """Whether a test may be what is wanted. A name that is spelt like code may be a test's."""
        return bool(_YES_OR_NO.search(self.task) or self.members)

    @cached_property
    def meant(self) -> frozenset[str]:
        """The terms with their synonyms."""
        return frozenset(self.terms).union(*[SYNONYMS.get(term, ()) for term in self.terms])

    @cached_property
    def owners(self) -> list[str]:
        """Terms for the words that may name a class or module."""
        return sorted({f"={token.lower()}" for token in tokens(self.task) if terms(token)})

    @cached_property
    def libraries(self) -> list[str]:
        return [f"=/{owner[1:]}" for owner in self.owners]

    @cached_property
    def members(self) -> list[str]:
        """Terms for the words that are spelt like code."""
        spelt = re.findall(r"\b[a-z]+[A-Z_]\w*|(?<=\w[.#])\w+|\b\w+(?=\(\))", self.task)
        return sorted({f"=.{name.lower()}" for name in spelt})

    @cached_property
    def direction(self) -> Direction:
        found = direction(self.task)
        return found if all(found) else Direction()

    @cached_property
    def sides(self) -> tuple[list[str], list[str]]:
        """What is taken and what is given, as terms without their marks."""
        source, target = ([*side, *[f":{kind}" for kind in kinds_in(side)]] for side in self.direction)
        return source, target

    @cached_property
    def implied(self) -> Signature | None:
        signature = Signature(*[tuple(kinds_in(side)) for side in self.direction])
        return signature if all(signature) else None

    @cached_property
    def exact(self) -> list[str]:
        wanted = self.signature or self.implied
        return [whole(wanted)] if wanted else []

    @cached_property
    def typed(self) -> list[str]:
        inputs, outputs = self.signature or ((), ())
        return sorted({*[f"<:{kind}" for kind in inputs], *[f">:{kind}" for kind in outputs]})

    @cached_property
    def all_terms(self) -> list[str]:
        directed = [mark + term for mark in "<>" for side in self.sides for term in side]
        return [*self.meant, *self.owners, *self.libraries, *self.members, *directed, *self.exact, *self.typed]
