"""What each set-up must do once it is started, whether by `ros2 launch` or by `latent-wm run`.

As a process, for another network namespace: python scenarios.py NAMESPACE
"""

import sys
from collections import defaultdict
from contextlib import contextmanager, nullcontext

import pytest
from rclpy.node import Node
from std_srvs.srv import Trigger

from hanoi_arm import CAMERA, hanoi_arm_process
from latent_wm_ros.core import Goal, HaltedError
from latent_wm_ros.ros import topics
from latent_wm_ros.ros.client import GoalClient
from latent_wm_ros.ros.guard_client import GuardClient
from latent_wm_ros.ros.images import read_image
from latent_wm_ros.ros.processes import in_namespace
from latent_wm_ros.ros.session import Session
from latent_wm_ros.sim.hanoi.gazebo import find_gazebo

PATIENCE = 120
SEED = 500_003  # Two moves.
ARGUMENTS = {
    'sim': {'protocol': 'random', 'seed': str(SEED)},
    'gazebo': {'protocol': 'random', 'seed': str(SEED), 'use_sim_time': 'true'},
    'arm': {'driver': 'ros2_control', 'cameras': CAMERA},
}


def surroundings(setup, namespace):
    """What must be there before a set-up starts."""
    if setup == 'gazebo' and not find_gazebo():
        pytest.skip('Gazebo is not installed: run `make setup-all`')
    return hanoi_arm_process(SEED, namespace) if setup == 'arm' else nullcontext()


class Visitor:
    """A client of a graph that others have started."""

    def __init__(self, session):
        self.session, self.node = session, session.add(Node, 'visitor')
        self.heard = defaultdict(list)
        for topic in (topics.SIM_GOAL, topics.REPORT, topics.GUARD_STATUS):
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
            with pytest.raises(HaltedError, match='not enabled'):
                visitor.client.reach(visitor.goal())
            visitor.guard.order('enable')
            visitor.guard.order('home')
        assert not visitor.verdict().success
        visitor.client.reach(visitor.goal())
        verdict = visitor.verdict()
        assert verdict.success, verdict.message


if __name__ == '__main__':
    reach_the_simulators_goal('sim', sys.argv[1])
