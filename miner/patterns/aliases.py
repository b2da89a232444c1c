"""Reads `np.where` as `numpy.where`, by the imports of the corpora themselves."""

from collections import Counter

from apimine.index.view import View
from apimine.languages import LANGUAGES, front_end

_ENOUGH = 100  # files that import the name; the rest are not read
_STRIDE = 64  # files are read at this distance, so that those come from all projects
_LEAST_SHARE = 0.05  # of those files; a rarer meaning is one author's habit


def spelt_out(name: str, view: View) -> list[str]:
    """The names that a dotted name stands for. None if its first step is mostly imported under its own name."""
    if not LANGUAGES[view.language].has_aliases:
        return []
    first, dot, rest = name.partition(".")
    language, files, meanings = front_end(view.language), list(view.entries), Counter[str]()
    for file in (file for start in range(_STRIDE) for file in files[start::_STRIDE]):
        if view.may_hold(file, [first]):
            meanings.update(language.imported_as(view.text(file), first))
            if meanings.total() >= _ENOUGH:
                break
    if 2 * meanings[first] >= meanings.total():
        return []
    return [full + dot + rest for full in sorted(meanings) if meanings[full] >= _LEAST_SHARE * meanings.total()]
