"""Imports as a reader would write them, rather than as the mined project does."""

from collections.abc import Callable
from typing import NamedTuple

from apimine.languages.python.resolve.names import is_private


class Import(NamedTuple):
    line: str
    name: str  # what the code after it calls the thing


def tidy_import(
    source: str, member: str, name: str, public: str, importer: str, is_free: Callable[[str], bool]
) -> Import:
    """For `from source import member as name` in the importer; without a member, for `import source as name`.

    `public` is the one public name of what is imported.
    """
    if not (source and member):
        source, member = "", source or member
        if name == member.partition(".")[0]:
            return Import(f"import {member}", name)
    elif public.rpartition(".")[2] == member and _is_detour(source, public.rpartition(".")[0], importer):
        source = public.rpartition(".")[0]
    parent, _, last = member.rpartition(".")
    # An abbreviation such as `np` is a convention; `_shutil` and `json_module` only avoid a clash in their file.
    is_own = (name.startswith("_") and name != "_") or (len(last) > 2 and last.lower() in name.lower())
    if is_own and name != last and is_free(last):
        source, member, name = source or parent, last, last
    alias = f" as {name}" * (name != member)
    return Import(f"from {source} import {member}{alias}" if source else f"import {member}{alias}", name)


def _is_detour(source: str, home: str, importer: str) -> bool:
    """Whether the import goes past a library's front door, or reaches the library through the importer's package."""
    steps, home_steps = source.split("."), home.split(".")
    if home == "builtins" or any(is_private(step) or not step.isidentifier() for step in home_steps if home):
        return False
    if steps[0] == home_steps[0]:
        return steps[: len(home_steps)] == home_steps or any(map(is_private, steps))
    return not home or steps[0] == importer.partition(".")[0] or any(map(is_private, steps))
