"""The pictures in `sensor_msgs` messages, for nodes and for bags alike.

Any object with the fields of an `Image` or a `CompressedImage` will do, so this needs no ROS. It
does without `cv_bridge`, which breaks under NumPy 2.
"""

import io
from typing import Any

import cv2
import numpy as np
import PIL.Image
from PIL.ExifTags import Base

from .errors import PictureError
from .pictures import MOST_PIXELS
from .types import Image

ENCODINGS = {
    'rgb8': (3, None),
    'bgr8': (3, cv2.COLOR_BGR2RGB),
    'rgba8': (4, cv2.COLOR_RGBA2RGB),
    'bgra8': (4, cv2.COLOR_BGRA2RGB),
    'mono8': (1, cv2.COLOR_GRAY2RGB),
    'yuv422': (2, cv2.COLOR_YUV2RGB_UYVY),
    'uyvy': (2, cv2.COLOR_YUV2RGB_UYVY),
    'yuv422_yuy2': (2, cv2.COLOR_YUV2RGB_YUY2),
    'yuyv': (2, cv2.COLOR_YUV2RGB_YUY2),
}
"""The bytes of a pixel, and OpenCV's way from them to RGB."""

JPEG_START = b'\xff\xd8'
_JPEG_SCAN, _JPEG_END = b'\xff\xda', b'\xff\xd9'
_QUARTER_TURNS = (5, 6, 7, 8)  # EXIF orientations.
_NOT_A_PICTURE = 'The compressed picture is no whole 8-bit JPEG or PNG. Check what publishes it.'


def read_image(message: Any) -> Image:
    """The RGB picture in a message, or `PictureError`."""
    if is_compressed(message):
        # It holds an ordinary picture, whatever its format says about channels.
        return decode(bytes(message.data))
    return _pixels(message).copy() if message.encoding == 'rgb8' else _converted(message)


def read_undecoded(message: Any) -> Image | bytes:
    """What a dataset stores from: a compressed picture's file, or else RGB that may be a view."""
    if is_compressed(message):
        return bytes(message.data)
    return _pixels(message) if message.encoding == 'rgb8' else _converted(message)


def is_compressed(message: Any) -> bool:
    """Whether it is a `CompressedImage`."""
    return not hasattr(message, 'encoding')


def picture_size(message: Any) -> tuple[int, int]:
    """The width and the height, without decoding, or `PictureError`."""
    if is_compressed(message):
        return file_size(bytes(message.data))
    if message.encoding not in ENCODINGS:
        raise PictureError(
            f'The picture has the encoding {message.encoding!r}. '
            f'Send one of {", ".join(ENCODINGS)}.'
        )
    depth, _ = ENCODINGS[message.encoding]
    height, width, step = message.height, message.width, message.step
    whole = 0 < width * depth <= step and 0 < len(message.data) == height * step
    if not whole or (depth == 2 and width % 2):
        raise PictureError(
            f'{len(message.data)} bytes in rows of {step} do not make a {width}x{height} '
            f'{message.encoding} picture. Check what publishes it.'
        )
    return width, height


def file_size(file: bytes) -> tuple[int, int]:
    """The width and the height that `decode` gives a JPEG or a PNG, or `PictureError`."""
    try:
        picture = PIL.Image.open(io.BytesIO(file), formats=['JPEG', 'PNG'])
        turned = 'exif' in picture.info and picture.getexif().get(Base.Orientation)
    except (OSError, SyntaxError, ValueError, PIL.Image.DecompressionBombError) as error:
        raise PictureError(_NOT_A_PICTURE) from error
    # Some decoders paint the rest of a cut JPEG grey.
    cut = file.startswith(JPEG_START) and not _is_finished(file)
    if cut or picture.mode.startswith('I') or picture.width * picture.height > MOST_PIXELS:
        raise PictureError(_NOT_A_PICTURE)
    return (picture.height, picture.width) if turned in _QUARTER_TURNS else picture.size


def decode(file: bytes, mode: int = cv2.IMREAD_COLOR) -> Image:
    """A JPEG or a PNG as RGB, turned by its EXIF tag, or `PictureError`."""
    file_size(file)
    if (decoded := cv2.imdecode(np.frombuffer(file, np.uint8), mode)) is None:
        raise PictureError(_NOT_A_PICTURE)
    return np.asarray(cv2.cvtColor(decoded, cv2.COLOR_BGR2RGB))


def _is_finished(jpeg: bytes) -> bool:
    """Cameras pad after the end, and a thumbnail has an end of its own."""
    return jpeg.endswith(_JPEG_END) or jpeg.find(_JPEG_END, jpeg.rfind(_JPEG_SCAN)) > 0


def _pixels(message: Any) -> Image:
    width, height = picture_size(message)
    depth, _ = ENCODINGS[message.encoding]
    rows = np.frombuffer(message.data, np.uint8).reshape(height, -1)
    return rows[:, : width * depth].reshape(height, width, depth)


def _converted(message: Any) -> Image:
    pixels = _pixels(message)
    conversion: Any = ENCODINGS[message.encoding][1]
    return np.asarray(cv2.cvtColor(pixels, conversion))
