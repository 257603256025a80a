"""From a gamepad or a leader arm to joint targets, and then the node on a mock arm."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from latent_wm_ros.arm import Arm
from latent_wm_ros.core import MismatchError, SetupError
from latent_wm_ros.ros.teleop.gamepad import steered
from latent_wm_ros.ros.teleop.layout import Controls, Layout
from latent_wm_ros.ros.teleop.leader import CLOSING_SPEED, Following

ARM = Arm.load('widowx_ai')
HOME = np.array([*ARM.profile.home, 0.02])
PERIOD = 1 / 30
poses = st.tuples(*(st.floats(*limits) for limits in ARM.limits.values())).map(np.array)


@given(poses, poses)
def test_arms_that_begin_apart_come_together_with_no_jump(follower, leader):
    following = Following(ARM, follower, leader)
    way = np.array([following.targets(leader, PERIOD) for _ in range(800)])
    assert way[0] == pytest.approx(follower)
    assert np.abs(np.diff(way, axis=0)).max() <= CLOSING_SPEED * PERIOD + 1e-9
    assert (following.targets(HOME, PERIOD) == HOME).all()


@pytest.mark.parametrize('name', ['widowx_ai', 'widowx_250s', 'panda'])
@given(st.tuples(*[st.sampled_from([-1.0, -0.3, 0.0, 0.5, 1.0])] * 3))
def test_the_sticks_move_the_tip_along_the_bases_axes_and_keep_the_grip(name, sticks):
    arm = Arm.load(name)
    start = arm.vector(
        arm.reach(np.array([0.32, 0, 0.15]), 0.03, arm.named(np.array([*arm.profile.home, 0])))
    )
    end = steered(arm, start, Controls(sticks), 0.05, PERIOD)
    moved = arm.state(arm.named(end)) - arm.state(arm.named(start))
    assert moved[:3] == pytest.approx(0.05 * PERIOD * np.array(sticks), abs=2e-4)
    assert end[-1] == start[-1]


def test_the_tip_slides_along_a_wall_of_the_workspace():
    positions = HOME
    for _ in range(45):
        positions = steered(ARM, positions, Controls((0, 0.5, -1)), 0.2, PERIOD)
    _, y, z = ARM.state(ARM.named(positions))[:3]
    assert y > 0.1
    assert 0 <= z < 0.002


@given(st.lists(st.floats(width=32), min_size=6, max_size=6))
def test_no_axis_asks_for_more_than_a_full_stick(axes):
    assert all(abs(stick) <= 1 for stick in Layout.parse('').read(axes, [0] * 21).sticks)


def test_a_layout_moves_and_reverses_controls():
    layout = Layout.parse('deadman=2, y=-0,z=2')
    buttons = [0, 0, 1, 0, 0, 0, 0]
    assert layout.read([0.5, math.nan, 1], buttons) == Controls((0, -0.5, 1), {'deadman'})
    with pytest.raises(MismatchError, match='no z=3, deadman=9'):
        Layout.parse('').read([0, 0, 0], buttons)


@pytest.mark.parametrize(
    ('text', 'words'),
    [
        ('dedman=2', "mean 'deadman'"),
        ('open=-1', 'an index'),
        ('x', 'an index'),
        ('x=0', 'its own'),
    ],
)
def test_a_wrong_layout_is_named(text, words):
    with pytest.raises(SetupError, match=words):
        Layout.parse(text)


def test_a_gamepad_moves_the_arm_only_while_it_is_enabled_held_and_heard(station):
    from recording import CLOSE, DEADMAN, Gamepad

    station.start('teleop')
    gamepad, lab = Gamepad(station.node), station.lab
    gamepad.axes[0], gamepad.held = 0.3, {DEADMAN, CLOSE}
    station.pass_frames(10)
    assert lab.arm.received == []
    station.guard.order('enable')
    for letting_go in ({'held': {CLOSE}}, {'connected': False}):
        gamepad.held, gamepad.connected, start = {DEADMAN, CLOSE}, True, lab.y
        station.until(lambda: lab.y > start + 0.005 and not station.status.holding)  # noqa: B023
        vars(gamepad).update(letting_go)
        station.until(lambda: station.status.holding)
        assert station.status.grip == 0
    count = len(station.sent)
    station.pass_frames(10)
    assert len(station.sent) <= count + 1  # The hold may be heard after the status.


def test_a_leader_that_begins_apart_is_joined_slowly_and_then_copied(station):
    from latent_wm_ros.ros import topics
    from latent_wm_ros.ros.conversion import header_at, joints_message

    leader = {**station.lab.arm.positions, 'joint_0': 0.2}
    publisher = station.node.create_publisher(topics.joints('').type, 'leader', 10)
    timer = station.node.create_timer(
        0.02, lambda: publisher.publish(joints_message(leader, header_at(0)))
    )
    station.start('teleop', leader='leader')
    station.guard.order('enable')
    station.until(lambda: station.sent and station.sent[-1]['joint_0'] == 0.2)
    turns = [targets['joint_0'] for targets in station.sent]
    assert turns[0] < 0.05
    assert sum(0 < turn < 0.2 for turn in turns) > 12
    leader[ARM.finger.name] = 0.035
    station.until(lambda: station.lab.arm.positions == pytest.approx(leader))
    timer.cancel()
    station.until(lambda: station.status.holding)
