"""The Sphinx extension: the directive `apimine`, and examples under autodoc's entries.

Reading leaves a placeholder for each API. All are then mined together, and filled in as the pages are written.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, ClassVar

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.errors import ExtensionError
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective
from sphinx.util.typing import ExtensionMetadata

import apimine
from apimine.corpora.base import CorpusError
from apimine.corpora.files import digest
from apimine.errors import ApimineError
from apimine.integrations.shared import SHOWN_PATTERNS, Examples, examples
from apimine.report import code, wording
from apimine.report.terminal import printable
from apimine.site.model import Entry
from apimine.site.settings import read_settings

_logger = logging.getLogger(__name__)
_CALLABLE = ("function", "decorator", "method", "classmethod", "staticmethod", "class", "exception")


class Placeholder(nodes.General, nodes.Element):
    pass


class _Directive(SphinxDirective):
    required_arguments = 1
    final_argument_whitespace = True
    option_spec: ClassVar[dict[str, Any]] = {"patterns": directives.positive_int}

    def run(self) -> list[nodes.Node]:
        node = _placeholder(self.env, self.arguments[0], self.options.get("patterns"), is_automatic=False)
        self.set_source_info(node)
        return [node]


def _under_entry(app: Sphinx, domain: str, kind: str, content: nodes.Element) -> None:
    """Works on the finished entry, since a changed docstring would also reach autosummary."""
    signature = content.parent[0] if content.parent else None
    is_wanted = app.config.apimine_autodoc and domain == "py" and kind in _CALLABLE
    if is_wanted and isinstance(signature, nodes.Element) and signature.get("module"):
        # A class's examples stand before its members.
        at = content.first_child_matching_class(addnodes.index)
        node = _placeholder(app.env, f"{signature['module']}.{signature['fullname']}", None, is_automatic=True)
        content.insert(len(content) if at is None else at, node)


def _placeholder(env: BuildEnvironment, api: str, most: int | None, *, is_automatic: bool) -> Placeholder:
    _wanted(env).setdefault(env.docname, set()).add(api)
    return Placeholder(api=api, most=most, is_automatic=is_automatic)


def _wanted(env: BuildEnvironment) -> dict[str, set[str]]:
    """For each document, its APIs."""
    wanted: dict[str, set[str]] = vars(env).setdefault("apimine_wanted", {})
    return wanted


def _merge(_: Sphinx, env: BuildEnvironment, documents: Iterable[str], other: BuildEnvironment) -> None:
    _wanted(env).update({document: _wanted(other).get(document, set()) for document in documents})


class _Output:
    """Which examples one builder's output folder holds, as a digest for each document.

    Builders share the environment, and Sphinx saves it before anything is written, so this has a file of its own.
    """

    def __init__(self, app: Sphinx, wanted: dict[str, str]) -> None:
        self._file = Path(app.doctreedir) / f"apimine-{digest(app.builder.name, str(app.outdir))}.txt"
        self._lines = {document: digest(document, state) for document, state in wanted.items()}
        known = set(self._file.read_text("latin-1").split()) if self._file.exists() else set()
        self.outdated = {document for document, line in self._lines.items() if line not in known}
        self.save()  # should the build fail, the outdated documents stay so

    def save(self) -> None:
        self._file.parent.mkdir(parents=True, exist_ok=True)
        self._file.write_text("\n".join(line for name, line in self._lines.items() if name not in self.outdated))


class _Build:
    """What was mined. It stays out of the environment, which Sphinx pickles."""

    found = Examples({}, {}, [])
    min_uses = 1
    output: _Output | None = None

    def mine(self, app: Sphinx, env: BuildEnvironment) -> list[str]:
        """Returns the documents whose examples have changed, so that Sphinx writes them again."""
        wanted, config, folder = _wanted(env), app.config, Path(app.confdir)
        corpus = [config.apimine_corpus] if isinstance(config.apimine_corpus, str) else config.apimine_corpus
        names = {name for own in wanted.values() for name in own}
        try:
            self.found = examples(names, list(map(str, corpus)), folder, config.apimine_jobs)
            self.min_uses = read_settings(folder).min_uses
        except (ApimineError, CorpusError) as error:
            raise ExtensionError(f"apimine: {error}") from None
        for note in self.found.notes:
            _logger.warning("%s", printable(note), type="apimine")
        digests = {name: digest(self.found.entries.get(name), self.min_uses, config.apimine_patterns) for name in names}
        states = {
            document: digest(apimine.__version__, [digests[name] for name in sorted(wanted.get(document, ()))])
            for document in env.found_docs
        }
        self.output = _Output(app, states)
        return sorted(self.output.outdated)

    def finish(self, _: Sphinx, error: Exception | None) -> None:
        if self.output and not error:
            self.output.save()

    def fill(self, app: Sphinx, tree: nodes.document, document: str) -> None:
        if self.output:
            self.output.outdated.discard(document)
        for node in list(tree.findall(Placeholder)):
            entry = self.found.entries.get(node["api"])
            if entry and (entry.uses >= self.min_uses or not node["is_automatic"]):
                content = _content(entry, node["most"] or app.config.apimine_patterns)
                node.replace_self(nodes.container("", *content, classes=["apimine"]))
                continue
            if not node["is_automatic"]:
                _logger.warning("%s", printable(self.found.reasons[node["api"]]), location=node, type="apimine")
            node.parent.remove(node)


def _forget_unused_words(app: Sphinx) -> tuple[()]:
    """Sphinx's search index keeps the words that a page once had, and so those of examples that are now hidden."""
    if indexer := getattr(app.builder, "indexer", None):
        indexer._mapping = {word: documents for word, documents in indexer._mapping.items() if documents}
    return ()


