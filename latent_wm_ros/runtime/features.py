"""A backbone's features of a whole dataset, computed once and kept in the user's cache."""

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
from latent_wm_ros.data import Dataset
from latent_wm_ros.encoders.backbones import Backbone

from . import feature_cache
from .workers import core_count

Rows = NDArray[np.float16]

_BATCH = 40
_MOST_THREADS = 8


def dataset_features(dataset: Dataset, backbone: Backbone) -> Rows:
    """A read-only memory map [N, F] of every frame in order, with the cameras side by side."""
    starts = np.cumsum([0, *map(len, dataset)])
    shape = (int(starts[-1]), _encode(dataset, backbone, dataset[0], slice(1)).shape[1])
    row_bytes = shape[1] * np.dtype(np.float16).itemsize
    path = feature_cache.folder() / _file_name(dataset, backbone)
    with FileLock(feature_cache.lock_of(path)):
        if _size(path) != shape[0] * row_bytes:
            draft = path.with_suffix('.partial')
            _make_room(shape[0] * row_bytes - _size(draft))
            _fill(draft, dataset, backbone, starts, row_bytes)
            draft.replace(path)
        path.touch()  # The cache drops what was used longest ago.
        return np.memmap(path, np.float16, 'r', shape=shape)


def _file_name(dataset: Dataset, backbone: Backbone) -> str:
    key = hashlib.sha256(f'{backbone.name} {dataset.fingerprint}'.encode()).hexdigest()
    return re.sub(r'\W', '_', backbone.name) + f'-{key[:24]}.float16'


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
    draft: Path, dataset: Dataset, backbone: Backbone, starts: NDArray[np.int64], row_bytes: int
) -> None:
    """Append what a draft lacks. Its length is the only record of how far it has come."""
    first = int(np.searchsorted(starts, _size(draft) // row_bytes, side='right')) - 1
    done, total = int(starts[first]), int(starts[-1])
    with draft.open('ab') as file, progress('Encoding frames', total, done) as advance:
        file.truncate(done * row_bytes)
        for rows in _batches(dataset, backbone, first):
            file.write(rows.data)
            advance(len(rows))
    sync(draft)


def _batches(dataset: Dataset, backbone: Backbone, first: int) -> Iterator[Rows]:
    """Rows in order from an episode on, with only a few batches in memory at a time."""
    threads = min(core_count(), _MOST_THREADS)
    ahead: deque[Future[Rows]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for episode in (dataset[index] for index in range(first, len(dataset))):
            for t in range(0, len(episode), _BATCH):
                frames = slice(t, t + _BATCH)
                ahead.append(pool.submit(_encode, dataset, backbone, episode, frames))
                if len(ahead) > 2 * threads:
                    yield ahead.popleft().result()
        yield from (batch.result() for batch in ahead)


def _encode(dataset: Dataset, backbone: Backbone, episode: Episode, frames: slice) -> Rows:
    cameras = dataset.embodiment.cameras
    views = [backbone.features(episode.images[camera.name][frames]) for camera in cameras]
    return np.concatenate([view.reshape(len(view), -1) for view in views], 1, dtype=np.float16)
