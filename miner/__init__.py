"""How is this API really used?

>>> answer = apimine.mine("FileReader.read", corpus="src")
>>> print(answer.patterns[0].example.code)
"""

from importlib import import_module

TYPE_CHECKING = False  # importing typing would slow the start of the command
if TYPE_CHECKING:
    from apimine.corpora.base import CorpusError
    from apimine.errors import AmbiguousQueryError, ApimineError, NoUsesError
    from apimine.library import groums, mine
    from apimine.patterns.answer import Answer, Example, Location, Pattern

__version__ = "0.3.0"
__all__ = [
    "AmbiguousQueryError",
    "Answer",
    "ApimineError",
    "CorpusError",
    "Example",
    "Location",
    "NoUsesError",
    "Pattern",
    "groums",
    "mine",
]

_HOMES = ("errors", "corpora.base", "patterns.answer", "library")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def __getattr__(name: str) -> object:
    if name in __all__:
        return next(getattr(home, name) for path in _HOMES if hasattr(home := import_module(f"apimine.{path}"), name))
    raise AttributeError(f"module 'apimine' has no attribute {name!r}")
