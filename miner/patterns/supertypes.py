"""Where the same method is called on a supertype. The search for the method has seen those calls already."""

from dataclasses import replace

from apimine.index.locating import Located
from apimine.index.query import Matcher
from apimine.index.view import View

ENOUGH = 20  # calls, for a near supertype to be preferred to one with more


def on_supertype(view: View, located: Located, api: str | None = None) -> Located | None:
    """The calls on the nearest supertype that has enough, else on that with the most.

    Those that `located` has are not among them. `api` is the method meant, if the query fits several.
    """
    query, options = located.matcher.query, []
    declared = [item for item in view.workspace.lookup(api or query.name) if api in (None, item.api)]
    for supertype in declared[0].supertypes if len(declared) == 1 else ():
        name = f"{supertype}.{query.member}"
        options.append(wider := Located(Matcher(replace(query, name=name), frozenset([name]), is_class=False)))
        for use, places in located.passed_over:
            wider.add(use, places)
    best = max(options, key=lambda option: min(calls_in(option), ENOUGH), default=None)
    return best if best and best.places else None


def calls_in(located: Located) -> int:
    return sum(map(len, located.places.values()))
