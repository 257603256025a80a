"""Our conversions against cv_bridge's. Rows are unpadded, since PyPI's misreads padded ones."""

from array import array

import cv2
import numpy as np
import pytest

pytest.importorskip('rclpy')
pytest.importorskip('cv_bridge')

from cv_bridge import CvBridge
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from latent_wm_ros.core.camera_messages import ENCODINGS
from latent_wm_ros.ros.images import image_message, read_image

NOISE = np.random.default_rng(0).integers(0, 256, (6, 10, 4), np.uint8)
OLDER_NAMES = {'uyvy': 'yuv422', 'yuyv': 'yuv422_yuy2'}


@pytest.fixture(scope='module')
def bridge():
    bridge = CvBridge()
    try:
        _, channels = bridge.encoding_to_dtype_with_channels('rgb8')
    except (ImportError, AttributeError, SystemError) as error:
        pytest.skip(f'This cv_bridge was built for another NumPy: {error}')
    if channels != 3:  # PyPI's takes OpenCV 5's type codes apart as if they were OpenCV 4's.
        types = {getattr(cv2, f'CV_8UC{count}'): ('uint8', count) for count in (1, 2, 3, 4)}
        bridge.cvtype2_to_dtype_with_channels = types.get
    return bridge


@pytest.mark.parametrize('encoding', ENCODINGS)
def test_a_raw_picture_reads_the_same(bridge, encoding):
    depth, _ = ENCODINGS[encoding]
    data = array('B', NOISE[..., :depth].tobytes())
    message = Image(height=6, width=10, encoding=encoding, step=10 * depth, data=data)
    ours = read_image(message)
    message.encoding = OLDER_NAMES.get(encoding, encoding)
    try:
        theirs = bridge.imgmsg_to_cv2(message, 'rgb8')
    except KeyError:
        pytest.skip(f"PyPI's cv_bridge does not know {encoding}")
    np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize('kind', ['jpeg', 'png'])
def test_a_compressed_picture_reads_the_same(bridge, kind):
    file = cv2.imencode(f'.{kind}', NOISE[..., :3])[1]
    message = CompressedImage(format=kind, data=array('B', file.tobytes()))
    theirs = bridge.compressed_imgmsg_to_cv2(message, 'rgb8')
    np.testing.assert_array_equal(read_image(message), theirs)


def test_cv_bridge_reads_what_we_write(bridge):
    message = image_message(NOISE[..., :3], Header())
    np.testing.assert_array_equal(bridge.imgmsg_to_cv2(message, 'bgr8'), NOISE[..., 2::-1])
