import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

pytest.importorskip('rclpy', reason='ROS 2 is not installed')

from sensor_msgs.msg import Image, JointState

from latent_wm_ros.ros.conversion import header_at, nanoseconds
from latent_wm_ros.ros.nodes.sampler import Sampler

MS = 10**6


def sampled(stamps, latency=0):
    """The stamps of each frame's picture and joints, with joints every 20 ms."""
    sampler, frames = Sampler(['eye'], rate=5), []
    events = [(stamp + latency, 'eye', stamp) for stamp in stamps]
    events += [(stamp, '', stamp) for stamp in range(0, max(stamps) + latency + 40 * MS, 20 * MS)]
    for _, camera, stamp in sorted(events):
        if camera:
            sampler.add_image(camera, Image(header=header_at(stamp)))
        else:
            sampler.add_joints(JointState(header=header_at(stamp)))
        if frame := sampler.take():
            frames.append([nanoseconds(message.header) for message in (frame[0]['eye'], frame[1])])
    return np.array(frames)


@given(st.integers(10 * MS, 200 * MS), st.integers(0, 300 * MS))
def test_frames_are_as_near_a_period_apart_as_the_camera_allows(interval, latency):
    frames = sampled(range(10**9, 3 * 10**9, interval), latency)
    assert np.abs(np.diff(frames[:, 0]) - 200 * MS).max() <= interval / 2 + 1
    assert np.abs(frames[:, 0] - frames[:, 1]).max() <= 10 * MS


@given(st.lists(st.integers(-30 * MS, 30 * MS), min_size=10, max_size=10))
def test_a_jittery_camera_at_the_models_rate_loses_no_frame(jitter):
    stamps = [10**9 + 200 * MS * i + offset for i, offset in enumerate(jitter)]
    assert sampled(stamps)[:, 0].tolist() == stamps
