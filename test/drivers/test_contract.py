"""What the guard relies on, asked of every driver and simulator alike."""

from contextlib import closing, suppress

import numpy as np
import pytest

from latent_wm_ros.core import DriverError
from processes import wait_until

STEP = 0.05  # Radians.
NEAR = 0.015  # A simulated arm sags.
FINGER_NEAR = 0.2  # Of its range. A finger that is driven by effort overshoots.


def stepped(arm, joints, share=1.0):
    """Every joint a step towards the middle of its range, and the finger as it is."""
    positions = arm.vector(joints)
    middles = np.array(list(arm.limits.values())).mean(axis=1)
    positions[:-1] += share * np.copysign(STEP, middles - positions)[:-1]
    return arm.named(np.clip(positions, *np.array(list(arm.limits.values())).T))


def opened(arm, joints, share):
    return {
        **joints,
        arm.finger.name: float(np.interp(share, (0, 1), arm.limits[arm.finger.name])),
    }


def is_at(arm, reading, targets):
    *errors, finger = np.abs(arm.vector(reading.joints) - arm.vector(targets))
    return max(errors) < NEAR and finger < FINGER_NEAR * (arm.finger.high - arm.finger.low)


def reach(rig, robot, targets):
    sent = robot.send(targets)
    rig.until(robot, lambda reading: is_at(rig.arm, reading, targets))
    return sent


def stands_still(rig, robot):
    return len({reading.stamp for reading in rig.watch(robot)}) == 1


@pytest.fixture
def hardware(rig):
    if rig.process is None:
        pytest.skip('a simulator ends with its connection')


def test_a_reading_has_the_driven_joints_alone_and_a_stamp_that_moves_on(rig, robot):
    first = robot.read()
    assert sorted(first.joints) == sorted(rig.arm.limits)
    assert np.isfinite(rig.arm.vector(first.joints)).all()
    rig.until(robot, lambda reading: reading.stamp > first.stamp)


def test_connecting_moves_nothing(rig, robot):
    first = robot.read()
    assert all(is_at(rig.arm, reading, first.joints) for reading in rig.watch(robot))


def test_targets_in_any_order_are_reached_and_returned_as_sent(rig, robot):
    targets = stepped(rig.arm, robot.read().joints)
    sent = reach(rig, robot, {name: np.float32(targets[name]) for name in reversed(targets)})
    assert sent == pytest.approx(targets, abs=1e-3)
    assert all(is_at(rig.arm, reading, targets) for reading in rig.watch(robot))


def test_of_targets_sent_faster_than_the_period_the_last_one_counts(rig, robot):
    start = robot.read().joints
    for share in np.linspace(0, -1, 30):
        robot.send(stepped(rig.arm, start, share))
    reach(rig, robot, stepped(rig.arm, start))


def test_the_finger_crosses_its_whole_range_while_its_target_is_repeated(rig, robot):
    pose = stepped(rig.arm, robot.read().joints, 0)
    for share in (1, 0, 0.5):
        targets = opened(rig.arm, pose, share)

        def arrived(reading, targets=targets):
            assert robot.send(targets) == pytest.approx(targets)
            return is_at(rig.arm, reading, targets)

        rig.until(robot, arrived)


def test_closing_twice_is_harmless(rig):
    robot = rig.connect()
    assert robot.close() is None
    assert robot.close() is None


def test_the_last_targets_outlast_the_connection(rig, hardware):
    with closing(rig.connect()) as robot:
        targets = opened(rig.arm, stepped(rig.arm, robot.read().joints), 0.1)
        robot.send(targets)
    with closing(rig.connect()) as robot:
        rig.until(robot, lambda reading: is_at(rig.arm, reading, targets))
        assert all(is_at(rig.arm, reading, targets) for reading in rig.watch(robot))


def test_a_paused_arm_has_a_stamp_that_stands_still_and_blocks_no_call(rig, robot):
    if rig.process is None:
        assert robot.read().stamp == robot.read().stamp
        return
    with rig.paused():
        wait_until(lambda: stands_still(rig, robot))
        with suppress(DriverError):
            robot.send(stepped(rig.arm, robot.read().joints, 0))
        robot.close()
    with closing(rig.connect()) as robot:
        reach(rig, robot, stepped(rig.arm, robot.read().joints))
