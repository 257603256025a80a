"""Real processes, killed and paused while the arm moves."""

import signal
import time
from contextlib import ExitStack

import pytest

pytest.importorskip('rclpy', reason='ROS 2 is not installed')

from rclpy.action import ActionClient
from sensor_msgs.msg import Image

from commands import node_process, running_setup
from hanoi_arm import hanoi_view
from latent_wm_ros.arm import Arm
from latent_wm_ros.core import HaltedError, NoProgressError
from latent_wm_ros.ros import topics
from latent_wm_ros.ros.conversion import (
    command_message,
    goal_message,
    header_at,
    nanoseconds,
    read_command,
    read_joints,
)
from latent_wm_ros.ros.errors import GraphError
from latent_wm_ros.ros.images import image_message
from latent_wm_ros.ros.messages import CommandReport, GuardStatus, ReachGoal
from latent_wm_ros.safety import Command
from mock_arm import MockArm
from scenarios import PATIENCE, visiting
from trossen_sim import HOST, trossen_sim

ARM = Arm.load('widowx_ai')
FINGER = ARM.finger.name


class Watcher:
    """Hears the simulator's frames and the guard's reports."""

    def __init__(self, visitor, run):
        self.visitor, self.run = visitor, run
        self.reports = visitor.heard[topics.REPORT.name]
        visitor.listen(topics.joints('joint_states'))
        self.action = ActionClient(visitor.node, ReachGoal, topics.REACH_GOAL)

    def send_goal(self):
        self.visitor.until(self.action.server_is_ready)
        self.action.send_goal_async(goal_message(ReachGoal.Goal, self.visitor.goal()))

    def sent(self, since):
        return [read_command(r.command) for r in self.reports[since:] if r.outcome <= r.LIMITED]

    def until_moving(self):
        since = len(self.reports)
        self.visitor.until(lambda: sum(bool(command.goal) for command in self.sent(since)) >= 3)

    def periods_to_hold(self):
        """The frames from the last that a command answered to the hold, which keeps the grip."""
        self.visitor.until(lambda: not self.sent(0)[-1].goal)
        last, hold = self.sent(0)[-2:]
        assert hold.targets[FINGER] == last.targets[FINGER]
        frames = [nanoseconds(joints.header) for joints in self.visitor.heard['joint_states']]
        return sum(last.stamp < frame <= hold.stamp for frame in frames)


@pytest.fixture
def watcher(namespace):
    with (
        running_setup('sim', namespace=namespace, seed=500_000, timeout=PATIENCE) as run,
        visiting(namespace) as visitor,
    ):
        visitor.client.wait_for_graph(PATIENCE)
        yield Watcher(visitor, run)


def test_the_arm_holds_when_a_node_hangs_or_is_killed_and_goes_on_when_it_is_back(watcher):
    watcher.send_goal()
    for name in ('encoder', 'controller', 'planner'):
        for number in (signal.SIGSTOP, signal.SIGKILL):
            watcher.until_moving()
            process = node_process(watcher.run, name)
            process.send_signal(number)
            assert watcher.periods_to_hold() <= 3, (name, number)
            if number == signal.SIGSTOP:
                process.resume()
    assert len({command.goal for command in watcher.sent(0)} - {b''}) == 1


def test_a_killed_planner_loses_its_goal_and_its_successor_takes_the_next(watcher):
    client, goal = watcher.visitor.client, watcher.visitor.goal()
    victims = [node_process(watcher.run, 'planner')]

    def kill_once_moving(progress):
        if victims and any(command.goal for command in watcher.sent(0)):
            victims.pop().kill()

    with pytest.raises(GraphError, match='planner node has gone'):
        client.reach(goal, kill_once_moving)
    watcher.send_goal()
    # The first goal's reports may still be on their way, and would pass for movement.
    watcher.visitor.until(lambda: len({command.goal for command in watcher.sent(0)} - {b''}) > 1)
    watcher.until_moving()
    assert len({command.goal for command in watcher.sent(0)} - {b''}) == 2


