"""Source bytes to text, whatever their encoding and line ends."""

import re
from collections.abc import Collection
from functools import lru_cache

_FEW_WORDS = 12  # for more, splitting the text once is quicker than searching it for each
_NAME_BYTES = bytes(byte if re.match(rb"[\w$]", bytes([byte])) else 32 for byte in range(256))


def decode(raw: bytes) -> str:
    """The text, without a byte-order mark and with LF line ends."""
    import chardet

    found = chardet.detect(
        raw,
        max_bytes=len(raw) + 1,  # the first accent may come after the default limit
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=("iso2022_jp_2", "iso2022_jp_2004", "iso2022_jp_ext", "iso2022_kr"),  # also valid UTF-8
        prefer_superset=True,
        compat_names=False,
    )
    text = raw.decode(found["encoding"] or "utf-8", "replace").removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def to_utf8(raw: bytes) -> bytes:
    return decode(raw).encode()


def contains(raw: bytes, words: Collection[str]) -> bool:
    """Whether the text may hold one of the words. Decodes only to look for a word that is not ASCII."""
    wide = b"\0" in raw
    if len(words) > _FEW_WORDS and not wide:
        plain, words = _split_by_alphabet(frozenset(words))
        if not plain.isdisjoint(raw.translate(_NAME_BYTES).split()):
            return True
    for word in words:
        if not word.isascii():
            found = (wide or not raw.isascii()) and word in decode(raw)
        else:
            # Without its outer zeros, a word in UTF-16 or UTF-32 is the same in both byte orders.
            found = has_word(raw, word.encode()) or (
                wide and any(gap.join(word).encode() in raw for gap in ("\0", "\0\0\0"))
            )
        if found:
            return True
    return False


@lru_cache(maxsize=16)
def _split_by_alphabet(words: frozenset[str]) -> tuple[set[bytes], list[str]]:
    """The ASCII ones, also after the letter of a notebook's escape; and the others."""
    plain = {f"{escape}{word}".encode() for word in words if word.isascii() for escape in ("", "n", "t")}
    return plain, [word for word in words if not word.isascii()]


def has_word(text: bytes, word: bytes) -> bool:
    """Whether the word stands there, and not as a part of a longer ASCII name."""
    start = text.find(word)
    return start >= 0 and _whole(word).search(text, start) is not None


@lru_cache(maxsize=4096)
def _whole(word: bytes) -> re.Pattern[bytes]:
    # The word leads the pattern, since only then does `re` search for it at full speed.
    # In a notebook, a name at the start of a line or after a tab follows the letter of an escape.
    return re.compile(rb"%b(?![\w$])(?<![^\\][\w$]%b)" % (re.escape(word), re.escape(word)))
