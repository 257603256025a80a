"""One episode as one safetensors file."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from latent_wm_ros.core import DatasetError, Episode

from .frames import StoredFrames, compress

Tensors = Mapping[str, NDArray[Any]]


def serialize(episode: Episode) -> bytes:
    """The file's content. Equal episodes give equal bytes."""
    tensors: dict[str, NDArray[Any]] = {
        'state': np.asarray(episode.state, np.float32),
        'stamps': np.asarray(episode.stamps, np.int64),
        'instruction': np.frombuffer(episode.instruction.encode(), np.uint8),
        **{f'truth/{name}': values for name, values in episode.truth.items()},
    }
    if episode.actions is not None:
        tensors['actions'] = np.asarray(episode.actions, np.float32)
    for camera, frames in episode.images.items():
        tensors[f'jpeg/{camera}'], tensors[f'table/{camera}'] = compress(frames)
        tensors[f'shape/{camera}'] = np.array(frames.shape, np.int64)
    tensors = {name: np.asarray(tensor, order='C') for name, tensor in tensors.items()}
    return safetensors.numpy.save(tensors, {'sha256': _digest(tensors)})


def read_episode(path: Path) -> Episode:
    """Read and verify all but the frames, which stay on disk until they are sliced."""
    with _opened(path) as file:
        tensors = {name: file.get_tensor(name) for name in filter(_is_small, file.keys())}
        if _digest(tensors) != _stored_digest(file):
            raise SafetensorError('its checksum is wrong')
    return Episode(
        images={camera: _frames(path, camera, tensors) for camera in _group(tensors, 'table/')},
        state=tensors['state'],
        stamps=tensors['stamps'],
        actions=tensors.get('actions'),
        instruction=tensors['instruction'].tobytes().decode(),
        truth=_group(tensors, 'truth/'),
    )


def read_digest(path: Path) -> str:
    """A hash of the episode's content, from the header alone."""
    with _opened(path) as file:
        return _stored_digest(file)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with safe_open(path, 'numpy') as file:
            yield file
    except SafetensorError as error:
        raise DatasetError(
            f'{path} is cut short or damaged. Copy that file again, or delete it.'
        ) from error


def _frames(path: Path, camera: str, tensors: Tensors) -> StoredFrames:
    shape = tuple(tensors[f'shape/{camera}'].tolist())
    read = partial(_read_spans, path, f'jpeg/{camera}')
    return StoredFrames(shape, tensors[f'table/{camera}'], read, str(path))


def _read_spans(path: Path, name: str, spans: NDArray[np.int64]) -> list[NDArray[np.uint8]]:
    # Opened for each read, so that thousands of episodes in hand hold no file descriptors.
    with _opened(path) as file:
        pictures = file.get_slice(name)
        return [pictures[start:stop] for start, stop in spans.tolist()]


def _group(tensors: Tensors, prefix: str) -> dict[str, NDArray[Any]]:
    return {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}


def _is_small(name: str) -> bool:
    return not name.startswith('jpeg/')


def _digest(tensors: Tensors) -> str:
    # The tables hold each picture's checksum, so this covers the frames without reading them.
    digest = hashlib.sha256()
    for name in sorted(filter(_is_small, tensors)):
        tensor = tensors[name]
        digest.update(f'{name} {tensor.dtype.str} {tensor.shape}'.encode() + tensor.tobytes())
    return digest.hexdigest()


def _stored_digest(file: Any) -> str:
    return str((file.metadata() or {}).get('sha256'))
