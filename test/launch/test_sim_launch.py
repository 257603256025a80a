"""`ros2 launch latent_wm_ros sim.launch.py`. It needs the package built by colcon, and sourced."""

from contextlib import closing

import pytest

pytest.importorskip('launch_ros', reason='launch_ros comes only with a full ROS 2 install')

import launch_pytest
from ament_index_python import get_package_share_path
from launch import LaunchDescription
from launch.actions import IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from rclpy.node import Node

from latent_wm_ros.ros import topics
from latent_wm_ros.ros.client import GoalClient
from latent_wm_ros.ros.conversion import read_joints
from latent_wm_ros.ros.isolation import private_graph
from latent_wm_ros.ros.processes import in_namespace
from latent_wm_ros.ros.session import Session
from latent_wm_ros.sim import HanoiSimulation

SEED = 500_000


@pytest.fixture
def namespace():
    with private_graph() as name:
        yield name


@launch_pytest.fixture
def sim(namespace):
    file = get_package_share_path('latent_wm_ros') / 'launch' / 'sim.launch.py'
    arguments = {'namespace': namespace, 'seed': str(SEED), 'lockstep': 'true'}
    source = PythonLaunchDescriptionSource(str(file))
    return LaunchDescription(
        [IncludeLaunchDescription(source, launch_arguments=arguments.items())]
    )


def commands_that_reach(goal, namespace):
    """What the guard let through, from the goal to its result."""
    statuses = []
    with Session(['--ros-args', *in_namespace(namespace)]) as session:
        probe, topic = session.add(Node, 'probe'), topics.GUARD_STATUS
        probe.create_subscription(topic.type, topic.name, statuses.append, 1000)
        client = GoalClient(session)
        client.wait_for_graph(120)
        client.reach(goal)
    return [read_joints(status.sent.joint_names, status.sent.positions) for status in statuses]


@pytest.mark.launch(fixture=sim)
def test_the_launched_graph_moves_two_disks(namespace):
    # The launched simulator is out of reach, so its twin replays the commands and judges them.
    with closing(HanoiSimulation()) as twin:
        twin.reset(SEED, 'tower')
        peg, _, *rest = twin.referee.board
        goal = twin.reset(SEED, 'tower', goal=((peg + 1) % 3, (peg + 2) % 3, *rest))
        for targets in commands_that_reach(goal, namespace):
            twin.send(targets)
        verdict = twin.judge()
    assert (verdict.solved, verdict.broken, verdict.fewest_moves) == (True, False, 2)
