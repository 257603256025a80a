"""The built-in PT-Flow model drives a Panda as it would a real one: by guard and ros2_control."""

import threading
import time
from contextlib import closing
from functools import partial

import pytest

pytest.importorskip('rclpy', reason='ROS 2 is not installed')

from rclpy.node import Node
from sensor_msgs.msg import Image, JointState
from trajectory_msgs.msg import JointTrajectory

from latent_wm_ros.core import Goal, HaltedError
from latent_wm_ros.ros import topics
from latent_wm_ros.ros.conversion import goal_message, header_at, joints_message
from latent_wm_ros.ros.images import image_message
from latent_wm_ros.ros.messages import ReachGoal
from latent_wm_ros.ros.processes import in_namespace
from latent_wm_ros.ros.session import Session
from latent_wm_ros.runtime.tasks import task
from latent_wm_ros.safety import Guard
from processes import wait_until
from scenarios import LIBERO_SEED

PERIOD = 10**8
LONGEST_WAIT = 2.0


class Panda:
    """LIBERO, dressed as two trajectory controllers, their broadcaster, two cameras and a clock.

    A period passes soon after each trajectory, or else after `wait` seconds. So a busy machine
    slows the world down, and does not make the model late.
    """

    def __init__(self, node, simulation):
        self.simulation, self.instruction = simulation, simulation.reset(LIBERO_SEED, 'fresh').text
        self.pictures, self.targets = simulation.pictures(), {}
        self.time, self.wait, self.due = PERIOD, PERIOD / 1e9, 0.0
        for part in ('arm', 'hand'):
            topic = f'panda_{part}_controller/joint_trajectory'
            node.create_subscription(JointTrajectory, topic, self.follow, 10)
        self.joints = node.create_publisher(JointState, 'joint_states', 10)
        self.clock = node.create_publisher(topics.CLOCK.type, topics.CLOCK.name, 10)
        self.cameras = {
            c: node.create_publisher(Image, f'{c}/image_raw', 10) for c in self.pictures
        }
        node.create_timer(0.01, self.tick)

    def follow(self, trajectory):
        targets = zip(trajectory.joint_names, trajectory.points[-1].positions, strict=True)
        self.targets = {**(self.targets or self.simulation.read().joints), **dict(targets)}
        self.due = min(self.due, time.monotonic() + 0.01)  # The hand's may be just behind.

    def tick(self):
        if time.monotonic() < self.due:
            return
        if self.targets:
            self.simulation.send(self.targets)
            self.simulation.advance(PERIOD / 1e9)
            self.pictures = self.simulation.pictures()
        header = header_at(self.time + PERIOD)
        self.joints.publish(joints_message(self.simulation.read().joints, header))
        self.time += PERIOD
        self.clock.publish(topics.CLOCK.type(clock=header.stamp))
        for camera, picture in self.pictures.items():
            self.cameras[camera].publish(image_message(picture, header))
        self.due = time.monotonic() + self.wait


@pytest.fixture
def panda(libero, namespace, monkeypatch):
    """On a thread of its own, which alone draws. The guard's watchdogs keep its time."""
    made, over = [], threading.Event()

    def run():
        with (
            closing(task('libero-10', 'mujoco-light').simulation()) as simulation,
            Session(['--ros-args', *in_namespace(namespace)]) as session,
        ):
            made.append(Panda(session.add(Node, 'panda'), simulation))
            session.spin_until(over.is_set)

    guard = partial(Guard, clock=lambda: made[0].time)
    monkeypatch.setattr('latent_wm_ros.ros.rigs.driven.Guard', guard)
    thread = threading.Thread(target=run)
    thread.start()
    try:
        wait_until(lambda: made or not thread.is_alive())
        yield made[0]
    finally:
        over.set()
        thread.join()


def test_once_enabled_it_does_as_it_is_told(panda, start_nodes):
    arm = {'arm': 'panda_libero', 'driver': 'ros2_control', 'joints': 'robot/joint_states'}
    graph, goal = (
        start_nodes(model='libero', use_sim_time=True, **arm),
        Goal(text=panda.instruction),
    )
    graph.predictor.trigger_deactivate()  # Here it shares a thread with the others.
    with pytest.raises(HaltedError, match='not enabled'):
        graph.client.reach(goal)
    graph.order('enable')
    graph.status(lambda status: status.ready)
    assert not panda.targets

    panda.wait = LONGEST_WAIT
    ending = graph.send(goal_message(ReachGoal.Goal, goal)).get_result_async()
    graph.session.spin_until(lambda: ending.done() or panda.simulation.judge().solved)
    assert panda.simulation.judge().solved, ending.result().result.error_msg
