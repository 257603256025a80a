import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

pytest.importorskip('rclpy', reason='ROS 2 is not installed')

from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from latent_wm_ros.core import MismatchError, PictureError
from latent_wm_ros.ros.conversion import latents_message, read_joints, read_latents
from latent_wm_ros.ros.images import image_message, read_image

RGB = np.arange(2 * 3 * 3, dtype=np.uint8).reshape(2, 3, 3)


def over_the_wire(message):
    return deserialize_message(serialize_message(message), type(message))


@given(arrays(np.float32, array_shapes(min_dims=3, max_dims=3), elements=st.floats(width=32)))
def test_latents_cross_exactly_even_with_nan(latents):
    message = over_the_wire(latents_message(latents, 'mine'))
    np.testing.assert_array_equal(read_latents(message, 'mine', latents.shape[1:]), latents)


def test_a_picture_crosses_exactly_even_as_a_view():
    assert (read_image(over_the_wire(image_message(RGB[::-1], Header()))) == RGB[::-1]).all()


@pytest.mark.parametrize('padding', [0, 5])
@pytest.mark.parametrize(
    ('encoding', 'stored', 'expected'),
    [
        ('rgb8', RGB, RGB),
        ('bgr8', RGB[..., ::-1], RGB),
        ('rgba8', RGB[..., [0, 1, 2, 0]], RGB),
        ('bgra8', RGB[..., [2, 1, 0, 0]], RGB),
        ('mono8', RGB[..., 0], RGB[..., [0, 0, 0]]),
    ],
)
def test_encodings_and_padded_rows_are_read(encoding, stored, expected, padding):
    rows = np.pad(stored.reshape(2, -1), [(0, 0), (0, padding)], constant_values=255)
    message = Image(height=2, width=3, encoding=encoding, step=rows.shape[1], data=rows.tobytes())
    assert (read_image(message) == expected).all()


@pytest.mark.parametrize('damage', [{'height': 3}, {'width': 4}, {'width': 0}, {'data': b''}])
def test_a_picture_whose_sizes_disagree_is_refused(damage):
    fields = {'height': 2, 'width': 3, 'step': 9, 'data': RGB.tobytes(), **damage}
    with pytest.raises(PictureError, match='do not make'):
        read_image(Image(encoding='rgb8', **fields))


@pytest.mark.parametrize('names', [['a'], ['a', 'a'], ['a', 'b', 'c']])
def test_joints_need_one_position_each(names):
    with pytest.raises(MismatchError, match='each joint once'):
        read_joints(names, [0.0, 1.0])
