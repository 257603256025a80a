"""The folder of cached features, and its limit."""

from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from latent_wm_ros.core.cache import cache_folder

LIMIT_BYTES = 10 * 10**9


def folder() -> Path:
    """Where features are kept. Anything in it can be deleted."""
    return cache_folder('features')


def lock_of(entry: Path) -> Path:
    """The lock that is held while an entry is written or opened."""
    return entry.with_suffix('.lock')


def entries() -> dict[Path, int]:
    """The bytes in each file of features, finished or not, the longest unused first."""
    files = {path: path.stat() for path in folder().iterdir() if path.suffix != '.lock'}
    return {path: files[path].st_size for path in sorted(files, key=lambda p: files[p].st_mtime)}


def trim(limit: int) -> None:
    """Delete the longest unused entries, sparing those being written, down to `limit` bytes."""
    sizes = entries()
    excess = sum(sizes.values()) - limit
    for path, size in sizes.items():
        if excess <= 0:
            return
        with suppress(Timeout), FileLock(lock_of(path), timeout=0):
            path.unlink(missing_ok=True)
            excess -= size
