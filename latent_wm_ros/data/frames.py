"""One camera's frames, as JPEG pictures laid end to end."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import DTypeLike, NDArray

from latent_wm_ros.core import DatasetError, Image
from latent_wm_ros.core.episode import Frames

# Subsampled chroma would smear the colours of objects that are a few pixels wide.
_JPEG_SETTINGS = (
    *(cv2.IMWRITE_JPEG_QUALITY, 95),
    *(cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444),
    *(cv2.IMWRITE_JPEG_OPTIMIZE, 1),
)


def compress(frames: Frames) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """The pictures' bytes, and a table [T, 3] of where each starts and stops, and its CRC-32."""
    pictures = [_compress_one(frames[t]) for t in range(len(frames))]
    bounds = np.cumsum([0, *map(len, pictures)])
    checksums = [zlib.crc32(picture.data) for picture in pictures]
    table = np.column_stack([bounds[:-1], bounds[1:], checksums])
    return np.concatenate(pictures), table.astype(np.int64)


def _compress_one(frame: Image) -> NDArray[np.uint8]:
    if frame.dtype != np.uint8:
        raise DatasetError(f'A frame is {frame.dtype}. Convert it to uint8, from 0 to 255.')
    _, picture = cv2.imencode('.jpg', cv2.cvtColor(frame, cv2.COLOR_RGB2BGR), _JPEG_SETTINGS)
    return picture.ravel()


@dataclass(frozen=True, eq=False, repr=False)
class StoredFrames:
    """uint8 [T, H, W, 3], indexed like an array. Only the frames asked for are read.

    Attributes:
        shape: (T, H, W, 3).
        table: As `compress` gave it.
        read: Gives the bytes between each pair of offsets [n, 2].
        source: The file's name, for errors.
    """

    shape: tuple[int, ...]
    table: NDArray[np.int64]
    read: Callable[[NDArray[np.int64]], list[NDArray[np.uint8]]]
    source: str

    dtype = np.dtype(np.uint8)
    ndim = 4

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f'StoredFrames(shape={self.shape})'

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self[:], dtype)

    def __getitem__(self, index: Any, /) -> Image:
        when, *within = index if isinstance(index, tuple) else (index,)
        if when is Ellipsis or when is None or np.ndim(when) > 1:
            return self[:][index]
        times = np.arange(len(self))[when]
        frames = self._decode(np.atleast_1d(times))
        # With a first index of the same kind, NumPy's rules hold for the other axes.
        if isinstance(when, slice):
            return frames[(slice(None), *within)]
        return frames[(np.arange(len(times)) if times.ndim else 0, *within)]

    def _decode(self, times: NDArray[np.int64]) -> Image:
        frames = np.empty((len(times), *self.shape[1:]), np.uint8)
        for frame, t, picture in zip(frames, times, self.read(self.table[times, :2]), strict=True):
            # JPEG decoders paint over most damage without a word.
            intact = zlib.crc32(picture.data) == self.table[t, 2]
            if not intact or (bgr := cv2.imdecode(picture, cv2.IMREAD_COLOR)) is None:
                raise DatasetError(
                    f'Frame {t} of {self.source} is damaged. Copy that file again, or delete it.'
                )
            frame[:] = cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)
        return frames
