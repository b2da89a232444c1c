"""The names that Python has without any corpus."""

import builtins

from apimine.languages.python.resolve.modules import standard_names


def names() -> list[str]:
    return [name for name in (*standard_names(), *dir(builtins)) if not name.startswith("_")]
