"""How often things happen around the calls of an API. Every share counts calls, as a pattern's size does."""

from collections import Counter
from collections.abc import Sequence

from apimine.index.uses import Usage
from apimine.patterns.answer import Frequency, Summary
from apimine.patterns.description import Described
from apimine.usage.facts import ANY_VALUE, Fact, Topic

MOST_ENTRIES = 10
TYPICAL = 0.3  # the share of a pattern's uses from which a call before or after is typical
USUAL_MAKER = 0.5  # of the receivers whose making is in view


class Tally:
    """The facts of some usages, counted."""

    def __init__(self, usages: Sequence[Usage[Described]]) -> None:
        self._usages = usages
        self._total = sum(len(usage.offsets) for usage in usages)
        self._counts: dict[Topic, Counter[str]] = {topic: Counter() for topic in Topic}
        for (topic, text), count in Counter([fact for usage in usages for fact in usage.description.facts]).items():
            self._counts[topic][text] = count

    def summary(self) -> Summary:
        overloads, exceptions, results = (
            self._counts[topic] for topic in (Topic.OVERLOAD, Topic.EXCEPTION, Topic.RESULT)
        )
        ways = self._counts[Topic.WAY] if len(self._counts[Topic.WAY]) > 1 else Counter()
        declarations = self._counts[Topic.DECLARATION]
        return Summary(*map(self._frequencies, (overloads, self._arguments(), exceptions, results, ways, declarations)))

    def commonest(self, topic: Topic) -> tuple[Frequency, ...]:
        return self._frequencies(self._counts[topic])

    def typical(self, topic: Topic) -> tuple[Frequency, ...]:
        return tuple(entry for entry in self.commonest(topic) if entry.share >= TYPICAL)

    def usual_maker(self) -> str:
        """How the receiver is mostly made; empty if no way prevails, or if it is just a plain constructor."""
        by_callee: dict[str, Counter[str]] = {}
        for text, count in sorted(self._counts[Topic.MAKER].items()):
            by_callee.setdefault(text.partition("(")[0], Counter())[text] = count
        spellings = max(by_callee.values(), key=Counter.total, default=Counter())
        if not spellings or spellings.total() < max(USUAL_MAKER * self._counts[Topic.MAKER].total(), self._total / 10):
            return ""
        shared = self._in_several_files(Topic.MAKER)
        text = max(spellings, key=lambda each: (each in shared, spellings[each], ANY_VALUE not in each))
        callee, _, arguments = text.partition("(")
        # What others give a plain constructor is their own data, as in `Path(__file__)`, and no way to get the object.
        is_plain = "." not in callee and not arguments.startswith("new ")
        return text if text in shared and not is_plain else ""

    def _arguments(self) -> Counter[str]:
        """Without a keyword's own entry where it always has the same value."""
        counts, shared = self._counts[Topic.ARGUMENT], self._in_several_files(Topic.ARGUMENT)
        kept = Counter({text: count for text, count in counts.items() if text in shared})
        for text in list(kept):
            general = f"{text.partition('=')[0]}={ANY_VALUE}"
            if text != general and counts[general] == counts[text]:
                del kept[general]
        return kept

    def _in_several_files(self, topic: Topic) -> set[str]:
        """The facts that two or more files have. A literal of a single file says nothing about the API."""
        pairs = {
            (fact, usage.file) for usage in self._usages for fact in usage.description.facts if fact.topic is topic
        }
        files = Counter[Fact](fact for fact, _ in pairs)
        return {fact.text for fact, count in files.items() if count > 1}

    def _frequencies(self, counts: Counter[str]) -> tuple[Frequency, ...]:
        ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:MOST_ENTRIES]
        return tuple(Frequency(name, count, count / self._total) for name, count in ranked)
