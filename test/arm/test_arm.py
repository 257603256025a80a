from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from latent_wm_ros.arm import Arm
from latent_wm_ros.arm.kinematics import rotation_vector
from latent_wm_ros.arm.robosuite import robosuite_panda
from latent_wm_ros.core import SetupError
from latent_wm_ros.sim.rendering import mujoco

ARM = Arm.load('widowx_ai')
STEPS = ARM.cartesian_steps(0.025)
ELBOW_UP = dict(zip(ARM.limits, (0, 1.5, 1.2, -1.2, 0, 0, 0.04), strict=True))

angles = st.tuples(*(st.floats(j.low, j.high) for j in ARM.chain.joints)).map(np.array)
positions = st.tuples(st.floats(0.22, 0.34), st.floats(-0.15, 0.15), st.floats(0.03, 0.12))
actions = st.tuples(*[st.floats(-1, 1)] * 4).map(np.float32)


def test_the_folded_arm_has_its_tip_where_the_offsets_add_up_to():
    tip = ARM.chain.forward(np.zeros(6))[:3, 3]
    np.testing.assert_allclose(tip, [0.2537, 0, 0.1635], atol=1e-9)


@given(angles)
def test_the_kinematics_agree_with_mujoco(q):
    model = mujoco.MjModel.from_xml_path(str(ARM.urdf))
    data = mujoco.MjData(model)
    data.qpos[:6] = q
    mujoco.mj_kinematics(model, data)
    pose = ARM.chain.forward(q)
    np.testing.assert_allclose(pose[:3, 3], data.body('tip').xpos, atol=1e-9)
    np.testing.assert_allclose(pose[:3, :3].ravel(), data.body('tip').xmat, atol=1e-9)


@given(angles)
def test_the_jacobian_is_the_derivative_of_the_pose(q):
    pose, step = ARM.chain.forward(q), 1e-4
    for column, nudge in zip(ARM.chain.jacobian(q).T, step * np.eye(6), strict=True):
        moved = ARM.chain.forward(q + nudge)
        change = [*(moved - pose)[:3, 3], *rotation_vector(moved[:3, :3] @ pose[:3, :3].T)]
        np.testing.assert_allclose(np.divide(change, step), column, atol=1e-3)


@given(positions, actions)
def test_an_action_moves_the_tip_by_its_step_and_keeps_it_pointing_down(position, action):
    joints = ARM.reach(np.array(position), 0.08, ELBOW_UP)
    state = ARM.state(ARM.targets(STEPS, action, joints))
    expected = [*(position + 0.025 * action[:3]), 0, 0, 0, 0.04 * (action[3] + 1)]
    np.testing.assert_allclose(state, expected, atol=5e-4)


@given(st.tuples(*[st.floats(-2, 2)] * 3))
def test_a_position_out_of_reach_still_gives_joints_within_limits(position):
    joints = ARM.reach(np.array(position), 0.08, ELBOW_UP)
    assert all(low <= joints[name] <= high for name, (low, high) in ARM.limits.items())


def test_an_oversized_action_is_a_full_step():
    full, oversized = (ARM.targets(STEPS, np.full(4, x, np.float32), ELBOW_UP) for x in (1, 50))
    assert full == oversized


def test_an_unknown_arm_lists_the_known_ones():
    with pytest.raises(SetupError, match='widowx_ai'):
        Arm.load('../widowx')


@pytest.mark.parametrize(
    ('home', 'words'), [((0, 90, 90, -80, 0, 0), 'joint_1 at 90'), ((3, 1, 1, 0, 0, 0), 'outside')]
)
def test_a_home_in_degrees_or_outside_the_workspace_is_refused(home, words):
    with pytest.raises(SetupError, match=words):
        Arm(replace(ARM.profile, home=home))


@given(st.tuples(*[st.floats(-1, 1)] * 7).map(np.float32))
def test_a_twist_is_read_back_from_its_targets_with_the_hand_turned(action):
    panda, space = Arm.load('panda'), robosuite_panda((), 20).action_space()
    turned = panda.named(np.array([0, 0.2, 0, -2.2, 0.5, 2.2, -0.6, 0.02]))
    targets = panda.targets(space, action, turned)
    np.testing.assert_allclose(panda.twist(space, turned, targets), action, atol=0.03)
