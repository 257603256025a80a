"""Training, on a world that has nothing of Hanoi in it."""

import os
import subprocess
import sys
from dataclasses import replace
from itertools import product
from unittest import mock

import lamps
import numpy as np
import pytest
import torch

from latent_wm_ros.core import Camera, DatasetError, Goal, ModelError, Observation
from latent_wm_ros.data import Dataset
from latent_wm_ros.nn.model_files import model_fingerprint
from latent_wm_ros.runtime import Agent, Model
from latent_wm_ros.runtime.train import train_vqwm
from processes import running, wait_until
from toys import SAMPLES

SETTINGS = (0, 'pixels:16x8', 'tiny', 'cpu')


@pytest.fixture(scope='module')
def folder(tmp_path_factory):
    """Holds `play`, and the `model` that is trained on it."""
    folder = tmp_path_factory.mktemp('lamps')
    # Runs are alike to the bit only with the same number of threads, here and in children.
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    with mock.patch.dict(os.environ, XDG_CACHE_HOME=str(folder / 'cache'), OMP_NUM_THREADS='1'):
        lamps.dataset(folder / 'play', 300)
        train_vqwm(folder / 'play', folder / 'model', *SETTINGS)
        yield folder
    torch.set_num_threads(threads)


def reaches(agent, start, goal):
    world = lamps.Lamps(start, x=0.1)
    agent.set_goal(lamps.Lamps(goal, x=0.22).observe()['image'])
    for _ in range(60):
        world.step(agent.act(world.observe()))
    return agent.status == 'reached' and tuple(world.lit) == goal


def latent(model, world):
    seen = world.observe()
    return model.encoder.encode(Observation({'front': seen['image']}, seen['state']))


def test_single_presses_in_play_add_up_to_longer_tasks(folder):
    agent = Agent.load(folder / 'model')
    pairs = [(lit, tuple(1 - np.array(lit))) for lit in product((0, 1), repeat=3)]
    assert sum(reaches(agent, *pair) for pair in pairs) >= 4  # Each takes three presses.


def test_the_predictor_follows_the_action(folder):
    model, world = Model.load(folder / 'model'), lamps.Lamps((0, 1, 0), x=0.1)
    start, actions = latent(model, world), np.float32([[1, 1], [1, 1]])
    for action in actions:
        world.step(action)
    error = model.predictor.predict(start, actions)[-1] - latent(model, world)
    assert np.linalg.norm(error) < np.linalg.norm(start - latent(model, world)) / 3


def test_a_killed_run_resumes_into_the_very_same_model(folder, tmp_path, capfd):
    out = tmp_path / 'model'
    with running(train_vqwm, folder / 'play', out, *SETTINGS):
        wait_until((tmp_path / 'model.unfinished' / 'controller').exists)
    assert not out.exists()
    with pytest.raises(ModelError, match='other data or settings'):
        train_vqwm(folder / 'play', out, 1, *SETTINGS[1:])
    capfd.readouterr()
    train_vqwm(folder / 'play', out, *SETTINGS)
    assert 'controller' not in capfd.readouterr().err
    assert model_fingerprint(out) == model_fingerprint(folder / 'model')
    assert list(tmp_path.iterdir()) == [out]


def halves(images):
    """The lamps for one camera, with a passer-by along its top, and the finger for another."""
    lamps_half = images[..., 6:22, :, :].copy()
    colour = np.random.default_rng(int(images.sum())).integers(256, size=3)
    lamps_half[..., :8, :, :] = colour  # A whole JPEG block, which cannot bleed into the next.
    return {'lamps': lamps_half, 'finger': images[..., :12, :, :]}


def test_two_cameras_and_a_crop(tmp_path, cache):
    cameras = (Camera('lamps', 16, 48), Camera('finger', 12, 48))
    play = Dataset.create(tmp_path / 'play', replace(lamps.EMBODIMENT, cameras=cameras))
    for episode in map(lamps.play, range(300)):
        play.add(replace(episode, images=halves(episode.images['front'])))
    made = train_vqwm(play.folder, tmp_path / 'model', *SETTINGS, crops=['lamps=0,8,48,8'])
    assert made.judgement.to_json()['ok']
    agent, world = Agent.load(tmp_path / 'model'), lamps.Lamps((0, 1, 0), x=0.1)
    agent.set_goal(Goal(halves(lamps.Lamps((1, 1, 1), x=0.22).observe()['image'])))
    for _ in range(60):
        seen = world.observe()
        world.step(agent.act(Observation(halves(seen['image']), seen['state'])))
    assert (agent.status, tuple(world.lit)) == ('reached', (1, 1, 1))


def test_a_model_of_format_1_still_does_its_task():
    assert reaches(Agent.load(SAMPLES / 'lamps_format_1'), (0, 1, 0), (1, 0, 1))


def test_training_and_the_agent_import_no_simulator():
    program = (
        'import sys; sys.modules["mujoco"] = None\nfrom latent_wm_ros.runtime import agent, train'
    )
    assert subprocess.run([sys.executable, '-c', program], check=False).returncode == 0


def test_too_little_play_is_refused(tmp_path):
    lamps.dataset(tmp_path / 'play', 3)
    with pytest.raises(DatasetError, match='too small'):
        train_vqwm(tmp_path / 'play', tmp_path / 'model', *SETTINGS)


@pytest.mark.parametrize('frozen', ['images', 'state'])
def test_play_in_which_nothing_moves_is_refused(frozen, tmp_path, cache):
    dataset = Dataset.create(tmp_path / 'play', lamps.EMBODIMENT)
    for episode in map(lamps.play, range(40)):
        still = {'images': {'front': 0 * episode.images['front']}, 'state': 0 * episode.state}
        dataset.add(replace(episode, **{frozen: still[frozen]}))
    with pytest.raises(DatasetError, match='never'):
        train_vqwm(tmp_path / 'play', tmp_path / 'model', *SETTINGS)


@pytest.mark.skipif(not torch.cuda.is_available(), reason='needs a CUDA device')
def test_cuda_trains_a_model_that_acts_as_it_does_on_the_cpu(folder, tmp_path):
    train_vqwm(folder / 'play', tmp_path / 'model', *SETTINGS[:-1], 'cuda')
    agents = [Agent.load(tmp_path / 'model', device) for device in ('cpu', 'cuda')]
    assert all(reaches(agent, (0, 0, 0), (1, 1, 1)) for agent in agents)
    latents = [latent(agent.model, lamps.Lamps((0, 1, 0), x=0.1)) for agent in agents]
    np.testing.assert_allclose(*latents, atol=1e-3)
