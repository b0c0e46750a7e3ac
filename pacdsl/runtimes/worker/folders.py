"""Where pacdsl keeps what it can rebuild."""

import os
from pathlib import Path


def cache_folder() -> Path:
    """Holds the disk cache and the resident worker's state. It may not exist yet."""
    if chosen := os.environ.get("PACDSL_CACHE_DIR"):
        return Path(chosen).absolute()
    from platformdirs import user_cache_path

    return user_cache_path("pacdsl", appauthor=False)
