"""Where pacdsl keeps what it can rebuild, for one user's eyes only."""

import os
import sys
from pathlib import Path


def cache_folder() -> Path:
    """Holds the disk cache and the resident worker's state. It may not exist yet."""
    if chosen := os.environ.get("PACDSL_CACHE_DIR"):
        return Path(chosen).absolute()
    from platformdirs import user_cache_path

    return user_cache_path("pacdsl", appauthor=False)


def private_folder(folder: Path) -> Path:
    """Makes it if need be. Raises OSError if anyone else could have put files there."""
    folder.mkdir(0o700, parents=True, exist_ok=True)
    if sys.platform != "win32":
        found = folder.stat()
        if found.st_uid != os.geteuid() or found.st_mode & 0o022:
            raise PermissionError(f"{folder} can be written by other users")
    return folder
