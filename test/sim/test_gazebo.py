"""Hanoi in a real, headless Gazebo."""

import subprocess
import sys
from contextlib import closing

import numpy as np
import psutil
import pytest

from latent_wm_ros.core import DriverError
from latent_wm_ros.runtime.evaluate import evaluate
from latent_wm_ros.runtime.tasks import task
from latent_wm_ros.sim.hanoi import HanoiSimulation, layout
from latent_wm_ros.sim.hanoi.gazebo import find_gazebo
from latent_wm_ros.sim.hanoi.referee import pegs_of
from processes import has_ended, wait_until

pytestmark = pytest.mark.skipif(not find_gazebo(), reason='No Gazebo: run `make setup-all`.')

BOARDS = {'start': [0, 1, 1, 1], 'goal': [2, 1, 1, 1]}


@pytest.fixture(scope='module')
def gazebo():
    with closing(HanoiSimulation('gazebo')) as made:
        yield made


def servers(process):
    return [child for child in process.children() if 'gazebo/server.py' in str(child.cmdline())]


def go(simulation, position, opening):
    """Move the tip in steps of a size that the play uses."""
    arm = simulation.arm
    for _ in range(7):
        joints = simulation.read().joints
        tip = arm.state(joints)[:3]
        simulation.send(arm.reach(tip + np.clip(position - tip, -0.025, 0.025), opening, joints))
        simulation.advance(0.2)


def lift(simulation):
    """Try to lift the smallest disk off the first peg, and give its height."""
    simulation.reset(1, **BOARDS)
    for height, opening in ((0.11, 0.08), (0.11, 0.08), (0.017, 0.08), (0.017, 0), (0.11, 0)):
        go(simulation, np.array([*layout.PEG_XY[0], height]), opening)
    return simulation.world.disks[0, 2]


def difference(a, b):
    """The share of pixels that are plainly unlike."""
    return (np.abs(a.astype(int) - b).max(axis=-1) > 40).mean()


def test_the_model_reaches_a_goal_as_the_referee_sees_it():
    (outcome,) = evaluate('hanoi-gazebo', task('hanoi', 'gazebo'), 'random', range(500003, 500004))
    assert outcome.success, outcome.reason
    assert outcome.verdict.moves == 2


def test_a_disk_is_lifted_by_friction_alone(gazebo, monkeypatch):
    assert lift(gazebo) > layout.PEG_TOP
    assert gazebo.world.gripping
    monkeypatch.setattr(layout, 'PAD_FRICTION', 0.001)
    with closing(HanoiSimulation('gazebo')) as slippery:
        assert lift(slippery) == pytest.approx(layout.resting_height(0), abs=0.002)
        assert not slippery.world.gripping


def test_each_picture_shows_what_mujoco_would_show_now(gazebo):
    def pictures(simulation):
        yield simulation.reset(3).images['front']
        yield simulation.world.picture()
        simulation.world.lay(0, np.array([0.3, 0.055, layout.resting_height(0)]))
        yield simulation.world.picture()
        simulation.send(simulation.read().joints | {'joint_0': 0.0})
        simulation.advance(0.4)
        yield simulation.world.picture()

    with closing(HanoiSimulation()) as mujoco:
        ours, theirs = list(pictures(gazebo)), list(pictures(mujoco))
    for index, picture in enumerate(ours):
        assert np.abs(picture.astype(int) - theirs[index]).mean() < 2
        assert np.argmin([difference(picture, other) for other in theirs]) == index
    assert gazebo.film().shape == (*layout.FILM_SIZE, 3)


def test_pictures_and_short_runs_neither_add_time_nor_lose_it(gazebo):
    def swing(runs, pictures):
        gazebo.reset(1, **BOARDS)
        gazebo.send(gazebo.read().joints | {'joint_0': gazebo.read().joints['joint_0'] + 0.2})
        for steps in runs:
            for _ in range(pictures):
                gazebo.pictures()
            gazebo.world.run(steps)
        return gazebo.read().joints['joint_0']

    assert swing([0, 1, 0, 1, 17, 21], pictures=3) == pytest.approx(swing([40], 0), abs=1e-5)
    assert swing([41], 0) != pytest.approx(swing([40], 0), abs=1e-3)


def test_a_reset_forgets_the_disk_in_the_hand(gazebo):
    lift(gazebo)
    gazebo.reset(2, start=[2, 0, 1, 2])
    disks, joints = gazebo.world.disks, gazebo.read().joints
    gazebo.advance(1)
    assert pegs_of(disks) == (2, 0, 1, 2)
    np.testing.assert_allclose(gazebo.world.disks, disks, atol=3e-4)
    assert gazebo.read().joints == pytest.approx(joints, abs=1e-3)


def test_it_takes_connections_on_loopback_alone(gazebo):
    (server,) = servers(psutil.Process())
    assert {link.laddr.ip for link in server.net_connections('tcp')} == {'127.0.0.1'}


def test_a_dead_gazebo_is_a_driver_error():
    others = servers(psutil.Process())
    with closing(HanoiSimulation('gazebo')) as simulation:
        (server,) = set(servers(psutil.Process())) - set(others)
        server.kill()
        for _ in range(2):
            with pytest.raises(DriverError, match='Gazebo ended with status -9'):
                simulation.advance(0.2)


def test_gazebo_dies_with_its_parent_even_in_the_middle_of_a_run():
    script = (
        'from latent_wm_ros.sim.hanoi import HanoiSimulation\n'
        'simulation = HanoiSimulation("gazebo")\n'
        'print(flush=True)\n'
        'simulation.advance(1e6)'
    )
    with subprocess.Popen([sys.executable, '-c', script], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        (server,) = servers(psutil.Process(parent.pid))
        parent.kill()
    wait_until(lambda: has_ended(server))
