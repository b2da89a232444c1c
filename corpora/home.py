"""Where stored state and caches live. Neither folder is created here."""

import os
from pathlib import Path


def data_dir() -> Path:
    """For what the user asked to keep: the list of corpora and their downloads."""
    if home := _home():
        return home / "data"
    import platformdirs

    return platformdirs.user_data_path("apimine", appauthor=False)


def cache_dir() -> Path:
    """For what can be deleted at any time."""
    if home := _home():
        return home / "cache"
    import platformdirs

    return platformdirs.user_cache_path("apimine", appauthor=False)


def http_cache_dir() -> Path:
    return cache_dir() / "http"


def _home() -> Path | None:
    home = os.environ.get("APIMINE_HOME")
    return Path(home).expanduser().absolute() if home else None
