"""Applies pins, hides and titles to an API's finished patterns.

The patterns are mined as if there were no rules, so a rule never changes the clusters. It can only choose a pattern's
example, retitle it, leave it out, or show one usage on its own. A hide always beats a pin.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from math import hypot
from operator import mul
from statistics import median

from apimine.index.executor import Executor
from apimine.index.uses import Usage
from apimine.patterns import mining
from apimine.patterns.description import Described
from apimine.patterns.finding import Found
from apimine.patterns.groups import Group, usual_maker, with_examples
from apimine.patterns.members import Clusters, Member
from apimine.patterns.titles import Option, titles
from apimine.site.naming import UseNames
from apimine.site.rules import Match

# From this cosine in the spectral embedding, a usage is taken to teach the same as an example.
RESEMBLING = 0.95


@dataclass(eq=False)
class CuratedPattern:
    group: Group  # its members include the hidden ones
    title: str
    mined_example: Member  # the example that it has without rules
    is_hidden: bool = False
    pins: list[Member] = field(default_factory=list)
    title_rule: Match | None = None


class Curation:
    """One API's patterns under its rules.

    `found` has the sample, and `names` all usages. `hidden` are the usages that the rules of other APIs hide.
    """

    def __init__(
        self,
        found: Found[Described],
        names: UseNames,
        clusters: Clusters,
        groups: Sequence[Group],
        matches: Sequence[Match],
        hidden: Iterable[Usage[Described]],
    ) -> None:
        self.found, self.names = found, names
        self.notes = [f"apimine.toml: {match.problem}" for match in matches if match.problem]
        mined_titles = titles([group.outcome.titles for group in groups])
        self.patterns = [
            CuratedPattern(replace(group, members=list(group.members)), title, group.shown)
            for group, title in zip(groups, mined_titles, strict=True)
        ]
        self._homes = {
            names[each.usage]: (pattern, each) for pattern in self.patterns for each in pattern.group.members
        }
        self._place_unsampled(matches)
        self._hidden = [usage for match in matches if match.rule.hide for usage in match.usages]
        self._hidden += hidden
        # These are counted, but no location, title or statistic comes from them.
        self.unlisted = {names[usage] for usage in self._hidden}
        self.has_hidden_patterns = any(match.rule.hide == "pattern" for match in matches)

        pinned = {id(match): self._pin(match) for match in matches if match.rule.pin and match.usages}
        for match in matches:
            if match.rule.hide == "pattern" and match.usages:
                self._hide_patterns(match)
        members = [member for cluster in clusters for member in cluster]
        self._maker = usual_maker(self.listed(members))
        self._write_examples(is_maker_hidden=self._maker != usual_maker(members))
        for match in matches:
            if usage := pinned.get(id(match)):
                self._show_pin(match, usage)
        # A pattern's title comes from the rule that names its example, or else from the first rule.
        titling = [match for match in matches if match.rule.title.strip() and match.usages]
        for match in sorted(titling, key=lambda match: not any(map(self._showing, match.usages))):
            self._set_title(match, pinned.get(id(match)))
        self.patterns = [pattern for pattern in self.patterns if not pattern.is_hidden]
        self._title_new_examples()

    def listed(self, members: Iterable[Member]) -> list[Member]:
        return [member for member in members if self.names[member.usage] not in self.unlisted]

    def anchor_usage(self, pattern: CuratedPattern) -> Usage[Described]:
        """The usage that links to the pattern name: its mined example, so that rules do not change them.

        From a sample it is a typical member that will stay in the sample, since the example may not.
        """
        members = pattern.group.members
        if len(self.found.usages) == len(self.names.usages) and any(m is pattern.mined_example for m in members):
            return pattern.mined_example.usage
        middle = median(member.centrality for member in members)
        return min((m.usage for m in members if m.centrality >= middle), key=self.names.sampling_order)

    def example_among(self, candidates: Sequence[Member]) -> Group | None:
        """The best example that gives no hidden usage away."""
        left = list(candidates)
        while left and (made := with_examples(self.found, [left], mining.DEFAULT, Executor(1), self._maker)):
            if not self._reveals(made[0]):
                return made[0]
            left = [member for member in left if member is not made[0].shown]
        return None

    def _place_unsampled(self, matches: Sequence[Match]) -> None:
        """Finds the patterns of named usages that are not in the sample: those of the usages they cluster with."""
        sampled = {self.names[usage] for usage in self.found.usages}
        needing = [m for m in matches if m.rule.pin or m.rule.title or m.rule.hide == "pattern"]
        extra = {self.names[usage] for match in needing for usage in match.usages} - sampled
        if not extra:
            return
        usages = [usage for usage in self.names.usages if self.names[usage] in sampled or self.names[usage] in extra]
        for cluster in mining.DEFAULT.cluster(usages, None, "cpu"):
            placed = [member for member in cluster if self.names[member.usage] not in extra]
            votes = Counter(self._homes.get(self.names[member.usage], (None,))[0] for member in placed)
            if pattern := max(votes, key=votes.__getitem__, default=None):
                mates = [m for m in placed if self._homes.get(self.names[m.usage], (None,))[0] is pattern]
                for member in (member for member in cluster if self.names[member.usage] in extra):
                    nearest = max(mates, key=lambda mate: _cosine(mate, member))
                    stand_in = self._homes[self.names[nearest.usage]][1]
                    self._homes[self.names[member.usage]] = pattern, stand_in._replace(usage=member.usage)

    def _pin(self, match: Match) -> Usage[Described] | None:
        """Of several usages that a rule names, it pins the one that a page showed, or else the first."""
        usages = [usage for usage in match.usages if self.names[usage] not in self.unlisted]
        if not usages:
            self._note(match, "is pinned for {}, but another rule hides it; it stays hidden")
            return None
        usage = next(filter(self._showing, usages), usages[0])
        if home := self._homes.get(self.names[usage]):
            home[0].pins.append(home[1])
        return usage

    def _hide_patterns(self, match: Match) -> None:
        homes = self._homes_of(match.usages)
        if not homes:
            self._note(match, "is an uncommon use of {}, so there is no pattern to hide; write hide = true")
        meant = [pattern for pattern, member in homes if _is_meant(match, pattern, member)]
        for pattern, member in homes:
            if pattern in meant:
                pattern.is_hidden = True  # until `_write_examples` finds that a pin keeps it
                self._unlist(() if pattern.pins else pattern.group.members)
            else:
                alike = [other for other in pattern.group.members if _cosine(member, other) >= RESEMBLING]
                self._unlist(other for other in alike if not any(other is pin for pin in pattern.pins))
        if any(pattern.pins for pattern in meant):
            self._note(match, "is hidden, but its pattern of {} stays, since another rule pins a use in it")
        elif homes and not meant:
            pattern, member = homes[0]
            advice = f'write use = "{self.names[member.usage]}" to hide that too, or hide = true to keep it'
            self._note(match, "is hidden, but is now in a pattern of {} that shows other code", f"; {advice}")

    def _write_examples(self, is_maker_hidden: bool) -> None:
        """Gives a pattern another example only where a rule makes that necessary."""
        for pattern in self.patterns:
            group, mined = pattern.group, pattern.mined_example
            listed = self.listed(group.members)
            can_stay = any(member is mined for member in listed) and not self._reveals(group)
            # In order of preference. Members of other clusters have joined the pattern, and are less typical of it.
            choices = [[pin] for pin in sorted(pattern.pins, key=lambda pin: pin is not mined)]
            if not pattern.is_hidden:
                choices += [[mined] * can_stay, [each for each in listed if each.cluster == mined.cluster], listed]
            pattern.is_hidden = False
            for candidates in choices:
                if can_stay and not is_maker_hidden and [id(each) for each in candidates] == [id(mined)]:
                    break
                if made := self.example_among(candidates):
                    group.shown, group.outcome = made.shown, made.outcome
                    break
            else:
                pattern.is_hidden = True
                self._unlist(group.members)

    def _show_pin(self, match: Match, usage: Usage[Described]) -> None:
        if self._showing(usage) or self._show_alone(usage):
            return
        if any(other.file == usage.file for other in self._hidden):
            self._note(match, "is pinned for {}, but another rule hides it, or code that its example would show")
        else:
            self._note(match, "is pinned for {}, but cannot be cut into an example")

    def _set_title(self, match: Match, pinned: Usage[Described] | None) -> None:
        usages = [pinned] if pinned else match.usages
        homes = self._homes_of(usages)
        meant = [*filter(None, map(self._showing, usages))]
        meant += [pattern for pattern, member in homes if _is_meant(match, pattern, member) and not match.rule.pin]
        pattern = min(
            (each for each in meant if not each.is_hidden), key=lambda each: bool(each.title_rule), default=None
        )
        if not (meant or match.is_exact or match.rule.pin):
            # The title was written for this code, and would be untrue of the example of the pattern that holds it now.
            listed = (usage for usage in usages if self.names[usage] not in self.unlisted)
            pattern = next(filter(None, map(self._show_alone, listed)), None)
        if pattern and pattern.title_rule:
            self._note(match, "has a title, but its pattern of {} has one from ", pattern.title_rule.rule.use)
        elif pattern:
            pattern.title, pattern.title_rule = match.rule.title, match
        elif not (homes or match.rule.pin or match.rule.hide):
            self._note(match, "is an uncommon use of {}, so there is no pattern to title; add pin = true to show it")
        elif not match.rule.pin:  # a pin that fails has been reported
            self._note(match, "has a title, but is hidden on the page of {}")

    def _show_alone(self, usage: Usage[Described]) -> CuratedPattern | None:
        """Makes a usage a pattern of its own. Its old pattern, if any, loses just that usage."""
        dimensions = len(self.patterns[0].mined_example.position) if self.patterns else 1
        home, member = self._homes.get(self.names[usage]) or (None, Member(usage, 0, 0, [0] * dimensions))
        if not (group := self.example_among([member])):
            return None
        if home:
            home.group.members = [other for other in home.group.members if other is not member]
        self.patterns.append(pattern := CuratedPattern(group, "", member))
        self._homes[self.names[usage]] = pattern, member
        return pattern

    def _title_new_examples(self) -> None:
        """A mined title quotes its example, so another example needs another title."""
        kept = [p for p in self.patterns if p.title_rule or (p.title and p.group.shown is p.mined_example)]
        changed = [pattern for pattern in self.patterns if pattern not in kept]
        offered = [[Option(pattern.title, {"plain:": 1})] for pattern in kept]
        chosen = titles([*offered, *(pattern.group.outcome.titles for pattern in changed)]) if changed else []
        for pattern, title in zip(changed, chosen[len(kept) :], strict=True):
            pattern.title = title

    def _homes_of(self, usages: Iterable[Usage[Described]]) -> list[tuple[CuratedPattern, Member]]:
        return [self._homes[name] for usage in usages if (name := self.names[usage]) in self._homes]

    def _showing(self, usage: Usage[Described]) -> CuratedPattern | None:
        return next((each for each in self.patterns if each.group.shown.usage is usage and not each.is_hidden), None)

    def _unlist(self, members: Iterable[Member]) -> None:
        self.unlisted.update(self.names[member.usage] for member in members)

    def _reveals(self, group: Group) -> bool:
        """Whether the example's original function, or a field's value that it quotes, has a hidden call."""
        usage, made = group.shown.usage, group.outcome.made
        if usage.is_documentation:  # its lines are not the file's, since prose stands between them
            return any(other.file == usage.file and other.is_documentation for other in self._hidden)
        first = usage.places[0][0] - min(made.function.marked, default=1) + 1
        lines = range(first, first + made.function.code.count("\n") + 1)
        return any(
            line in lines or any(start <= at < end for start, end in made.field_values)
            for other in self._hidden
            if other.file == usage.file
            for at, (line, _) in zip(other.offsets, other.places, strict=True)
        )

    def _note(self, match: Match, text: str, ending: str = "") -> None:
        """`{}` in the text stands for the API."""
        self.notes.append(f"apimine.toml: {match.rule.use} {text.format(self.found.api)}{ending}")


def _is_meant(match: Match, pattern: CuratedPattern, member: Member) -> bool:
    """Whether a rule that names this member is about its pattern.

    A name without a hash may have been written when the clusters were different, so its code must be like the example.
    """
    examples = pattern.mined_example, pattern.group.shown
    return match.is_exact or any(member is each or _cosine(member, each) >= RESEMBLING for each in examples)


def _cosine(one: Member, other: Member) -> float:
    products: float = sum(map(mul, one.position, other.position))
    return products / (hypot(*one.position) * hypot(*other.position) or 1)
