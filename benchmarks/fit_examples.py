"""Fits the rankings in miner/examples/ranking.json to model-made grades.

    python benchmarks/fit_examples.py fit
    python benchmarks/fit_examples.py drafts PROJECTS CORPUS SHEETS API...
    python benchmarks/fit_examples.py answers PROJECTS CORPUS SHEETS API...
    python benchmarks/fit_examples.py collect drafts|answers SHEETS

`fit` needs only benchmarks/grades, which has the traits beside each grade. The other commands make new grades:
`drafts` and `answers` write sheets for APIs of the `fitting` labels, and `collect` reads the grader's verdicts.
"""

import gzip
import json
import math
import random
import sys
from collections import Counter
from operator import itemgetter
from pathlib import Path
from string import ascii_lowercase

import numpy as np
from grading import graded, listing, source_of, write_sheet
from labelled import CORPORA, found_in, labels_of, scope_of, use_ids
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict

from apimine.examples import choice, writing
from apimine.examples.listing import whole_function
from apimine.examples.ranking import WEIGHTS, linear, score
from apimine.index.executor import Executor
from apimine.patterns import groups, mining, titles
from apimine.patterns.description import Describer
from apimine.patterns.summary import Tally
from apimine.usage.names import stems_of
from apimine.usage.slicer import slice_of

GRADES = Path(__file__).parent / "grades"
USES_AN_API = 8
HOPELESS = -2.5  # few drafts that score lower are worth a grade
GOOD_SHARE = 0.68  # of the examples shown; asking for more loses usages
WRONG_WEIGHT = 3  # an example that misleads costs so many poor ones


def rounded(traits):
    return {name: round(float(value), 2) for name, value in traits.items() if value}


def draw_drafts(found, folder, labels):
    """Of some finalists and some random uses, every excerpt. Also notes which labelled uses are typical."""
    usages, chance = mining.fold(found)[0], random.Random(found.api)
    clusters, maker = mining.DEFAULT.cluster(usages, None, "cpu"), Tally(usages).usual_maker()
    finalists, others, typical = [], [], []
    for members in clusters:
        candidates = [groups.candidate_of(member, found) for member in members]
        request = groups.example_request(found.api, candidates, members[0].profile, maker)
        finalists += [(candidates[at], request) for at in choice.finalists(candidates)[:4]]
        others += [(candidate, request) for candidate in candidates]
        titled = [(each, title) for each in members for title in map(labels.get, use_ids(each.usage)[:1]) if title]
        for commonest, _ in Counter(title for _, title in titled).most_common(len(titled) > 2):
            typical += [[rounded(groups.typicality(member)), title == commonest] for member, title in titled]
    drawn = [
        *chance.sample(finalists, min(USES_AN_API - 2, len(finalists))),
        *chance.sample(others, min(2, len(others))),
    ]
    texts, records = [], []
    for candidate, request in {id(pair[0]): pair for pair in drawn}.values():
        occurrence, count = found.reader.occurrence(candidate.usage), len(records)
        for name, draft, traits in choice.drafts(occurrence, slice_of(occurrence), request):
            if score("draft", {**candidate.traits, **traits}) < HOPELESS and chance.random() < 0.8:
                continue
            masked = writing.write(draft.excerpt, found.api, with_masks=True)
            if (body := writing.finished(masked, choice.added_note(masked, maker))) and body.code.count("\n") < 40:
                record = {"api": found.api, "use": use_ids(candidate.usage)[0], "excerpt": name}
                records.append({**record, "look": rounded(candidate.traits), "draft": rounded(traits)})
                texts.append(f"[{len(records)}]\n{listing(*body)}")
        if len(records) > count:
            texts.append(f"source of {count + 1}-{len(records)}:\n{source_of(whole_function(occurrence))}")
    if records:
        records[0]["typical"] = typical
        write_sheet(folder, found.api, "\n".join(texts), records)


def draw_answer(found, folder, _):
    """Every cluster's example, also those that would be dropped, with each title that it could get."""
    clusters = mining.DEFAULT.cluster(mining.fold(found)[0], None, "cpu")
    made = groups.with_examples(found, clusters, mining.DEFAULT, Executor(1))
    total, texts, records = sum(group.uses for group in made), [], []
    in_context = titles.in_context([group.outcome.titles for group in made])
    for number, group in enumerate(made):
        options = list({option.text: option for option in in_context[number]}.values())
        random.Random(number).shuffle(options)
        offered = "\n".join(
            f"title {letter}: {option.text}" for letter, option in zip(ascii_lowercase, options, strict=False)
        )
        example = group.outcome.made
        texts.append(
            f"[{number + 1}] {group.uses} uses\n{offered}\n{listing(*example.body)}\n{source_of(example.function)}"
        )
        record = {
            "api": found.api,
            "use": use_ids(group.shown.usage)[0],
            "titles": [rounded(each.traits) for each in options],
        }
        record["draft"] = rounded(group.outcome.traits)
        records.append({**record, "pattern": rounded(groups.pattern_traits(group, made[:number], total))})
    write_sheet(folder, found.api, "\n".join(texts), records)


def draw(kind, projects, corpus, sheets, *apis):
    labels = labels_of(corpus, "fitting")
    for found in found_in(scope_of(Path(projects), corpus), [api for api in apis if api in labels], Describer()):
        {"drafts": draw_drafts, "answers": draw_answer}[kind](found, Path(sheets), labels[found.api])


