"""Frames as JPEG pictures within a budget of bytes."""

from contextlib import suppress

import av
import cv2
import numpy as np

from latent_wm_ros.core import DatasetError, Image, PictureError
from latent_wm_ros.core.camera_messages import JPEG_START, decode, file_size

BUDGET = 45_000
"""The bytes for a frame of up to 640x480: 4.86 GB for an hour at 30 Hz."""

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
        self.budget = max(BUDGET, BUDGET * height * width // _BUDGET_AREA)
        self._ladder = [_FINE, *_COARSER] if height * width <= _SMALL_AREA else _COARSER
        self._rung = 0

    def __call__(self, picture: Image | bytes) -> bytes:
        """The JPEG to store for RGB, or for a JPEG or PNG file. A JPEG that fits is kept."""
        if not isinstance(picture, bytes):
            return self._encode(picture)
        self._require_size(*file_size(picture))
        if picture.startswith(JPEG_START):
            _require_intact(picture)
            if len(picture) <= self.budget:
                return picture
        return self._encode(decode(picture))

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


def _require_intact(jpeg: bytes) -> None:
    """OpenCV paints over lost bytes. FFmpeg can be strict, and quick at an eighth of the size."""
    decoder = av.CodecContext.create('mjpeg', 'r')
    decoder.options, decoder.thread_count = {'err_detect': 'explode', 'lowres': '3'}, 1
    with suppress(av.FFmpegError):
        if decoder.decode(av.Packet(jpeg)):
            return
    raise PictureError('The JPEG picture is damaged. Check the camera and its cable.')
