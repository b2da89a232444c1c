"""A finished example, as plain data that a worker can send back."""

from typing import NamedTuple

from apimine.examples.choice import Chosen
from apimine.examples.listing import whole_function
from apimine.examples.model import Graph, Listing
from apimine.examples.subgraph import shown_graph
from apimine.groum import form


class Made(NamedTuple):
    body: Listing
    imports: tuple[str, ...]
    function: Listing
    calls: tuple[str, ...]  # the APIs that the body calls
    groum: Graph
    field_values: tuple[form.Span, ...]  # the initial values that the body quotes from elsewhere in the file


def made_of(chosen: Chosen) -> Made:
    excerpt = chosen.draft.excerpt
    calls = {each.target.api for place in excerpt.kept for each in place.expressions if isinstance(each, form.Call)}
    function = whole_function(excerpt.outline.site)
    values = tuple(field.value for field in chosen.draft.frame.fields if field.value)
    return Made(chosen.body, chosen.imports, function, tuple(sorted(calls)), shown_graph(excerpt), values)
