"""Fits the word vectors and the ranking of search, or scores it on the questions that no fitting sees.

python benchmarks/fit_search.py fit PROJECTS JDK STDLIB APIBENCH
python benchmarks/fit_search.py score PROJECTS JDK STDLIB APIBENCH [--model NAME]

PROJECTS is the folder of get_projects.py, JDK a src.zip, STDLIB a copy of Python's standard library without its
site-packages, and APIBENCH a folder with java.jsonl and python.jsonl. Fitting needs PyTorch and the extra `embeddings`.
"""

import argparse
import zlib
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import search_vectors

import apimine.search
from apimine.evaluation.search import Names, evaluate, read_queries
from apimine.index.executor import Executor
from apimine.index.scope import Scope
from apimine.report.retrieval import render
from apimine.search.embedding import Embedder
from apimine.search.index import SearchIndex
from apimine.search.question import Question
from apimine.search.ranking import RERANKED, ApiSearch, Network, text_for_model
from apimine.search.request import DEFAULT_MODEL
from apimine.search.tables import best

QUESTIONS = Path(__file__).with_name("questions")
CLIENTS = ("tomcat10-10.1.60", "apache-jmeter-2.13", "jEdit")
JDK_INTERNALS = ("/jdk.*/", "/java.*/sun/", "/java.*/com/", "/java.*/jdk/")  # left out, to halve the time
# APIBench's labels are noisy, most of all for Python. By language: every how many-th title is taken, and its weight.
APIBENCH_SHARES = {"java": (1, 0.6), "python": (4, 0.8)}
FITTED = Path(apimine.search.__file__).parent
NETWORKS, UNITS, EPOCHS, DECAY, NOISE = 4, 16, 10, 0.3, 0.4


class Sample(NamedTuple):
    """One question, with its candidates."""

    task: str
    weight: float
    entries: list
    measures: dict
    is_right: np.ndarray


def scopes(projects, jdk, stdlib):
    return {
        "java": Scope((jdk, projects / "java-libraries"), "java", exclude=JDK_INTERNALS),
        "python": Scope(
            (stdlib, projects / "python-libraries"), "python", tests=False, python=projects / "environment"
        ),
    }


def apibench(folder, language, part):
    """A checksum of each title decides whether it is for `fitting` or for `scoring`."""
    parts = "fitting", "scoring"
    return [
        each
        for each in read_queries(folder / f"{language}.jsonl")
        if parts[zlib.crc32(each.query.encode()) % 2] == part
    ]


def samples_of(search, queries, weight):
    names = Names(search.view)
    for labelled in queries:
        question, answers = Question(labelled.query), names.of_labels(labelled.apis)
        _, entries, measures, _ = search.candidates(question)
        is_right = np.array([not answers.isdisjoint(names.of_result(entry)) for entry in entries], bool)
        yield Sample(question.task, weight, entries, measures, is_right)


def fit_network(samples, names, networks=NETWORKS):
    """Maximises the softmax probability of each question's right answers. Several networks are averaged into one."""
    import torch

    torch.manual_seed(0)
    samples = [sample for sample in samples if sample.is_right.any()]
    rows = [torch.tensor(np.column_stack([sample.measures[name] for name in names])) for sample in samples]
    mean, spread = torch.cat(rows).mean(0), torch.cat(rows).std(0) + 0.05
    pad = torch.nn.utils.rnn.pad_sequence
    inputs = pad([(each - mean) / spread for each in rows], batch_first=True)
    padding = pad([torch.zeros(len(each)) for each in rows], batch_first=True, padding_value=-1e4)
    wrong = pad([torch.tensor(-1e4 * ~each.is_right).float() for each in samples], True, padding_value=-1e4)
    weights = torch.tensor([sample.weight for sample in samples])
    hidden = (0.05 * torch.randn(len(names), networks * UNITS)).requires_grad_()
    output = (0.1 * torch.randn(networks, UNITS)).requires_grad_()
    bias, linear = torch.zeros(networks * UNITS, requires_grad=True), torch.zeros(len(names), 1, requires_grad=True)
    optimiser = torch.optim.AdamW([hidden, output, bias, linear], weight_decay=DECAY)
    batches = [batch for _ in range(EPOCHS) for batch in torch.randperm(len(samples)).split(16)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=len(batches), pct_start=0.1)
    for batch in batches:
        # Shifting all of a question's candidates alike keeps the network from knowing questions by heart.
        shifted = inputs[batch] + NOISE * torch.randn(len(batch), 1, len(names))
        units = (shifted @ hidden + bias).relu().unflatten(-1, (networks, UNITS))
        scores = (units * output).sum(-1) + shifted @ linear + padding[batch, :, None]
        losses = scores.logsumexp(1) - (scores + wrong[batch, :, None]).logsumexp(1)
        optimiser.zero_grad()
        (losses.mean(1) * weights[batch]).mean().backward()
        optimiser.step()
        schedule.step()
    parts = (
        hidden / spread[:, None],
        bias - (mean / spread) @ hidden,
        output.flatten() / networks,
        linear[:, 0] / spread,
    )
    return Network(names, *[part.detach().numpy() for part in parts], 0.0)


