"""An API's name as its documentation would write it."""

from apimine.index.scope import Scope
from apimine.languages import LANGUAGES


def display_name(api: str, language: str, scope: Scope) -> str:
    """`filter()` for `builtins.filter.new`, and `new java.io.File(String)` for `java.io.File.new(String)`."""
    row = LANGUAGES[language]
    name, bracket, parameters = api.partition("(")
    owner, _, member = name.rpartition(".")
    # `hashlib.new` is a function of a module.
    if member == "new" and all(item.kind != "module" for item in scope.view(language).workspace.lookup(owner)):
        return row.construction.format(owner.removeprefix(row.unwritten_prefix)) + bracket + parameters
    return api.removeprefix(row.unwritten_prefix)
