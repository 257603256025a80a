import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from latent_wm_ros.core import Camera, SetupError
from latent_wm_ros.encoders.crops import parse_crops
from latent_wm_ros.encoders.viewpoint import Viewpoint, viewpoints_of, viewpoints_part


def room(seed):
    cells = np.random.default_rng(seed).uniform(40, 190, (12, 16, 3)).astype(np.float32)
    return cv2.resize(cells, (256, 192), interpolation=cv2.INTER_CUBIC)


def view(shift=(0, 0), gain=1, hand=None, scene=room(0)):  # noqa: B008
    """The middle of a room, from a camera shifted by some pixels, and perhaps a dark hand."""
    picture = cv2.getRectSubPix(scene, (128, 96), (127.5 + shift[0], 95.5 + shift[1]))
    if hand is not None:
        picture[:50, hand : hand + 20] = 20
    return (picture * gain).clip(0, 255).astype(np.uint8)


def play(shake=0.0):
    rng = np.random.default_rng(0)
    return [view(rng.normal(0, shake, 2), hand=rng.integers(108)) for _ in range(160)]


@pytest.fixture(scope='module')
def fixed():
    return Viewpoint.fit(play())


@given(st.tuples(*[st.floats(-4, 4)] * 2), st.floats(0.75, 1.25), st.integers(0, 107))
def test_a_shifted_and_dimmed_picture_is_put_back(fixed, shift, gain, hand):
    steady = fixed.steady(view(shift, gain, hand)).astype(float)
    assert np.abs(steady - view())[60:-6, 6:-6].mean() < 2
    assert fixed.drift(view(shift, gain, hand)).shift * 128 == pytest.approx(
        np.hypot(*shift), abs=0.8
    )


@pytest.mark.parametrize('size', [(128, 96), (640, 480)])
def test_the_arm_the_light_and_the_size_are_not_a_moved_camera(fixed, size):
    assert not fixed.drift(cv2.resize(view(gain=0.8, hand=33), size)).moved


@pytest.mark.parametrize(
    'picture', [view((4, 0)), view((0, -4)), view((40, 30)), view(scene=room(1)), view(gain=0)]
)
def test_a_moved_or_covered_camera_is_told(fixed, picture):
    assert fixed.drift(picture).moved


def test_the_overlay_is_grey_until_the_camera_moves(fixed):
    still, moved = (np.ptp(fixed.overlay(view(s))[-200:], axis=2).mean() for s in [(0, 0), (6, 0)])
    assert moved > 2 * still


def test_a_camera_that_rides_on_the_arm_is_left_alone():
    wrist, picture = Viewpoint.fit(play(shake=15)), view((20, 0))
    assert not wrist.drift(picture).moved
    np.testing.assert_array_equal(wrist.steady(picture), picture)


def test_it_is_stored_whole(fixed):
    stored = viewpoints_of(viewpoints_part({'a/b': fixed}))['a/b']
    assert stored.drift(view((3, 1))) == fixed.drift(view((3, 1)))


CAMERAS = [Camera('front', 96, 128), Camera('side', 48, 64)]


def test_a_crop_keeps_a_marker_in_its_corner_at_any_size():
    (crop,) = parse_crops(['32, 24,64,48'], CAMERAS).values()
    cropping, picture = Viewpoint.fit(play(), crop), view()
    picture[24:27, 32:35] = (255, 0, 0)
    for size in [(128, 96), (640, 480)]:
        steady = cropping.steady(cv2.resize(picture, size))
        assert steady.shape == (48, 64, 3)
        assert steady[1, 1, 0] > 200 > 60 > steady[1, 1, 1]


@pytest.mark.parametrize(
    'texts',
    [['0,0,129,96'], ['side=0,0,65,8'], ['1,2,3'], ['0,0,4,4'], ['top=0,0,9,9'], ['0,0,9,9'] * 2],
)
def test_a_wrong_crop_is_refused(texts):
    with pytest.raises(SetupError):
        parse_crops(texts, CAMERAS)
