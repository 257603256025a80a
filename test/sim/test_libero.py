import os
import pickle
import zipfile
from contextlib import closing

import numpy as np
import pytest

from latent_wm_ros.bench.pictures import psnr
from latent_wm_ros.core import Status
from latent_wm_ros.runtime.collect import collect
from latent_wm_ros.runtime.evaluate import DirectTrials
from latent_wm_ros.runtime.tasks import task
from latent_wm_ros.sim.libero import LiberoSimulation, cameras, demonstrator_succeeds, suite
from latent_wm_ros.sim.libero.suite import PROBLEMS
from latent_wm_ros.sim.libero.world import World
from latent_wm_ros.sim.rendering import View

pytestmark = pytest.mark.usefixtures('libero')

STOVE = 500_002


@pytest.fixture(scope='module')
def simulation(libero):
    with closing(LiberoSimulation('mujoco-light')) as opened:
        yield opened


def test_the_tasks_are_the_benchmarks_in_its_order(simulation):
    assert simulation.world.env.language_instruction == simulation.world.problem.instruction
    from libero.libero.benchmark.libero_suite_task_map import libero_task_map

    assert [problem.definition.stem for problem in PROBLEMS] == libero_task_map['libero_10']
    assert simulation.budget / simulation.embodiment.rate * 20 == 520


def test_a_step_is_the_benchmarks_own_bit_for_bit(simulation):
    actions = np.random.default_rng(0).uniform(-1, 1, (15, 7))
    simulation.reset(STOVE, 'fresh')
    for action in actions:
        simulation.step(action)
    ours = simulation.world.data.qpos.copy()
    simulation.reset(STOVE, 'fresh')
    for action in actions.repeat(2, axis=0):
        simulation.world.env.step(action)
    np.testing.assert_array_equal(simulation.world.data.qpos, ours)


def test_an_official_episode_begins_at_its_initial_state(simulation):
    simulation.reset(72, 'official')
    places = [9, 10, 16, 17]  # The x and y of both objects. A stored state begins with its time.
    stored = PROBLEMS[2].initial_states()[:, 1:]
    distances = np.abs(stored[:, places] - simulation.world.data.qpos[places]).max(1)
    assert distances[7] < 1e-4 < np.delete(distances, 7).min()


def test_joint_targets_move_the_hand_as_their_action_would(simulation):
    arm, space = simulation.arm, simulation.embodiment.action_space()
    action, ends = np.float32([0.5, -0.3, -0.4, 0.1, -0.1, 0.3, 1]), []

    def by_targets(action):
        simulation.send(arm.targets(space, action, simulation.read().joints))
        simulation.advance(0.1)

    for step in (simulation.step, by_targets):
        simulation.reset(STOVE, 'fresh')
        start = arm.state(simulation.read().joints)
        for _ in range(10):
            step(action)
        ends.append(arm.state(simulation.read().joints))
    np.testing.assert_allclose(*ends, atol=0.003)
    # And about as far as a stiff arm would go.
    np.testing.assert_allclose((ends[0] - start)[:3], 10 * (action * space.scale)[:3], rtol=0.25)


def test_culling_changes_no_pixel_and_light_pictures_are_close(simulation):
    simulation.reset(STOVE, 'fresh')
    world = World(PROBLEMS[2])
    world.lay_out(STOVE)
    with (
        closing(cameras.Cameras(world, 112, light=False)) as full,
        closing(View(world.model, 'agentview', 112, 112)) as plain,
    ):
        for name, light in simulation.pictures().items():
            picture = full.picture(name)
            np.testing.assert_array_equal(picture, plain.render(world.data, cameras.NAMES[name]))
            assert 20 < psnr(light, picture) < 50


@pytest.mark.parametrize('problem', [2, 3, 9], ids=['stove', 'drawer', 'microwave'])
def test_a_demonstrator_solves_its_task(simulation, problem):
    assert demonstrator_succeeds(simulation, 500_000 + problem, 'fresh')


def test_collect_stores_a_demonstration_with_its_instruction(tmp_path):
    (episode,) = collect(task('libero-10', None), tmp_path / 'data', 1, seed=7)
    assert episode.instruction == PROBLEMS[0].instruction
    assert {name: frames.shape[1:] for name, frames in episode.images.items()} == {
        'agentview': (112, 112, 3),
        'eye_in_hand': (112, 112, 3),
    }
    assert (np.diff(episode.actions[:, 6]) > 0).sum() >= 2  # It grasps two things.


@pytest.mark.parametrize('protocol', ['fresh', 'paraphrased'])
def test_the_built_in_model_solves_a_task(protocol):
    with DirectTrials('libero', task('libero-10', 'mujoco-light'), 'cpu') as trials:
        outcome = trials.run(500_495, protocol)
    assert outcome.success
    assert outcome.status is Status.RUNNING  # The benchmark's check ended it.


def test_initial_states_cannot_run_code(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / 'states', 'w') as archive:
        archive.writestr('archive/data.pkl', pickle.dumps(os.getcwd))
    monkeypatch.setattr(suite.Problem, '_file', lambda *_: tmp_path / 'states')
    with pytest.raises(pickle.UnpicklingError, match='no part of an array'):
        PROBLEMS[0].initial_states()
