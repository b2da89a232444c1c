"""The Sphinx extension: the directive `apimine`, and examples under the entries of Python functions and classes.

Reading leaves a placeholder for each API. All are then mined together, and filled in as the pages are written.
"""

import json
from collections.abc import Iterable, Iterator
from io import StringIO
from itertools import groupby
from pathlib import Path
from typing import Any, ClassVar

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective
from sphinx.util.typing import ExtensionMetadata

import apimine
from apimine.corpora.base import CorpusError
from apimine.corpora.files import digest
from apimine.errors import ApimineError
from apimine.integrations.shared import SHOWN_PATTERNS, Block, Examples, Options, Slot, examples
from apimine.report import code, wording
from apimine.report.terminal import printable

_logger = logging.getLogger(__name__)
_CALLABLE = ("function", "decorator", "method", "classmethod", "staticmethod", "class", "exception")


class Placeholder(nodes.General, nodes.Element):
    pass


class _Directive(SphinxDirective):
    required_arguments = 1
    final_argument_whitespace = True
    option_spec: ClassVar[dict[str, Any]] = {"patterns": directives.positive_int}

    def run(self) -> list[nodes.Node]:
        node = _placeholder(self.env, Slot(self.arguments[0], False, self.options.get("patterns", 0)))
        self.set_source_info(node)
        return [node]


def _under_entry(app: Sphinx, domain: str, kind: str, content: nodes.Element) -> None:
    """Works on the finished entry, since a changed docstring would also reach autosummary."""
    signature = content.parent[0] if content.parent else None
    if app.config.apimine_autodoc and domain == "py" and kind in _CALLABLE and isinstance(signature, nodes.Element):
        name = ".".join(filter(None, (signature.get("module"), signature.get("fullname"))))
        # A bare name, as in `.. py:function:: setup`, does not say whose function it is.
        if signature.get("fullname") and "." in name:
            content.insert(_before_members(content), _placeholder(app.env, Slot(name, True)))


def _before_members(content: nodes.Element) -> int:
    """The position after an entry's description.

    The entries that a docstring makes itself, as Napoleon does of `Attributes:`, belong to the description. So do the
    attributes that open a hand-written class.
    """
    source = next((child.source for child in content if isinstance(child, nodes.paragraph)), None) or ""
    for at, child in enumerate(content):
        if isinstance(child, addnodes.desc):
            origin = child.source or child[0].source or ""
            is_hand_written = origin and "docstring of " not in origin  # as autodoc names its sources
            is_member = child["objtype"] in _CALLABLE if is_hand_written else origin != source
            if is_member:
                while at and isinstance(content[at - 1], addnodes.index | nodes.target | nodes.rubric):
                    at -= 1  # these lead up to the member
                return at
    return len(content)


def _placeholder(env: BuildEnvironment, slot: Slot) -> Placeholder:
    _wanted(env).setdefault(env.docname, set()).add(slot)
    return Placeholder(slot=slot, document=env.docname)


def _wanted(env: BuildEnvironment) -> dict[str, set[Slot]]:
    """For each document, its slots."""
    wanted: dict[str, set[Slot]] = vars(env).setdefault("apimine_wanted", {})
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

    found = Examples()
    output: _Output | None = None

    def mine(self, app: Sphinx, env: BuildEnvironment) -> list[str]:
        """Returns the documents whose examples have changed, so that Sphinx writes them again."""
        wanted = _wanted(env)
        slots = {slot for own in wanted.values() for slot in own}
        try:
            values = {name: app.config[f"apimine_{name}"] for name in Options.__struct_fields__}
            self.found = examples(slots, Options.checked(values, "apimine_"), Path(app.confdir))
        except (ApimineError, CorpusError) as error:
            # Sphinx reports any exception as a crash, with a traceback. No page has been written yet.
            _logger.error("apimine: %s", printable(str(error)))
            raise SystemExit(2) from None
        for note in self.found.notes:
            _logger.warning("%s", printable(note), type="apimine")
        if self.found.summary:
            _logger.info("apimine: %s", printable(self.found.summary))
        digests = {slot: digest(self.found.block(slot)) for slot in slots}
        states = {
            document: digest(apimine.__version__, [digests[slot] for slot in sorted(wanted.get(document, ()))])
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
        # Some builders, such as LaTeX's, join all documents in one tree.
        for _, group in groupby(list(tree.findall(Placeholder)), lambda node: node["document"]):
            placeholders = list(group)
            blocks = self.found.blocks([node["slot"] for node in placeholders])
            for node, block in zip(placeholders, blocks, strict=True):
                if block:
                    node.replace_self(nodes.container("", *_content(block), classes=["apimine"]))
                    continue
                if not node["slot"].is_automatic:
                    reason = self.found.reasons[node["slot"].api]
                    _logger.warning("%s", printable(reason), location=node, type="apimine")
                node.parent.remove(node)


def _forget_unused_words(app: Sphinx) -> tuple[()]:
    """Sphinx's search index keeps the words that a page once had, and so those of examples that are now hidden."""
    if indexer := getattr(app.builder, "indexer", None):
        index = indexer.freeze()
        index["terms"] = {word: documents for word, documents in index["terms"].items() if documents != []}
        indexer.load(StringIO(json.dumps(index)), "json")
    return ()


def _content(block: Block) -> Iterator[nodes.Node]:
    """Docutils nodes and no markup, so that mined text stays text in every builder."""
    entry, most, name = block
    of_api = [nodes.Text(" of "), nodes.literal(text=printable(name))] if name else []
    yield nodes.rubric("", "Mined examples", *of_api)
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
    app.add_config_value("apimine_corpus", [], "", (list, tuple, str, type(Path())))
    app.add_config_value("apimine_exclude", [], "", (list, tuple, str))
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
    return {"version": apimine.__version__, "env_version": 3, "parallel_read_safe": True, "parallel_write_safe": True}
