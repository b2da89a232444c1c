"""Turns the name and the doc comments of an API into weighted terms.

A term is a stem after the field that holds it, as in `summary duplic`, so that the ranking can tell a word of the name
from a word deep in the details. `conversions.py` adds terms for what the API takes and gives.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from apimine.languages.base import Documentation
from apimine.languages.kinds import Kinds
from apimine.search import conversions
from apimine.search.signatures import Signature, declared
from apimine.search.tables import Packed, Weights, packed
from apimine.search.words import compounds, terms, terms_and_compounds, words

CONSTRUCTOR = ".new"
# The usual number of terms in each field. They are fixed, so that the weights of a file depend on nothing else.
_USUAL_LENGTHS = {"name": 3, "owner": 3, "package": 5, "summary": 8, "details": 40, "parameters": 6}
FIELDS = (*_USUAL_LENGTHS, "context")  # the last has the words around the API's uses
_MOST_TEXT = 3000  # characters of one field
_MOST_OVERLOADS = 24
_SATURATION, _LENGTH_EFFECT = 1.2, 0.4  # BM25's k1 and b
_WITHOUT_RECEIVER = 0.85  # how well `encoder.encode(bytes)` answers to `bytes -> text`

Overload = tuple[str, str, tuple[str, ...], tuple[str, ...]]  # declaration, summary, inputs, outputs


class Api(NamedTuple):
    """A function with all its overloads, a field, a module, or a class with its constructors."""

    declared: str  # its name where it is defined
    api: str  # its public name
    kind: str  # as in `Documentation`
    overloads: list[Overload]
    documentation_size: int
    is_deprecated: bool
    is_platform: bool
    is_untyped: bool  # a function that declares no type
    weights: Packed


def documented_apis(entries: Iterable[Documentation], kinds: Kinds, project: str) -> list[Api]:
    groups: dict[str, list[Documentation]] = defaultdict(list)
    for entry in entries:
        groups[entry.declared.removesuffix(CONSTRUCTOR)].append(entry)
    return [_documented(name, group[:_MOST_OVERLOADS], kinds, project) for name, group in groups.items()]


def undocumented_api(declared_name: str, api: str, kind: str) -> Api:
    """One that is known only from its uses."""
    return Api(declared_name, api, kind, [], 0, False, False, False, packed(_name_weights(api, "")))


def bm25(count: float, length: float, usual_length: float) -> float:
    """The term frequency part of BM25, from 0 to 1."""
    return count / (count + _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * length / usual_length))


def field_weights(field: str, found: Sequence[str]) -> Weights:
    counts, usual = Counter(found), _USUAL_LENGTHS[field]
    return {f"{field} {term}": bm25(count, len(found), usual) for term, count in counts.items()}


def acronym_weights(api: str) -> Weights:
    """`rmse` for `root_mean_squared_error`. Shorter ones would mostly be chance."""
    parts = words(api.removesuffix(CONSTRUCTOR).rpartition(".")[2])
    return {f"details {''.join(part[0] for part in parts)}": 0.8} if len(parts) > 3 else {}


def name_terms(name: str) -> list[str]:
    return terms(name) + compounds(name)


def _documented(declared_name: str, entries: Sequence[Documentation], kinds: Kinds, project: str) -> Api:
    first = entries[0]  # a class comes before its constructors
    api = first.api.removesuffix(CONSTRUCTOR)
    owner, name = ["", *api.split(".")][-2:]
    summaries = list(dict.fromkeys([entry.summary for entry in entries]))
    details = " ".join(dict.fromkeys([entry.details for entry in entries]))
    callables = [entry for entry in entries if entry.kind in ("function", "field")]
    weights = _name_weights(api, project) | conversions.direction_weights((name, *summaries))
    for field, text in (
        ("summary", " ".join(summaries[:1] if first.kind == "class" else summaries)),
        ("details", details),
        ("parameters", " ".join([entry.signature.partition("(")[2] for entry in callables])),
    ):
        weights |= field_weights(field, terms_and_compounds(text[:_MOST_TEXT]))
    overloads: list[Overload] = []
    for entry in callables:
        signature = declared(entry.inputs, entry.output, kinds)
        summary = (first.kind == "class" and first.summary) or entry.summary
        overloads.append((entry.signature, summary, *signature))
        weights = _conversion_weights(entry, signature, owner) | weights | conversions.signature_weights(signature)
    is_untyped = first.kind == "function" and not first.output and not any(first.inputs[first.inputs[:1] == (owner,) :])
    return Api(
        declared_name,
        api + CONSTRUCTOR * (first.kind == "class" and bool(callables)),
        first.kind,
        overloads or [(first.signature, first.summary, (), ())],
        sum(map(len, summaries)) + len(details),
        first.is_deprecated if first.kind == "class" else all(entry.is_deprecated for entry in entries),
        first.is_platform,
        is_untyped,
        packed(weights),
    )


def _name_weights(api: str, project: str) -> Weights:
    package, owner, name = ["", "", *api.removesuffix(CONSTRUCTOR).rsplit(".", 2)][-3:]
    return {
        **field_weights("name", name_terms(name)),
        **field_weights("owner", name_terms(owner)),
        **field_weights("package", terms(f"{package} {project}")),
    }


def _conversion_weights(entry: Documentation, signature: Signature, owner: str) -> Weights:
    """For the types as they are written, and for the signature without its receiver."""
    has_receiver = entry.inputs[:1] == (owner,)
    changes_receiver = has_receiver and not signature.outputs  # it then gives what it takes to its receiver
    weights: Weights = {f"<{term}": 1 for term in terms(" ".join(entry.inputs[changes_receiver:]))}
    weights |= {f">{term}": 1 for term in terms(owner if changes_receiver else entry.output)}
    if has_receiver and signature.inputs[1:]:
        weights[conversions.signature_term(Signature(signature.inputs[1:], signature.outputs))] = _WITHOUT_RECEIVER
    return weights
