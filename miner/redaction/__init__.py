"""Masks passwords, tokens, keys and home folders in the code and prose that apimine shows."""

from apimine.redaction.code import is_safe_to_quote, masked_declaration, masked_snippet, masks, shown_documentation
from apimine.redaction.text import MASK, Edits, mask_prose, mask_unresolved, spliced

__all__ = [
    "MASK",
    "Edits",
    "is_safe_to_quote",
    "mask_prose",
    "mask_unresolved",
    "masked_declaration",
    "masked_snippet",
    "masks",
    "shown_documentation",
    "spliced",
]
