"""Follows a literal forward through its file, to see whether it reaches a place where a secret belongs."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from tree_sitter import Node

from apimine.redaction import names, shapes
from apimine.redaction.names import Suspicion
from apimine.redaction.places import Places, Variable
from apimine.redaction.syntax import Source

_PASSWORD_LIKE = re.compile(r"(?=.*(?:\d|[!@#$]\w))[\w!@#$%&*-]+")


class Flow:
    def __init__(self, source: Source, parameter_names: Mapping[int, Sequence[str]]) -> None:
        self.source = source
        self.places = Places(source, parameter_names)
        self._reaches: dict[Suspicion, dict[Node | Variable, bool]] = defaultdict(dict)

    def is_secret(self, literal: Node, threshold: Suspicion) -> bool:
        """Whether the literal is near, or reaches, a place that is at least this suspicious."""
        if threshold == Suspicion.NEVER:
            return False
        label, text = self.places.of(literal).label, self.source.content(literal)
        if names.names_a_setting(label, text):
            return False
        if threshold > Suspicion.DOUBTFUL:
            return self._search(literal, threshold)
        is_random = shapes.is_hex(text) or shapes.is_random(text)
        if text.isidentifier() and any(self.source.occurrences(text, self.source.root)):  # a name in the code
            return self._search(literal, Suspicion.LIKELY)
        if names.is_public_name(label) and not names.suspicion_of(label):
            may_be_id = is_random or threshold == Suspicion.DOUBTFUL
            return self._search(literal, Suspicion.LIKELY if may_be_id else Suspicion.DOUBTFUL)
        near = names.suspicion_near(self.source.around(literal))
        if is_random or not _PASSWORD_LIKE.fullmatch(text):  # too common to go by a word nearby
            near = min(near, Suspicion.NEARBY)
        if threshold and text != text.strip(" "):  # a piece of a message
            near = Suspicion.NONE
        return threshold <= near or self._search(literal, Suspicion.DOUBTFUL)

    def _search(self, literal: Node, threshold: Suspicion) -> bool:
        """Breadth first. What one search learns is kept for the next, so all of them together take linear time."""
        known = self._reaches[threshold]
        came_from: dict[Node | Variable, Node | Variable | None] = {literal: None}
        queue: list[Node | Variable] = [literal]
        for value in queue:
            place = self.places.of(value)
            if known.get(value) or place.suspicion >= threshold:
                step: Node | Variable | None = value
                while step is not None:
                    known[step], step = True, came_from[step]
                return True
            for target, cap in () if value in known else place.onward:
                if cap >= threshold and target not in came_from:
                    came_from[target] = value
                    queue.append(target)
        known.update(dict.fromkeys(queue, False))
        return False
