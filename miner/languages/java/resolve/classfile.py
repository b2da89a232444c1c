"""Reads a class file's public and protected members into headers (JVM specification, chapter 4)."""

import re
import struct

from apimine.languages.java.syntax.headers import ABSTRACT, INTERFACE, MODIFIERS, PROTECTED, PUBLIC, STATIC, ClassRecord

_VARARGS, _SYNTHETIC = 0x80, 0x1000
_UTF8, _LONG, _DOUBLE, _CLASS = 1, 5, 6, 7
_CONSTANT_SIZES = {3: 4, 4: 4, 5: 8, 6: 8, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2, 17: 4, 18: 4, 19: 2, 20: 2}
_BASE_TYPES = {
    "B": "byte", "C": "char", "D": "double", "F": "float", "I": "int", "J": "long", "S": "short", "Z": "boolean",
    "V": "void", "*": "?",
}  # fmt: skip
_NAME = re.compile(r"[^<;.:]*")


def read_class(data: bytes) -> ClassRecord:
    """The record lacks the nested classes, which have files of their own. Raises ValueError on a damaged file."""
    try:
        return _ClassFile(data).record()
    except (struct.error, LookupError, RecursionError) as error:
        raise ValueError("not a valid class file") from error


def _spelt(binary_name: str) -> str:
    name = binary_name.replace("$", ".")
    return name if "/" in name else "/" + name


def _modifiers(flags: int) -> str:
    return "".join(f"{word} " for word, bit in MODIFIERS.items() if flags & bit)


class _Signature:
    """Turns descriptors and generic signatures (section 4.7.9.1) into Java's spelling."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0

    def skip(self, character: str) -> bool:
        found = self.text.startswith(character, self.position)
        self.position += found
        return found

    def name(self) -> str:
        match = _NAME.match(self.text, self.position)
        assert match
        self.position = match.end()
        return match[0]

    def type(self) -> str:
        tag = self.text[self.position]
        self.position += 1
        if tag == "[":
            return self.type() + "[]"
        if tag in "+-":
            return ("? extends " if tag == "+" else "? super ") + self.type()
        if tag not in "LT":
            return _BASE_TYPES[tag]
        spelling = _spelt(self.name()) if tag == "L" else self.name()
        while not self.skip(";"):
            if self.skip("."):
                spelling += "." + self.name()
            elif self.skip("<"):
                spelling += f"<{','.join(self.types_until('>'))}>"
            else:
                raise LookupError(self.text)
        return spelling

    def types_until(self, end: str) -> list[str]:
        found = []
        while not self.skip(end):
            found.append(self.type())
        return found

    def type_parameters(self) -> str:
        if not self.skip("<"):
            return ""
        found = []
        while not self.skip(">"):
            name, bounds = self.name(), []
            while self.skip(":"):
                if self.text[self.position] != ":":
                    bounds.append(self.type())
            if not bounds:
                raise LookupError(self.text)
            found.append(name if bounds == ["java/lang/Object"] else f"{name} extends {'&'.join(bounds)}")
        return f"<{','.join(found)}>"


class _ClassFile:
    def __init__(self, data: bytes) -> None:
        if not data.startswith(b"\xca\xfe\xba\xbe"):
            raise ValueError("not a class file")
        self.data = data
        self.position = 8
        self.strings: dict[int, str] = {}
        self.classes: dict[int, int] = {}
        index, count = 1, self.number()
        while index < count:
            tag = self.take(1)[0]
            if tag == _UTF8:
                self.strings[index] = self.take(self.number()).decode(errors="replace")
            elif tag == _CLASS:
                self.classes[index] = self.number()
            else:
                self.position += _CONSTANT_SIZES[tag]
            index += 2 if tag in (_LONG, _DOUBLE) else 1

    def take(self, size: int) -> bytes:
        self.position += size
        if self.position > len(self.data):
            raise IndexError(self.position)
        return self.data[self.position - size : self.position]

    def number(self, size: int = 2) -> int:
        return int.from_bytes(self.take(size))

    def attributes(self) -> dict[str, bytes]:
        return {self.strings[self.number()]: self.take(self.number(4)) for _ in range(self.number())}

    def signature(self, attributes: dict[str, bytes], otherwise: str) -> _Signature:
        generic = attributes.get("Signature")
        return _Signature(self.strings[int.from_bytes(generic)] if generic else otherwise)

    def members(self) -> list[tuple[int, str, _Signature, dict[str, bytes]]]:
        found = []
        for _ in range(self.number()):
            flags, name, descriptor = self.number(), self.strings[self.number()], self.strings[self.number()]
            attributes = self.attributes()
            if flags & (PUBLIC | PROTECTED) and not flags & _SYNTHETIC:
                found.append((flags, name, self.signature(attributes, descriptor), attributes))
        return found

    def record(self) -> ClassRecord:
        flags, this, superclass = self.number(), self.number(), self.number()
        parents = [superclass, *(self.number() for _ in range(self.number()))]
        fields, methods, attributes = self.members(), self.members(), self.attributes()
        is_inner = False
        for inner, _, _, inner_flags in struct.iter_unpack(">4H", attributes.get("InnerClasses", b"")[2:]):
            if inner == this:
                flags, is_inner = inner_flags, not inner_flags & STATIC

        signature = self.signature(attributes, "".join(f"L{self.strings[self.classes[p]]};" for p in parents if p))
        header = f"{_modifiers(flags)}{'interface' if flags & INTERFACE else 'class'} _{signature.type_parameters()}"
        signature.text += ")"
        if supertypes := [name for name in signature.types_until(")") if name != "java/lang/Object"]:
            header += f" extends {','.join(supertypes)}"

        headers: dict[str, list[str]] = {}
        for method_flags, name, signature, own in methods:
            variables = signature.type_parameters()
            signature.skip("(")
            parameters = signature.types_until(")")
            returns = signature.type() + " "
            if name == "<init>":
                # An inner class's descriptor, unlike its generic signature, starts with the outer instance.
                name, returns, parameters = "new", "", parameters[is_inner and "Signature" not in own :]
            if method_flags & _VARARGS and parameters:
                parameters[-1] = parameters[-1].removesuffix("[]") + "..."
            default = "default " if flags & INTERFACE and not method_flags & (ABSTRACT | STATIC) else ""
            written = f"{_modifiers(method_flags)}{default}{variables}{returns}{name}({','.join(parameters)})"
            thrown = [
                self.strings[self.classes[n]] for (n,) in struct.iter_unpack(">H", own.get("Exceptions", b"")[2:])
            ]
            if thrown:
                written += f" throws {','.join(re.split('[/$]', binary)[-1] for binary in thrown)}"
            headers.setdefault(name, []).append(written)
        return header, {name: _modifiers(bits) + written.type() for bits, name, written, _ in fields}, headers, {}
