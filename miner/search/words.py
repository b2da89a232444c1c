"""From prose and identifiers to terms."""

import re
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files
from itertools import pairwise

from Stemmer import Stemmer

_TOKEN = re.compile(r"[^\W_]++")
_PART = re.compile(r"[A-Z]{2,40}s?(?![a-z])|[A-Z]?[^\WA-Z\d_]+|[A-Z]|\d+")
_LONGEST = 40
_EMPTY_WORDS = """a about also am an and another any anyone are as at be because been being best both but by can
    cannot could did do does doesn doing don e easiest either etc g given had has have having he her here his how
    howto i if in into is isn it its itself just may me might must my need nor of on onto or other our please possible
    s shall she should so some something specified such t than that the their them then there these they this those to
    use used uses using very via want was way we were what when where whether which while who whose why will with
    within without would you your"""
_STOP_WORDS = frozenset(_EMPTY_WORDS.split())
# What the stemmer cannot know: irregular forms, and the abbreviations that identifiers use.
_FORMS = """write wrote written, build built, find found, get got, make made, run ran, send sent, throw thrown, draw
    drawn, hide hidden, show shown, choose chosen, child children, index indices idx, matrix matrices, vertex
    vertices, directory dir dirs folder folders, string str, integer int ints, character char chars, boolean bool,
    dictionary dict dicts, number num, length len, maximum max, minimum min, argument arg args, parameter param
    params, attribute attr attrs, environment env, configuration config, buffer buf, message msg, temporary temp tmp,
    hexadecimal hex, millisecond millis ms, nanosecond nano nanos, image img, object obj, value val, execute exec,
    concatenate concat, absolute abs, address addr, database db, error err, delete del, command cmd, function func,
    random rand, regex regexp, column col cols, initialize init initialise, source src, destination dest dst, position
    pos, property prop props, array arr, color colour, figure fig, average avg, dataframe df, axis axes, analyze
    analyse, normalize normalise, serialize serialise, center centre, gray grey, keep kept, hold held, give gave, take
    took taken, authenticate auth, document doc docs, request req, response resp, context ctx, connection conn,
    expression expr, library lib, package pkg, previous prev, frequency freq, latitude lat, longitude lon, application
    app apps, repository repo repos, statistics stats, password pwd passwd, picture pic"""
_LEMMAS = {form: lemma for lemma, *forms in map(str.split, _FORMS.split(",")) for form in forms}
_OPERATORS = {" ^ ": "xor", " & ": "bit", " << ": "bit", " >> ": "bit", " % ": "divisible", " ** ": "power"}
_STEMMER = Stemmer("english", 0)


def terms(text: str) -> list[str]:
    """The stems of the words, in order. An identifier gives those of its parts."""
    return [term for token in tokens(text) for term in _terms(token)]


def compounds(text: str) -> list[str]:
    """The stems of each two neighbouring words joined, since `DataFrame` and `look up` are also written as one word."""
    return list(_STEMMER.stemWords([first + second for first, second in pairwise(words(text))]))


def terms_and_compounds(text: str) -> list[str]:
    """With the compounds inside each identifier."""
    return [term for token in tokens(text) for term in _terms_and_compounds(token)]


def code_terms(code: str) -> list[str]:
    """The distinct terms of some code, with words for its less common operators."""
    spoken = [word for operator, word in _OPERATORS.items() if operator in code]
    return list(dict.fromkeys([term for token in dict.fromkeys(tokens(code) + spoken) for term in _terms(token)]))


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(unicodedata.normalize("NFKC", text))  # an accent may be a character of its own


def words(text: str) -> list[str]:
    """In lower case, with identifiers split and nothing dropped."""
    return [part.lower() for part in _PART.findall(text)]


@lru_cache(1 << 17)
def _terms(token: str) -> tuple[str, ...]:
    kept = [part for part in words(token) if part not in _STOP_WORDS and len(part) <= _LONGEST]
    return tuple(_STEMMER.stemWords([_LEMMAS.get(part, part) for part in kept]))


@lru_cache(1 << 17)
def _terms_and_compounds(token: str) -> tuple[str, ...]:
    return *_terms(token), *(compounds(token) if len(token) <= _LONGEST else ())


def synonyms(term: str) -> tuple[str, ...]:
    return tuple(
        dict.fromkeys(other for said, meant in _synonym_lines() if term in said for other in meant if other != term)
    )


@cache
def _synonym_lines() -> list[tuple[list[str], list[str]]]:
    lines = files("apimine.search").joinpath("synonyms.txt").read_text(encoding="utf-8").splitlines()
    return [(terms(line.split(":")[0]), terms(line.split(":")[-1])) for line in lines if not line.startswith("#")]
