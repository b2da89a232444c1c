"""Resolves the types that `syntax/doctypes.py` found in a function's docstring."""

from apimine.languages.python.resolve.classes import Classes, looks_like_class
from apimine.languages.python.resolve.values import Instance, Module, Routine, Scope, Value, options, union
from apimine.languages.python.syntax.terms import Term, kind_of, parse_annotation

_VAGUE = ("builtins.object", "builtins.type", "builtins.function")  # prose uses these words for any value


def documented_value(classes: Classes, routine: Routine, name: str) -> Value:
    """For a parameter, or `return`. None unless every alternative is a class: the missing one may be the usual one."""
    bindings = routine.names.get(f":{name}")
    if not bindings:
        return None
    values = []
    pending = [parse_annotation(bindings[0][1])]
    while pending:
        term = pending.pop()
        if kind_of(term) == "binary":
            pending += term[3], term[2]
            continue
        value = classes.annotation(term, routine) or classes.annotation(term, _unimported(classes, routine, term))
        if not all(map(_is_class, options(value))):
            return None
        values.append(value)
    return union(values)


def _unimported(classes: Classes, routine: Routine, term: Term) -> Scope:
    """A scope with the first name in a type that the file does not import: a module, or an export of its package."""
    is_dotted = False
    while kind_of(term) in ("attr", "index"):
        is_dotted, term = term[0] == "attr", term[1]
    module, names = routine.module, {}
    if type(term) is str and classes.find(routine, term, as_type=True) is None:
        if is_dotted and classes.modules.find(term, module):
            names[term] = [("import", 0, term, "", False)]
        for source in ("typing", module.name.partition(".")[0]):
            holder = classes.modules.find(source, module) if source and not names else None
            if holder and (found := classes.member(holder, term)) and type(found) is not Module:
                names[term] = [("import", 0, source, term, False)]
    return Scope("", names, routine)


def _is_class(value: Value) -> bool:
    if type(value) is not Instance:
        return False
    cls = value.cls  # of a missing module, `numpy.array` is a function that prose takes for a type
    return (looks_like_class(cls.name) or cls.name == "ndarray") if cls.is_opaque else cls.qualified not in _VAGUE
