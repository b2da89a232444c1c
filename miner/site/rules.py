"""Applies the pins, hides and titles of apimine.toml to one API's usages. A hide always beats a pin."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass

from apimine.index.uses import Usage
from apimine.languages.base import File
from apimine.patterns.description import Described
from apimine.patterns.groups import Group
from apimine.patterns.members import Member
from apimine.site.settings import Rule

Usages = Sequence[Usage[Described]]


@dataclass(frozen=True)
class Rules:
    """The rules that bear on one API. Sets of usages hold their `id`."""

    own: tuple[Rule, ...] = ()
    # A call of `List.add` is also a use of `Collection.add`, so a rule that hides it on one page hides it on both.
    # These are other APIs' rules, each with the file and offset of a call that the two APIs share.
    shared: tuple[tuple[Rule, File, int], ...] = ()

    @property
    def can_hide(self) -> bool:
        return bool(self.shared) or any(rule.hide for rule in self.own)

    def naming(self, usage: Usage[Described]) -> list[Rule]:
        return [rule for rule in self.own if _names(rule, usage)]

    def hides(self, usage: Usage[Described]) -> bool:
        """Whether the usage may neither be shown nor listed."""
        shared = [rule for rule, file, at in self.shared if file == usage.file and at in usage.offsets]
        return any(rule.hide and _names(rule, usage) for rule in (*self.own, *shared))

    def hides_pattern(self, usage: Usage[Described]) -> bool:
        return any(rule.hide == "pattern" for rule in self.naming(usage))

    def pinned(self, shown: Usages) -> list[Usage[Described]]:
        """For each pin, the first of these usages that it names."""
        firsts = (next((usage for usage in shown if _names(rule, usage)), None) for rule in self.own if rule.pin)
        return list({id(usage): usage for usage in firsts if usage}.values())

    def titles(self, groups: Sequence[Group], pinned: Set[int]) -> dict[int, str]:
        """By the `id` of the group. Of two titles for one group, the first counts."""
        return {id(_home(rule, groups, pinned)): rule.title for rule in reversed(self.own) if rule.title.strip()}

    def notes(self, api: str, usages: Usages, hidden: Set[int]) -> Iterator[str]:
        """On the rules that have no effect."""
        for rule in self.own:
            named = {id(usage) for usage in usages if _names(rule, usage)}
            if not named:
                advice = "; name a file or file#function, since lines move" * rule.use.rpartition(":")[2].isdigit()
                yield f"apimine.toml: {rule.use} holds no use of {api}{advice}"
            elif rule.pin and named <= hidden:
                yield f"apimine.toml: {rule.use} is pinned for {api}, but another rule hides it; it stays hidden"


def with_own_clusters(pinned: Usages, clusters: list[list[Member]]) -> list[list[Member]]:
    """A pinned usage that is uncommon, or whose cluster has a pin already, becomes a cluster of its own."""
    done: set[int] = set()
    for usage in pinned:
        home = next((members for members in clusters if any(member.usage is usage for member in members)), [])
        if not home or any(id(member.usage) in done for member in home):
            nowhere = Member(usage, 0, 0, [0] * len(clusters[0][0].position) if clusters else ())
            own = next((member for member in home if member.usage is usage), nowhere)
            clusters = [*([member for member in members if member is not own] for members in clusters), [own]]
        done.add(id(usage))
    return clusters


def _names(rule: Rule, usage: Usage[Described]) -> bool:
    return rule.names(usage.file.path, usage.function)


def _home(rule: Rule, groups: Sequence[Group], pinned: Set[int]) -> Group | None:
    """A function may hold uses of several patterns. A title goes to one: that which shows it, if any does."""
    homes = [group for group in groups if any(_names(rule, member.usage) for member in group.members)]
    return max(
        homes, key=lambda home: _names(rule, home.shown.usage) * (1 + (id(home.shown.usage) in pinned)), default=None
    )
