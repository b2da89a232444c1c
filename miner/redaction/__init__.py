"""Masks passwords, tokens, keys and home folders in the code and prose that apimine shows.

Take `word = "tiger"` and, further down, `ftp.login("scott", word)`. `shapes.threshold` finds that `tiger` could be a
password, but only in a suspicious place. `Flow.is_secret` follows the literal to the variable and on to the call,
where `arguments.by_neighbours` finds it in the place after a user's name. So `masks` replaces it with `"****"`.
A secret that is part of a longer text, such as a URL, is found by `text.secret_spans`.
"""

from apimine.redaction.code import (
    Edits,
    is_safe_to_quote,
    masked_code,
    masked_declaration,
    masked_snippet,
    masks,
    shown_documentation,
    spliced,
)
from apimine.redaction.text import MASK, mask_prose

__all__ = [
    "MASK",
    "Edits",
    "is_safe_to_quote",
    "mask_prose",
    "masked_code",
    "masked_declaration",
    "masked_snippet",
    "masks",
    "shown_documentation",
    "spliced",
]
