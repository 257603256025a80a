"""`ros2 launch latent_wm_ros ...`. It needs the package built by colcon, and sourced.

test/ros/test_scenarios.py runs the same scenarios through `latent-wm run`.
"""

import pytest

pytest.importorskip('launch_ros', reason='launch_ros comes only with a full ROS 2 install')

import launch_pytest
from ament_index_python import get_package_share_path
from launch import LaunchDescription, LaunchService
from launch.actions import IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource

from latent_wm_ros.ros.isolation import private_graph
from scenarios import ARGUMENTS, play, surroundings


def including(setup, **arguments):
    file = get_package_share_path('latent_wm_ros') / 'launch' / f'{setup}.launch.py'
    source = PythonLaunchDescriptionSource(str(file))
    return LaunchDescription(
        [IncludeLaunchDescription(source, launch_arguments=arguments.items())]
    )


@pytest.fixture
def namespace():
    with private_graph() as name:
        yield name


@pytest.fixture(params=list(ARGUMENTS))
def setup_name(request, namespace):
    with surroundings(request.param, namespace, request):
        yield request.param


@launch_pytest.fixture
def launched(setup_name, namespace):
    return including(setup_name, namespace=namespace, **ARGUMENTS[setup_name])


@pytest.mark.launch(fixture=launched)
def test_the_launched_graph_does_its_job(setup_name, namespace):
    play(setup_name, namespace)


def test_a_mistyped_argument_stops_the_launch(namespace):
    service = LaunchService()
    service.include_launch_description(including('sim', namespace=namespace, use_simtime='true'))
    assert service.run() == 1
