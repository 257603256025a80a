"""The built-in model's robot node on a mock arm, whose camera is moved."""

import re
import subprocess
from functools import partial

import numpy as np
import pytest

pytest.importorskip('rclpy', reason='ROS 2 is not installed')

from commands import COMMAND
from hanoi_arm import hanoi_view
from lab import Station, running_lab
from latent_wm_ros.core import HaltedError
from latent_wm_ros.core.pictures import read_picture
from latent_wm_ros.ros import topics
from latent_wm_ros.ros.conversion import was_sent
from latent_wm_ros.ros.images import read_image
from latent_wm_ros.ros.messages import GuardStatus
from latent_wm_ros.ros.sources import newest
from processes import PATIENCE

MOVED = partial(hanoi_view, moved=True)


@pytest.fixture
def lab(namespace):
    with running_lab(namespace, size=(256, 192), rate=15) as running:
        running.view = MOVED
        yield running


def ghosting(overlay):
    return np.abs(overlay[..., 0].astype(int) - overlay[..., 1]).mean()


def test_a_moved_camera_is_reported_and_refused_until_it_is_back(
    session, lab, namespace, tmp_path
):
    station = Station(session, lab, 'hanoi')
    station.until(lambda: 'camera front has moved' in station.status.reason)
    command = [*COMMAND, 'guard', 'enable', '--namespace', namespace]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as enabling:
        station.until(lambda: enabling.poll() is not None)
        refusal = enabling.stderr.read()
    assert enabling.returncode == 1
    shift, allowed = map(
        float, re.search(r'front has moved.* ([\d.]+)%.* ([\d.]+)%', refusal).groups()
    )
    assert shift == pytest.approx(allowed + 2, abs=1.5)
    assert 'camera-overlay.png' in refusal
    assert not was_sent(station.command(joint_0=0.01))

    lab.view = hanoi_view
    station.until(lambda: 'not enabled' in station.status.reason)
    assert station.guard.order('enable').startswith('ENABLED')
    aligned = read_image(newest(session, station.node, topics.OVERLAY, PATIENCE))
    assert ghosting(read_picture(tmp_path / 'camera-overlay.png')) > 3 * ghosting(aligned)


def test_another_view_is_refused_and_an_override_lasts_for_one_enabling(session, lab):
    lab.view = lambda: np.zeros((96, 128, 3), np.uint8)
    station = Station(session, lab, 'hanoi')
    station.until(lambda: 'has moved' in station.status.reason)
    station.guard.order(topics.ENABLE_ANYWAY)
    station.until(lambda: was_sent(station.command(joint_0=0.01)))
    station.guard.order('disable')
    with pytest.raises(HaltedError, match='camera front has moved'):
        station.guard.order('enable')


def test_a_camera_that_was_silent_on_enabling_is_judged_before_any_command(session, lab):
    lab.filming = False
    station = Station(session, lab, 'hanoi')
    station.guard.order('enable')
    lab.filming = True
    station.until(lambda: not was_sent(station.command()) and 'moved' in station.status.reason)
    assert station.status.mode == GuardStatus.DISABLED
    assert lab.arm.received == []
