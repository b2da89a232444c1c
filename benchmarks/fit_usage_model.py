"""Fits every number of the usage model to the labelled APIs, and writes miner/patterns/usage_model.npz.

    python benchmarks/fit_usage_model.py PROJECTS [--slices FILE] [--validate FOLD] [--kinds 012]

It reads the `fitting` labels only. With `--validate`, it fits on three quarters of those, scores the rest and writes
nothing. `--kinds` keeps only some kernel features: 0 for steps, 1 for subtrees, 2 for paths. It needs PyTorch.
"""

import argparse
import itertools
import pickle
import random
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from labelled import CORPORA, found_in, labels_of, scope_of, use_ids
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from apimine import kernels
from apimine.evaluation.partitions import mean, score
from apimine.patterns import clustering, features, joining, scores
from apimine.patterns.copies import originals
from apimine.patterns.graphs import Forest
from apimine.patterns.model import FILE, Choices, Kernel, Lexicon, Model, Network
from apimine.usage.names import stems_of
from apimine.usage.slicer import slice_of

LEXICON_STEPS, PURPOSE_DIMENSIONS, RIDGE = 6000, 96, 150
TITLE_FILLERS = frozenset(stems_of("an the of to in with for and or from by on as its other"))
HIDDEN, EPOCHS, BATCH, LEARNING_RATE, DECAY = 24, 8, 4, 0.01, 0.3
FOLDS = 4
GRID = {
    "clusters": (5, 6, 7),
    "join_from": (0.34, 0.38, 0.42, 0.46),
    "typical_from": (0.2, 0.4),
    "smallest_share": (0.01, 0.03),
}


@dataclass
class Case:
    """A sample of one API's usages. The labelled ones come first."""

    api: str
    sample: features.Sample
    titles: list
    is_subset: bool = False  # a few of them, so that the model also learns small corpora

    def prepare(self, kinds):
        self.columns, self.forest = features.columns_of(self.sample, kinds), Forest.of(self.sample.slices)
        self.truth = np.unique(self.titles, return_inverse=True)[1]

    def consult(self, lexicon):
        self.lexicon, self.purposes = lexicon, lexicon.purposes_of(self.forest)

    def evidence(self, model):
        weighted = features.Weighted.of(self.columns, self.purposes, model._replace(lexicon=self.lexicon))
        vectors = weighted.vectors(weighted.present, self.purposes, kernels.CPU)
        return joining.Evidence.of(self.sample, weighted, vectors), kernels.DenseFeatures(kernels.CPU, vectors)


def packed_slice(site):
    return slice_of(site).packed()


def collect(projects):
    """For each API, rows of path, project, title or None, and slice."""
    rows = {}
    for corpus in CORPORA:
        labels = labels_of(corpus, "fitting")
        for found in found_in(scope_of(projects, corpus), list(labels), packed_slice):
            titles = [next(filter(None, map(labels[found.api].get, use_ids(usage))), None) for usage in found.usages]
            distinct = set(map(id, originals(found.usages, lambda _: None)))
            pairs = [
                (usage, title)
                for usage, title in zip(found.usages, titles, strict=True)
                if title or id(usage) in distinct
            ]
            random.Random(1).shuffle(pairs)
            pairs = sorted(pairs, key=lambda pair: pair[1] is None)[: features.SAMPLE]
            rows[found.api] = [
                (usage.file.path, usage.file.project, title, usage.description) for usage, title in pairs
            ]
    return rows


def cases_of(rows_by_api):
    def case(api, rows, is_subset):
        paths, projects, titles, slices = zip(*rows, strict=True)
        files, projects = (np.unique(names, return_inverse=True)[1] for names in (paths, projects))
        return Case(api, features.Sample(slices, files, projects), list(filter(None, titles)), is_subset)

    for api, rows in sorted(rows_by_api.items()):
        labelled, chance = [row for row in rows if row[2]], random.Random(api)
        if len(labelled) >= 8:
            yield case(api, rows, False)
            yield case(api, chance.sample(labelled, min(chance.randint(2, features.FEW), len(labelled))), True)


def fold_of(case):
    return zlib.crc32(case.api.encode()) // 5 % FOLDS


def fit_lexicon(cases):
    cases = [case for case in cases if not case.is_subset]
    shares, spreads = Counter(), Counter()
    for case in cases:
        labels, holders = np.unique(case.forest.occurrences()[1], return_counts=True)
        shares.update(dict(zip(labels.tolist(), (holders / case.forest.slices).tolist(), strict=True)))
        spreads.update(labels[holders > 1].tolist())
    labels = np.array([0, *sorted(label for label, _ in spreads.most_common(LEXICON_STEPS))], np.uint32)
    tables = (np.array([counts[label] for label in labels.tolist()]) / len(cases) for counts in (shares, spreads))
    lexicon = Lexicon(labels, *tables, None)
    return lexicon._replace(purposes=fit_purposes(cases, lexicon))


