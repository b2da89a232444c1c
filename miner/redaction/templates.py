"""Puts together the text that an expression builds, as one piece can show that another is a secret."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from tree_sitter import Node

from apimine.redaction.commands import command_secrets
from apimine.redaction.shapes import HOLE
from apimine.redaction.syntax import Argument, Fragment, Source
from apimine.redaction.text import Span, confirmed, secret_spans

_FIELD = re.compile(
    r"%%|\{\{|(?<=[\s,(=])\?(?![^\s,)])|%(?:(?P<number>\d)\$|\((?P<key>\w{1,40})\))?[-\d.]{0,6}[a-mo-z]|\{(?P<name>\w{0,40})(?:[:!][^{}]{0,20})?\}"
)


def joined(source: Source, nodes: Iterable[Node]) -> list[Fragment]:
    return [fragment for node in nodes for part in source.operands(node) for fragment in source.fragments(part)]


def formatted(source: Source, template: Node, values: Sequence[Argument]) -> list[Fragment]:
    """A format string with the values in place of its fields."""
    by_field = {value.keyword or str(position): value.value for position, value in enumerate(values)}
    found, position = [], 0
    for node, start, text in joined(source, [source.constant(template)]):
        at = 0
        for field in _FIELD.finditer(text):
            if field[0] in ("%%", "{{"):
                continue
            key = str(int(field["number"]) - 1) if field["number"] else field["key"] or field["name"]
            if value := by_field.get(key or str(position)):
                found += [Fragment(node, start + at, text[at : field.start()]), Fragment(value, value.start_byte, HOLE)]
                at = field.end()
            position += not key
        found.append(Fragment(node, start + at, text[at:]))
    return found


def secret_fragments(fragments: Sequence[Fragment], around: str = "") -> Iterator[Fragment]:
    """The parts of the fragments that hold a secret."""
    return _covered(fragments, secret_spans("".join(fragment.text for fragment in fragments), around))


def secret_words(source: Source, words: Sequence[Node]) -> Iterator[Fragment]:
    """The same for a command that is given as a list of words."""
    fragments = []
    for word in words:
        fragments += [part._replace(text=re.sub(r"""[\s"'\\]""", "_", part.text)) for part in joined(source, [word])]
        fragments.append(Fragment(word, word.end_byte, " "))
    text = "".join(fragment.text for fragment in fragments)
    return _covered(fragments, confirmed(text, command_secrets(text)))


def _covered(fragments: Sequence[Fragment], spans: Iterable[Span]) -> Iterator[Fragment]:
    starts = [0, *accumulate(len(fragment.text) for fragment in fragments)]
    for start, end in spans:
        for position in range(bisect_right(starts, start) - 1, bisect_right(starts, end - 1)):
            node, at, text = fragments[position]
            skipped = max(start - starts[position], 0)
            part = text[skipped : end - starts[position]]
            if len(part) == end - start or part.strip(":;,/@ "):  # the signs between two computed values stay
                yield Fragment(node, at + skipped, part)
