"""A set-up, described for `ros2 launch`."""

import sys
from collections.abc import Callable
from dataclasses import asdict
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.conditions import IfCondition
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from latent_wm_ros.core.settings import require_known

from .parameters import NodeParameters
from .processes import check_setup, deserves_restart, in_namespace, rviz_command
from .setups import ARGUMENTS, Setup

_DESCRIPTIONS = {
    'setup': 'A set-up file, or a built-in name',
    'namespace': 'For every node',
    'params_file': 'A ROS 2 parameters file',
    'nodes': 'Those to start on this machine: robot, model, or names with commas between',
    'rviz': 'Start the viewer node and rviz2',
}


def describe(
    setup: str, bridged: Callable[[LaunchContext], list[Action]] | None = None
) -> LaunchDescription:
    """Start a built-in set-up, with an argument for each parameter.

    Args:
        setup: Its name, and that of the launch file.
        bridged: What `bridge:=true` starts instead, for a file that takes that argument.
    """
    described = dict.fromkeys(ARGUMENTS, 'A parameter: see docs/ros.md') | _DESCRIPTIONS
    described |= {'bridge': "Use ROS's own Gazebo, through ros_gz_bridge"} if bridged else {}
    declared = [
        DeclareLaunchArgument(name, default_value='', description=description)
        for name, description in described.items()
    ]

    def actions(context: LaunchContext) -> list[Action]:
        _check_names(context, setup, list(described))
        if bridged and IfCondition(context.launch_configurations['bridge'] or '0').evaluate(
            context
        ):
            return bridged(context)
        return nodes(chosen(context, setup), context)

    return LaunchDescription([*declared, OpaqueFunction(function=actions)])


def chosen(context: LaunchContext, default: str) -> Setup:
    """The set-up, as the arguments have changed it."""
    given = context.launch_configurations
    overrides = {name: given[name] for name in ARGUMENTS if given.get(name)}
    return Setup.load(given['setup'] or default).override(overrides)


def nodes(setup: Setup, context: LaunchContext) -> list[Action]:
    """The actions that start a set-up's nodes, and rviz if it is wanted."""
    namespace = context.launch_configurations['namespace']
    in_namespace(namespace)
    check_setup(setup)
    actions = [_node(name, parameters, namespace) for name, parameters in setup.nodes.items()]
    if setup.rviz:
        program, *arguments = rviz_command(setup)
        time = {'use_sim_time': setup.nodes['viewer'].use_sim_time}
        options = {'namespace': namespace, 'arguments': arguments, 'parameters': [time]}
        actions.append(Node(package='rviz2', executable=program, **options))
    return actions


def _node(name: str, parameters: NodeParameters, namespace: str) -> Node:
    def on_exit(event: Any, context: LaunchContext) -> list[Action]:
        if context.is_shutdown:
            return []
        if deserves_restart(name, event.returncode):
            return [_node(name, parameters, namespace)]
        return [Shutdown(reason=f'the {name} node exited')]

    return Node(
        package='latent_wm_ros',
        executable=name,
        name=name,
        namespace=namespace,
        parameters=[
            {key: ParameterValue(value, value_type=type(value))}
            for key, value in asdict(parameters).items()
        ],
        output='screen',
        on_exit=on_exit,
    )


def _check_names(context: LaunchContext, setup: str, known: list[str]) -> None:
    """`launch` ignores a mistyped argument.

    A file that includes this one passes on all of its own, so then only near misses are refused.
    """
    direct = any(Path(word).name == f'{setup}.launch.py' for word in sys.argv)
    for name in context.launch_configurations:
        if direct or get_close_matches(name, known, cutoff=0.85):
            require_known('parameter', name, [*known, 'launch-prefix', 'launch-prefix-filter'])