def fit_purposes(cases, lexicon):
    """Ridge regression from a slice's steps to the words of its title, both centred within the API, at a low rank."""
    counts = Counter(word for case in cases for word in sorted({w for title in case.titles for w in stems_of(title)}))
    words = {word: at for at, word in enumerate(w for w, n in counts.items() if n >= 4 and w not in TITLE_FILLERS)}
    steps, means, targets = [], [], []
    for case in cases:
        rows, labels = case.forest.occurrences()
        known, count = lexicon.rows(labels), len(case.titles)
        wanted = (rows < count) & (known > 0)
        entries = np.ones(wanted.sum(), np.float32), (rows[wanted], known[wanted])
        steps.append(sparse.csr_array(entries, (count, len(lexicon.labels))))
        means.append(steps[-1].mean(axis=0) * count**0.5)
        target = np.zeros((count, len(words)), np.float32)
        for row, title in enumerate(case.titles):
            target[row, [words[word] for word in stems_of(title) if word in words]] = 1
        target /= np.sqrt(target.sum(axis=1, keepdims=True) + 1)
        targets.append(target - target.mean(axis=0))
    steps, means = sparse.vstack(steps), np.array(means, np.float32)
    scatter = torch.tensor((steps.T @ steps).toarray() - means.T @ means)
    factor = torch.linalg.cholesky(scatter + RIDGE * torch.eye(len(scatter)))
    weights = torch.cholesky_solve(torch.tensor(steps.T @ np.vstack(targets)), factor)
    variances, directions = torch.linalg.eigh(weights.T @ scatter @ weights)
    # Partly whitened, so that the few words that most titles have do not decide everything.
    reduced = (weights @ (directions * variances.abs() ** -0.15)[:, -PURPOSE_DIMENSIONS:]).numpy()
    return (reduced / reduced.std()).round().clip(-127, 127).astype(np.int8)


class Trainable(torch.nn.Module):
    """`Network` and `Kernel` again, in a form that has gradients."""

    def __init__(self, inputs):
        super().__init__()
        self.embeddings = torch.nn.Parameter(0.1 * torch.randn(features.CATEGORIES, HIDDEN))
        self.layers = torch.nn.ModuleList(map(torch.nn.Linear, (inputs, HIDDEN, HIDDEN), (HIDDEN, HIDDEN, 1)))
        self.kernel = torch.nn.Parameter(torch.tensor(Kernel(0.3, 0.5, 0.5, 0.5, 0.5, 4, 1, -0.5, -2)))

    def loss(self, statistics, categories, present, shares, purposes, is_same):
        first, second, output = self.layers
        kernel = Kernel(*self.kernel)
        hidden = (first(statistics) + torch.nn.functional.embedding(categories, self.embeddings).sum(1)).relu()
        weights = (output(hidden + second(hidden).relu())[:, 0].clamp(max=6) - 2).exp()
        weights = weights / ((weights**2 * shares * (1 - shares)).sum() + kernel.faint**2).sqrt()
        vectors = torch.cat([(present - kernel.centring * shares) * weights, kernel.scaled_purposes(purposes)], 1)
        products = vectors @ vectors.T + kernel.plain**2
        same = kernel.probability(products, products.diag()[:, None], products.diag())
        pairs = 1 - torch.eye(len(same))
        return torch.nn.functional.binary_cross_entropy(same, is_same, pairs, reduction="sum") / (40 * (len(same) - 1))

    def fitted(self):
        layers = [torch.cat([layer.weight.T, layer.bias[None]]) for layer in self.layers]
        arrays = [each.detach().numpy().astype(np.float16).astype(float) for each in (self.embeddings, *layers)]
        return Network(*arrays), Kernel(*self.kernel.tolist())


def tensors_of(case):
    count, columns = len(case.truth), case.columns
    purposes = case.purposes[:count] - case.purposes.mean(axis=0)
    is_same = case.truth[:, None] == case.truth
    values = (
        features.statistics(columns, case.lexicon),
        columns.present[:count],
        columns.present.mean(0),
        purposes,
        is_same,
    )
    statistics, *rest = (torch.tensor(each, dtype=torch.float32) for each in values)
    return statistics, torch.tensor(columns.categories), *rest


def fit_network(cases):
    torch.manual_seed(0)
    examples, chance = list(map(tensors_of, cases)), random.Random(0)
    trainable, steps = Trainable(examples[0][0].shape[1]), len(examples) // (2 * BATCH)
    groups = [
        {"params": [trainable.embeddings, *trainable.layers.parameters()]},
        {"params": trainable.kernel, "weight_decay": 0},
    ]
    optimiser = torch.optim.AdamW(groups, weight_decay=DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, EPOCHS * steps, pct_start=0.15)
    for _ in range(EPOCHS):
        chance.shuffle(examples)
        for step in range(steps):
            optimiser.zero_grad()
            sum(trainable.loss(*example) for example in examples[step::steps]).backward()
            torch.nn.utils.clip_grad_norm_(trainable.parameters(), 1)
            optimiser.step()
            schedule.step()
    return trainable