def test_a_controller_that_gets_nowhere_ends_its_goal_as_no_progress(namespace):
    with (
        running_setup('sim', namespace=namespace, seed=500_000, shadow=True),
        visiting(namespace) as visitor,
    ):
        visitor.client.wait_for_graph(PATIENCE)
        with pytest.raises(NoProgressError):
            visitor.client.reach(visitor.goal())


class Operator:
    """Stands in for a camera and for teleoperation, around a robot node in its own process."""

    def __init__(self, visitor):
        self.visitor, node = visitor, visitor.node
        visitor.listen(topics.joints('robot/joint_states'))
        self.turning = False
        self.camera = node.create_publisher(Image, 'front/image_raw', 10)
        self.commands = node.create_publisher(topics.COMMAND.type, topics.COMMAND.name, 10)
        node.create_timer(0.1, self.tick)

    @property
    def joints(self):
        newest = self.visitor.heard['robot/joint_states'][-1]
        return read_joints(newest.name, newest.position)

    def tick(self):
        self.camera.publish(image_message(hanoi_view(), header_at(time.time_ns())))
        if self.turning:
            targets = {**self.joints, 'joint_0': self.joints['joint_0'] + 0.02, FINGER: 0.005}
            self.commands.publish(command_message(Command(targets)))

    def set_the_arm_turning(self):
        self.visitor.guard.order('enable')
        self.visitor.until(lambda: self.visitor.heard['robot/joint_states'])
        start, self.turning = self.joints['joint_0'], True
        self.visitor.until(lambda: self.joints['joint_0'] > start + 0.05)


@pytest.fixture
def operator(namespace):
    with visiting(namespace) as visitor:
        yield Operator(visitor)


@pytest.mark.parametrize('number', [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_while_carrying_sends_a_hold_before_the_robot_node_ends(
    operator, namespace, number
):
    arm, visitor = MockArm(operator.visitor.node, ARM), operator.visitor
    visitor.listen(topics.joints('joint_states'))
    arm.stuck.add(FINGER)  # It is stalled on what it carries.
    with running_setup('arm', namespace=namespace, nodes='robot', driver='ros2_control') as run:
        operator.set_the_arm_turning()
        node_process(run, 'robot').send_signal(number)
        visitor.until(lambda: run.poll() is not None)
    visitor.until(lambda: visitor.heard['guard_status'][-1].mode == GuardStatus.DISABLED)
    hold = [r for r in visitor.heard['command_report'] if r.outcome == CommandReport.PASSED][-1]
    held = read_command(hold.command).targets
    visitor.until(lambda: arm.positions['joint_0'] == held['joint_0'])
    measured = [read_joints(j.name, j.position) for j in visitor.heard['joint_states']]
    assert held['joint_0'] in {joints['joint_0'] for joints in measured}
    grips = [t.points[0].positions[0] for t in arm.received if t.joint_names == [FINGER]]
    assert grips[-1] == held[FINGER] == 0.005


@pytest.mark.parametrize('number', [signal.SIGSTOP, signal.SIGKILL])
def test_a_trossen_controller_that_dies_or_goes_silent_is_a_fault_until_reconnected(
    operator, namespace, number
):
    visitor = operator.visitor
    with ExitStack() as stack, ExitStack() as first:
        controller = first.enter_context(trossen_sim())
        stack.enter_context(running_setup('arm', namespace=namespace, nodes='robot', address=HOST))
        operator.set_the_arm_turning()
        controller.send_signal(number)
        visitor.until(lambda: visitor.heard['guard_status'][-1].mode == GuardStatus.FAULT)
        operator.turning = False
        first.close()
        stack.enter_context(trossen_sim())
        with pytest.raises(HaltedError, match='reconnect'):
            visitor.guard.order('reset')
        assert visitor.guard.order('reconnect').startswith('DISABLED')
        operator.set_the_arm_turning()