def fit_meaning(network, samples, model):
    """The weight of the model's cosine that makes the right answers likeliest, with the network's own rescaled."""
    from scipy.optimize import minimize
    from scipy.special import logsumexp

    lists = []
    for sample in samples:
        scores = network.scores(sample.measures)
        if sample.is_right[first := best(scores, RERANKED)].any():
            cosines = model(sample.task, [text_for_model(sample.entries[at]) for at in first])
            lists.append((np.column_stack([scores[first], cosines]), sample.is_right[first]))

    def loss(weights):
        return sum(logsumexp(both @ weights) - logsumexp(both[is_right] @ weights) for both, is_right in lists)

    own, meaning = minimize(loss, [1.0, 1.0], method="Nelder-Mead").x
    return meaning / own


def fit(corpora, folder, executor):
    searches = {name: ApiSearch(SearchIndex(scope, scope.view(name), executor, [])) for name, scope in corpora.items()}
    terms, *text = search_vectors.matrices(
        [table for each in searches.values() for table in each.catalogue.apis.tables]
    )
    search_vectors.save(FITTED / "vectors.npz", terms, search_vectors.learn(*text))
    samples = []
    for language, search in searches.items():
        for name in ("fitting", "more"):
            samples += samples_of(search, read_queries(QUESTIONS / f"{name}-{language}.jsonl"), 1)
        step, weight = APIBENCH_SHARES[language]
        samples += samples_of(search, apibench(folder, language, "fitting")[::step], weight)
    save(samples)


def save(samples):
    network = fit_network(samples, [name for name in samples[0].measures if name != "asked signature"])
    network = network._replace(meaning=fit_meaning(network, samples[::9], Embedder(DEFAULT_MODEL)))
    np.savez_compressed(FITTED / "ranking.npz", **network._asdict())


def score(corpora, clients, folder, executor, model):
    """APIBench's Java titles are scored twice: beside applications, and beside libraries that rival the JDK."""
    runs = {
        f"{language} questions": (read_queries(QUESTIONS / f"scoring-{language}.jsonl"), scope, False)
        for language, scope in corpora.items()
    }
    java, python = corpora["java"], corpora["python"]
    runs["java APIBench, applications"] = (
        apibench(folder, "java", "scoring"),
        replace(java, corpus=(java.corpus[0], *clients)),
        True,
    )
    runs["java APIBench, libraries"] = apibench(folder, "java", "scoring"), java, True
    runs["python APIBench"] = apibench(folder, "python", "scoring"), python, False
    for name, (queries, scope, platform) in runs.items():
        print(name, render(evaluate(queries, scope, executor, model, platform, []), "text"), sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("task", choices=("fit", "score"))
    for name in ("projects", "jdk", "stdlib", "apibench"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--model")
    given = parser.parse_args()
    with closing(Executor()) as executor:
        corpora = scopes(given.projects, given.jdk, given.stdlib)
        if given.task == "fit":
            fit(corpora, given.apibench, executor)
        else:
            clients = [given.projects / "java-applications" / name for name in CLIENTS]
            score(corpora, clients, given.apibench, executor, given.model)
