"""What needs no Gazebo."""

from xml.etree import ElementTree

import pytest
import yaml

from latent_wm_ros.core import DriverError, SetupError
from latent_wm_ros.nn.model_names import locate_model
from latent_wm_ros.sim.hanoi import HanoiSimulation
from latent_wm_ros.sim.hanoi.gazebo import find_gazebo, write_bridged_world


def test_a_missing_gazebo_is_named_with_its_fix(tmp_path, monkeypatch):
    monkeypatch.setenv('LATENT_WM_GAZEBO', str(tmp_path))
    assert find_gazebo() is None
    with pytest.raises(SetupError, match=f'not in {tmp_path}: run `make setup-all`'):
        HanoiSimulation('gazebo')


def test_a_broken_gazebo_gives_its_last_error(tmp_path, monkeypatch):
    monkeypatch.setenv('LATENT_WM_GAZEBO', str(tmp_path))
    for name in ('sim9.so', 'math8.so', 'transport14', 'msgs11'):
        (tmp_path / 'lib/python3.11/site-packages/gz' / name).mkdir(parents=True)
    assert find_gazebo() is None
    python = tmp_path / 'bin' / 'python'
    python.parent.mkdir()
    python.write_text('#!/bin/sh\necho ImportError: no libgz >&2; exit 1')
    python.chmod(0o755)
    assert find_gazebo() == tmp_path
    with pytest.raises(DriverError, match=r'status 1 \(ImportError: no libgz\)'):
        HanoiSimulation('gazebo')


def test_one_model_serves_both_simulators():
    assert locate_model('hanoi-gazebo') == locate_model('hanoi')


@pytest.mark.parametrize(('namespace', 'prefix'), [('', ''), ('lab', '/lab'), ('/a/b/', '/a/b')])
def test_the_bridge_carries_every_topic_of_its_world(tmp_path, namespace, prefix):
    path, bridge = write_bridged_world(tmp_path / 'new', 0, 'tower', namespace)
    world = ElementTree.parse(path)
    ways = {
        entry['topic_name']: entry['direction'] for entry in yaml.safe_load(bridge.read_text())
    }
    assert ways == {
        f'{prefix}/arm_controller/joint_trajectory': 'ROS_TO_GZ',
        f'{prefix}/gripper_controller/joint_trajectory': 'ROS_TO_GZ',
        f'{prefix}/joint_states': 'GZ_TO_ROS',
        f'{prefix}/front/image_raw': 'GZ_TO_ROS',
        '/clock': 'GZ_TO_ROS',
    }
    assert {topic.text for topic in world.iter('topic')} == set(ways) - {'/clock'}
    assert all((path.parent / uri.text).is_file() for uri in world.iter('uri'))
    assert (path.parent / 'goal.png').is_file()
