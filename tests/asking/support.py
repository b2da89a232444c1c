import json
from importlib.resources import files

import jsonschema

import apimine
from apimine.report import FORMATS, render

SCHEMA = json.loads(files("apimine.report_templates").joinpath("schemas/answer.json").read_text(encoding="utf-8"))


def write(root, texts):
    for path, text in texts.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, encoding="utf-8")
    return root


def mine(api, corpus=(), **options):
    """Every answer must fit the schema, and list each of its uses once."""
    answer = apimine.mine(str(api), corpus, jobs=1, **options)
    jsonschema.validate(json.loads(render(answer, "json")), SCHEMA)
    assert len(set(locations(answer))) == len(locations(answer)) == answer.uses
    assert all(pattern.size == len(pattern.members) for pattern in answer.patterns)
    return answer


def locations(answer):
    return [*(member for pattern in answer.patterns for member in pattern.members), *answer.uncommon]


def lines(answer):
    return sorted(location.line for location in locations(answer))


def pages(answer):
    """In each format for people, on one line."""
    return [" ".join(render(answer, format).split()) for format in FORMATS if format != "json"]


def java(name, *bodies):
    """The first body is on line 3, and each further one on the next."""
    methods = [f"  void {name.lower()}{number}{body}\n" for number, body in enumerate(bodies)]
    imports = "import java.io.*; import java.util.*; import java.util.concurrent.locks.*;"
    return f"{imports}\nclass {name} {{\n{''.join(methods)}}}\n"


def many(count, body, name="User"):
    return {f"{name}{number}.java": java(f"{name}{number}", body) for number in range(count)}
