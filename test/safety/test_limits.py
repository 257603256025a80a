"""What reaches the driver is checked with MuJoCo's kinematics, and not with the guard's own."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from latent_wm_ros.arm import Arm
from latent_wm_ros.core import Reading
from latent_wm_ros.safety import Command, Guard, Outcome
from latent_wm_ros.safety.limits import Limits
from latent_wm_ros.sim.rendering import mujoco

PERIOD = 200_000_000
ARM = Arm.load('widowx_ai')
HOME = np.array([*ARM.profile.home, 0.0])


class Inspector:
    """A driver that follows perfectly, and fails the test on any target outside the limits."""

    def __init__(self, arm):
        self.arm, self.now, self.then = arm, 0, -PERIOD
        spec = mujoco.MjSpec.from_file(str(arm.urdf))
        spec.compiler.boundmass = spec.compiler.boundinertia = 1
        spec.compiler.fusestatic = False
        self.model = spec.compile()
        self.data = mujoco.MjData(self.model)
        self.low, self.high = np.array(list(arm.limits.values())).T
        self.speeds = arm.profile.joint_speed * np.array([j.speed for j in arm.driven[:-1]])
        self.positions = np.array([*arm.profile.home, arm.finger.low])
        self.tip = self.place(self.positions)
        self.lifted = self.model.body(arm.driven[1].child).id

    def place(self, positions):
        self.data.qpos[: len(positions)] = positions
        mujoco.mj_kinematics(self.model, self.data)
        link = self.data.body(self.arm.profile.tip)
        return link.xpos + link.xmat.reshape(3, 3) @ self.arm.profile.tip_xyz

    def read(self):
        return Reading(self.arm.named(self.positions), self.now)

    def send(self, targets):
        positions, profile = self.arm.vector(targets), self.arm.profile
        if (positions != self.positions).any():
            tip, seconds = self.place(positions), min(self.now - self.then, PERIOD) / 1e9
            assert ((self.low <= positions) & (positions <= self.high)).all()
            assert (np.abs(positions - self.positions)[:-1] <= self.speeds * seconds + 1e-9).all()
            assert np.linalg.norm(tip - self.tip) <= profile.tip_speed * seconds + 1e-9
            assert (profile.workspace_low <= tip + 1e-9).all()
            assert (tip - 1e-9 <= profile.workspace_high).all()
            assert min(tip[2], self.data.xpos[self.lifted :, 2].min()) > profile.table
            self.positions, self.tip, self.then = positions, tip, self.now
        return targets


def generated(rng, arm, inspector):
    """Runs of commands that push one way until a limit bites, with wild ones in between."""
    while True:
        push = rng.normal(0, 10 ** rng.uniform(-2, 0.5), len(arm.driven))
        for _ in range(rng.integers(1, 30)):
            yield inspector.positions + push
        yield inspector.positions + rng.choice([0, 0, 1e9, -1e300, 5e-324], len(push))
        yield inspector.positions + rng.choice([0, 0, 0, np.nan, np.inf], len(push))
        if rng.uniform() < 0.2:
            yield from [np.array([*arm.profile.home, 0])] * 10


@pytest.mark.parametrize(
    ('name', 'count'), [('widowx_ai', 60_000), ('widowx_250s', 20_000), ('panda', 20_000)]
)
def test_of_100_000_generated_commands_none_outside_the_limits_reaches_a_driver(name, count):
    arm, rng = Arm.load(name), np.random.default_rng(0)
    inspector, outcomes, reasons = Inspector(arm), Counter(), set()
    guard = Guard(inspector, arm, 5, clock=lambda: inspector.now)
    guard.order('enable')
    for _, positions in zip(range(count), generated(rng, arm, inspector), strict=False):
        report = guard.send(Command(arm.named(positions)))
        outcomes[report.outcome] += 1
        reasons.add(report.reason)
        inspector.now += int(rng.choice([PERIOD, PERIOD, PERIOD // 7]))
        inspector.then = inspector.then if report.sent else -PERIOD  # A hold gives a fresh start.
        guard.watch()
    assert outcomes.keys() == {Outcome.PASSED, Outcome.LIMITED, Outcome.REFUSED}
    for limit in ('range', 'speed', 'workspace', 'table'):
        assert any(limit in reason for reason in reasons)


@given(st.tuples(*[st.floats(-0.3, 0.3)] * 3), st.floats(0.001, 0.2))
def test_too_fast_a_step_is_shortened_along_its_own_line(turns, seconds):
    step = np.array([*turns, 0, 0, 0, 0])
    taken = Limits(ARM).limit(HOME, HOME + step, seconds)[0] - HOME
    share = taken @ step / max(step @ step, 1e-18)
    np.testing.assert_allclose(taken, share * step, atol=1e-9)
    assert 0 <= share <= 1 + 1e-6


def test_the_folded_arm_can_leave_the_limits_that_it_lies_on():
    folded, limits = np.zeros(7), Limits(ARM)
    for asked in (folded, np.array([0, 0.002, 0.002, 0, 0, 0, 0])):
        positions, causes = limits.limit(folded, asked, 0.2)
        assert (positions.tolist(), causes) == (asked.tolist(), [])
    below = np.array([0, -0.01, -0.01, 0, 0, 0, 0])
    assert limits.limit(below, 2 * below, 0.2)[0].tolist() == folded.tolist()


def test_an_arm_outside_the_workspace_can_come_back_but_go_no_further():
    outside, turn = np.array([1.5, *HOME[1:]]), np.eye(7)[0] / 10
    assert Limits(ARM).limit(outside, outside - turn, 0.2)[1] == []
    positions, causes = Limits(ARM).limit(outside, outside + turn, 0.2)
    assert (positions.tolist(), causes) == (outside.tolist(), ['the workspace in x'])


def test_a_tilted_hand_is_stopped_by_its_corner_and_not_by_its_tip():
    low = ARM.vector(ARM.reach(np.array([0.3, 0, 0.012]), 0.08, ARM.named(HOME)))
    tilted = ARM.chain.forward(low[:-1])
    tilted[:3, :3] = Rotation.from_euler('x', 0.2).as_matrix() @ tilted[:3, :3]
    asked = np.append(ARM.chain.inverse(tilted, low[:-1]), low[-1])
    positions, causes = Limits(ARM).limit(low, asked, 0.2)
    assert causes == ['the table']
    assert ARM.state(ARM.named(positions))[2] > 0.011
