import sys
from contextlib import closing

import pytest

from latent_wm_ros.core import DriverError, SetupError
from latent_wm_ros.ros.drivers import open_driver
from processes import wait_until
from trossen_sim import HOST, addresses, trossen_sim

library = pytest.importorskip('trossen_arm')


@pytest.fixture(scope='module')
def controller():
    with trossen_sim() as process:
        yield process


@pytest.fixture
def connect(controller, link):
    def opened(profile='widowx_ai', **options):
        return closing(open_driver('trossen', link('trossen', profile, HOST, **options)))

    return opened


@pytest.fixture
def calls(monkeypatch):
    """The arguments of some of the real library's calls."""
    heard = {'set_joint_limits': [], 'set_gripper_position': []}

    def spy(name):
        real = getattr(library.TrossenArmDriver, name)
        return lambda self, *arguments: heard[name].append(arguments) or real(self, *arguments)

    for name in heard:
        monkeypatch.setattr(library.TrossenArmDriver, name, spy(name))
    return heard


def test_the_simulated_controller_listens_on_loopback_alone(controller):
    assert {host for host, _ in addresses(controller)} == {HOST}


@pytest.mark.parametrize(('address', 'cause'), [('', 'no default'), ('arm', 'no IPv4 address')])
def test_without_an_address_the_library_is_never_called(link, monkeypatch, address, cause):
    monkeypatch.setitem(sys.modules, 'trossen_arm', None)
    with pytest.raises(DriverError, match=cause):
        open_driver('trossen', link('trossen', 'widowx_ai', address))


def test_a_missing_library_gives_its_install_command(link, monkeypatch):
    monkeypatch.setitem(sys.modules, 'trossen_arm', None)
    with pytest.raises(DriverError, match="pip install 'trossen-arm"):
        open_driver('trossen', link('trossen', 'widowx_ai', HOST))


@pytest.mark.parametrize(
    ('options', 'fix'),
    [
        ({'end_effector': 'wxai_v0_folower'}, "Did you mean 'wxai_v0_follower'"),
        ({'grip_efort': 20}, "options for trossen.*Did you mean 'grip_effort'"),
        ({'grip_effort': 0}, 'above 0'),
        ({'grip_deadband': 2}, 'share'),
    ],
)
def test_a_wrong_option_is_named(connect, options, fix):
    with pytest.raises(SetupError, match=fix):
        connect(**options)


def test_another_arm_is_refused_and_leaves_the_controller_free(connect):
    with pytest.raises(DriverError, match='has 7 joints, and panda has 8'):
        connect('panda')
    with connect() as robot:
        assert len(robot.read().joints) == 7


def test_nan_never_reaches_the_library(connect):
    with connect() as robot, pytest.raises(DriverError, match='not finite'):
        robot.send({**robot.read().joints, 'joint_1': float('nan')})


def test_the_librarys_logic_error_becomes_a_driver_error(connect):
    with connect() as robot:
        joints = robot.read().joints
    with pytest.raises(DriverError) as raised:
        robot.send(joints)
    assert isinstance(raised.value.__cause__, library.LogicError)


def test_the_grip_is_capped_without_moving_the_controllers_fault_threshold(connect, calls):
    with connect(grip_effort=25):
        ((limits,),) = calls['set_joint_limits']
    assert limits[-1].effort_max == 25
    assert limits[-1].effort_max + limits[-1].effort_tolerance == 101  # As the simulator has it.
    assert limits[0].effort_max == 27


def test_a_jump_of_the_finger_is_sent_once_and_at_the_fingers_speed(connect, calls):
    with connect() as robot:
        targets = {**robot.read().joints, 'left_carriage_joint': 0.04}
        robot.send(targets)
        robot.send(targets)
    ((position, seconds, blocking),) = calls['set_gripper_position']
    assert (position, blocking) == (0.04, False)
    assert seconds == pytest.approx(0.04 / 0.0875, rel=0.05)


def test_guiding_frees_the_arm_alone_and_keeps_the_grip_both_ways(connect):
    def finger_reaches(position):
        wait_until(lambda: abs(robot.read().joints['left_carriage_joint'] - position) < 0.002)

    with connect() as robot:
        robot.guide(True)
        assert robot._driver.get_modes() == [
            *[library.Mode.external_effort] * 6,
            library.Mode.position,
        ]
        pose = robot.read().joints
        robot.send({**pose, 'left_carriage_joint': 0.02})  # A position would fault the arm.
        finger_reaches(0.02)
        robot.guide(False)
        assert robot._driver.get_modes() == [library.Mode.position] * 7
        robot.send({**pose, 'joint_0': 0.1, 'left_carriage_joint': 0.02})
        wait_until(lambda: robot.read().joints['joint_0'] > 0.09)
        finger_reaches(0.02)
