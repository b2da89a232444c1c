"""Writing mined text to a terminal."""

import re

# Select Graphic Rendition codes. Colours are the terminal's own, so they suit its theme.
BOLD, DIM, GREEN, YELLOW, MAGENTA, CYAN = "1", "2", "32", "33", "35", "36"

_UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0a-\x1f\x7f-\x9f"  # controls, except the tab
    r"\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"  # what reorders text
    r"\u2028\u2029"  # line and paragraph separators
    r"\ud800-\udfff]"  # the undecodable bytes of a file name, which no encoding takes
)


def printable(text: str) -> str:
    """One line that cannot steer a terminal: controls, line breaks among them, are spelt out as `\\u001b`."""
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def paint(text: str, *styles: str) -> str:
    return f"\x1b[{';'.join(styles)}m{text}\x1b[0m" if text and styles else text


def link(text: str, url: str) -> str:
    """A hyperlink by the OSC 8 convention. The URL must be percent-encoded."""
    return f"\x1b]8;;{url}\x1b\\{text}\x1b]8;;\x1b\\"
