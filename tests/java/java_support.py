"""In-memory sources, and views of the shared form that are easy to compare."""

import marshal

from apimine.groum import form
from apimine.languages.base import Environment, File
from apimine.languages.java import LANGUAGE
from apimine.languages.java.render.spelling import Spelling
from apimine.languages.java.render.style import STYLE
from apimine.languages.java.resolve.classes import ClassType


class Memory:
    """Keys are paths, or `File`s to place a text in a given corpus and project."""

    def __init__(self, texts):
        self.texts = {key if isinstance(key, File) else File(0, key, "app", False): text for key, text in texts.items()}
        self.files = list(self.texts)
        self.declared = []

    def text(self, file):
        return self.texts[file].encode()

    def declarations(self, file):
        self.declared.append(file.path)
        return marshal.loads(marshal.dumps(LANGUAGE.declarations(file, self.text(file))))


def workspace(texts, classpath=()):
    sources = Memory(texts)
    return LANGUAGE.workspace(sources, Environment(classpath=tuple(classpath))), sources


def analyse(texts, words=None, detailed=False, classpath=()):
    """The first of the files."""
    space, sources = workspace(texts, classpath)
    return space.analyse(sources.files[0], words, detailed=detailed)


def snippet(code, detailed=False):
    return analyse({File(0, "snippet", "snippet", True): code}, detailed=detailed)


def uses(unit):
    return sorted((use for function in unit.functions for use in function.calls), key=lambda use: use.at)


def calls(unit):
    return [use for use in uses(unit) if use.target.is_call]


def with_code(unit):
    """The functions, without the declarations of classes."""
    return [function for function in unit.functions if not function.is_declaration]


def apis(unit):
    return [call.target.api for call in calls(unit)]


def walk(statements):
    """Every expression under the statements, nested code included."""
    pending = list(statements)
    while pending:
        node = pending.pop()
        if isinstance(node, form.Statement):
            pending += form.own_expressions(node)
            pending += [statement for clause in node.clauses for statement in clause.body]
            continue
        yield node
        pending += form.children(node)
        if isinstance(node, form.Closure):
            pending += node.body
        elif isinstance(node, form.Inline):
            pending.append(node.statement)


def declare(name, type, value):
    """The line, its imports, and whether it needs one of the project's own names."""
    own_names = set()
    spelling = Spelling(lambda _, origin: origin != "project", own_names)
    written = spelling.of(spelling.nearest(type) if isinstance(type, ClassType) else type)
    return (
        f"{written} {name} = {value or STYLE.placeholder(type)};",
        tuple(sorted(spelling.imports - {""})),
        bool(own_names),
    )
