"""Finds the lines of an example that call the API, which the questionnaire highlights."""

import re
from difflib import SequenceMatcher

from apimine.examples.model import Listing
from apimine.groum.form import Target
from apimine.index.query import Query, ends_with
from apimine.index.recursion import deep_recursion
from apimine.index.snippet import analysed
from apimine.languages import style_of


def calling_lines(code: str, api: str, language: str) -> tuple[int, ...]:
    """For another tool's example, which comes without marks.

    The calls that resolve to the API count. If none does, as when the example declares no types, then so does any
    call of that name that is not known to be of something else.
    """
    source, name = code.encode(), Query.parse(api).name
    with deep_recursion():
        targets = {call.at: call.target for function in analysed(language, source) for call in function.calls}
    offsets = [at for at, target in targets.items() if _is_call_of(target, name)]
    if not offsets:
        word = re.escape(_called_word(api).encode())
        texts = style_of(language).texts(source)
        offsets = [
            at
            for at in (found.start() for found in re.finditer(rb"\b%b(?=\s*[(<])|(?<=::)%b\b" % (word, word), source))
            if not any(text.start <= at < text.end for text in texts)
            # The example alone does not show what a library's class inherits, or what its module re-exports.
            and (at not in targets or targets[at].origin in ("unknown", "library"))
        ]
    return tuple(sorted({source.count(b"\n", 0, at) + 1 for at in offsets}))


def carried_over(before: Listing, after: str, api: str) -> tuple[int, ...]:
    """Where the marks of `before` stand in the same code with another layout. A diff of the words tells."""
    old, new = _words(before.code), _words(after)
    diff = SequenceMatcher(None, [word for word, _ in old], [word for word, _ in new], autojunk=False)
    moved = {a + step: new[b + step][1] for a, b, size in diff.get_matching_blocks() for step in range(size)}
    called, marked = _called_word(api), set()
    for line in before.marked:
        kept = [at for at in moved if old[at][1] == line]
        # A long line may have been broken, and an alias hides the called name.
        marked |= {moved[at] for at in [at for at in kept if old[at][0] == called] or kept[:1]}
    return tuple(sorted(marked))


def _is_call_of(target: Target, name: str) -> bool:
    """Of a class, any member counts."""
    owners = [owner for owner in (target.owner, *target.supertypes) if owner]
    return any(ends_with(name, owner) or ends_with(name, f"{owner}.{target.name}") for owner in owners)


def _called_word(api: str) -> str:
    return Query.parse(api).name.removesuffix(".new").rpartition(".")[2]


def _words(code: str) -> list[tuple[str, int]]:
    """Each with the number of its line."""
    return [(word, number) for number, line in enumerate(code.split("\n"), 1) for word in re.findall(r"\w+", line)]
