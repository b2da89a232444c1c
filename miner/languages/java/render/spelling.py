"""Writes types for an example, and collects the imports that they need."""

from apimine.languages.java.resolve.classes import OBJECT, ClassInfo, ClassType, import_line, viewed
from apimine.languages.java.resolve.types import ArrayType, JavaType, Primitive, TypeVariable, Wildcard
from apimine.languages.java.syntax.headers import PUBLIC
from apimine.languages.style import IsPublic


class Spelling:
    def __init__(self, is_public: IsPublic, local_names: set[str]) -> None:
        self.imports: set[str] = set()
        self._is_public = is_public
        self._local_names = local_names  # gets the project's own classes that are written

    def _can_be_named(self, cls: ClassInfo) -> bool:
        if cls.is_local or not cls.name:
            return False
        is_visible = bool(cls.flags & PUBLIC) and (cls.outer is None or self._can_be_named(cls.outer))
        return is_visible and self._is_public(cls.name, cls.origin)

    def nearest(self, type: ClassType) -> ClassType:
        """The type itself, or else its closest useful supertype that can be named."""
        if self._can_be_named(type.cls):
            return type
        usable = (other for other in type.cls.lineage if self._can_be_named(other.cls) and _has_use(other))
        return viewed(next(usable, OBJECT), type)

    def of(self, type: JavaType | None) -> str:
        if isinstance(type, Primitive) and type.name not in ("void", "null"):
            return type.name
        if isinstance(type, ArrayType):
            return self.of(type.element) + "[]"
        if isinstance(type, TypeVariable):
            self._local_names.add(type.identifier)
            return type.identifier
        if isinstance(type, Wildcard):
            return self.of(type.upper)
        if not isinstance(type, ClassType):
            return "Object"
        arguments = ", ".join([self._argument(argument) for argument in type.arguments])
        return self._class(type.cls) + (f"<{arguments}>" if arguments else "")

    def _argument(self, type: JavaType | None) -> str:
        if not isinstance(type, Wildcard):
            return self.of(type)
        if type.lower is not None:
            return f"? super {self.of(type.lower)}"
        limit = self.of(type.upper)
        return "?" if limit == "Object" else f"? extends {limit}"

    def _class(self, cls: ClassInfo) -> str:
        if not self._can_be_named(cls):
            self._local_names.add(cls.name)
            return cls.simple_name
        if cls.outer is not None:
            return f"{self._class(cls.outer)}.{cls.simple_name}"
        if any(line.endswith(f".{cls.simple_name};") for line in self.imports - {import_line(cls)}):
            return cls.name  # another class has taken its simple name
        self.imports.add(import_line(cls))
        return cls.simple_name


def _has_use(type: ClassType) -> bool:
    """A marker such as Serializable says less than Object does."""
    return bool(type.cls.record[2]) or not type.cls.is_interface
