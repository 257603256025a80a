"""What each set-up must do once it is started, whether by `ros2 launch` or by `latent-wm run`.

As a process, for another network namespace: python scenarios.py NAMESPACE
"""

import sys
import tempfile
from collections import defaultdict
from contextlib import contextmanager, nullcontext

import numpy as np
import pytest
from rclpy.node import Node
from std_srvs.srv import Trigger

from commands import latent_wm
from hanoi_arm import CAMERA, hanoi_arm_process
from latent_wm_ros.arm import Arm
from latent_wm_ros.core import Goal, HaltedError
from latent_wm_ros.data import Dataset
from latent_wm_ros.ros import topics
from latent_wm_ros.ros.client import GoalClient
from latent_wm_ros.ros.conversion import read_joints, was_sent
from latent_wm_ros.ros.guard_client import GuardClient
from latent_wm_ros.ros.images import read_image
from latent_wm_ros.ros.processes import in_namespace
from latent_wm_ros.ros.session import Session
from latent_wm_ros.sim.hanoi.gazebo import find_gazebo
from recording import DEADMAN, NEXT, Gamepad, recording

PATIENCE = 120
SEED = 500_003  # Two moves.
LIBERO_SEED = 500_005  # The book and the caddy, which is the shortest task.
ARGUMENTS = {
    'sim': {'protocol': 'random', 'seed': str(SEED)},
    'gazebo': {'protocol': 'random', 'seed': str(SEED), 'use_sim_time': 'true'},
    'libero': {'protocol': 'fresh', 'seed': str(LIBERO_SEED)},
    'arm': {'driver': 'ros2_control', 'cameras': CAMERA},
    'record': {'driver': 'mujoco'},
}


def surroundings(setup, namespace, request):
    """What must be there before a set-up starts."""
    if setup == 'libero':
        request.getfixturevalue('libero')
    if setup == 'gazebo' and not find_gazebo():
        pytest.skip('Gazebo is not installed: run `make setup-all`')
    return hanoi_arm_process(SEED, namespace) if setup == 'arm' else nullcontext()


class Visitor:
    """A client of a graph that others have started."""

    def __init__(self, session):
        self.session, self.node = session, session.add(Node, 'visitor')
        self.heard = defaultdict(list)
        for topic in (topics.SIM_GOAL, topics.SIM_INSTRUCTION, topics.REPORT, topics.GUARD_STATUS):
            self.listen(topic)
        self.client, self.guard = GoalClient(session), GuardClient(session, PATIENCE)

    def listen(self, topic):
        self.node.create_subscription(
            topic.type, topic.name, self.heard[topic.name].append, topic.qos
        )

    def until(self, condition):
        assert self.session.spin_until(condition, PATIENCE)

    def goal(self):
        self.until(lambda: self.heard[topics.SIM_GOAL.name])
        return Goal({'': read_image(self.heard[topics.SIM_GOAL.name][-1])})

    def verdict(self):
        judge = self.node.create_client(Trigger, topics.JUDGE)
        return self.session.call(judge, Trigger.Request(), PATIENCE)


@contextmanager
def visiting(namespace):
    with Session(['--ros-args', *in_namespace(namespace)]) as session:
        yield Visitor(session)


def reach_the_simulators_goal(setup, namespace):
    """In real time, and by the simulator's own verdict."""
    with visiting(namespace) as visitor:
        visitor.client.wait_for_graph(PATIENCE)
        if setup == 'arm':
            # Until a new planner hears the guard, it calls a folded arm's goal unreachable.
            statuses = visitor.heard[topics.GUARD_STATUS.name]
            enough = len(statuses) + 3
            visitor.until(lambda: len(statuses) >= enough)
            with pytest.raises(HaltedError, match='not enabled'):
                visitor.client.reach(visitor.goal())
            visitor.guard.order('enable')
            visitor.guard.order('home')
        assert not visitor.verdict().success
        visitor.client.reach(visitor.goal())
        verdict = visitor.verdict()
        assert verdict.success, verdict.message


def follow_the_simulators_instruction(namespace):
    """With `latent-wm goal --text`, and by the benchmark's own check."""
    with visiting(namespace) as visitor:
        visitor.client.wait_for_graph(PATIENCE)
        instructions = visitor.heard[topics.SIM_INSTRUCTION.name]
        visitor.until(lambda: instructions)
        assert not visitor.verdict().success
        ended = latent_wm('goal', '--text', instructions[-1].data, '--namespace', namespace)
        assert ended.returncode == 0, ended.stderr
        assert visitor.verdict().success


def record_with_a_gamepad(namespace):
    """With no model: the tip goes 5 cm sideways, and the episode shows it."""
    arm, topic = Arm.load('widowx_ai'), topics.joints('robot/joint_states')
    with (
        tempfile.TemporaryDirectory() as out,
        visiting(namespace) as visitor,
        recording(out, namespace, '--episodes', 1) as recorder,
    ):
        visitor.listen(topic)
        joints, gamepad = visitor.heard[topic.name], Gamepad(visitor.node)

        def y():
            return arm.state(read_joints(joints[-1].name, joints[-1].position))[1]

        visitor.until(lambda: joints)
        start = y()
        gamepad.axes[0], gamepad.held = -1.0 if start > 0 else 1.0, {DEADMAN}
        visitor.until(lambda: recorder.said('guard enable'))
        assert not any(map(was_sent, visitor.heard[topics.REPORT.name]))
        visitor.guard.order('enable')
        visitor.until(lambda: abs(y() - start) > 0.05)
        gamepad.held = {NEXT}
        visitor.until(recorder.ended)
        assert recorder.result()['episodes'] == 1
        (episode,) = Dataset.open(out)
        assert episode.images['front'][-1].shape == (96, 128, 3)
        for values in (episode.state, episode.actions):
            tips = np.array([arm.state(arm.named(row)) for row in values])
            assert (tips[-1, 1] - tips[0, 1]) * gamepad.axes[0] > 0.03
            assert np.ptp(tips[:, [0, 2]], axis=0).max() < 0.01


def play(setup, namespace):
    if setup == 'record':
        record_with_a_gamepad(namespace)
    elif setup == 'libero':
        follow_the_simulators_instruction(namespace)
    else:
        reach_the_simulators_goal(setup, namespace)


if __name__ == '__main__':
    reach_the_simulators_goal('sim', sys.argv[1])
