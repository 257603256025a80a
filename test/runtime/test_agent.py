"""The built-in model, through the interface in the README."""

import gymnasium
import numpy as np
import pytest

from latent_wm_ros.core import LatentWMError, MismatchError, UnfamiliarGoalError
from latent_wm_ros.runtime import Agent
from latent_wm_ros.sim.hanoi import rules
from latent_wm_ros.sim.rendering import mujoco


@pytest.fixture
def env():
    with gymnasium.make('latent_wm_ros.sim:Hanoi-v0') as made:
        yield made


@pytest.fixture
def agent():
    return Agent.load('hanoi')


def run(env, agent, observation, frames):
    for _ in range(frames):
        observation, *_, info = env.step(agent.act(observation))
        if agent.status != 'running':
            break
    return observation, info


def hold(env, agent, observation):
    """How far the tip or the fingers stray in a hundred frames."""
    first = observation['state']
    for _ in range(100):
        observation, *_ = env.step(agent.act(observation))
    return np.abs(observation['state'] - first)[[0, 1, 2, -1]].max()


def test_it_solves_a_disturbed_tower_then_holds_still(env, agent):
    observation, info = env.reset(seed=500_003, options={'protocol': 'disturbed'})
    agent.set_goal(info['goal_image'])
    observation, info = run(env, agent, observation, 850)
    assert agent.status == 'reached'
    assert (info['verdict'].solved, info['verdict'].broken) == (True, False)
    assert hold(env, agent, observation) < 0.002


def test_every_legal_move_has_a_short_plan(env, agent):
    simulation = env.unwrapped.simulation
    pictures = {b: simulation.reset(500_000 + i, goal=b) for i, b in enumerate(rules.BOARDS)}
    for board, picture in pictures.items():
        for move in rules.legal_moves(board):
            plan = agent.model.preview(picture, pictures[rules.after(board, move)])
            assert 10 < plan.durations.sum() < 45, (board, move)


@pytest.mark.parametrize(('knock', 'opening'), [(0.9, 0.01), (-0.4, 0.044)], ids=['high', 'low'])
def test_a_missed_grasp_is_made_again(env, agent, knock, opening):
    observation, info = env.reset(
        seed=500_000, options={'start': [0, 0, 1, 2], 'goal': [2, 0, 1, 2]}
    )
    agent.set_goal(info['goal_image'])
    while (action := agent.act(observation))[3] > 0:
        observation, *_ = env.step(action)
    for action in ([0, 0, knock, 1], [0, 0, 0, -1], [0, 0, 0, -1]):
        observation, *_ = env.step(np.float32(action))
    assert observation['state'][-1] == pytest.approx(opening, abs=0.003)
    assert run(env, agent, observation, 150)[1]['verdict'].solved


def test_a_refused_goal_in_mid_carry_keeps_the_disk(env, agent):
    observation, info = env.reset(seed=500_000, options={'protocol': 'tower'})
    agent.set_goal(info['goal_image'])
    while -1 not in info['pegs']:
        observation, info = run(env, agent, observation, 1)
    with pytest.raises(UnfamiliarGoalError):
        agent.set_goal(np.zeros((480, 640, 3), np.uint8))
    assert agent.status == 'failed'
    assert hold(env, agent, observation) < 0.003
    assert env.unwrapped.simulation.world.gripping


def test_with_no_goal_nothing_moves(env, agent):
    observation, _ = env.reset(seed=500_000)
    assert hold(env, agent, observation) < 1e-4
    assert agent.status == 'idle'


def test_an_illegal_board_or_another_view_is_unfamiliar(env, agent):
    env.reset(seed=500_000, options={'start': [0, 0, 1, 2]})
    world = env.unwrapped.simulation.world
    world._disks[[0, 1], 2] = world._disks[[1, 0], 2]
    mujoco.mj_forward(world._model, world._data)
    for picture in (world.picture(), world.film()):
        with pytest.raises(UnfamiliarGoalError, match='unfamiliar'):
            agent.set_goal(picture)


def test_a_covered_camera_stops_the_arm(env, agent):
    observation, info = env.reset(seed=500_000)
    agent.set_goal(info['goal_image'])
    observation, _ = run(env, agent, observation, 5)
    action = agent.act({**observation, 'image': 0 * observation['image']})
    assert agent.status == 'failed'
    assert not action[:3].any()


def test_a_malformed_observation_is_named(env, agent):
    observation, info = env.reset(seed=500_000)
    agent.set_goal(info['goal_image'])
    for fault in ({'state': np.full(7, np.nan)}, {'state': [0]}, {'image': np.zeros((96, 128))}):
        with pytest.raises(MismatchError, match=r'state of 7|uint8'):
            agent.act(observation | fault)


def test_an_absent_device_is_named():
    with pytest.raises(LatentWMError, match="'cuda:99' is not available"):
        Agent.load('hanoi', device='cuda:99')
