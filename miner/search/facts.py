"""What search keeps of one file: the API that it documents, and what describes each of its functions.

Both become weighted terms. Besides stems, a term can be the name of an owner, member or library (`=arraylist`, `=.add`,
`=/numpy`), something taken or given (`<hex`, `>:text`; a colon marks a kind), or a whole signature (`bytes -> text`).
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from apimine.groum.form import Function
from apimine.index.view import Positions, View
from apimine.languages import front_end, kinds_of
from apimine.languages.base import Documentation, File
from apimine.languages.kinds import Kinds
from apimine.search.direction import direction, kinds_in
from apimine.search.signatures import Signature, declared, family, infer
from apimine.search.tables import Packed, packed
from apimine.search.words import code_terms, terms

_MOST_TEXT = 1200  # characters of a doc comment's details, or of a function's comments or code
_MOST_OVERLOADS = 24
_SATURATION = 1.2  # BM25's k1
_LENGTH_EFFECT = 0.3  # BM25's b
_WITHOUT_RECEIVER = 0.85  # how well `encoder.encode(bytes)` answers to `bytes -> text`

Weights = dict[str, float]


class Field(NamedTuple):
    weight: float
    usual_length: float  # fixed, so that the weights of a file depend on nothing else


_NAME, _OWNER, _PACKAGE = Field(3, 2.5), Field(3, 2.5), Field(0.5, 4.5)
_SUMMARY, _DETAILS, _PARAMETERS = Field(2, 8), Field(1, 20), Field(0.5, 6)
_OWNER_SUMMARY, _OWNER_DETAILS = Field(0.5, 8), Field(0.2, 40)
_FUNCTION, _PURPOSE, _COMMENTS, _CODE, _PLACE = (
    Field(2, 2.5),
    Field(1, 8),
    Field(0.5, 15),
    Field(0.5, 20),
    Field(0.5, 2.5),
)


class Api(NamedTuple):
    declared: str  # as in `Documentation`
    api: str
    overloads: list[tuple[str, str, tuple[str, ...], tuple[str, ...]]]  # signature, summary, inputs, outputs
    is_deprecated: bool
    is_platform: bool
    weights: Packed


class Described(NamedTuple):
    """A function."""

    name: str
    line: int
    start: int
    end: int
    summary: str  # of its doc comment, or a snippet's description
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    calls: list[tuple[str, str, str, int]]  # of each API: its declared name, its name here, its origin, an offset
    weights: Packed


def read_apis(view: View, file: File, *, documented: bool, callers: bool) -> tuple[list[Api], list[Described]]:
    """For a search of APIs, a function needs only its words and its calls."""
    functions = view.partition(file).workspace.analyse(file).functions if callers else []
    functions = [each for each in functions if not each.is_declaration or any(use.target.is_call for use in each.calls)]
    by_name = {
        (function.owner.rpartition(".")[2], function.name): function
        for function in functions
        if not function.is_declaration
    }
    apis = (
        apis_in(view.partition(file).workspace.documented(file), kinds_of(view.language), by_name) if documented else []
    )
    return apis, [
        Described(function.name, line, function.start, function.end, "", (), (), _calls(function), packed(weights))
        for function, line, _, weights in _described(view, file, functions)
    ]


def read_functions(view: View, file: File) -> list[Described]:
    found = []
    functions = [each for each in view.partition(file).workspace.analyse(file).functions if not each.is_declaration]
    for function, line, summary, weights in _described(view, file, functions):
        signature = infer(function, kinds_of(view.language))
        weights |= _directed((own_name(function.name), summary)) | _typed(signature)
        place = line, function.start, function.end
        found.append(Described(function.name, *place, summary, *signature, [], packed(weights)))
    return found


def own_name(name: str) -> str:
    return "" if name.startswith("<") else name


def _described(view: View, file: File, functions: Sequence[Function]) -> Iterator[tuple[Function, int, str, Weights]]:
    """Each with its line, its summary and the weights of its words."""
    code, describe = view.text(file), front_end(view.language).describe
    positions, given = Positions(code), view.corpora[file.corpus].descriptions().get(file.path, "")
    for function in functions:
        summary, comments = describe(code, function.start, function.end)
        text = code[function.start : min(function.end, function.start + _MOST_TEXT)].decode(errors="ignore")
        weights = _weigh(
            (_FUNCTION, terms(own_name(function.name))),
            (_PURPOSE, terms(f"{given} {summary}"[:_MOST_TEXT])),
            (_COMMENTS, terms(comments[:_MOST_TEXT])),
            (_CODE, code_terms(text)),
            (_PLACE, terms(function.owner.rpartition(".")[2])),
        )
        yield function, positions.at(function.start)[0], given[:_MOST_TEXT] or summary, weights


def _calls(function: Function) -> list[tuple[str, str, str, int]]:
    """What a class or module calls of its own says little about how others use it."""
    found: dict[str, tuple[str, str, str, int]] = {}
    for call in function.calls:
        target = call.target
        if not target.is_call:
            continue
        if target.owner and target.origin != "unknown" and function.owner not in (target.owner, target.declared_in):
            name = f"{target.declared_in or target.owner}.{target.name}"
            found.setdefault(name, (name, target.api, target.origin, call.at))
    return list(found.values())


def apis_in(entries: Iterable[Documentation], kinds: Kinds, bodies: dict[tuple[str, str], Function]) -> list[Api]:
    """`bodies`, by the simple names of owner and function, give the signatures of those that declare no types."""
    holders: dict[str, Documentation] = {}
    members: dict[str, list[Documentation]] = defaultdict(list)
    for entry in entries:
        if entry.is_holder:
            holders[entry.declared] = entry
        elif len(members[entry.declared]) < _MOST_OVERLOADS:
            members[entry.declared].append(entry)
    return [_api(found, holders.get(name.rpartition(".")[0]), kinds, bodies) for name, found in members.items()]


def _api(
    entries: Sequence[Documentation],
    holder: Documentation | None,
    kinds: Kinds,
    bodies: dict[tuple[str, str], Function],
) -> Api:
    first = entries[0]
    package, owner, name = ["", "", *first.api.rsplit(".", 2)][-3:]
    summaries = list(dict.fromkeys([entry.summary for entry in entries]))
    details = " ".join(dict.fromkeys([entry.details[:_MOST_TEXT] for entry in entries]))
    weights = _weigh(
        *_named(package, owner, name),
        (_SUMMARY, terms(" ".join(summaries))),
        (_DETAILS, terms(details[: 2 * _MOST_TEXT])),
        (_PARAMETERS, terms(" ".join([entry.signature for entry in entries])[:_MOST_TEXT])),
        (_OWNER_SUMMARY, terms(holder.summary) if holder else []),
        (_OWNER_DETAILS, terms(holder.details[: _MOST_TEXT // 2]) if holder else []),
    )
    weights |= _directed((name, *summaries)) | {f"=.{name.lower()}": 1}
    overloads = []
    for entry in entries:
        signature = declared(entry.inputs, entry.output, kinds)
        has_receiver = entry.inputs[:1] == (owner,)
        body = bodies.get((owner, name)) or bodies.get((entry.declared.rsplit(".", 2)[-2], name))
        if body and not entry.output and not any(entry.inputs[has_receiver:]):
            guess = infer(body, kinds)
            signature = Signature((*signature.inputs[:has_receiver], *guess.inputs)[: len(entry.inputs)], guess.outputs)
        overloads.append((entry.signature, entry.summary, *signature))
        if has_receiver and signature.inputs[1:]:
            weights.setdefault(whole(Signature(signature.inputs[1:], signature.outputs)), _WITHOUT_RECEIVER)
        weights |= _typed(signature)
        # A method that returns nothing gives what it takes to its receiver.
        given = owner if has_receiver and not signature.outputs else entry.output
        weights |= {f"<{term}": 1 for term in terms(" ".join(entry.inputs[given is owner :]))}
        weights |= {f">{term}": 1 for term in terms(given)}
    return Api(
        first.declared,
        first.api,
        overloads,
        all(entry.is_deprecated for entry in entries),
        first.is_platform,
        packed(weights),
    )


def undocumented(declared_name: str, api: str) -> Api:
    """An API that is known only from calls."""
    package, owner, name = ["", "", *api.rsplit(".", 2)][-3:]
    weights = _weigh(*_named(package, owner, name)) | {f"=.{name.lower()}": 1}
    return Api(declared_name, api, [], False, False, packed(weights))


def whole(signature: Signature) -> str:
    return str(Signature(tuple(sorted(signature.inputs)), tuple(sorted(signature.outputs))))


def _named(package: str, owner: str, name: str) -> list[tuple[Field, list[str]]]:
    return [(_NAME, terms(name)), (_OWNER, terms(owner)), (_PACKAGE, terms(package))]


def _typed(signature: Signature) -> Weights:
    weights: Weights = {whole(signature): 1}
    for mark, side in (("<", signature.inputs), (">", signature.outputs)):
        weights |= {f"{mark}:{family(kind)}": 0.5 for kind in side}
        weights |= {f"{mark}:{kind}": 1 for kind in side}
    return weights


def _directed(phrases: Iterable[str]) -> Weights:
    weights: Weights = {}
    for phrase in phrases:
        for mark, side in zip("<>", direction(phrase), strict=True):
            weights |= {mark + term: 1 for term in side} | {f"{mark}:{kind}": 0.5 for kind in kinds_in(side)}
    return weights


def _weigh(*fields: tuple[Field, Sequence[str]]) -> Weights:
    """The term frequency part of BM25F (Robertson, Zaragoza and Taylor, 2004)."""
    counts: Weights = defaultdict(float)
    for (weight, usual_length), found in fields:
        each = weight / (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * len(found) / usual_length)
        for term in found:
            counts[term] += each
    return {term: count / (_SATURATION + count) for term, count in counts.items()}
