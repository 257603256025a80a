import re
from dataclasses import fields
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import yaml

from latent_wm_ros.arm import Arm, Profile
from latent_wm_ros.arm.profile import BUILT_IN
from latent_wm_ros.core import SetupError
from latent_wm_ros.ros.drivers import DRIVERS, Link, open_driver
from latent_wm_ros.sim.rendering import mujoco

NAMES = sorted(path.stem for path in BUILT_IN.glob('*.yaml'))
DOCS = Path(__file__).parents[2] / 'docs'

# A SCARA on a lift. Its hand points along -z, and its jaw turns shut as its angle grows.
SCARA_URDF = """<robot name="scara">
  <link name="base"/><link name="a"/><link name="b"/><link name="c"/><link name="hand"/>
  <link name="jaw"/>
  {}
</robot>""".format(
    '\n'.join(
        f'<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>'
        f'<origin xyz="{xyz}"/><axis xyz="{axis}"/>'
        f'<limit lower="{low}" upper="{high}" velocity="1" effort="5"/></joint>'
        for name, kind, parent, child, xyz, axis, low, high in [
            ('lift', 'prismatic', 'base', 'a', '0 0 0.1', '0 0 1', 0, 0.3),
            ('shoulder', 'revolute', 'a', 'b', '0 0 0', '0 0 1', -2, 2),
            ('elbow', 'revolute', 'b', 'c', '0.2 0 0', '0 0 1', -2.5, 2.5),
            ('wrist', 'continuous', 'c', 'hand', '0.2 0 0', '0 0 1', 0, 0),
            ('pinch', 'revolute', 'hand', 'jaw', '0 0.02 0', '1 0 0', 0, 0.8),
        ]
    )
)
SCARA = {
    'urdf': 'scara.urdf',
    'tip': 'hand',
    'tip_xyz': [0, 0, -0.08],
    'tip_rpy': [0, np.pi / 2, 0],
    'finger': 'pinch',
    'opening_per_finger': -0.1,
    'home': [0.15, -0.7, 1.4, -0.7],
    'workspace_low': [0.1, -0.2, 0.02],
    'workspace_high': [0.38, 0.2, 0.3],
}


@pytest.fixture(scope='module', params=NAMES)
def arm(request):
    return Arm.load(request.param)


@pytest.fixture
def load(tmp_path):
    (tmp_path / 'scara.urdf').write_text(SCARA_URDF)

    def written(settings):
        path = tmp_path / 'mine.yaml'
        path.write_text(settings if isinstance(settings, str) else yaml.safe_dump(settings))
        return Arm.load(path)

    return written


def at_home(arm):
    return arm.named(np.array([*arm.profile.home, arm.finger.high]))


def test_each_built_in_profile_has_a_page():
    assert NAMES == ['panda', 'panda_libero', 'widowx_250s', 'widowx_ai']
    assert all((DOCS / 'arms' / f'{name}.md').is_file() for name in NAMES)


def test_home_points_down_within_the_limits_and_the_workspace_and_above_the_table(arm):
    home, profile = at_home(arm), arm.profile
    assert all(low <= home[name] <= high for name, (low, high) in arm.limits.items())
    position, turn, _ = np.split(arm.state(home), [3, 6])
    assert (profile.workspace_low < position).all()
    assert (position < profile.workspace_high).all()
    np.testing.assert_allclose(turn, 0, atol=0.005)
    assert arm.body.lowest(arm.vector(home)) > profile.table + 0.05


def test_a_built_in_profile_names_real_drivers(arm):
    assert {arm.profile.driver, *arm.profile.drivers} <= set(DRIVERS)


def test_the_tip_is_where_mujoco_puts_it(arm):
    spec = mujoco.MjSpec.from_file(str(arm.urdf))
    spec.compiler.fusestatic = False
    spec.compiler.boundmass = spec.compiler.boundinertia = 0.01  # A URDF may have no inertias.
    model = spec.compile()
    data = mujoco.MjData(model)
    ranges = np.array(list(arm.limits.values()))
    for positions in np.random.default_rng(0).uniform(*ranges.T, (50, len(ranges))):
        for name, position in arm.named(positions).items():
            data.joint(name).qpos = position
        mujoco.mj_kinematics(model, data)
        tip, link = arm.chain.forward(positions[:-1]), data.body(arm.profile.tip)
        np.testing.assert_allclose(tip[:3, 3], link.xpos, atol=1e-8)
        # The fingers close along the tip's y.
        assert abs(tip[:3, 1] @ data.joint(arm.finger.name).xaxis) == pytest.approx(1)


