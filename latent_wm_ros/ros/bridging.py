"""Launches the Hanoi table in ROS's own Gazebo, where it is one more ros2_control arm."""

import posixpath
import shutil
import tempfile
from pathlib import Path

from launch import Action, LaunchContext
from launch.actions import ExecuteProcess, LogInfo, OpaqueFunction, RegisterEventHandler, Shutdown
from launch.event_handlers import OnShutdown
from launch_ros.actions import Node

from latent_wm_ros.core import SetupError
from latent_wm_ros.sim.hanoi.gazebo import write_bridged_world

from .launching import chosen, nodes
from .parameters import RobotParameters

_BRIDGED = {'driver': 'ros2_control', 'joints': 'robot/joint_states', 'use_sim_time': True}


def bridged(context: LaunchContext) -> list[Action]:
    """`gz sim` and `ros_gz_bridge`, and then the nodes, once the arm reports its joints."""
    setup = chosen(context, 'gazebo').override(_BRIDGED)
    graph, robot = nodes(setup, context), setup.nodes.get('robot')
    if not isinstance(robot, RobotParameters):
        return graph  # Gazebo runs on the robot's machine.
    if not shutil.which('gz'):
        raise SetupError('There is no `gz` here. Install ros-$ROS_DISTRO-ros-gz, and source ROS.')
    namespace = context.launch_configurations['namespace']
    folder = Path(tempfile.mkdtemp(prefix='latent_wm_gazebo_'))
    world, topics = write_bridged_world(folder, robot.seed, robot.protocol, namespace)
    joints = posixpath.join('/', namespace, 'joint_states')
    return [
        RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: shutil.rmtree(folder, True))),
        LogInfo(msg=f'The goal of this episode is {folder / "goal.png"}.'),
        ExecuteProcess(
            cmd=['gz', 'sim', '-s', '-r', '--headless-rendering', str(world)],
            output='screen',
            on_exit=Shutdown(),
        ),
        Node(
            package='ros_gz_bridge',
            executable='parameter_bridge',
            parameters=[{'config_file': str(topics)}],
            on_exit=Shutdown(),
        ),
        ExecuteProcess(
            cmd=['gz', 'topic', '-e', '-n', '1', '-t', joints],
            on_exit=OpaqueFunction(function=lambda context: [] if context.is_shutdown else graph),
        ),
    ]
