"""Decides which APIs get a page, has them mined, and explains the ones that get none."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from apimine.plural import counted
from apimine.site.mining import Mined, Miner
from apimine.site.rules import class_advice


class Selection(NamedTuple):
    mined: dict[str, Mined]  # most called first
    reasons: dict[str, str]  # why each other API under the prefixes has no page
    notes: list[str]

    @property
    def left_out(self) -> str:
        """`No page for 31 APIs (fewer than 5 uses), 2 APIs (not public)`"""
        counts = Counter(self.reasons.values()).most_common()
        parts = ", ".join(f"{counted(count, 'API')} ({reason})" for reason, count in counts)
        return parts and f"No page for {parts}"


def select(miner: Miner, prefixes: Sequence[str]) -> Selection:
    """Without prefixes, from all APIs."""
    census, settings = miner.census, miner.settings
    under = {prefix: census.under(prefix) for prefix in prefixes or [""]}
    languages = {api: language for found in under.values() for api, language in found.items()}
    too_few, hidden = f"fewer than {counted(settings.min_uses, 'use')}", "hidden by apimine.toml"
    is_hidden = census.hidden(settings.hide)
    # An API that is named alone is always mined, since only that gives its exact number of uses.
    named = {api for found in under.values() if len(found) == 1 for api in found}
    may_be_private = {
        api for prefix, found in under.items() if prefix and not census.is_public(prefix) for api in found
    }
    reasons: dict[str, str] = {}

    def candidates() -> Iterator[str]:
        """Lazily, since looking up whether an API is public takes time."""
        for api in sorted(languages, key=lambda api: (-census.calls[languages[api]][api], api)):
            calls = census.calls[languages[api]][api] + census.calls_on_subtypes[languages[api]][api]
            if is_hidden(api):
                reasons[api] = hidden
            elif calls < settings.min_uses and api not in named:
                reasons[api] = too_few
            elif api in may_be_private or census.is_public(api):
                yield api
            else:
                reasons[api] = "not public"

    mined: dict[str, Mined] = {}
    waiting, most = candidates(), min(settings.top or len(languages), len(languages))
    while tried := list(islice(waiting, most - len(mined))):  # some have too few uses once copies are left out
        fresh = miner.mine({api: languages[api] for api in tried})
        mined |= {api: fresh[api] for api in tried if api in fresh}
        for api in (api for api in tried if api not in fresh):
            reasons[api] = hidden if api in miner.withheld else "no example" if api in miner.failed else too_few
    reasons |= {api: f"not in the top {most}" for api in languages if api not in mined and api not in reasons}
    notes = ["apimine.toml hides every API that is used"] if languages and all(map(is_hidden, languages)) else []
    if settings.apis and not settings.top and mined:
        notes += [
            _why_empty(prefix, found, reasons) for prefix, found in under.items() if mined.keys().isdisjoint(found)
        ]
    # A hide can still matter on the page of a supertype.
    notes += {
        f"apimine.toml: a rule names {api}, which has no page ({reasons[api]}){class_advice(rule, api)}": None
        for api, rules in miner.rules.items()
        for rule in rules
        if api in reasons and (rule.pin or rule.title)
    }
    return Selection(mined, reasons, notes)


def _why_empty(prefix: str, apis: Mapping[str, str], reasons: Mapping[str, str]) -> str:
    return f"no page for {prefix}: {', '.join(sorted({reasons[api] for api in apis})) or 'it is not used'}"
