"""Pictures to and from messages, without `cv_bridge`, which breaks under NumPy 2."""

import io
from array import array

import cv2
import numpy as np
import PIL.Image
from sensor_msgs.msg import CompressedImage
from sensor_msgs.msg import Image as ImageMessage
from std_msgs.msg import Header

from latent_wm_ros.core import Image, PictureError

# The bytes of a pixel, and OpenCV's way from them to RGB.
_ENCODINGS = {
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
_NOT_A_PICTURE = 'The compressed picture is no whole 8-bit JPEG or PNG. Check what publishes it.'


def image_message(image: Image, header: Header) -> ImageMessage:
    """An `rgb8` message."""
    height, width, _ = image.shape
    return ImageMessage(
        header=header,
        height=height,
        width=width,
        encoding='rgb8',
        step=3 * width,
        data=array('B', image.tobytes()),
    )


def read_image(message: ImageMessage | CompressedImage) -> Image:
    """The RGB picture in a message, or `PictureError`."""
    width, height = picture_size(message)
    data = np.frombuffer(message.data, np.uint8)
    if isinstance(message, CompressedImage):
        # It holds an ordinary picture, whatever its format says about channels.
        if (decoded := cv2.imdecode(data, cv2.IMREAD_COLOR)) is None:
            raise PictureError(_NOT_A_PICTURE)
        return np.asarray(cv2.cvtColor(decoded, cv2.COLOR_BGR2RGB))
    depth, conversion = _ENCODINGS[message.encoding]
    pixels = data.reshape(height, -1)[:, : width * depth].reshape(height, width, depth)
    return pixels.copy() if conversion is None else np.asarray(cv2.cvtColor(pixels, conversion))


def picture_size(message: ImageMessage | CompressedImage) -> tuple[int, int]:
    """The width and the height, without decoding, or `PictureError`."""
    if isinstance(message, CompressedImage):
        return _compressed_size(message)
    if message.encoding not in _ENCODINGS:
        raise PictureError(
            f'The picture has the encoding {message.encoding!r}. '
            f'Send one of {", ".join(_ENCODINGS)}.'
        )
    depth, _ = _ENCODINGS[message.encoding]
    height, width, step = message.height, message.width, message.step
    whole = 0 < width * depth <= step and 0 < len(message.data) == height * step
    if not whole or (depth == 2 and width % 2):
        raise PictureError(
            f'{len(message.data)} bytes in rows of {step} do not make a {width}x{height} '
            f'{message.encoding} picture. Check what publishes it.'
        )
    return width, height


def _compressed_size(message: CompressedImage) -> tuple[int, int]:
    try:
        picture = PIL.Image.open(io.BytesIO(message.data), formats=['JPEG', 'PNG'])
    except (OSError, PIL.Image.DecompressionBombError) as error:
        raise PictureError(_NOT_A_PICTURE) from error
    if picture.mode.startswith('I'):
        raise PictureError(_NOT_A_PICTURE)
    return picture.size
