"""A finished example, as plain data that a worker can send back."""

from typing import NamedTuple

from apimine.examples.choice import Chosen
from apimine.examples.listing import whole_function
from apimine.examples.model import Graph, Listing
from apimine.examples.subgraph import shown_graph
from apimine.groum import form


class FinishedExample(NamedTuple):
    body: Listing
    imports: tuple[str, ...]
    function: Listing
    calls: tuple[str, ...]  # the APIs that the body calls; for another kind of use, all that it uses
    groum: Graph
    field_values: tuple[form.Span, ...]  # the initial values that the body quotes from elsewhere in the file


def finished_example(chosen: Chosen) -> FinishedExample:
    excerpt = chosen.draft.excerpt
    kinds = form.Call if excerpt.outline.calls[0].target.kind == "call" else form.Use
    uses = [each for place in excerpt.kept for each in place.expressions if isinstance(each, kinds)]
    calls = {each.target.api for each in uses if not each.target.is_remark}
    function = whole_function(excerpt.outline.occurrence)
    values = tuple(field.value for field in chosen.draft.frame.fields if field.value)
    return FinishedExample(chosen.body, chosen.imports, function, tuple(sorted(calls)), shown_graph(excerpt), values)
