"""The tiny preset, trained on a toy."""

import av
import numpy as np
import pytest
import torch

import puck
from latent_wm_ros.cli import main
from latent_wm_ros.core import (
    DatasetError,
    Goal,
    MismatchError,
    NoProgressError,
    Observation,
    Status,
    UnfamiliarGoalError,
)
from latent_wm_ros.core.environment import environment
from latent_wm_ros.core.pictures import write_picture
from latent_wm_ros.nn.model_files import read_model
from latent_wm_ros.runtime import Agent
from latent_wm_ros.runtime.examples import examples_of
from latent_wm_ros.runtime.train_ptflow import train_ptflow

(TO_FRIDGE, FRIDGE), (TO_SOFA, SOFA) = puck.CORNERS.items()
START = np.array([0.7, 0.3])


@pytest.fixture(scope='module')
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp('puck')
    puck.dataset(folder / 'data', 100)
    with environment({'XDG_CACHE_HOME': str(folder / 'cache')}):
        train_ptflow(folder / 'data', folder / 'model', preset='tiny', device='cpu')
        yield folder


@pytest.fixture
def agent(folder):
    return Agent.load(folder / 'model', 'cpu')


def drive(agent, goal, at=START, step=puck.STEP):
    agent.set_goal(goal)
    while agent.status is Status.RUNNING:
        at = at + step * agent.act(puck.observe(at))
    return at


def whereabouts(frames):
    weights = np.maximum(frames[..., 0] - 60.0, 0)
    y, x = np.mgrid[0:1:24j, 0:1:24j]
    return np.einsum('nyx,ayx->na', weights, [x, y]) / weights.sum((1, 2))[:, None]


@pytest.mark.parametrize(
    ('goal', 'corner'),
    [
        (Goal({'front': puck.picture(FRIDGE)}), FRIDGE),
        (Goal({'front': puck.picture(SOFA)}, TO_SOFA), SOFA),
        (Goal(text=TO_FRIDGE), FRIDGE),
        (Goal(text='Slide the puck over to the couch.'), SOFA),
        (Goal(text='The puck should end up by the refrigerator.'), FRIDGE),
    ],
)
def test_it_reaches_a_picture_an_instruction_or_a_paraphrase(agent, goal, corner):
    assert np.linalg.norm(drive(agent, goal) - corner) < 0.12
    assert agent.status is Status.REACHED


@pytest.mark.parametrize('guide', ['single', 'velocity', 'none', 'blind'])
def test_every_guide_trains_on_the_same_flow_and_drives(folder, guide):
    data, base = folder / 'data', folder / 'model'
    train_ptflow(data, folder / guide, preset='tiny', device='cpu', guide=guide, base=base)
    flows = (read_model(model).parts['flow'].tensors for model in (base, folder / guide))
    np.testing.assert_equal(*flows)
    end = drive(Agent.load(folder / guide, 'cpu'), Goal(text=TO_SOFA))
    assert np.linalg.norm(end - SOFA) < 0.12


def test_it_gives_up_on_an_arm_that_does_not_move(agent):
    drive(agent, Goal(text=TO_SOFA), step=0)
    assert isinstance(agent.error, NoProgressError)


def test_it_does_not_move_for_a_goal_that_is_met_already(agent):
    np.testing.assert_array_equal(drive(agent, puck.picture(SOFA), SOFA), SOFA)


@pytest.mark.parametrize(
    ('goal', 'error'),
    [
        (Goal(text='What is the capital of Peru?'), UnfamiliarGoalError),
        (Goal(text=f"Don't {TO_SOFA}"), UnfamiliarGoalError),
        (Goal({'front': puck.picture(SOFA)}, f'NEVER {TO_SOFA}'), UnfamiliarGoalError),
        (puck.picture(SOFA) / 255, MismatchError),
        (np.full((24, 24, 3), 200, np.uint8), UnfamiliarGoalError),
        (Goal(text='  '), MismatchError),
    ],
)
def test_a_strange_goal_is_refused_and_the_arm_holds(agent, goal, error):
    with pytest.raises(error):
        agent.set_goal(goal)
    assert not agent.act(puck.observe(START)).any()


@pytest.mark.parametrize(
    'observation',
    [
        Observation({'front': puck.picture(START) / 255}, np.float32(START)),
        Observation({'side': puck.picture(START)}, np.float32(START)),
        Observation({'front': puck.picture(START)}, np.float32([np.nan, 0])),
    ],
)
def test_a_malformed_observation_is_refused(agent, observation):
    with pytest.raises(MismatchError):
        agent.model.encoder.encode(observation)


