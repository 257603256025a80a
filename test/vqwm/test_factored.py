"""Things, moves and plans, in a made world: a lock, a door, and a block that is carried about.

The door moves only while the lock is off. The block goes out of sight only through the open door.
It looks the same while it is carried, but for the hand.
"""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from latent_wm_ros.core import NoProgressError, UnreachableGoalError
from latent_wm_ros.methods.vqwm.factored.chronicle import Chronicle
from latent_wm_ros.methods.vqwm.factored.clock import Passage
from latent_wm_ros.methods.vqwm.factored.config import PRESETS
from latent_wm_ros.methods.vqwm.factored.controller import ModeController
from latent_wm_ros.methods.vqwm.factored.footprints import Footprints
from latent_wm_ros.methods.vqwm.factored.navigator import Navigator
from latent_wm_ros.methods.vqwm.factored.rehearser import Rehearser
from latent_wm_ros.methods.vqwm.factored.roadmap import Roadmap, survey
from latent_wm_ros.methods.vqwm.factored.search import Search
from latent_wm_ros.methods.vqwm.factored.things import find_things
from latent_wm_ros.methods.vqwm.predictor import LatentPredictor
from latent_wm_ros.nn.timeline import Timeline

SPOTS, HIDDEN = np.array([[3, 3], [-3, -3], [3, -3.5], [-3.5, 3], [0, 0]]), 4
SCENE = 5
states = st.tuples(st.integers(0, 1), st.integers(0, 1), st.integers(0, 3))


def latent(lock, door, spot, carrying=0, offset=0.0):
    block = SPOTS[spot] + offset
    return np.float32([[2 * lock, 2 * door, -2 * door, *block, carrying]])


def following(lock, door, spot):
    spots = [s for s in range(4 + door) if spot not in (s, HIDDEN)]
    doors = [(lock, 1 - door, spot)] * (1 - lock)
    return [(1 - lock, door, spot), *doors, *((lock, door, s) for s in spots)]


def take(rng):
    """It never works the door with the block at its first spot."""
    state, frames = (*rng.integers(2, size=2), rng.integers(4)), []
    for _ in range(6):
        frames += 9 * [latent(*state)]
        options = [s for s in following(*state) if s[1] == state[1] or state[2]]
        after = options[rng.integers(len(options))]
        frames += 3 * [latent(*state[:2], HIDDEN, carrying=1)] * int(after[2] != state[2])
        state = after
    return np.concatenate(frames)


def charted(latents, lengths, scene=SCENE, pictured=SCENE + 1):
    torch.manual_seed(0)
    latents = torch.tensor(latents) + 0.02 * torch.randn(latents.shape)
    timeline = Timeline.of(torch.tensor(lengths))
    play = Footprints(latents, latents[:, :1], timeline, 1, scene, pictured)
    things = find_things(play, PRESETS['tiny'])
    return things, survey(Chronicle(play, things), PRESETS['tiny'])


@pytest.fixture(scope='module')
def chart():
    rng = np.random.default_rng(0)
    takes = [take(rng) for _ in range(400)]
    return charted(np.concatenate(takes), list(map(len, takes)))


class Clock:
    """It sees a goal within reach only from so near."""

    def __init__(self, reach):
        self.reach = reach

    def time(self, z, goal):
        gap = float(np.linalg.norm(np.nan_to_num(z - goal)))
        return Passage(gap, float(gap <= self.reach))


def navigator(chart, reach=0.5):
    return Navigator(*chart, Clock(reach), chart[1].codes, SCENE + 1, beat=1)


def drive(planner, start, goal, allowed=lambda state: True):
    """The world takes whichever legal step is nearest to the subgoal."""
    state, said, visited = start, [], [start]
    planner.set_goal(latent(*goal))
    while not said or said[-1].status == 'running':
        said.append(planner.step(latent(*state)))
        if said[-1].subgoals is not None:
            options = [state, *filter(allowed, following(*state))]
            state = min(options, key=lambda s: np.nansum((latent(*s) - said[-1].subgoals) ** 2))
            visited += [state] * (state != visited[-1])
    return said, visited


def test_numbers_that_change_together_are_one_thing(chart):
    things, roadmap = chart
    assert things.members.tolist() == [[1, 0, 0, 0, 0], [0, 1, 1, 0, 0], [0, 0, 0, 1, 1]]
    assert len(roadmap.codes) == 2 * 2 * 5


def test_a_carried_thing_is_not_taken_for_one_put_away(chart):
    z = torch.tensor(np.concatenate([latent(0, 1, HIDDEN, carrying) for carrying in (0, 1)]))
    assert chart[0].read(z)[1].tolist() == [[True, True, True], [True, True, False]]


def test_it_unlocks_opens_puts_away_shuts_and_locks(chart):
    said, visited = drive(navigator(chart), (1, 0, 2), (1, 0, HIDDEN))
    assert visited == [(1, 0, 2), (0, 0, 2), (0, 1, 2), (0, 1, 4), (0, 0, 4), (1, 0, 4)]
    assert said[-1].status == 'reached'
    assert [guidance.plan is not None for guidance in said[:5]] == [True] + 4 * [False]
    assert len(said[0].plan.codes) == 5


