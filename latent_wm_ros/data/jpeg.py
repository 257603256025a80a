"""Frames as JPEG pictures within a budget of bytes."""

import math
from contextlib import suppress
from typing import Any

import av
import cv2
import numpy as np

from latent_wm_ros.core import DatasetError, Image, PictureError
from latent_wm_ros.core.camera_messages import JPEG_START, decode, file_size

BUDGET = 45_000
"""The bytes for a frame of up to 640x480: 4.86 GB for an hour at 30 Hz."""

_EXIF = b'Exif\0\0'
_BUDGET_AREA = 640 * 480
_SMALL_AREA = 320 * 240
_ROOM_TO_IMPROVE = 0.6  # Below this share of the budget, the next better quality is likely to fit.

# Subsampled chroma would smear the colours of objects that are a few pixels wide.
_FINE = (
    *(cv2.IMWRITE_JPEG_QUALITY, 95),
    *(cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444),
    *(cv2.IMWRITE_JPEG_OPTIMIZE, 1),
)
_COARSER = [
    (cv2.IMWRITE_JPEG_QUALITY, quality)
    for quality in (95, 92, 89, 85, 80, 75, 70, 60, 50, 40, 30, 20, 15, 10, 7, 5, 3, 1)
]


class Compressor:
    """Compresses one camera's frames. It starts from the quality that fitted the last frame."""

    def __init__(self, height: int, width: int) -> None:
        self._height, self._width = height, width
        self.budget = _budget(height * width)
        self._ladder = [_FINE, *_COARSER] if height * width <= _SMALL_AREA else _COARSER
        self._rung = 0

    def __call__(self, picture: Image | bytes) -> bytes:
        """The JPEG to store for RGB, or for a JPEG or PNG file. A JPEG that fits is kept."""
        if not isinstance(picture, bytes):
            return self._encode(picture)
        self._require_size(*file_size(picture))
        if not isinstance(picture := unpack_unless_kept(picture), bytes):
            return self._encode(picture)
        _decode_strictly(picture, halvings=3)  # The quickest proof that it is whole.
        return picture

    def _encode(self, frame: Image) -> bytes:
        if frame.dtype != np.uint8:
            raise DatasetError(f'A frame is {frame.dtype}. Convert it to uint8, from 0 to 255.')
        self._require_size(frame.shape[1], frame.shape[0])
        bgr = cv2.cvtColor(frame, cv2.COLOR_RGB2BGR)
        for rung in range(self._rung, len(self._ladder)):
            _, jpeg = cv2.imencode('.jpg', bgr, self._ladder[rung])
            if jpeg.size <= self.budget:
                break
        self._rung = max(0, rung - (jpeg.size < _ROOM_TO_IMPROVE * self.budget))
        return jpeg.tobytes()

    def _require_size(self, width: int, height: int) -> None:
        if (height, width) != (self._height, self._width):
            raise PictureError(
                f'A picture is {width}x{height}, among ones of {self._width}x{self._height}. '
                f'Keep each camera at one size.'
            )


def unpack_unless_kept(file: bytes) -> Image | bytes:
    """A JPEG within its budget, or else RGB. This half of compressing can be done ahead."""
    if not file.startswith(JPEG_START):
        return decode(file)
    if len(file) <= BUDGET or len(file) <= _budget(math.prod(file_size(file))):
        return file
    pixels: Any = _decode_strictly(file).to_ndarray(format='rgb24')
    return decode(file) if _EXIF in file else pixels  # FFmpeg does not turn it.


def _budget(area: int) -> int:
    return max(BUDGET, BUDGET * area // _BUDGET_AREA)


def _decode_strictly(jpeg: bytes, halvings: int = 0) -> av.VideoFrame:
    """By FFmpeg, since OpenCV paints over lost bytes."""
    decoder = av.CodecContext.create('mjpeg', 'r')
    decoder.options, decoder.thread_count = {'err_detect': 'explode', 'lowres': str(halvings)}, 1
    with suppress(av.FFmpegError, IndexError):
        return decoder.decode(av.Packet(jpeg))[0]
    raise PictureError('The JPEG picture is damaged. Check the camera and its cable.')
