"""Reading HDF5 files, whichever layout they have."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import h5py
import numpy as np

from latent_wm_ros.core import Camera, DatasetError, Image

from .rows import as_rgb, camera_of
from .source import EmptySourceError, Job, some

_BLOCK_BYTES = 16_000_000
_CHUNK_CACHE_BYTES = 256_000_000  # A chunk that does not fit is unpacked again for each read.


def open_file(path: Path) -> h5py.File:
    """For reading, with the compression filters of `hdf5plugin` where that is installed."""
    with suppress(ImportError):
        import hdf5plugin  # noqa: F401
    return h5py.File(path, 'r', rdcc_nbytes=_CHUNK_CACHE_BYTES, locking=False)


def find_cameras(
    path: Path, group: h5py.Group, keys: Mapping[str, str], job: Job
) -> dict[str, Camera]:
    """The chosen cameras by their keys, from the names of the keys that may hold pictures."""
    found = {
        name: (key, camera)
        for key, name in keys.items()
        if group[key].dtype == np.uint8 and (camera := camera_of(name, group[key].shape))
    }
    if not found:
        raise EmptySourceError(
            f'{path} holds no 8-bit pictures, only {some([*group]) or "nothing"}. '
            f'Use a version of the dataset that has images.'
        )
    chosen = dict(job.choose(found).values())
    for key in chosen:
        _require_filters(path, group[key])
    return chosen


def read_pictures(array: h5py.Dataset, start: int, stop: int) -> Iterator[Image]:
    """Some rows, a block at a time."""
    step = max(1, _BLOCK_BYTES // int(np.prod(array.shape[1:])))
    for first in range(start, stop, step):
        yield from map(as_rgb, array[first : min(stop, first + step)])


def _require_filters(path: Path, array: h5py.Dataset) -> None:
    settings = array.id.get_create_plist()
    for index in range(settings.get_nfilters()):
        if not h5py.h5z.filter_avail(code := settings.get_filter(index)[0]):
            raise DatasetError(
                f'{path} is compressed with the HDF5 filter {code}, which h5py lacks. '
                f'Run `pip install hdf5plugin`.'
            )
