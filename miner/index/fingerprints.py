"""What tells copied and generated code, taken while a file is at hand."""

import re
import zlib
from array import array

from apimine.groum import form

CHECKSUM_BYTES = array("I").itemsize
_SKETCH_LINES = 32
# Only the comments that open a file count, so a generator's own source is not taken for its output.
_OPENING = re.compile(
    rb"""(?:\s++|(?://|\#|package |import |from )[^\n]*+|/\*.*?\*/|[ru]?\"\"\".*?\"\"\"|@[\w.]*Generated\b)*+""",
    re.DOTALL,
)
_GENERATED = re.compile(
    rb"(?m)@[\w.]*generated\b|do not edit\b|^\W*(?:code |auto-?)?generated (?:by|from|code|file)\b"
    rb"|(?:file|code|module|class) (?:is|was|has been) (?:an? )?"
    rb"(?:auto-?|automatically |mechanically |machine-)?generated"
)


def line_checksums(code: bytes, function: form.Function) -> bytes:
    lines = function.code(code)[function.start : function.end].translate(None, b" \t{}").split()
    return array("I", set(map(zlib.crc32, lines[:200]))).tobytes()


def is_generated(code: bytes) -> bool:
    opening = _OPENING.match(code, 0, 4000)
    text = opening[0].lower() if opening else b""
    return (b"generated" in text or b"do not edit" in text) and _GENERATED.search(text) is not None


def sketch(code: bytes) -> bytes:
    """The smallest checksums of a file's lines, packed. Near-duplicate files have most of them in common."""
    # Without comments, since unrelated files share a licence header.
    lines = [line for line in code.translate(None, b" \t{}").split() if line[0] not in b"/*#"]
    return array("I", sorted(set(map(zlib.crc32, lines)))[:_SKETCH_LINES]).tobytes()


def unpacked(packed: bytes) -> frozenset[int]:
    return frozenset(array("I", packed))
