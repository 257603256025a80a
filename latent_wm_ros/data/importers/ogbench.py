"""OGBench's npz files: flat `observations`, `actions` and `terminals`."""

import io
import math
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from latent_wm_ros.core import ActionSpace, DatasetError, Embodiment, Image

from .rows import Array, Rows, as_columns, as_rgb, camera_of, copy_rows
from .source import EmptySourceError, Job, Sink, Source, numbered, some

_NEEDED = ('observations', 'actions', 'terminals')
_TRUTH = ('qpos', 'qvel', 'button_states')
_RATE = 20.0  # Of the manipulation tasks.


def open_ogbench(path: Path, job: Job) -> Source:
    """`qpos` holds the objects too, so it is kept as truth, and the state is empty."""
    with ExitStack() as exits:
        arrays = _arrays(path, exits)
    pictures, actions, _ = (arrays[name] for name in _NEEDED)
    camera = camera_of('front', pictures.shape)
    if camera is None or pictures.dtype != np.uint8:
        raise EmptySourceError(
            f'{path} holds no pictures: its observations are {pictures.dtype} '
            f'{list(pictures.shape)}. Use one of the visual-* datasets.'
        )
    lengths = {name: array.shape[0] for name, array in arrays.items()}
    if len({*lengths.values()}) > 1:
        raise ValueError(f'its arrays differ in length: {lengths}')
    space = ActionSpace.opaque(numbered('action', math.prod(actions.shape[1:])))
    cameras = tuple(job.choose({camera.name: camera}).values())
    embodiment = Embodiment('unknown', (), cameras, (), space, job.assumed_rate(_RATE))
    copy = partial(_copy, path, embodiment, job)
    return Source(path, 'ogbench', pictures.shape[0], embodiment, copy)


@dataclass(frozen=True)
class _Stream:
    """An array that is read from start to end. `numpy.load` would unpack all of it at once."""

    file: IO[bytes]
    shape: tuple[int, ...]
    dtype: np.dtype[Any]

    def take(self, count: int) -> Array:
        content = self.file.read(count * math.prod(self.shape[1:]) * self.dtype.itemsize)
        return np.frombuffer(content, self.dtype).reshape(count, *self.shape[1:])

    def pictures(self, count: int) -> Iterator[Image]:
        return (as_rgb(self.take(1)[0]) for _ in range(count))


def _arrays(path: Path, exits: ExitStack) -> dict[str, _Stream]:
    archive = exits.enter_context(zipfile.ZipFile(path))
    found = [name.removesuffix('.npy') for name in archive.namelist()]
    if not {*_NEEDED} <= {*found}:
        raise DatasetError(
            f'{path} holds {some(found) or "nothing"}. '
            f'An OGBench file holds {some(_NEEDED)}; check the path.'
        )
    wanted = (name for name in (*_NEEDED, *_TRUTH) if name in found)
    return {n: _stream(n, exits.enter_context(archive.open(f'{n}.npy'))) for n in wanted}


def _stream(name: str, file: IO[bytes]) -> _Stream:
    first = npy.read_magic(file) == (1, 0)
    read_header = npy.read_array_header_1_0 if first else npy.read_array_header_2_0
    shape, by_column, dtype = read_header(file)
    if dtype.hasobject:
        raise ValueError(f'{name} is pickled, and pickles are never loaded')
    if by_column and len(shape) > 1:
        if name == 'observations':
            raise ValueError('its observations are in Fortran order')
        whole = np.frombuffer(file.read(), dtype).reshape(shape, order='F')
        return _Stream(io.BytesIO(whole.tobytes()), shape, dtype)
    return _Stream(file, shape, dtype)


def _copy(path: Path, embodiment: Embodiment, job: Job, sink: Sink) -> None:
    with ExitStack() as exits:
        arrays = _arrays(path, exits)
        total = arrays['terminals'].shape[0]
        ends = np.flatnonzero(arrays['terminals'].take(total)) + 1
        for number, (start, stop) in enumerate(pairwise(sorted({0, *ends.tolist(), total}))):
            count = stop - start
            rows = Rows(
                f'episode {number} of {path}',
                embodiment,
                pictures={'front': arrays['observations'].pictures(count)},
                state=np.zeros((count, 0)),
                actions=as_columns(arrays['actions'].take(count)),
                truth={name: arrays[name].take(count) for name in _TRUTH if name in arrays},
            )
            copy_rows(rows, sink, job)
