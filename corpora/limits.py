"""Sizes past which input is refused. Each is well above real use."""

MB = 1_000_000
MAX_FILE = 8 * MB  # one source file or snippet
MAX_NOTEBOOK = 100 * MB  # with its plots and other outputs; its code counts as one source file
MAX_SNIPPET_FILE = 2_000 * MB
MAX_ARCHIVE_ENTRIES = 1_000_000
MAX_EXPANDED = 8_000 * MB
MAX_EXPANSION = 200  # times the archive's size; source code packs about 5 to 15 times
FREE_EXPANSION = 64 * MB  # up to here any ratio is fine
MAX_DOWNLOAD = 1_000 * MB


def max_size(path: str) -> int:
    """The most bytes that a file of this name may have."""
    return MAX_NOTEBOOK if path.lower().endswith(".ipynb") else MAX_FILE


def too_large(path: str = "") -> str:
    return f"larger than the limit of {max_size(path) // MB} MB a file"


def expansion_limit(archive_size: int) -> int:
    return min(MAX_EXPANDED, max(FREE_EXPANSION, MAX_EXPANSION * archive_size))
