"""A set-up, described for `ros2 launch`."""

from dataclasses import asdict

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from .setups import Setup


def describe(setup: str) -> LaunchDescription:
    """Start the nodes of a built-in set-up, with an argument for each of their parameters."""
    overrides = [
        DeclareLaunchArgument(name, default_value='', description='Overrides the set-up')
        for name in Setup.load(setup).parameter_names
    ]
    return LaunchDescription(
        [
            DeclareLaunchArgument('setup', default_value=setup, description='A set-up file'),
            DeclareLaunchArgument('namespace', default_value='', description='For every node'),
            *overrides,
            OpaqueFunction(function=_nodes),
        ]
    )


def _nodes(context: LaunchContext) -> list[Node]:
    given = context.launch_configurations
    setup = Setup.load(given['setup'])
    overrides = {name: given[name] for name in setup.parameter_names if given.get(name)}
    return [
        Node(
            package='latent_wm_ros',
            executable=name,
            name=name,
            namespace=given['namespace'],
            parameters=[
                {key: ParameterValue(value, value_type=type(value))}
                for key, value in asdict(parameters).items()
            ],
            output='screen',
            on_exit=Shutdown(),
        )
        for name, parameters in setup.override(overrides).nodes.items()
    ]
