"""This needs no `launch_ros`. If every test skipped, `colcon test` would call it a failure."""

from pathlib import Path

import pytest

pytest.importorskip('rclpy', reason='ROS 2 is not installed')

from scenarios import ARGUMENTS

ROOT = Path(__file__).parents[2]


def test_every_launch_file_has_a_setup_and_a_scenario():
    launches = {path.name.removesuffix('.launch.py') for path in ROOT.glob('launch/*.launch.py')}
    assert launches == {path.stem for path in ROOT.glob('config/*.yaml')} == set(ARGUMENTS)