def collect(kind, sheets):
    """New grades replace the earlier ones of the same APIs. The others stay."""
    new = list(graded(sheets))
    apis = {record["api"] for record in new}
    text = "".join(
        json.dumps(record) + "\n" for record in [*(r for r in grades_of(kind) if r["api"] not in apis), *new]
    )
    (GRADES / f"{kind}.jsonl.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


def grades_of(kind):
    return [json.loads(line) for line in gzip.decompress((GRADES / f"{kind}.jsonl.gz").read_bytes()).splitlines()]


def logistic(name, rows, strength=0.3):
    """`rows` are the API, the traits, the outcome and its weight."""
    apis, traits, outcomes, weights = zip(*rows, strict=True)
    vectoriser, model = DictVectorizer(sparse=False), LogisticRegression(C=strength, max_iter=2000)
    table, weights = vectoriser.fit_transform(traits), np.array(weights)
    unseen = cross_val_predict(
        model,
        table,
        outcomes,
        groups=apis,
        cv=GroupKFold(5),
        method="decision_function",
        params={"sample_weight": weights},
    )
    area = roc_auc_score(outcomes, unseen)
    print(f"{name}: {len(rows)} rows, {np.mean(outcomes):.0%} positive, AUC on APIs left out {area:.3f}")
    model.fit(table, outcomes, weights)
    return named(vectoriser, model.intercept_[0], model.coef_[0])


def forecast(drafts, weights):
    """Predicts from a first look how well a use's best excerpt will score. Scores are less noisy than grades."""
    best = {}
    for each in drafts:
        found = linear(weights, each["look"] | each["draft"])
        best[each["api"], each["use"]] = max(
            best.get((each["api"], each["use"]), (-9, {})), (found, each["look"]), key=itemgetter(0)
        )
    scores, looks = zip(*(pair for pair in best.values() if pair[1]), strict=True)
    vectoriser = DictVectorizer(sparse=False)
    table, scores = vectoriser.fit_transform(looks), np.clip(scores, HOPELESS, None)
    model = Ridge().fit(table, scores)
    print(f"use: {len(scores)} rows, root mean square error {(model.predict(table) - scores).std():.2f}")
    return named(vectoriser, model.intercept_, model.coef_)


def named(vectoriser, bias, weights):
    fitted = zip(["bias", *vectoriser.feature_names_], [bias, *weights], strict=True)
    return {trait: round(float(weight), 2) for trait, weight in fitted}


def least_shown(answers, weights):
    """The lowest score down to which enough of the examples are good."""
    ranked = sorted(((linear(weights, each["pattern"]), each["grade"] == "good") for each in answers), reverse=True)
    shares = np.cumsum([is_good for _, is_good in ranked]) / np.arange(1, len(ranked) + 1)
    return round(ranked[np.flatnonzero(shares >= GOOD_SHARE)[-1]][0], 2)


def title_words():
    """For each stem that the titles of several APIs have, the logarithm of their number, scaled to about 1."""
    labels = [titles for corpus in CORPORA for titles in labels_of(corpus, "fitting").values()]
    counts = Counter(
        word for titles in labels for word in {word for title in titles.values() for word in stems_of(title)}
    )
    return {word: round(math.log(count) / 5, 2) for word, count in sorted(counts.items()) if count >= 5}


def fit():
    def outcome(record):
        return record["grade"] == "good", WRONG_WEIGHT if record["grade"] == "wrong" else 1

    drafts, answers, weights = grades_of("drafts"), grades_of("answers"), {}
    rows = [(each["api"], each["look"] | each["draft"], *outcome(each)) for each in drafts]
    # An example in an answer is graded more kindly than a draft alone, which one more trait takes up.
    rows += [
        (each["api"], each["draft"] | {"in_answer": 1}, *outcome(each)) for each in answers if each["grade"] != "repeat"
    ]
    weights["draft"] = logistic("draft", rows)
    del weights["draft"]["in_answer"]
    weights["use"] = forecast(drafts, weights["draft"])
    weights["typical"] = logistic(
        "typical", [(each["api"], *pair, 1) for each in drafts for pair in each.get("typical", ())]
    )
    for each in answers:
        each["pattern"]["example"] = linear(weights["draft"], each["draft"]) / 2
    weights["pattern"] = logistic("pattern", [(each["api"], each["pattern"], *outcome(each)) for each in answers])
    pattern = weights["pattern"]
    pattern["least shown"] = least_shown(answers, pattern)
    # In the units of a draft's score, which the trait `example` halves.
    pattern["worth of margin"] = round((pattern["margin"] - pattern["example_likeness"]) / (pattern["example"] / 2), 2)
    rows = [
        (each["api"], traits, letter in each["apt"], 1)
        for each in answers
        for letter, traits in zip(ascii_lowercase, each["titles"], strict=False)
    ]
    weights["title"], weights["title words"] = logistic("title", rows, 1), title_words()
    WEIGHTS.write_text(json.dumps(weights, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    command, *arguments = sys.argv[1:]
    {"fit": fit, "collect": collect}.get(command, lambda *rest: draw(command, *rest))(*arguments)