def _content(entry: Entry, most: int) -> Iterator[nodes.Node]:
    """Docutils nodes and no markup, so that mined text stays text in every builder."""
    yield nodes.rubric(text="Mined examples")
    notice = wording.SAMPLE_NOTICE if entry.answer.sample else ""
    yield nodes.paragraph(text=" ".join(filter(None, [f"{entry.totals}.", entry.sampling, notice])))
    for pattern, *_ in entry.sections[:most]:
        example = pattern.example
        runs = [
            (nodes.literal if run.is_code else nodes.inline)(text=printable(run.text))
            for run in wording.runs(pattern.title)
        ]
        yield nodes.paragraph("", "", nodes.strong("", "", *runs), nodes.Text(f" · {wording.weight(pattern)}"))
        text = "\n".join(line.text for line in code.lines(example, False))
        marks = {"hl_lines": list(example.marked)}
        yield nodes.literal_block(text, text, language=entry.answer.language, force=True, highlight_args=marks)
        place: nodes.Node = nodes.literal(text=printable(wording.place(example.location)))
        if url := wording.web_address(example.url):
            place = nodes.reference("", "", place, refuri=url)
        credits = printable(", ".join(wording.credits(example)))
        yield nodes.paragraph("", "From ", place, nodes.Text(f" ({credits})"))


def setup(app: Sphinx) -> ExtensionMetadata:
    build = _Build()
    app.add_config_value("apimine_corpus", [], "", (list, tuple, str))
    app.add_config_value("apimine_autodoc", True, "env", bool)
    app.add_config_value("apimine_patterns", SHOWN_PATTERNS, "env", int)
    app.add_config_value("apimine_jobs", None, "", (int, type(None)))
    app.add_node(Placeholder)
    app.add_directive("apimine", _Directive)
    app.connect("object-description-transform", _under_entry)
    app.connect("env-purge-doc", lambda _, env, document: _wanted(env).pop(document, None))
    app.connect("env-merge-info", _merge)
    app.connect("env-updated", build.mine)
    app.connect("doctree-resolved", build.fill)
    app.connect("html-collect-pages", _forget_unused_words)  # the last event before the index is saved
    app.connect("build-finished", build.finish)
    return {"version": apimine.__version__, "env_version": 2, "parallel_read_safe": True, "parallel_write_safe": True}
