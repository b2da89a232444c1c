"""A `Sources` over files in memory, and short ways to ask about them."""

import marshal
import textwrap

from apimine.languages.base import Environment, File
from apimine.languages.python import LANGUAGE


class MemorySources:
    def __init__(self, texts, *, snippets=False):
        """A file's project is its first folder."""
        self.texts = {File(0, path, path.partition("/")[0], snippets): text for path, text in texts.items()}
        self.files = list(self.texts)

    def text(self, file):
        text = self.texts[file]
        return LANGUAGE.code(file.path, text if isinstance(text, bytes) else textwrap.dedent(text).encode())

    def declarations(self, file):
        return marshal.loads(marshal.dumps(LANGUAGE.declarations(file, self.text(file))))


def workspace_of(texts, *python_path, snippets=False):
    sources = MemorySources(texts, snippets=snippets)
    return sources, LANGUAGE.workspace(sources, Environment(python_path=python_path))


def analyse(code, others=None, *, path="main.py", words=None, detailed=False):
    sources, workspace = workspace_of({path: code, **(others or {})})
    return workspace.analyse(sources.files[0], words, detailed=detailed)


def uses_in(unit):
    return sorted((use for function in unit.functions for use in function.calls), key=lambda use: use.at)


def calls_in(unit):
    return [use for use in uses_in(unit) if use.target.is_call]


def apis(code, others=None, **options):
    return [call.target.api for call in calls_in(analyse(code, others, **options))]