def test_the_tip_reaches_down_all_round_home(arm):
    home = at_home(arm)
    for step in product((-0.06, 0.06), (-0.15, 0.15), (-0.1, 0)):
        position = arm.state(home)[:3] + step
        state = arm.state(arm.reach(position, 0.02, home))
        np.testing.assert_allclose(state, [*position, 0, 0, 0, 0.02], atol=5e-4)


def test_a_users_own_arm_needs_no_code(load):
    arm = load(SCARA)
    assert arm.name == 'mine'
    assert [(joint.name, joint.unit) for joint in arm.joints] == [
        ('lift', 'm'),
        *((name, 'rad') for name in ('shoulder', 'elbow', 'wrist', 'pinch')),
    ]
    home = at_home(arm)
    np.testing.assert_allclose(
        arm.state(home), [0.4 * np.cos(0.7), 0, 0.17, 0, 0, 0, 0], atol=1e-6
    )
    joints = arm.reach(np.array([0.25, 0.1, 0.05]), 0.06, home)
    np.testing.assert_allclose(arm.state(joints), [0.25, 0.1, 0.05, 0, 0, 0, 0.06], atol=5e-4)
    assert (joints['lift'], joints['pinch']) == pytest.approx((0.03, 0.2), abs=5e-4)


def test_extending_keeps_the_arms_name_and_the_options_that_are_not_changed(load):
    changes = {'table': 0.02, 'drivers': {'ros2_control': {'arm_topic': 'mine'}}}
    profile, panda = load({'extends': 'panda', **changes}).profile, Profile.load('panda')
    assert (profile.name, profile.urdf, profile.table) == ('panda', panda.urdf, 0.02)
    assert profile.drivers['ros2_control'] == panda.drivers['ros2_control'] | {'arm_topic': 'mine'}


@pytest.mark.parametrize(
    ('change', 'fix'),
    [
        ({'tip_sped': 1}, "mine.yaml.*Did you mean 'tip_speed'"),
        ({'tip': 'hands'}, "Did you mean 'hand'"),
        ({'finger': 'pinc'}, "Did you mean 'pinch'"),
        ({'finger': 'elbow'}, 'above its finger'),
        ({'urdf': 'other.urdf'}, 'other.urdf cannot be read'),
        ({'urdf': ''}, 'Give its urdf'),
        ({'home': [0, 0]}, 'each of lift, shoulder, elbow, wrist'),
        ({'home': ['pi/2', 0, 0, 0]}, 'home.*list of numbers'),
        ({'workspace_low': [0, 0]}, 'three numbers for workspace_low'),
        ({'workspace_low': [1, 0, 0]}, 'below workspace_high'),
        ({'workspace_high': [380, 200, 300]}, 'in metres'),
        ({'table': 0.75}, "table.*arm's base"),
        ({'joint_speed': 50}, '1 at most'),
        ({'tip_speed': float('nan')}, 'tip_speed.*a number'),
        ({'table': None}, 'table is empty'),
        ({'drivers': {'trossen': 5}}, 'Under drivers'),
        ({'extends': 'pandas'}, 'Choose one of: panda, '),
    ],
)
def test_a_mistake_is_named(load, change, fix):
    with pytest.raises(SetupError, match=fix):
        load(SCARA | change)


def test_options_under_a_mistyped_driver_are_not_lost_in_silence(load):
    arm = load(SCARA | {'drivers': {'ros2control': {'arm_topic': 'mine'}}})
    with pytest.raises(SetupError, match="Did you mean 'ros2_control'"):
        open_driver('ros2_control', Link(arm, 0.2, '', None))


def test_the_docs_have_every_setting():
    page = (DOCS / 'arms.md').read_text()
    assert [field.name for field in fields(Profile) if f'`{field.name}`' not in page] == []


def test_the_docs_profiles_load(load, tmp_path):
    (tmp_path / 'my_arm.urdf').write_text(SCARA_URDF)
    pages = ''.join(page.read_text() for page in [DOCS / 'arms.md', *DOCS.glob('arms/*.md')])
    examples = re.findall(r'```yaml\n(.*?)```', pages, re.DOTALL)
    assert {load(example).name for example in examples} >= {'mine', 'panda'}
