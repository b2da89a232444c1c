"""Notes the uses that are not calls: of attributes, of classes, and of the members that a class overrides."""

from tree_sitter import Node

from apimine.groum.form import Access, Attached, Constant, Expression, Read, Target, UseKind, class_target, used_as
from apimine.languages.naming import package_and_classes
from apimine.languages.python.lower.frames import Frames
from apimine.languages.python.resolve.names import is_private
from apimine.languages.python.resolve.values import (
    Class,
    Instance,
    Module,
    Overloads,
    Super,
    Symbol,
    Value,
    present,
)
from apimine.languages.python.syntax.grammar import field, unwrap

_CONSTRUCTORS = ("__init__", "__new__")  # a subclass has its own, whatever its base has


class Uses(Frames):
    in_annotation = False

    def access(self, start: int, node: Node, target: Target, receiver: Expression | None, value: Value) -> Expression:
        """`node` ends with the name. A module, a type annotation and what this module declares are no uses."""
        is_function = type(value) is Overloads and not (receiver and value.routines[0].marks)  # else, likely a property
        target = used_as("value" if is_function else "access", target)
        at = (node.child_by_field_name("attribute") or node).start_byte
        access = Access(start, node.end_byte, None, target, at, receiver)
        if target.owner and not (self.in_annotation or type(value) is Module or self._is_noise(target)):
            self.other_uses.append(access)
        return self.holding(access, value)

    def _is_noise(self, target: Target) -> bool:
        module, cls = package_and_classes(target.declared_in)
        is_machinery = target.name.startswith("__") and (bool(cls) or module.startswith("builtins."))  # as `__name__`
        return module == self.module.name or is_private(target.name) or is_machinery

    def forget(self, expression: Expression) -> None:
        """For the expression lowered last, if it does not become part of the form."""
        if self.other_uses and self.other_uses[-1] is expression:
            self.other_uses.pop()

    def attach_class(self, expression: Expression, kind: UseKind) -> None:
        """Notes the use, if the expression is just the name of a class."""
        named = self.classes.get(expression)
        if named and type(expression) is Constant and not (self.in_annotation or self._is_noise(named)):
            expression.attached = [self._of_class(expression, kind, named)]

    def class_use(
        self, node: Node, kind: UseKind, expression: Expression, subclass: Class | None = None
    ) -> Attached | None:
        """In place of the expression, which was lowered last and must be a class. None if it is computed."""
        is_name = type(expression) is Access and expression.receiver is None and expression.target.owner
        named = expression.target if is_name and type(expression) is Access else self.classes.get(expression)
        if named is None:
            return None
        self.forget(expression)
        base = self.values.get(expression)
        implemented = self._implemented(subclass, base) if subclass and type(base) is Class else ()
        use = self._of_class(expression, kind, named, implemented)
        use.end, use.on = node.end_byte, "subclass" * (kind == "subtype")
        return use

    def _of_class(self, name: Expression, kind: UseKind, named: Target, supertypes: tuple[str, ...] = ()) -> Attached:
        value = self.values.get(name)
        declared = value.qualified if type(value) is Class else f"{named.declared_in}.{named.name}"
        target = class_target(kind, named.api, named.origin, declared, supertypes)
        last = self.code[name.start : name.end].rpartition(b".")[2].lstrip()
        use = Attached(name.start, name.end, None, target, name.end - len(last), None)
        self.other_uses.append(use)
        return use

    def _implemented(self, cls: Class, base: Class) -> tuple[str, ...]:
        """The base's own bases that declare a member of the class."""
        names = {name for name in cls.names if not name.startswith("__")}
        ancestors = list(self.inference.hierarchy(base).ancestors)[1:]
        return tuple([self.targets.spelling.of(each) for each in ancestors if not names.isdisjoint(each.names)])

    def override(self, cls: Class, name: Node) -> list[Attached]:
        """The member of a base class that the class declares again with this name, unless it is `object`'s."""
        text = self.text(name)
        member = None if text in _CONSTRUCTORS else self.inference.member_of(cls, text, cls)
        if member is None or text not in member.holder.names or member.holder.qualified == "builtins.object":
            return []
        nearest = self.targets.member(Instance(member.ancestor), text, is_call=False)
        through = self.targets.member(Super(Instance(cls), cls), text, is_call=False)
        holders = dict.fromkeys([through.owner, *through.supertypes, *nearest.supertypes])
        others = tuple([each for each in holders if each and each != nearest.owner])
        is_abstract = any(
            "abstractmethod" in each.marks for each in self.inference.routines(Symbol(member.holder, text))
        )
        target = Target(
            text, nearest.owner, nearest.origin, nearest.declared_in, others, kind="override", is_abstract=is_abstract
        )
        self.other_uses.append(use := Attached(name.start_byte, name.end_byte, None, target, name.start_byte, None))
        return [use]

    def entered(self, node: Node, manager: Expression) -> list[Attached]:
        """The use of an object's class that `with lock:` makes. In `with Lock():`, the call is the use."""
        instance, node = present(self.values.get(manager)), unwrap(node)
        if type(instance) is not Instance or node.type not in ("identifier", "attribute"):
            return []
        if type(manager) is Read and manager.variable.kind == "this":
            return []
        entering = self.targets.member(instance, "__enter__", is_call=True)
        if not entering.owner:
            entering = self.targets.member(instance, "__aenter__", is_call=True)
        if not entering.owner:
            return []
        target = class_target("with", entering.owner, entering.origin, instance.cls.qualified, entering.supertypes)
        receiver = Read(manager.start, manager.end, manager.type, manager.variable) if type(manager) is Read else None
        at = (field(node, "attribute") if node.type == "attribute" else node).start_byte
        self.other_uses.append(use := Attached(node.start_byte, node.end_byte, None, target, at, receiver))
        return [use]
