"""Goals captured from the cameras, and kept under names."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from latent_wm_ros import cli
from latent_wm_ros.core import Goal, MismatchError, PictureError
from latent_wm_ros.ros.goals import Goals
from sliders import picture

names = st.text(st.sampled_from('./\\%2Fa é~*[-'), min_size=1, max_size=8).filter(str.strip)


@given(st.sets(names, min_size=1, max_size=3))
@example({'..', '../up', '/etc/x', 'a/b', 'a%2Fb'})
def test_any_text_names_a_goal_of_its_own_inside_the_folder(chosen):
    with tempfile.TemporaryDirectory() as root:
        goals = Goals(Path(root, 'goals'))
        for index, name in enumerate(chosen):
            goals.write(name, {'wrist': picture(index / 100), '../front': picture(0)})
        assert goals.names() == sorted(chosen)
        assert {file.parents[1] for file in Path(root).rglob('*.png')} == {goals.folder}
        for index, name in enumerate(chosen):
            assert list(goals.read(name)) == ['wrist', '../front']
            assert (goals.read(name)['wrist'] == picture(index / 100)).all()


@pytest.mark.parametrize('name', ['', ' ', 'a\nb', 'é' * 101])
def test_a_name_that_cannot_be_listed_or_stored_is_refused(tmp_path, name):
    with pytest.raises(PictureError, match='name'):
        Goals(tmp_path).write(name, {'front': picture(0)})


def test_overwriting_replaces_a_goal_and_nothing_else(tmp_path):
    goals = Goals(tmp_path)
    goals.write('a', {'left': picture(0), 'right': picture(0)})
    goals.write('a', {'front': picture(0)}, overwrite=True)
    assert list(goals.read('a')) == ['front']
    (tmp_path / 'a' / 'notes.txt').touch()
    with pytest.raises(PictureError, match='something else'):
        goals.write('a', {'front': picture(0)}, overwrite=True)


def test_a_goal_is_captured_listed_and_not_overwritten_unasked(
    station, namespace, tmp_path, capsys
):
    def goal(*arguments):
        common = ['--goals', str(tmp_path), '--namespace', namespace, '--json']
        status, printed = cli.main(['goal', *arguments, *common]), capsys.readouterr()
        return printed.err if status else json.loads(printed.out)

    assert goal('--capture', 'two towers')['cameras'] == ['front']
    station.lab.arm.positions['joint_0'] = 0.2
    station.pass_frames(2)
    assert '--overwrite' in goal('--capture', 'two towers')
    assert Goals(tmp_path).read('two towers')['front'].mean() == 128
    goal('--capture', 'two towers', '--overwrite', '--cameras', 'front/image_raw')
    assert Goals(tmp_path).read('two towers')['front'].mean() > 180
    assert goal('--list') == {'goals': ['two towers']}
    assert 'goal --list' in goal('three towers')
    assert 'one of these' in goal()


def test_two_cameras_take_a_picture_each_by_name_or_else_in_order(session):
    from rclpy.node import Node

    from latent_wm_ros.ros import topics
    from latent_wm_ros.ros.client import GoalClient

    info = topics.ROBOT_INFO
    publisher = session.add(Node, 'robot').create_publisher(info.type, info.name, info.qos)
    publisher.publish(info.type(cameras=['front', 'wrist'], camera_topics=['/a', '/b']))
    client = GoalClient(session)
    assert client.goal_of({'wrist': 1, 'front': 2}, 60).images == {'front': 2, 'wrist': 1}
    assert client.goal_of({'0': 1, '1': 2}, 60).images == {'front': 1, 'wrist': 2}
    assert client.goal_of({'0': 1}, 60, 'tidy up') == Goal({'front': 1}, 'tidy up')
    with pytest.raises(MismatchError, match='one for each'):
        client.goal_of({'0': 1, '1': 2, '2': 3}, 60)
