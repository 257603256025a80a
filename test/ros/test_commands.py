"""`latent-wm run` and `latent-wm goal`, as real processes."""

import json
import os
import select
import signal
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from commands import COMMAND, latent_wm, node_process, running_setup
from latent_wm_ros.core.pictures import write_picture
from latent_wm_ros.sim import HanoiSimulation
from processes import wait_until

SEED = 500_000


class Running:
    """`latent-wm run`, once all of its nodes are active."""

    def __init__(self, process, nodes):
        self.process = process
        active = 0
        while active < nodes:
            line = process.stderr.readline()
            assert line, 'it exited before its nodes were active'
            active += 'Active' in line
        children = Path(f'/proc/{process.pid}/task/{process.pid}/children').read_text().split()
        assert len(children) == nodes
        self.children = [os.pidfd_open(int(pid)) for pid in children]

    def ending(self):
        """The status and the last words, once no node is left."""
        _, errors = self.process.communicate(timeout=60)
        for child in self.children:
            assert select.select([child], [], [], 60)[0]
            os.close(child)
        assert 'Traceback' not in errors
        return self.process.returncode, errors


@pytest.fixture
def run(namespace):
    processes = []

    def start(*arguments, nodes):
        command = [*COMMAND, 'run', *map(str, arguments), '--namespace', namespace]
        processes.append(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        return Running(processes[-1], nodes)

    yield start
    for process in processes:
        process.kill()
        process.communicate()


@pytest.fixture
def robot_alone(run, tmp_path):
    (tmp_path / 'robot.yaml').write_text('nodes: {robot: }')
    return run(tmp_path / 'robot.yaml', nodes=1)


@pytest.fixture
def one_move_on(tmp_path):
    """A picture of the set-up's scene with the smallest disk on the next peg."""
    with closing(HanoiSimulation()) as simulation:
        simulation.reset(SEED, 'tower')
        first, *rest = simulation.referee.board
        goal = simulation.reset(SEED, 'tower', goal=((first + 1) % 3, *rest))
    write_picture(tmp_path / 'goal.png', goal.images['front'])
    return tmp_path / 'goal.png'


def test_guard_and_goal_drive_the_nodes_that_run_started(run, namespace, one_move_on):
    running = run('sim', f'seed:={SEED}', 'lockstep:=true', nodes=5)

    def ask(*arguments):
        ended = latent_wm(*arguments, '--namespace', namespace, '--json')
        return json.loads(ended.stdout) if ended.returncode == 0 else ended.stderr

    assert ask('guard', 'stop')['mode'] == 'STOPPED'
    assert ask('goal', one_move_on, '--preview')['subgoals'] > 3
    assert 'guard reset' in ask('goal', one_move_on)
    assert 'guard reset' in ask('guard', 'enable')
    assert ask('guard', 'reset')['mode'] == 'DISABLED'
    assert ask('guard', 'enable')['mode'] == 'ENABLED'
    assert ask('guard', 'home')['mode'] == 'ENABLED'
    goals = ['--goals', one_move_on.parent / 'goals']
    assert ask('goal', '--capture', 'as it was', *goals)['cameras'] == ['front']
    assert ask('goal', one_move_on) == {'reached': True}
    assert ask('goal', 'as it was', '--preview', *goals)['subgoals'] > 1
    running.process.send_signal(signal.SIGINT)
    assert running.ending()[0] == 128 + signal.SIGINT


@pytest.mark.parametrize('number', [signal.SIGTERM, signal.SIGKILL])
def test_no_node_outlives_run(robot_alone, number):
    robot_alone.process.send_signal(number)
    assert robot_alone.ending()[0] != 0


def test_rviz_opens_the_layout_in_the_arms_frame_beside_the_viewer(
    namespace, tmp_path, monkeypatch
):
    (tmp_path / 'rviz2').write_text('#!/bin/sh\necho "$@" > "$0.part" && mv "$0.part" "$0.log"')
    (tmp_path / 'rviz2').chmod(0o755)
    monkeypatch.setenv('PATH', str(tmp_path), prepend=os.pathsep)
    with running_setup('sim', nodes='viewer', rviz=True, namespace=namespace) as process:
        wait_until((tmp_path / 'rviz2.log').exists)
        assert node_process(process, 'viewer')
    _, layout, *rest = (tmp_path / 'rviz2.log').read_text().split()
    assert Path(layout).is_file()
    assert rest == ['-f', 'base_link', '--ros-args', '-r', f'__ns:={namespace}']


def test_run_names_a_node_that_dies(robot_alone):
    signal.pidfd_send_signal(robot_alone.children[0], signal.SIGKILL)
    status, errors = robot_alone.ending()
    assert status == 1
    assert 'The robot node exited' in errors


@pytest.mark.parametrize(
    ('arguments', 'words'),
    [
        (['run', 'nowhere'], 'no set-up'),
        (['run', 'sim', 'modle:=hanoi'], "mean 'model'"),
        (['run', 'sim', 'model:=./nowhere'], 'nowhere'),
        (['run', 'sim', 'protocol:=nothing'], 'no protocol'),
        (['run', 'sim', '--namespace', 'a b'], 'no ROS namespace'),
        (['run', 'arm', 'nodes:=robot'], 'address'),
        (['run', 'arm', 'arm:=panda'], 'this is panda'),
        (['run', 'sim', 'device:=tpu', 'nodes:=encoder'], 'tpu'),
        (['run', 'record', 'nodes:=model'], 'needs a model'),
        (['guard', 'stop', '--wait', '0.2'], 'Nothing answered'),
        (['goal', 'nowhere.png'], 'nowhere.png'),
    ],
)
def test_a_mistake_gets_a_sentence(namespace, arguments, words):
    ended = latent_wm(*arguments)
    assert ended.returncode == 1
    assert words in ended.stderr
    assert 'Traceback' not in ended.stderr


def test_goal_says_how_to_start_the_nodes(namespace, one_move_on):
    ended = latent_wm('goal', one_move_on, '--namespace', namespace, '--wait', 0.2)
    assert ended.returncode == 1
    assert 'latent-wm run sim' in ended.stderr