@settings(max_examples=25)
@given(start=states, goal=states)
def test_any_goal_is_reached(chart, start, goal):
    said, visited = drive(navigator(chart), start, goal)
    assert (said[-1].status, visited[-1]) == ('reached', goal)


def test_a_subgoal_leaves_the_arm_open_and_other_things_exactly_where_they_are(chart):
    start, goal = latent(1, 0, 1, offset=0.3), latent(0, 0, 2, offset=-0.2)
    first, last = navigator(chart).plan(start, goal).subgoals[:, 0]
    assert np.isnan([first[SCENE], last[SCENE]]).all()
    np.testing.assert_array_equal(last[:SCENE], goal[0, :SCENE])
    assert ((first == start[0]) | (first == goal[0]))[:SCENE].all()


def test_a_goal_within_reach_is_the_only_subgoal(chart):
    plan = navigator(chart, reach=9).plan(latent(0, 0, 1), latent(1, 1, 1))
    np.testing.assert_array_equal(plan.subgoals, [latent(1, 1, 1)])


def test_the_arm_is_left_open_once_things_are_overdue(chart):
    planner = navigator(chart, reach=9)
    planner.set_goal(latent(0, 1, 1))
    arms = [planner.step(latent(0, 0, 1)).subgoals[0, 0, SCENE] for _ in range(12)]
    assert np.isnan(arms).tolist() == 11 * [False] + [True]


def test_a_stuck_arm_gives_up(chart):
    said, _ = drive(navigator(chart), (0, 0, 1), (0, 1, 1), allowed=lambda state: False)
    assert isinstance(said[-1].error, NoProgressError)


def test_a_move_that_keeps_failing_gives_way_to_a_longer_route():
    edges, made = np.int32([[0, 1], [0, 2], [1, 3], [3, 2]]), np.arange(4)
    codes = made[:, None]
    search = Search(Roadmap(codes, made, codes, made, edges, made, np.ones(4), 1.0), codes[2])
    assert search.route(codes[0]) == [1]
    for _ in range(3):
        search.avoid(1)
    assert search.route(codes[0], habit=1) == [0, 2, 3]


def test_what_play_never_undoes_is_refused_before_any_motion(chart):
    (only,), _ = drive(navigator(chart), (0, 1, HIDDEN), (0, 1, 1))
    assert isinstance(only.error, UnreachableGoalError)


def test_a_goal_of_the_scene_alone_is_reached_though_its_picture_is_a_little_off():
    takes = [take(np.random.default_rng(seed)) for seed in range(100)]
    planner = navigator(charted(np.concatenate(takes), list(map(len, takes)), pictured=SCENE))
    for spot, status in ((1, 'reached'), (2, 'running')):
        planner.set_goal(latent(0, 0, 1, carrying=np.nan, offset=0.5))
        assert [planner.step(latent(0, 0, spot)) for _ in range(8)][-1].status == status


def test_a_goal_already_met_moves_nothing(chart):
    (only,), _ = drive(navigator(chart), (0, 1, 1), (0, 1, 1))
    assert only.status == 'reached'
    assert not len(navigator(chart).plan(latent(0, 1, 1), latent(0, 1, 1)).codes)


@pytest.mark.parametrize('scene', [0, SCENE])
def test_where_nothing_rests_every_goal_is_gone_to_straight(scene):
    noise = np.random.default_rng(0).normal(0, 3, (500, SCENE + 1)).astype(np.float32)
    planner = navigator(charted(noise, [500], scene))
    np.testing.assert_array_equal(planner.plan(noise[:1], noise[1:2]).subgoals, [noise[1:2]])


def actions(controller, latents, goal):
    goal = np.float32([[goal]])
    return np.concatenate([controller.act(np.float32([z]), goal) for z in latents])


def idle_controller():
    controller = ModeController(latent=2, pictured=2, actions=2, width=8, beat=2)
    torch.nn.init.zeros_(controller.mixture.layers[-1].weight)
    torch.nn.init.zeros_(controller.mixture.layers[-1].bias)
    return controller


def test_only_an_arm_that_is_stuck_short_of_its_goal_tries_something_else():
    still, moving = np.zeros((14, 2)), np.arange(28).reshape(14, 2)
    tried = actions(idle_controller(), still, [5, 5]).any(1)
    assert np.flatnonzero(tried).tolist() == [8, 9]
    assert not actions(idle_controller(), still, [0, 0]).any()
    assert not actions(idle_controller(), moving, [50, 50]).any()


def test_rehearsal_finds_a_way_that_the_controller_does_not_know():
    predictor = LatentPredictor(latent=2, actions=2, width=8)
    predictor.forward = lambda z, action: z + action
    rehearser, z = Rehearser(idle_controller(), predictor, beat=2), np.zeros(2)
    for _ in range(25):
        z = z + actions(rehearser, [z], [3, -2])[0]
    np.testing.assert_allclose(z, [3, -2], atol=0.4)
