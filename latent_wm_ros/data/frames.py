"""One camera's frames, as JPEG pictures that decode when they are sliced."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import DTypeLike, NDArray

from latent_wm_ros.core import DatasetError, Image
from latent_wm_ros.core.episode import Frames

from .jpeg import Compressor


class JpegFrames(ABC):
    """uint8 [T, H, W, 3], indexed like an array. Only the frames asked for are decoded."""

    shape: tuple[int, ...]
    dtype = np.dtype(np.uint8)
    ndim = 4

    @abstractmethod
    def jpegs(self, times: NDArray[np.int64]) -> list[NDArray[np.uint8]]:
        """The files of some frames."""

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f'{type(self).__name__}(shape={self.shape})'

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
        for frame, t, picture in zip(frames, times, self.jpegs(times), strict=True):
            if (bgr := cv2.imdecode(picture, cv2.IMREAD_COLOR)) is None:
                raise DatasetError(f'Frame {t} is no JPEG picture. Make the episode again.')
            frame[:] = cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)
        return frames


class CompressedFrames(JpegFrames):
    """Frames in memory, which grow one by one and are stored as they are.

    Args:
        height: Of every frame.
        width: Likewise.
        jpegs: The first frames, as a `Compressor` gave them.
    """

    def __init__(self, height: int, width: int, jpegs: Iterable[bytes] = ()) -> None:
        self._compress = Compressor(height, width)
        self._jpegs = list(jpegs)
        self.shape = (len(self._jpegs), height, width, 3)

    def append(self, picture: Image | bytes) -> None:
        """Add an RGB frame, or a JPEG or PNG file. One of another size is a `PictureError`."""
        self._jpegs.append(self._compress(picture))
        self.shape = (len(self._jpegs), *self.shape[1:])

    def append_jpeg(self, jpeg: bytes) -> None:
        """Add a file, unchanged if it is within the budget. A cut one is a `PictureError`."""
        self.append(bytes(jpeg))

    def jpegs(self, times: NDArray[np.int64]) -> list[NDArray[np.uint8]]:
        return [np.frombuffer(self._jpegs[t], np.uint8) for t in times]


@dataclass(eq=False, repr=False)
class StoredFrames(JpegFrames):
    """Frames in a file, laid end to end.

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

    def jpegs(self, times: NDArray[np.int64]) -> list[NDArray[np.uint8]]:
        pictures = self.read(self.table[times, :2])
        for t, picture in zip(times, pictures, strict=True):
            # JPEG decoders paint over most damage without a word.
            if zlib.crc32(picture.data) != self.table[t, 2]:
                raise DatasetError(
                    f'Frame {t} of {self.source} is damaged. Copy that file again, or delete it.'
                )
        return pictures


def compress(frames: Frames) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """The pictures' bytes, and a table [T, 3] of where each starts and stops, and its CRC-32."""
    if not isinstance(frames, JpegFrames):
        _, height, width, _ = frames.shape
        pixels = (frames[t] for t in range(len(frames)))
        return compress(CompressedFrames(height, width, map(Compressor(height, width), pixels)))
    pictures = frames.jpegs(np.arange(len(frames)))
    bounds = np.cumsum([0, *map(len, pictures)])
    checksums = [zlib.crc32(picture.data) for picture in pictures]
    table = np.column_stack([bounds[:-1], bounds[1:], checksums])
    return np.concatenate(pictures), table.astype(np.int64)
