from contextlib import closing

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from latent_wm_ros.core import CommandRefusedError, LatentWMError
from latent_wm_ros.sim.hanoi import HanoiSimulation, play, play_one_move, rules, scene
from latent_wm_ros.sim.hanoi.referee import OFF

TOWER = {'start': [0, 0, 0, 0], 'goal': [2, 2, 2, 2]}


@pytest.fixture
def env():
    with gymnasium.make('latent_wm_ros.sim:Hanoi-v0') as made:
        yield made


@pytest.fixture
def simulation():
    with closing(HanoiSimulation()) as made:
        yield made


def go(env, observation, position, grip):
    for _ in range(12):
        step = np.clip((position - observation['state'][:3]) / 0.025, -1, 1)
        observation, reward, done, _, info = env.step(np.float32([*step, grip]))
    return observation, reward, done, info


def carry(env, observation, source, height, target):
    """Take whatever lies at a height on one peg, and let go of it on another."""
    a, b = ([0.3, 0.11 * (peg - 1)] for peg in (source, target))
    way = [(a, 0.11, 1), (a, height, 1), (a, height, -1), (a, 0.11, -1), (b, 0.11, -1)]
    for xy, z, grip in [*way, (b, 0.05, -1), (b, 0.05, 1), (b, 0.11, 1)]:
        observation, *result = go(env, observation, np.array([*xy, z]), grip)
    return result


def test_it_is_a_gymnasium_environment(env):
    check_env(env.unwrapped, skip_render_check=True)
    observation, info = env.reset(seed=1, options=TOWER)
    assert info['pegs'] == TOWER['start']
    assert info['goal_image'].shape == observation['image'].shape == (96, 128, 3)


def test_a_grasped_disk_is_carried_to_the_goal(env):
    observation, _ = env.reset(seed=1, options={'start': [0, 1, 1, 1], 'goal': [2, 1, 1, 1]})
    reward, done, info = carry(env, observation, 0, 0.017, 2)
    assert (reward, done, info['pegs']) == (1, True, [2, 1, 1, 1])


def test_a_larger_disk_on_a_smaller_ends_the_episode(env):
    observation, _ = env.reset(seed=1, options={'start': [2, 0, 1, 1], 'goal': [2, 2, 1, 1]})
    reward, done, info = carry(env, observation, 0, 0.017, 2)
    assert (reward, done, info['verdict'].broken) == (0, True, True)


def test_without_friction_nothing_is_carried(monkeypatch):
    build = scene.build

    def slippery(*arguments, **options):
        model = build(*arguments, **options)
        for pad in map(model.geom, ('left_pad', 'right_pad')):
            pad.condim, pad.priority = 1, 2
        return model

    monkeypatch.setattr(scene, 'build', slippery)
    with gymnasium.make('latent_wm_ros.sim:Hanoi-v0') as env:
        observation, _ = env.reset(seed=1, options={'start': [0, 1, 1, 1]})
        assert carry(env, observation, 0, 0.017, 2)[2]['pegs'][0] != 2


def test_a_nan_never_reaches_the_arm(env):
    env.reset(seed=1)
    before = env.unwrapped.simulation.world.joints
    with pytest.raises(CommandRefusedError):
        env.step(np.float32([0, np.nan, 0, 0]))
    assert env.unwrapped.simulation.world.joints == before


@pytest.mark.parametrize('options', [{'start': [0, 1, 3, 0]}, {'goal': [0]}, {'protocol': 'towr'}])
def test_bad_options_are_named(env, options):
    with pytest.raises(LatentWMError, match=r'no board|no protocol'):
        env.reset(seed=1, options=options)


def test_play_makes_three_legal_moves_and_retries_its_misses(simulation):
    misses = 0
    for seed in range(8):
        episode = play(simulation, seed)
        assert (simulation.judge().moves, simulation.judge().broken) == (3, False)
        assert OFF in episode.truth['pegs']
        misses += episode.state[3:, -1].min() < 0.02  # Narrower than any disk.
    assert misses


def test_a_seed_gives_the_same_play_whatever_came_before(simulation):
    first = play(simulation, 3)
    play(simulation, 4)
    np.testing.assert_equal(vars(play(simulation, 3)), vars(first))


def test_each_action_leads_to_the_next_frame(simulation):
    episode = play(simulation, 0)
    errors = np.diff(episode.state[:, :3], axis=0) - 0.025 * episode.actions[:, :3]
    assert np.quantile(np.abs(errors), 0.95) < 0.002


def test_the_bystander_makes_one_legal_move(env):
    for seed in range(4):
        _, info = env.reset(seed=seed, options={'protocol': 'disturbed', 'goal': [1, 0, 0, 0]})
        env.unwrapped.simulation._due = (0, 3)
        boards = [tuple(env.step(np.float32([0, 0, 0, 1]))[4]['pegs']) for _ in range(20)]
        start = tuple(info['pegs'])
        assert boards[0] == start
        assert set(boards) == {start, boards[-1]}
        assert rules.distance(start, boards[-1]) == 1


def test_a_single_move_is_demonstrated_and_asked_for(simulation):
    play_one_move(simulation, seed=0)
    assert simulation.judge().moves == 1
    simulation.reset(500_000, 'move')
    assert simulation.judge().fewest_moves == 1