def test_pictures_are_not_read_between_looks(agent):
    agent.set_goal(Goal(text=TO_SOFA))
    agent.act(puck.observe(START))
    assert agent.act(Observation({}, np.float32(START))).any()


def test_imagined_video_moves_at_the_demonstrations_speed_forward_and_back(agent):
    start, goal = np.array([0.35, 0.35]), Goal({'front': puck.picture(SOFA)})
    frames = agent.model.imaginer.imagine(puck.picture(start), goal, np.float32([-0.3, 0, 0.6]))
    past, now, future = whereabouts(frames)
    assert (past < now).all()
    assert np.linalg.norm(future - now) == pytest.approx(6 * puck.STEP, abs=0.12)
    assert (future > now).all()


def test_a_long_video_stays_at_the_goal_whichever_frames_are_asked_for(agent):
    imagine, goal = agent.model.imaginer.imagine, Goal({'front': puck.picture(SOFA)})
    frames = imagine(puck.picture(START), goal, np.float32([8, 3.4, 3.6, 0.5]))
    assert np.linalg.norm(whereabouts(frames[:3]) - SOFA, axis=1).max() < 0.15
    (alone,) = imagine(puck.picture(START), goal, np.float32([8]))
    np.testing.assert_allclose(alone.astype(int), frames[0], atol=1)


def test_a_preview_lasts_about_as_long_as_the_way(agent):
    plan = agent.model.preview(puck.picture(FRIDGE + 0.1), puck.picture(SOFA))
    assert 10 < plan.durations.sum() < 30
    last = np.stack(agent.model.planner.illustrate(plan))[-1:]
    assert np.linalg.norm(whereabouts(last) - SOFA) < 0.3


def test_only_a_training_instruction_gains_a_picture(folder):
    examples = examples_of(folder / 'model')
    ending = examples.illustrated(Goal(text=TO_SOFA)).images['front']
    np.testing.assert_array_equal(
        ending, puck.Dataset.open(folder / 'data')[1].images['front'][-1]
    )
    assert not examples.illustrated(Goal(text='to the couch')).images


def test_too_few_demonstrations_are_refused(folder):
    with pytest.raises(DatasetError, match='gives 2 demonstrations'):
        train_ptflow(folder / 'data', folder / 'few', preset='tiny', most=1)


def imagine(folder, tmp_path, *options):
    write_picture(tmp_path / 'a.png', puck.picture(START).repeat(2, 0).repeat(3, 1))
    files = ['--start', tmp_path / 'a.png', '--out', tmp_path / 'a.mp4']
    return main([str(each) for each in ['imagine', folder / 'model', *files, *options]])


@pytest.mark.parametrize(('fps', 'seconds'), [(7.5, 2), (120, 0.25)])
def test_imagine_writes_any_rate_and_length(folder, tmp_path, fps, seconds):
    assert imagine(folder, tmp_path, '--text', TO_SOFA, '--fps', fps, '--seconds', seconds) == 0
    with av.open(str(tmp_path / 'a.mp4')) as video:
        stream = video.streams.video[0]
        assert (stream.average_rate, stream.frames) == (fps, fps * seconds)
        assert (stream.codec_context.width, stream.codec_context.height) == (72, 48)


@pytest.mark.parametrize(
    ('options', 'cause'),
    [
        ([], '--goal, --text or both'),
        (['--text', TO_SOFA, '--fps', 'nan'], 'frame rate is nan'),
        (['--text', TO_SOFA, '--seconds', 1e9], 'up to 120'),
        (['--text', TO_SOFA, '--out', 'a.gif'], 'ending in .mp4'),
    ],
)
def test_imagine_names_a_mistake(folder, tmp_path, capfd, options, cause):
    assert imagine(folder, tmp_path, *options) == 1
    assert cause in capfd.readouterr().err
    assert not (tmp_path / 'a.mp4').exists()


def test_check_says_that_it_is_for_the_other_method(folder, capfd):
    assert main(['check', str(folder / 'model'), '--data', str(folder / 'data')]) == 1
    assert '`train vqwm`' in capfd.readouterr().err


@pytest.mark.skipif(not torch.cuda.is_available(), reason='needs a CUDA device')
def test_cuda_trains_a_model_that_acts_as_it_does_on_the_cpu(folder, tmp_path):
    train_ptflow(folder / 'data', tmp_path / 'model', preset='tiny', device='cuda')
    agents = (Agent.load(tmp_path / 'model', device) for device in ('cpu', 'cuda'))
    on_cpu, on_cuda = (drive(agent, Goal(text=TO_SOFA)) for agent in agents)
    np.testing.assert_allclose(on_cuda, on_cpu, atol=0.01)
    assert np.linalg.norm(on_cuda - SOFA) < 0.12
