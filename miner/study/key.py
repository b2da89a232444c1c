"""The key of a study: what each participant sees, and where it came from. It is stored as JSON."""

from pathlib import Path
from typing import Any, Literal, TypeAlias, TypeVar, get_args

import msgspec
from msgspec import Struct

from apimine.corpora.text import decode
from apimine.errors import ApimineError
from apimine.evaluation.sheets import read_bytes
from apimine.study.wording import Wording

# In the order in which they are set. Labellers must not have seen our clusters, and whoever has seen an example
# beside its cluster could tell it from another tool's.
Task: TypeAlias = Literal["labelling", "comparison", "usefulness", "representativeness"]
TASKS: tuple[Task, ...] = get_args(Task)
KEY_FILE = "key.json"
# An item's number of conditions and of panels.
_SHAPES = {"labelling": (0, 1), "comparison": (2, 2), "usefulness": (1, 1), "representativeness": (1, 2)}


class Settings(Struct, frozen=True):
    """The options of `apimine study export` that decide what participants see."""

    apis: tuple[str, ...]
    tasks: tuple[Task, ...]
    method: str
    against: tuple[str, ...]  # methods, and the names of other tools' folders
    seed: int
    sample: int
    prefix: str
    min_uses: int
    examples: int
    members: int
    snippets: int
    include_unresolved: bool


class CorpusState(Struct):
    name: str
    files: int
    sha256: str  # of the paths and contents of its source files
    revisions: dict[str, str]  # by project, where known


class Shown(Struct):
    """A piece of code as participants see it."""

    code: str
    marked: tuple[int, ...]  # its lines that call the API, from 1
    source: str  # `path:line:column` as `apimine eval clusters` takes it, or a file of another tool
    corpus: str = ""
    licence: str | None = None


class Item(Struct):
    """One page of the study.

    `panels` holds the examples to rate; an example and its cluster's members; the examples of each of two
    conditions; or the uses to sort.
    """

    task: Task
    api: str  # as the researcher wrote it
    name: str  # qualified
    language: str
    conditions: list[str]  # the methods or tools that made it
    panels: list[list[Shown]]
    pattern: int = 0  # its rank, from 1, for representativeness
    title: str = ""  # the API's name for participants; keys of 0.2.0 have none, and showed `name`


class Turn(Struct):
    """An item as one participant gets it. The nth in their form is the question `q<n>`."""

    item: str
    is_swapped: bool = False  # the second condition is side A
    order: tuple[int, ...] = ()  # of the uses to sort, from 0


class Key(Struct):
    """Unblinds a study. Participants must not get it."""

    format: Literal["study-key"]
    schema_version: Literal[1]
    study: str
    apimine: str
    settings: Settings
    scope: dict[str, Any]  # the options that chose the files of the corpora
    corpora: list[CorpusState]
    wording: Wording
    items: dict[str, Item]
    participants: dict[str, list[Turn]]

    def __post_init__(self) -> None:
        for name, each in self.items.items():
            if (len(each.conditions), len(each.panels)) != _SHAPES[each.task] or not each.language:
                raise ValueError(f"{name} lacks its language, or its conditions or panels do not fit its task")
        for turn in (turn for turns in self.participants.values() for turn in turns):
            item = self.items.get(turn.item)
            uses = len(item.panels[0]) if item and item.task == "labelling" else 0
            if item is None or sorted(turn.order) != list(range(uses)):
                raise ValueError(f"a participant's {turn.item} does not fit the items")


_Stored = TypeVar("_Stored")


def load(path: Path, kind: type[_Stored], format: str) -> _Stored:
    """Reads a key or a response file."""
    try:
        data = msgspec.json.decode(decode(read_bytes(path)))
        if not isinstance(data, dict) or data.get("format") != format:
            raise ApimineError(f"it is not a {format.replace('-', ' ')}")
        if isinstance(version := data.get("schema_version"), int) and version != 1:
            raise ApimineError(f"its version is {version}, and this apimine reads version 1")
        return msgspec.convert(data, kind)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ApimineError(f"it is damaged: {error}") from None


def load_key(path: Path) -> Key:
    try:
        return load(path, Key, "study-key")
    except ApimineError as error:
        raise ApimineError(f"cannot read the key {path}: {error}") from None
