"""From byte offsets to lines and columns."""


class Positions:
    """Lines and columns, both from 1, of byte offsets given in rising order."""

    def __init__(self, code: bytes) -> None:
        self.code = code
        self.offset = 0
        self.line = self.column = 1

    def at(self, offset: int) -> tuple[int, int]:
        passed = self.code[self.offset : offset]
        if breaks := passed.count(b"\n"):
            self.line, self.column = self.line + breaks, 1
            passed = passed[passed.rfind(b"\n") + 1 :]
        self.column += len(passed.decode(errors="replace"))
        self.offset = offset
        return self.line, self.column
