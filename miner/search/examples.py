"""Chooses the example of one result.

It is chosen as the example of a pattern is in `apimine API`, from a shortlist of the API's callers.
"""

from collections import defaultdict
from typing import TypeAlias

import numpy as np

from apimine.examples import choice
from apimine.examples.finished import finished_example
from apimine.index.executor import Executor
from apimine.index.locating import Located
from apimine.index.query import Matcher, Query
from apimine.index.uses import Findings, UseReader, describe_uses
from apimine.index.view import View
from apimine.languages.base import File
from apimine.patterns.answer import Example
from apimine.patterns.description import Describer
from apimine.patterns.finding import Found
from apimine.patterns.groups import candidate_of, example_request
from apimine.patterns.mining import DEFAULT, example_of, locations
from apimine.patterns.summary import Tally
from apimine.search.catalogue import Catalogue
from apimine.search.fields import CONSTRUCTOR
from apimine.search.tables import Floats, best

_MOST_OF_A_FILE = 2
_FIT = 2.0  # what the best fit to the question's words is worth, in the units of an example's score

Shortlist: TypeAlias = dict[tuple[File, int], float]  # by file and offset, how well the words fit the caller


def shortlist(view: View, catalogue: Catalogue, number: int, fit: Floats, count: int) -> Shortlist:
    """The uses in short callers that the words describe and that need little of their own project."""
    callers, offsets = catalogue.callers_of(number)
    records = catalogue.caller_records[callers]
    scores = fit[callers] - 0.15 * np.log(np.maximum(records["size"], 400)) - 0.12 * np.log1p(records["own_uses"])
    scores += 0.3 * records["is_documentation"] - 0.2 * records["is_test"]
    chosen: Shortlist = {}
    for at in best(scores.astype(np.float32), 4 * count):
        file = view.file(*catalogue.file_of(int(callers[at])))
        if len(chosen) < count and sum(other == file for other, _ in chosen) < _MOST_OF_A_FILE:
            chosen[file, int(offsets[at])] = float(fit[callers[at]])
    return chosen


def example_among(view: View, api: str, is_class: bool, uses: Shortlist, executor: Executor) -> Example | None:
    places: dict[File, list[int]] = defaultdict(list)
    for file, offset in uses:
        places[file].append(offset)
    # The index says which uses are meant, so their last name alone must match, whatever the receiver.
    name = api.removesuffix(CONSTRUCTOR).rpartition(".")[2]
    reader = UseReader(view, Matcher(Query(name), frozenset(), is_class=is_class))
    (pickles,) = describe_uses(view, [Located(reader.matcher, places)], Describer(), executor)
    usages = [usage for found in Findings.of(pickles).usages.values() for usage in found]
    if not usages:
        return None
    usages, found = reader.in_order(usages), Found(api, reader, usages, 0, 0)
    members = [member for cluster in DEFAULT.cluster(usages, 1, "cpu") for member in cluster]
    candidates = []
    for member in members:
        candidate, usage = candidate_of(member, found), member.usage
        fit = max(uses.get((usage.file, offset), 0) for offset in usage.offsets)
        candidates.append(candidate._replace(preference=candidate.preference + _FIT * fit))
    finalists = choice.finalists(candidates)
    request = example_request(
        api, [candidates[at] for at in finalists], members[0].profile, Tally(usages).usual_maker()
    )
    if (chosen := choice.best_example(reader, request)) is None:
        return None
    shown = members[finalists[chosen.position]]
    location = locations([shown.usage], view.corpora)[0]
    origin = view.provenance(location.corpus, location.source)
    return example_of(finished_example(chosen), location, origin, shown.centrality, shown.specificity)
