"""Planning by a clock, over a made world: a point on a plane, which moves a unit in a beat."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from latent_wm_ros.core import (
    DatasetError,
    NoProgressError,
    UnfamiliarGoalError,
    UnreachableGoalError,
)
from latent_wm_ros.encoders.keypoint_encoder import PICTURED
from latent_wm_ros.methods.vqwm.clocked.clock import Clock, Passage
from latent_wm_ros.methods.vqwm.clocked.config import HORIZON, Config
from latent_wm_ros.methods.vqwm.clocked.footprints import Footprints
from latent_wm_ros.methods.vqwm.clocked.navigator import Navigator
from latent_wm_ros.methods.vqwm.clocked.roadmap import Roadmap, price, survey
from latent_wm_ros.nn.timeline import Timeline


class Ruler:
    device = torch.device('cpu')

    def time(self, starts, goals):
        beats = (starts - goals)[..., :2].norm(dim=-1)
        return Passage(beats.clamp(max=HORIZON), torch.where(beats <= HORIZON, 1.0, 1e-6))


def latent(x, y=0):
    return np.float32([[x, y, *[0] * (PICTURED - 2)]])


def navigator(*roads, beat=1):
    """Each road is a one-way list of places."""
    places = sorted({place for road in roads for place in road})
    edges = [(places.index(r[i]), places.index(b)) for r in roads for i, b in enumerate(r[1:])]
    codes, edges = np.concatenate([latent(*place) for place in places]), np.int32(edges)
    costs = np.linalg.norm(codes[edges[:, 0]] - codes[edges[:, 1]], axis=1)
    lens = np.eye(PICTURED, dtype=np.float32)
    roadmap = Roadmap(codes, np.arange(len(codes)), edges, costs, lens, 5.0, 1.0)
    return Navigator(roadmap, Ruler(), places, PICTURED, beat)


STRAIGHT = [(x, 0) for x in range(0, 41, 4)]
ROUNDABOUT = [(8, 0), (10, 5), *((x, 10) for x in range(12, 33, 4)), (34, 5), (36, 0)]


def drive(planner, goal, start=(0, 0), open_to=lambda x, y: True):
    z, said = latent(*start), []
    planner.set_goal(latent(*goal))
    for _ in range(600):
        said.append(planner.step(z))
        if said[-1].status != 'running':
            break
        way = said[-1].subgoals[0] - z
        moved = z + way / max(np.linalg.norm(way), 1)
        z = moved if open_to(*moved[0, :2]) else latent(z[0, 0], moved[0, 1])
    return said, z[0, :2]


def test_a_goal_within_reach_is_the_only_subgoal():
    said, end = drive(navigator(STRAIGHT), (9, 2))
    assert all((guidance.subgoals == latent(9, 2)).all() for guidance in said[:-1])
    assert (said[-1].status, end.tolist()) == ('reached', [9, 2])


@given(st.floats(0, 8), st.floats(25, 40), st.floats(-2, 2))
def test_a_far_goal_is_reached_through_subgoals_within_reach(start, x, y):
    said, end = drive(navigator(STRAIGHT), (x, y), (start, 0))
    assert said[-1].status == 'reached'
    np.testing.assert_allclose(end, [x, y], atol=1e-4)
    assert said[0].plan.durations.max() <= HORIZON
    assert len(said) < x - start + 8


def test_it_decides_once_a_beat_and_counts_frames():
    planner = navigator(STRAIGHT, beat=4)
    planner.set_goal(latent(40))
    said = [planner.step(latent(x)) for x in range(0, 10, 2)]
    assert [guidance.subgoals[0, 0, 0] for guidance in said] == [8, 8, 8, 8, 16]
    assert [guidance.plan is not None for guidance in said] == [True, False, False, False, False]
    assert said[0].frames_left == 4 * (40 + 1)


def test_a_false_short_cut_is_given_up():
    said, _ = drive(
        navigator(STRAIGHT, ROUNDABOUT), (40, 0), open_to=lambda x, y: y > 5 or not 20.5 < x < 22
    )
    assert said[-1].status == 'reached'


def test_a_stuck_arm_gives_up():
    said, _ = drive(navigator(STRAIGHT), (40, 0), open_to=lambda x, y: False)
    assert isinstance(said[-1].error, NoProgressError)


def test_a_goal_with_no_road_is_refused_before_any_motion():
    (only,), _ = drive(navigator(STRAIGHT), (0, 0), start=(40, 0))
    assert isinstance(only.error, UnreachableGoalError)


def test_an_unfamiliar_goal_ends_the_one_before():
    planner = navigator(STRAIGHT)
    planner.set_goal(latent(40))
    with pytest.raises(UnfamiliarGoalError):
        planner.set_goal(latent(0, 30))
    assert planner.step(latent(0)).status == 'idle'


def test_a_goal_already_met_moves_nothing():
    (only,), _ = drive(navigator(STRAIGHT), (5, 1), start=(5, 1))
    assert only.status == 'reached'
    assert not len(navigator(STRAIGHT).plan(latent(5), latent(5)).codes)


def test_a_preview_ends_with_the_code_nearest_to_the_goal():
    planner = navigator(STRAIGHT)
    plan = planner.plan(latent(0), latent(23, 1))
    assert planner.illustrate(plan)[-1] == (24, 0)
    assert (plan.subgoals[-1] == latent(23, 1)).all()


def test_a_frame_that_looks_like_another_scene_joins_nothing():
    torch.manual_seed(0)
    takes = np.stack([[latent(x, y)[0] for x in range(30)] for y in 3 * [0] + 3 * [100]])
    takes[0, 15, 1] = 100
    timeline = Timeline.of(torch.full((6,), 30))
    play = Footprints(torch.tensor(takes).flatten(0, 1), torch.zeros(180, 1), timeline, beat=1)
    roadmap = survey(play, Ruler(), Config())
    scenes = roadmap.codes[roadmap.edges, 1]
    assert set(scenes[:, 0]) == {0, 100}
    assert (scenes[:, 0] == scenes[:, 1]).all()


def test_a_code_that_joins_what_only_looks_alike_is_dear():
    class Fooled(Ruler):
        """It takes the place at x = 50 to be near every other."""

        def time(self, starts, goals):
            fooled = (starts[..., :1] == 50) | (goals[..., :1] == 50)
            return super().time(starts * ~fooled, goals * ~fooled)

    codes = torch.tensor(np.concatenate([latent(x) for x in (0, 3, 6, 50, 100)]))
    costs = price(codes, torch.tensor([[0, 1], [0, 3], [1, 2], [3, 4]]), Fooled())
    assert (costs > 100).tolist() == [False, True, False, False]


def test_play_that_never_comes_near_itself_is_refused():
    clock = Clock(8)
    clock.layers[-1].bias.data[-1] = 50
    play = Footprints(
        torch.randn(60, PICTURED), torch.zeros(60, 1), Timeline.of(torch.tensor([60])), 1
    )
    with pytest.raises(DatasetError, match='too seldom'):
        survey(play, clock, Config())
