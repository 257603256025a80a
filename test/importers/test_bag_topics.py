import cv2
import numpy as np
import pytest

import bags
from bags import arm, at, camera, compressed, encoded, grey, image
from latent_wm_ros.arm import Arm
from latent_wm_ros.core import DatasetError, MismatchError

RGB = np.full((6, 5, 3), (40, 120, 200), np.uint8)
RGB[0, -1] = (255, 0, 0)
RGBA = np.dstack([RGB, np.full((6, 5), 255, np.uint8)])
YUYV = np.tile(np.uint8([[[90, 160], [90, 100]]]), (6, 2, 1))


def depth(topic):
    return [(at(t), topic, image(at(t), np.ones((8, 12), np.uint16), '16UC1')) for t in (0, 100)]


@pytest.mark.parametrize(
    ('message', 'expected'),
    [
        (lambda t: image(t, RGB, 'rgb8', padding=1), RGB),
        (lambda t: image(t, RGB[..., ::-1].copy(), 'bgr8', padding=1), RGB),
        (lambda t: image(t, RGBA, 'rgba8'), RGB),
        (lambda t: image(t, RGBA[..., [2, 1, 0, 3]].copy(), 'bgra8'), RGB),
        (lambda t: image(t, RGB[..., 0].copy(), 'mono8', padding=11), RGB[..., [0, 0, 0]]),
        (lambda t: image(t, YUYV, 'yuv422_yuy2'), cv2.cvtColor(YUYV, cv2.COLOR_YUV2RGB_YUY2)),
        (lambda t: image(t, YUYV, 'yuv422'), cv2.cvtColor(YUYV, cv2.COLOR_YUV2RGB_UYVY)),
        (lambda t: compressed(t, encoded(RGB, 'png'), 'rgb8; png compressed rgb8'), RGB),
        (lambda t: compressed(t, encoded(RGB[1:])), RGB[1:]),
    ],
)
def test_every_encoding_gives_the_same_pixels_and_corner(from_events, message, expected):
    dataset, _ = from_events([(at(t), '/front/image', message(at(t))) for t in (0, 100)])
    np.testing.assert_allclose(dataset[0].images['front'][1].astype(int), expected, atol=20)


def test_depth_and_short_buffers_are_refused_by_name(from_events):
    with pytest.raises(DatasetError, match=r"/depth/image_raw .* encoding '16UC1'"):
        from_events(depth('/depth/image_raw'))
    with pytest.raises(DatasetError, match='16UC1; compressedDepth'):
        from_events([(at(0), '/d', compressed(at(0), bytes(40), '16UC1; compressedDepth'))])
    short = image(at(0), grey(0))
    short.data = short.data[:-1]
    with pytest.raises(DatasetError, match='287 bytes in rows of 36 do not make a 12x8 rgb8'):
        from_events([(at(0), '/image', short)])


def test_a_bad_picture_among_good_ones_is_counted(from_events):
    files = [encoded(grey(t)) for t in range(6)]
    files[0], files[4] = files[0][:-9], encoded(grey(0, 4, 4))
    events = [
        (at(100 * t), '/front/compressed', compressed(at(100 * t), files[t])) for t in range(6)
    ]
    dataset, warnings = from_events(events)
    stored = dataset[0].images['front'].jpegs(np.arange(4))
    assert [each.tobytes() for each in stored] == [files[t] for t in (1, 2, 3, 5)]
    assert 'no whole 8-bit JPEG' in warnings
    assert '4x4, among ones of 12x8' in warnings


def test_one_camera_needs_no_options_whatever_else_it_publishes(from_events):
    topic = '/camera/front/color/image_raw'
    jpegs = [(t, f'{topic}/compressed', compressed(t, encoded(grey(0)))) for t, *_ in camera()]
    others = (
        depth('/camera/front/aligned/image_raw') + camera(1, '/goal') + camera(5, '/rviz/live')
    )
    dataset, _ = from_events(camera(10, topic) + jpegs + others + arm())
    assert dataset.provenance['topics']['cameras'] == {'front': f'{topic}/compressed'}
    assert dataset.provenance['topics']['joints'] == '/joint_states'


def test_several_cameras_are_listed_and_then_chosen(from_events):
    events = camera() + camera(30, '/wrist/image_raw', period=33) + arm()
    with pytest.raises(DatasetError, match=r'/front/image_raw, /wrist/image_raw.*--cameras'):
        from_events(events)
    with pytest.raises(DatasetError, match=r'no image topic side .*/front/image_raw'):
        from_events(events, cameras=('side',))
    [episode], _ = from_events(events, cameras=('front', 'hand=/wrist/image_raw'))
    assert episode.images['hand'][:, 0, 0, 0].tolist() == list(range(0, 30, 3))


def test_several_joint_topics_are_listed_and_then_chosen(from_events):
    events = camera() + arm(topic='/left/joint_states') + arm(topic='/hand/states', names='g')
    with pytest.raises(DatasetError, match=r'/hand/states, /left/joint_states.*--joints'):
        from_events(events)
    dataset, _ = from_events(events, joints=('/left/joint_states', '/hand/states'))
    assert [channel.name for channel in dataset.embodiment.state] == [*bags.JOINTS, 'g']


def test_a_slow_camera_keeps_its_true_stamps_and_rate(from_events):
    late = [(time + 60 * bags.MS, *rest) for time, *rest in camera(8, period=1000 / 7)]
    dataset, _ = from_events(late + arm())
    assert dataset[0].stamps.tolist() == [at(t * (1000 / 7)) for t in range(8)]
    assert dataset.embodiment.rate == 7


@pytest.mark.parametrize(
    ('pictures', 'joints', 'warning'),
    [
        (lambda _: 0, lambda _: 0, '/front/image_raw are zero'),
        (lambda _: 0, at, '/front/image_raw are zero'),
        (at, lambda _: 0, '/joint_states are zero'),
        (at, lambda t: at(t + 3_600_000), '/joint_states are on another clock'),
    ],
)
def test_stamps_that_tell_no_time_give_way_to_receive_times(
    from_events, pictures, joints, warning
):
    [episode], warnings = from_events(camera(stamp=pictures) + arm(stamp=joints))
    assert episode.stamps.tolist() == [at(100 * t) for t in range(10)]
    np.testing.assert_allclose(episode.state[:, 0], np.arange(10) / 10, atol=1e-6)
    assert warning in warnings


def test_a_built_in_arm_is_known_by_its_joints(from_events):
    panda = Arm.load('panda')
    names = ['panda_finger_joint2', *reversed(panda.limits)]
    dataset, warnings = from_events(camera() + arm(names=names))
    body = dataset.embodiment
    assert (body.arm, body.state, body.actions.channels) == ('panda', panda.joints, panda.joints)
    assert dataset[0].state[0].tolist() == list(range(8, 0, -1))
    assert 'does not drive panda_finger_joint2' in warnings


def test_a_profile_file_is_remembered_and_must_fit(tmp_path, from_events):
    profile = tmp_path / 'mine.yaml'
    profile.write_text('extends: panda\nname: mine\n')
    dataset, _ = from_events(camera() + arm(names=Arm.load('panda').limits), arm=str(profile))
    assert (dataset.embodiment.arm, dataset.provenance['profile']) == ('mine', str(profile))
    with pytest.raises(MismatchError, match='lacks the joints panda_joint1'):
        from_events(camera() + arm(), arm=str(profile))
