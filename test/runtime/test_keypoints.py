"""Training over keypoints, and with a codebook of things, on the row of buttons and lamps."""

import json

import lamps
import numpy as np
import pytest
import torch

from latent_wm_ros.cli import main
from latent_wm_ros.core import Goal, Observation, UnfamiliarGoalError
from latent_wm_ros.core.pictures import write_picture
from latent_wm_ros.runtime import Agent
from latent_wm_ros.runtime.train import train_vqwm

PICTURED = 16 + 64 + 2


@pytest.fixture(scope='module')
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp('lamps')
    lamps.dataset(folder / 'play', 400)
    options = ['--encoder', 'keypoints', '--preset', 'tiny', '--device', 'cpu']
    assert not main(['train', 'vqwm', f'--data={folder}/play', f'--out={folder}/model', *options])
    return folder


def seen(lit, x):
    frame = lamps.Lamps(lit, x).observe()
    return Observation({'front': frame['image']}, frame['state'])


def lights(agent, start, goal):
    world = lamps.Lamps(start, x=0.1)
    agent.set_goal(lamps.Lamps(goal, x=0.22).observe()['image'])
    for _ in range(120):
        world.step(agent.act(world.observe()))
        if tuple(world.lit) == goal:
            return True
    return False


def test_it_makes_three_changes_though_play_shows_one_at_a_time(folder):
    agent = Agent.load(folder / 'model', 'cpu')
    starts = [tuple(map(int, f'{n:03b}')) for n in range(8)]
    assert sum(lights(agent, lit, tuple(1 - np.array(lit))) for lit in starts) >= 6


def test_a_frozen_encoder_can_have_a_codebook_of_things_too(folder, tmp_path):
    train_vqwm(folder / 'play', tmp_path, 0, 'pixels:16x8', 'tiny', 'cpu', codebook='things')
    agent = Agent.load(tmp_path, 'cpu')
    assert lights(agent, (0, 1, 0), (1, 0, 1))


def test_a_plan_is_drawn_with_a_subgoal_for_each_lamp(folder, tmp_path, capsys):
    for name, lit in (('start', (0, 0, 0)), ('goal', (1, 1, 1))):
        write_picture(tmp_path / f'{name}.png', seen(lit, 0.1).images['front'])
    options = [f'--{name}={tmp_path}/{name}.png' for name in ('start', 'goal', 'out')]
    assert not main(['plan', str(folder / 'model'), *options, '--json'])
    assert json.loads(capsys.readouterr().out)['subgoals'] == 3


def test_a_goal_leaves_the_state_open_and_a_strange_one_is_refused(folder):
    agent, frame = Agent.load(folder / 'model', 'cpu'), seen((1, 0, 1), 0.1)
    latent, goal = (
        agent.model.encoder.encode(frame),
        agent.model.encoder.encode_goal(Goal(frame.images)),
    )
    np.testing.assert_array_equal(goal[:, :PICTURED], latent[:, :PICTURED])
    assert np.isnan(goal[:, PICTURED:]).all()
    with pytest.raises(UnfamiliarGoalError):
        agent.set_goal(np.random.default_rng(0).integers(256, size=(24, 48, 3), dtype=np.uint8))


def test_images_alone_need_no_state_and_motion_is_a_change_of_keypoints(folder, tmp_path):
    settings = (0, 'keypoints+motion', 'tiny', 'cpu')
    base = folder / 'model'
    train_vqwm(folder / 'play', tmp_path, *settings, proprioception=False, base=base)
    encoder = Agent.load(tmp_path, 'cpu').model.encoder
    here, there = (Observation(seen((0, 0, 1), x).images, np.full(2, np.nan)) for x in (0.1, 0.2))
    arriving = [encoder.encode(frame) for frame in (here, there)][1]
    staying = encoder.encode(there)
    np.testing.assert_array_equal(arriving[:, :PICTURED], staying[:, :PICTURED])
    assert abs(arriving - staying).max() > 1
    encoder.encode(here)
    encoder.reset()
    np.testing.assert_array_equal(encoder.encode(there), staying)


def test_what_needs_another_encoder_says_so(folder, capsys):
    data = f'--data={folder}/play'
    train = ['train', 'vqwm', data, f'--out={folder}/x']
    for arguments, advice in [
        (['check', str(folder / 'model'), data], 'a codebook of states'),
        ([*train, '--images-only'], '--encoder keypoints'),
        ([*train, '--images-only', '--encoder=pose'], 'needs the joint readings'),
        ([*train, '--encoder=keypoints', '--codebook=states'], '--codebook things'),
    ]:
        assert main(arguments) == 1
        assert advice in capsys.readouterr().err


@pytest.mark.skipif(not torch.cuda.is_available(), reason='needs a CUDA device')
def test_cuda_trains_a_model_that_sees_as_it_does_on_the_cpu(folder, tmp_path):
    train_vqwm(folder / 'play', tmp_path, encoder='keypoints', preset='tiny', device='cuda')
    agents = [Agent.load(tmp_path, device) for device in ('cpu', 'cuda')]
    assert all(lights(agent, (0, 0, 0), (0, 1, 0)) for agent in agents)
    latents = [agent.model.encoder.encode(seen((0, 1, 0), 0.1)) for agent in agents]
    np.testing.assert_allclose(*latents, atol=0.05)
