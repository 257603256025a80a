from contextlib import closing
from threading import Event, Thread
from types import SimpleNamespace

import pytest

from latent_wm_ros.core import DriverError
from latent_wm_ros.ros.drivers import open_driver
from processes import wait_until

pytest.importorskip('rclpy')

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState

from latent_wm_ros.arm import Arm
from mock_arm import MockArm

ARM = Arm.load('widowx_ai')
FINGER = ARM.finger.name


@pytest.fixture
def mock(ros):
    """On a thread, in the robot node's own namespace. It publishes best effort."""
    context = ros.node.context
    node = Node('mock', context=context, namespace=ros.namespace, use_global_arguments=False)
    arm = MockArm(node, ARM, qos=qos_profile_sensor_data)
    executor, over = SingleThreadedExecutor(context=context), Event()
    executor.add_node(node)

    def spin():
        while not over.is_set():
            executor.spin_once(0.02)

    thread = Thread(target=spin)
    thread.start()
    yield arm
    over.set()
    thread.join()
    executor.shutdown()
    node.destroy_node()


@pytest.fixture
def connect(ros, link):
    def opened(address='', **options):
        made = link('ros2_control', 'widowx_ai', address, ros.node, **options)
        return closing(open_driver('ros2_control', made))

    return opened


def report_finger_apart(mock, stamp):
    """Have a second publisher report the finger. Return its timer."""
    mock.silent.add(FINGER)
    publisher = mock.node.create_publisher(JointState, 'joint_states', 10)

    def publish():
        message = JointState(name=[FINGER], position=[0.011])
        message.header.stamp = stamp()
        publisher.publish(message)

    return mock.node.create_timer(0.03, publish)


def finger_targets(mock):
    return [t.points[0].positions[0] for t in mock.received if t.joint_names == [FINGER]]


def test_a_trajectory_has_a_zero_stamp_every_joint_and_positions_alone(mock, connect):
    with connect() as robot:
        robot.send({**robot.read().joints, FINGER: 0.0})
    wait_until(lambda: len(mock.received) == 2)
    finger, arm = sorted(mock.received, key=lambda trajectory: len(trajectory.joint_names))
    assert [*arm.joint_names, *finger.joint_names] == list(ARM.limits)
    assert (arm.header.stamp.sec, arm.header.stamp.nanosec) == (0, 0)
    (point,) = arm.points
    assert not any([point.velocities, point.accelerations, point.effort])
    assert point.time_from_start.nanosec == pytest.approx(0.12e9)
    assert finger.points[0].time_from_start.nanosec == pytest.approx(0.02 / 0.0875 * 1e9)


def test_a_grip_is_not_sent_again_for_a_hold_or_a_tremor(mock, connect):
    mock.stuck.add(FINGER)
    with connect() as robot:
        joints = robot.read().joints
        sent = [robot.send({**joints, FINGER: x})[FINGER] for x in (0.02, 0.005, 0.005, 0.0052)]
        wait_until(lambda: finger_targets(mock))
        robot.send({**joints, FINGER: 0.04})
        wait_until(lambda: 0.04 in finger_targets(mock))
    assert sent == [0.02, 0.005, 0.005, 0.005]
    assert finger_targets(mock) == [0.005, 0.04]


def test_joints_may_come_from_two_publishers_and_go_stale_with_either(mock, connect):
    timer = report_finger_apart(mock, lambda: mock.node.get_clock().now().to_msg())
    with connect() as robot:
        assert robot.read().joints[FINGER] == 0.011
        timer.cancel()

        def stale_while_the_arm_reports():
            stamp = robot.read().stamp
            for _ in range(10):
                mock.positions['joint_0'] = angle = mock.positions['joint_0'] + 0.01
                wait_until(lambda angle=angle: robot.read().joints['joint_0'] == angle)
            return robot.read().stamp == stamp

        wait_until(stale_while_the_arm_reports)


def refusal(connect, impatient, naming, **options):
    """A busy machine may not discover the mock in so short a time, so it is tried again."""
    impatient()

    def named():
        with pytest.raises(DriverError) as raised:
            connect(**options)
        return naming in str(raised.value)

    wait_until(named)


def test_a_repeated_stamp_is_not_fresh(mock, connect, impatient):
    stamp = mock.node.get_clock().now().to_msg()
    report_finger_apart(mock, lambda: stamp)
    refusal(connect, impatient, f'the stamp of {FINGER} does not advance')


def test_a_missing_joint_is_named_and_so_is_one_that_is_nan(mock, connect, impatient):
    mock.silent.add('joint_2')
    mock.positions['joint_4'] = float('nan')
    refusal(connect, impatient, 'lacks joint_2, joint_4.')


@pytest.mark.parametrize('option', ['arm_topic', 'gripper_topic'])
def test_a_missing_controller_is_named(ros, mock, connect, impatient, option):
    naming = f'No controller listens on {ros.namespace}/other'
    refusal(connect, impatient, naming, **{option: 'other'})


def test_a_controller_that_goes_away_is_an_error(mock, connect):
    def refused():
        try:
            robot.send(robot.read().joints)
        except DriverError as error:
            return 'arm_controller/joint_trajectory is gone' in str(error)

    with connect() as robot:
        mock.timer.callback = lambda: mock.node.destroy_subscription(mock.controllers[0])
        wait_until(refused)


def test_the_robot_nodes_own_joint_states_are_refused(ros, mock, connect):
    ros.node.settings = SimpleNamespace(joints='joint_states')
    with pytest.raises(DriverError, match=f'both publish {ros.namespace}/joint_states'):
        connect(ros.namespace)
    ros.node.settings = SimpleNamespace(joints='guarded/joint_states')
    with connect(ros.namespace) as robot:
        assert robot.read().joints == mock.positions


def test_the_drivers_node_has_a_name_of_its_own_and_ends_with_it(ros, mock, connect):
    def others():
        nodes = ros.node.get_node_names_and_namespaces()
        return sorted(name[:10] for name, namespace in nodes if namespace == ros.namespace)

    with connect():
        wait_until(lambda: others() == ['arm_driver', 'mock', 'robot'])
    wait_until(lambda: others() == ['mock', 'robot'])


def test_an_address_that_is_no_namespace_is_a_driver_error(connect):
    with pytest.raises(DriverError, match='Check the address'):
        connect('127.0.0.1')