def fit_joining(runs):
    """Two clusters are one usage if the same label is the commonest in both."""
    rows, outcomes, weights = [], [], []
    for case, evidence, _, partitions in runs:
        for labels in (labels for labels in partitions.values() if labels.max() > 0):
            large, small, traits = joining.pair_traits(evidence, labels)
            table = np.zeros((labels.max() + 1, case.truth.max() + 1))
            np.add.at(table, (labels[: len(case.truth)], case.truth), 1)
            commonest, sizes = (table + 1e-3 * table.sum(axis=0)).argmax(axis=1), table.sum(axis=1)
            rows.append(traits)
            outcomes.append(commonest[large] == commonest[small])
            weights.append(np.minimum(sizes[large], sizes[small]).clip(max=4))
    fitted = LogisticRegression(max_iter=3000).fit(*map(np.concatenate, (rows, outcomes, weights)))
    return np.r_[fitted.coef_[0], fitted.intercept_]


def spectral_runs(cases, model):
    return [
        (
            case,
            evidence,
            vectors,
            {
                count: clustering.spectral_labels(vectors, case.sample.files, model, count)[1]
                for count in GRID["clusters"]
            },
        )
        for case in cases
        for evidence, vectors in [case.evidence(model)]
    ]


def scores_by_choices(runs, model):
    found = {}
    for case, evidence, vectors, partitions in (run for run in runs if not run[0].is_subset):
        unit, ones = vectors.normalized(), np.ones(vectors.rows, np.int64)
        for count, labels in partitions.items():
            steps, typicality = list(joining.joins(evidence, labels, model.joining)), {}
            for choices in itertools.starmap(Choices, itertools.product([count], *list(GRID.values())[1:])):
                joined = clustering.joined(labels, steps, choices)
                if (key := joined.tobytes()) not in typicality:
                    typicality[key] = scores.centralities(unit, joined, ones)[1]
                final = clustering.without_uncommon(joined, typicality[key], choices)[: len(case.truth)]
                patterns = [label if label >= 0 else None for label in final.tolist()]
                found.setdefault(choices, []).append(score(case.truth.tolist(), patterns))
    return {choices: mean(each) for choices, each in found.items()}


def fit(cases):
    # Each case sees a lexicon that was fitted without it, as a new API does.
    for fold in {fold_of(case) for case in cases}:
        lexicon = fit_lexicon([case for case in cases if fold_of(case) != fold])
        for case in (case for case in cases if fold_of(case) == fold):
            case.consult(lexicon)
    trainable = fit_network(cases)
    model = Model(fit_lexicon(cases), *trainable.fitted(), None, None)
    runs = spectral_runs(cases, model)
    model = model._replace(joining=fit_joining(runs))
    found = scores_by_choices(runs, model)
    best = max(found, key=lambda choices: found[choices].ari + (found[choices].coverage - found[choices].repeats) / 2)
    print(f"{best}\n{model.kernel}\nfitted: {found[best]}")
    return model._replace(choices=best), trainable


def save(model):
    arrays = {**model.lexicon._asdict(), **model.network._asdict()}
    arrays = {name: array.astype(np.float16) if array.dtype.kind == "f" else array for name, array in arrays.items()}
    np.savez_compressed(FILE, **arrays, kernel=model.kernel, joining=model.joining, choices=model.choices)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("projects", type=Path)
    parser.add_argument("--slices", type=Path, help="a cache of the slices; delete it when the slicer changes")
    parser.add_argument("--validate", type=int, choices=range(FOLDS))
    parser.add_argument("--kinds", default="012")
    options = parser.parse_args()
    is_cached = options.slices and options.slices.exists()
    rows = pickle.loads(options.slices.read_bytes()) if is_cached else collect(options.projects)
    if options.slices and not is_cached:
        options.slices.write_bytes(pickle.dumps(rows))
    cases = list(cases_of(rows))
    for case in cases:
        case.prepare(list(map(int, options.kinds)))
    model, trainable = fit([case for case in cases if fold_of(case) != options.validate])
    if options.validate is None:
        return save(model)
    unseen = [case for case in cases if fold_of(case) == options.validate and not case.is_subset]
    for case in unseen:
        case.consult(model.lexicon)
    loss = np.mean([trainable.loss(*tensors_of(case)).item() for case in unseen])
    found = scores_by_choices(spectral_runs(unseen, model), model)
    return print(f"{len(unseen)} APIs left out: loss {loss:.4f}, {found[model.choices]}")


if __name__ == "__main__":
    main()
