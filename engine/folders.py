"""Where the product keeps things outside a project."""

import os
from pathlib import Path

import platformdirs

_NAME = "fewshot-tui"


def cache_folder() -> Path:
    """Holds only what can be computed again."""
    return Path(os.environ.get("FEWSHOT_CACHE_DIR") or platformdirs.user_cache_dir(_NAME))


def data_folder() -> Path:
    return Path(os.environ.get("FEWSHOT_DATA_DIR") or platformdirs.user_data_dir(_NAME))
