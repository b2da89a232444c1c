"""What a front end offers to the rest, and what it may ask for."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

from apimine.groum.form import Function
from apimine.languages.naming import PAGE_SUFFIXES


class File(NamedTuple):
    corpus: int  # position among the corpora searched; the earlier one wins when two declare the same name
    path: str
    project: str
    is_snippet: bool

    @property
    def is_page(self) -> bool:
        """Markdown or reStructuredText. It declares nothing, and only `Workspace.doc_code` reads it."""
        return self.path.lower().endswith(PAGE_SUFFIXES) and not self.is_snippet


WHOLE_FILE = ""  # the path of a `Definition` that can affect any name, such as a star import
EVERYWHERE = "*"  # a namespace that every file depends on


class Definition(NamedTuple):
    """One declaration, as far as the index needs it to tell what an edit affects."""

    path: str  # dotted, from the top of its file: `Reader.read`
    content: str  # differs whenever its meaning may
    mentions: frozenset[str]  # the names that it is declared in terms of
    # entry: other files reach nothing of this one unless some file holds such a name.
    # hint: it bears only on the files of its folder that have a guess, as an import does on their star imports.
    kind: Literal["plain", "entry", "hint", "guess"] = "plain"


class Providers(NamedTuple):
    """Prefilter: the names through which code can get an object of some class, or a function under another name."""

    words: frozenset[str] = frozenset()  # one that only counts after a dot starts with it
    classes: frozenset[str] = frozenset()  # qualified: the class, its subclasses, and others that hand it out unnamed
    is_everywhere: bool = False  # code needs no name to get one, as with a string

    @classmethod
    def union(cls, parts: "Sequence[Providers]") -> "Providers":
        words = frozenset[str]().union(*(part.words for part in parts))
        classes = frozenset[str]().union(*(part.classes for part in parts))
        return cls(words, classes, any(part.is_everywhere for part in parts))

    @property
    def bare_words(self) -> frozenset[str]:
        return frozenset(word.lstrip(".") for word in self.words)


class Sources(Protocol):
    """The files of one language in the corpora searched."""

    @property
    def files(self) -> Sequence[File]: ...

    def text(self, file: File) -> bytes:
        """`Language.code` of the file; empty if it cannot be read."""

    def declarations(self, file: File) -> Any:
        """`Language.declarations` of the file, cached."""


def _uncached(path: Path, make: Callable[[Path], Any]) -> Any:
    return make(path)


@dataclass(frozen=True, slots=True)
class Environment:
    """Where signatures come from, besides the corpora and the tables that ship with apimine."""

    classpath: tuple[Path, ...] = ()  # jars, and folders of jars or class files
    python_path: tuple[Path, ...] = ()  # the import roots of the user's Python environment
    # The files and folders that a workspace has read there, with their stamps. What it found holds while these do.
    consulted: dict[str, str] = field(default_factory=dict, compare=False, repr=False)
    # Each namespace in which a workspace has looked for a name, after the namespace of the file that asked.
    imports: set[tuple[str, str]] = field(default_factory=set, compare=False, repr=False)
    # Gives what a function makes of a file outside the corpora, from a cache if there is one. `marshal` must take it.
    cached: Callable[[Path, Callable[[Path], Any]], Any] = field(default=_uncached, compare=False, repr=False)


class Unit(NamedTuple):
    """An analysed file."""

    functions: list[Function]
    skipped: int  # functions lost to a syntax error or to nesting past the limit
    lost_lines: tuple[int, ...] = ()  # where those errors are, and any expression that the parser rejects


def lines_at(code: bytes, offsets: Iterable[int]) -> tuple[int, ...]:
    """The numbers of the lines that hold the offsets, each once."""
    lines, line, counted = [], 1, 0
    for offset in sorted(offsets):
        line, counted = line + code.count(b"\n", counted, offset), offset
        lines.append(line)
    return tuple(dict.fromkeys(lines))


class Declared(NamedTuple):
    """Something that a name in a query stands for."""

    api: str  # spelt as `Target.api` or `Target.owner` would be
    kind: Literal["class", "module", "member"]
    members: tuple[str, ...] = ()  # the names that can be called on a class or module
    is_public: bool = True  # False if the language keeps other packages from it
    supertypes: tuple[
        str, ...
    ] = ()  # of a method's class, nearest first: those that have it too, but for the root class


class Documentation(NamedTuple):
    """A class, a module, a field, or one overload of a function, with its doc comment as plain text."""

    api: str
    declared: str  # its name where it is defined, as `Target.declared_in` and `Target.name` spell it
    signature: str
    summary: str  # the first sentence; empty if the corpora hold no doc comment
    details: str
    inputs: tuple[str, ...] = ()  # the types as written, the receiver's first; empty where unknown
    output: str = ""
    is_deprecated: bool = False
    kind: Literal["function", "field", "class", "module"] = "function"  # a constant or a property is a field
    is_platform: bool = False  # as `Origin` has it


class Workspace(Protocol):
    """Resolves names across one set of sources, loading declarations on demand.

    An analysis depends only on the file's text, the list of files, their declarations and the environment, never on
    what was analysed before. Caches and parallel runs rely on that.
    """

    def analyse(
        self,
        file: File,
        words: Collection[str] | None = None,
        *,
        detailed: bool = False,
        apis: Collection[str] = (),
        providers: Providers | None = None,
    ) -> Unit:
        """Lowers a file's functions; with `words`, at least those that use something of such a name.

        For a construction the word is the class's simple name. With `apis`, the names asked for, only uses
        that can be of those need count. For a class, its `providers` stand in for the words.
        """

    def around(self, file: File, offsets: Sequence[int], *, detailed: bool) -> list[Function]:
        """At least the functions that have uses at these sorted offsets."""

    def doc_code(
        self,
        file: File,
        words: Collection[str] | None = None,
        offsets: Sequence[int] | None = None,
        *,
        detailed: bool = False,
    ) -> list[Function]:
        """The code in a page, or in a source file's doc comments. Each function has its `passage`.

        With `words`, or with sorted `offsets` in the file, at least the passages that hold one.
        """

    def lookup(self, name: str) -> list[Declared]:
        """Everything known that a dotted name, qualified or not, can stand for."""

    def providers(self, file: File | None, apis: frozenset[str], known: Providers, fresh: frozenset[str]) -> Providers:
        """Those that a file declares in terms of the `fresh` ones. None stands for all that is outside the corpora."""

    def aliases(self, file: File, apis: frozenset[str], names: frozenset[str]) -> Providers:
        """The new names that a file gives one of these functions, which it knows by one of the `names`."""

    def namespace(self, file: File, declarations: Any) -> str:
        """The package through which other files reach this one."""

    def declared_names(self, api: str) -> list[str]:
        """Where a qualified name is defined, as `Documentation.declared` spells it; nothing if it is unknown.

        A method may have several, since a class can inherit its overloads from different supertypes.
        """

    def documentation(self, api: str) -> list[Documentation]:
        """Of a qualified name."""

    def documented(self, file: File | None) -> list[Documentation]:
        """The public API that a file declares; for None, the API that has doc comments but no source file."""


class Language(Protocol):
    """A language package's `LANGUAGE`."""

    def code(self, path: str, text: bytes) -> bytes:
        """The code in a file, given as UTF-8 with LF line ends. Only containers, such as notebooks, change."""

    def declarations(self, file: File, code: bytes) -> Any:
        """What other files need to know of this one, as data that `marshal` takes, free of positions."""

    def definitions(self, file: File, declarations: Any) -> Iterator[Definition]:
        """The same, one by one."""

    def describe(self, code: bytes, start: int, end: int) -> tuple[str, str]:
        """The summary in the doc comment of the function with that span, and the comments inside it."""

    def imported_as(self, code: bytes, name: str) -> set[str]:
        """What a file's imports bind the name to: `numpy` for `np`. Only a language with aliases gives any."""

    def workspace(self, sources: Sources, environment: Environment) -> Workspace: ...
