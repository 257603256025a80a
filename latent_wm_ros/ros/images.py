"""Pictures to and from `sensor_msgs/Image`, without `cv_bridge`, which breaks under NumPy 2."""

from array import array

import numpy as np
from sensor_msgs.msg import Image as ImageMessage
from std_msgs.msg import Header

from latent_wm_ros.core import Image, PictureError

# The bytes of a pixel, and which of them are red, green and blue.
_ENCODINGS = {
    'rgb8': (3, [0, 1, 2]),
    'bgr8': (3, [2, 1, 0]),
    'rgba8': (4, [0, 1, 2]),
    'bgra8': (4, [2, 1, 0]),
    'mono8': (1, [0, 0, 0]),
}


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


def read_image(message: ImageMessage) -> Image:
    """The RGB picture in a message, or `PictureError`."""
    if message.encoding not in _ENCODINGS:
        raise PictureError(
            f'The picture has the encoding {message.encoding!r}. '
            f'Send one of {", ".join(_ENCODINGS)}.'
        )
    depth, rgb = _ENCODINGS[message.encoding]
    height, width, step = message.height, message.width, message.step
    if not message.data or not 0 < width * depth <= step or len(message.data) != height * step:
        raise PictureError(
            f'{len(message.data)} bytes in rows of {step} do not make a {width}x{height} '
            f'{message.encoding} picture. Check what publishes it.'
        )
    rows = np.frombuffer(message.data, np.uint8).reshape(height, step)
    return np.take(rows[:, : width * depth].reshape(height, width, depth), rgb, axis=2)
