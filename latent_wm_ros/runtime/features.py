"""The features of all of a model's takes, computed once and kept in the user's cache."""

import hashlib
import re
import shutil
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from latent_wm_ros.core import DatasetError, Episode
from latent_wm_ros.core.atomic import sync
from latent_wm_ros.core.progress import progress
from latent_wm_ros.encoders.patches import Patches
from latent_wm_ros.encoders.sight import Sight

from . import feature_cache
from .takes import Takes
from .workers import core_count

Rows = NDArray[np.float16]
Eyes = Sight | Patches

_BATCH = 40
_MOST_THREADS = 8


def take_features(takes: Takes, sight: Eyes) -> Rows:
    """A read-only memory map [N, F] of every frame in order, with the cameras side by side."""
    episodes = list(takes.episodes.values())
    starts = np.cumsum([0, *map(len, episodes)])
    shape = (int(starts[-1]), _encode(sight, episodes[0], slice(1)).shape[1])
    row_bytes = shape[1] * np.dtype(np.float16).itemsize
    path = feature_cache.folder() / _file_name(takes, sight)
    with FileLock(feature_cache.lock_of(path)):
        if _size(path) != shape[0] * row_bytes:
            draft = path.with_suffix('.partial')
            _make_room(shape[0] * row_bytes - _size(draft))
            _fill(draft, episodes, sight, starts, row_bytes)
            draft.replace(path)
        path.touch()  # The cache drops what was used longest ago.
        return np.memmap(path, np.float16, 'r', shape=shape)


def _file_name(takes: Takes, sight: Eyes) -> str:
    key = hashlib.sha256(f'{sight.identity} {takes.fingerprint}'.encode()).hexdigest()
    return re.sub(r'\W', '_', sight.backbone.name) + f'-{key[:24]}.float16'


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _make_room(needed: int) -> None:
    feature_cache.trim(feature_cache.LIMIT_BYTES - needed)
    free = shutil.disk_usage(feature_cache.folder()).free
    if needed > free:
        raise DatasetError(
            f'The features need {needed / 1e9:.1f} GB, and {feature_cache.folder()} has '
            f'{free / 1e9:.1f} GB free. Run `latent-wm cache --clear`, point XDG_CACHE_HOME at '
            f'a larger disk, or choose a smaller encoder.'
        )


def _fill(
    draft: Path, takes: list[Episode], sight: Eyes, starts: NDArray[np.int64], row_bytes: int
) -> None:
    """Append what a draft lacks. Its length is the only record of how far it has come."""
    first = int(np.searchsorted(starts, _size(draft) // row_bytes, side='right')) - 1
    done, total = int(starts[first]), int(starts[-1])
    with draft.open('ab') as file, progress('Encoding frames', total, done) as advance:
        file.truncate(done * row_bytes)
        for rows in _batches(takes[first:], sight):
            file.write(rows.data)
            advance(len(rows))
    sync(draft)


def _batches(takes: list[Episode], sight: Eyes) -> Iterator[Rows]:
    """Rows in order, with only a few batches in memory at a time."""
    threads = min(core_count(), _MOST_THREADS)
    ahead: deque[Future[Rows]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for take in takes:
            for t in range(0, len(take), _BATCH):
                frames = slice(t, t + _BATCH)
                ahead.append(pool.submit(_encode, sight, take, frames))
                if len(ahead) > 2 * threads:
                    yield ahead.popleft().result()
        yield from (batch.result() for batch in ahead)


def _encode(sight: Eyes, take: Episode, frames: slice) -> Rows:
    pictures = {name: camera[frames] for name, camera in take.images.items()}
    return sight.rows(pictures).astype(np.float16)
