"""What needs no Interbotix modules, and then what runs against them where they are installed."""

import sys
from contextlib import closing

import pytest

from latent_wm_ros.core import DriverError, SetupError
from latent_wm_ros.ros.drivers import open_driver
from latent_wm_ros.ros.drivers.pwm_finger import PwmFinger

with_sdk = pytest.mark.parametrize('own_rig', ['interbotix'], indirect=True)


def efforts(target, readings, leave=False):
    written = []
    finger = PwmFinger(written.append, 250)
    finger.aim(target, readings[0])
    for measured in readings:
        finger.follow(measured)
    if leave:
        finger.leave()
    return written


def test_a_finger_stops_once_past_its_target_and_does_not_hunt():
    assert efforts(0.03, [0.02, 0.029, 0.032, 0.029, 0.033]) == [250, 0]
    assert efforts(0.02, [0.03, 0.019, 0.021]) == [-250, 0]


def test_a_stalled_finger_keeps_pushing_when_left_but_an_opening_one_stops():
    assert efforts(0.015, [0.03, 0.025, 0.025], leave=True) == [-250]
    assert efforts(0.037, [0.02, 0.025], leave=True) == [250, 0]


def test_there_is_no_default_robot_name(ros, link):
    with pytest.raises(DriverError, match='robot_name'):
        open_driver('interbotix', link('interbotix', 'widowx_250s', '', ros.node))


def test_too_strong_a_grip_is_refused(ros, link):
    with pytest.raises(SetupError, match='350 at most'):
        open_driver('interbotix', link('interbotix', 'widowx_250s', 'a', ros.node, grip_pwm=885))


def test_missing_modules_say_how_to_install_them(ros, link, monkeypatch):
    monkeypatch.setitem(sys.modules, 'interbotix_xs_modules.xs_robot.core', None)
    with pytest.raises(DriverError, match='xsarm_amd64_install'):
        open_driver('interbotix', link('interbotix', 'widowx_250s', ros.namespace, ros.node))


def call(rig, kind, service, **request):
    import rclpy
    from rclpy.executors import SingleThreadedExecutor

    link = rig.connect.args[-1]
    client = link.node.create_client(kind, f'{link.address}/{service}')
    assert client.wait_for_service(60)
    answer = client.call_async(kind.Request(**request))
    executor = SingleThreadedExecutor(context=link.node.context)
    rclpy.spin_until_future_complete(link.node, answer, executor, 60)
    return answer.result()


@with_sdk
def test_the_servos_get_our_timing_while_connected_and_their_own_back_afterwards(own_rig):
    from interbotix_xs_msgs.srv import RegisterValues

    def milliseconds():
        request = {'cmd_type': 'group', 'name': 'arm', 'reg': 'Profile_Velocity'}
        return set(call(own_rig, RegisterValues, 'get_motor_registers', **request).values)

    with closing(own_rig.connect()):
        assert milliseconds() == {120}
    assert milliseconds() == {2000}


@with_sdk
def test_another_mode_is_refused_and_not_changed(own_rig):
    from interbotix_xs_msgs.srv import OperatingModes, RobotInfo

    gripper = {'cmd_type': 'single', 'name': 'gripper'}
    call(own_rig, OperatingModes, 'set_operating_modes', mode='position', **gripper)
    with pytest.raises(DriverError, match='gripper in position mode'):
        own_rig.connect()
    assert call(own_rig, RobotInfo, 'get_robot_info', **gripper).mode == 'position'
