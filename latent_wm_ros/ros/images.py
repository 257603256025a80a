"""Pictures to and from messages."""

from array import array

from sensor_msgs.msg import Image as ImageMessage
from std_msgs.msg import Header

from latent_wm_ros.core import Image
from latent_wm_ros.core.camera_messages import picture_size, read_image

__all__ = ['image_message', 'picture_size', 'read_image']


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
