"""The planner, over a made atlas: an arm on a plane, whose scene changes at the far end."""

from collections import Counter

import numpy as np
import pytest
import torch

from latent_wm_ros.bench.vqwm.ablation import ProximityTracker
from latent_wm_ros.core import NoProgressError, UnfamiliarGoalError, UnreachableGoalError
from latent_wm_ros.encoders.scene import MARGIN, SCENE_DIMS
from latent_wm_ros.methods.vqwm.atlas import Atlas
from latent_wm_ros.methods.vqwm.passage import FirstPassage
from latent_wm_ros.methods.vqwm.planner import GraphPlanner
from latent_wm_ros.methods.vqwm.router import Router


def latent(scene, x=np.nan, y=np.nan):
    return np.float32([[*(MARGIN * np.eye(SCENE_DIMS)[scene]), x, y]])


def controller(z, goal):
    return (goal - z)[:, -2:].clamp(-1, 1)


def predictor(z, action):
    moved = torch.cat([z[:, :-2], z[:, -2:] + action], dim=1)
    moved[moved[:, -2] > 7.5, :-2] = torch.tensor(latent(1)[0, :-2])
    return moved


CODES = [(0, 0, 0), (0, 2, 0), (0, 4, 0), (0, 6, 0), (1, 8, 0), (1, 10, 0)]
CODES += [(0, 2, 3), (0, 4, 3), (0, 6, 3), (2, 0, 0)]
EDGES = [(0, 1), (1, 2), (2, 3), (3, 4), (4, 5), (1, 6), (6, 7), (7, 8), (8, 3)]


@pytest.fixture
def planner():
    codes = np.concatenate([latent(*code) for code in CODES])
    passage = FirstPassage(controller, predictor, 0.5, horizon=4)
    durations = passage(*torch.tensor(codes[EDGES]).unbind(1)).long().numpy()
    ease = np.float32([1, 1, 1, 1, 0, 1, 1, 1, 1, 1])
    doubted = np.zeros(len(EDGES), bool)
    atlas = Atlas(codes, np.arange(10), ease, np.array(EDGES), durations, doubted, 0.5, 4, 1.0)
    return GraphPlanner(Router(atlas, passage, torch.device('cpu')), list('abcdefghij'))


def drive(planner, world=predictor, start=(0, 0, 0), goal=1):
    """The guidance at each frame until the planner stops, and the last latent."""
    z, said = torch.tensor(latent(*start)), []
    planner.set_goal(latent(goal))
    for _ in range(300):
        said.append(planner.step(z.numpy()))
        if said[-1].status != 'running':
            break
        z = world(z, controller(z, torch.tensor(said[-1].subgoals[0])))
    return said, z[0, -2:].tolist()


def plans(said):
    return [guidance.plan.codes.tolist() for guidance in said if guidance.plan]


def test_each_subgoal_gets_its_time_and_the_arm_ends_at_ease(planner):
    said, end = drive(planner)
    assert plans(said) == [[0, 1, 2, 3, 4, 5]]
    assert Counter(g.subgoals[0, 0, -2] for g in said[:-1]) == {2: 2, 4: 2, 6: 2, 8: 2, 10: 2}
    assert [g.frames_left for g in said] == list(range(10, -1, -1))
    assert (said[-1].status, end) == ('reached', [10, 0])
    assert planner.step(latent(0, 0, 0)).status == 'reached'


def test_a_slow_arm_needs_no_new_plan(planner):
    said, _ = drive(planner, lambda z, action: predictor(z, 0.9 * action))
    assert (len(plans(said)), said[-1].status) == (1, 'reached')


def test_switching_on_proximity_waits_for_each_code(planner):
    def visits(said):
        return Counter(g.subgoals[0, 0, -2] for g in said[:-1])[2]

    def slow(z, action):
        return predictor(z, 0.6 * action)

    timed, _ = drive(planner, slow)
    planner.tracking = ProximityTracker
    waiting, _ = drive(planner, slow)
    assert (visits(timed), visits(waiting), waiting[-1].status) == (2, 3, 'reached')


def test_a_step_that_fails_is_avoided(planner):
    def walled(z, action):
        moved = predictor(z, action)
        return z if 2.5 < moved[0, -2] < 5.5 and moved[0, -1] < 0.5 else moved

    said, _ = drive(planner, walled)
    assert plans(said)[-1] == [1, 6, 7, 8, 3, 4, 5]
    assert said[-1].status == 'reached'


def test_a_changed_scene_is_noticed_at_once(planner):
    planner.set_goal(latent(1))
    planner.step(latent(0, 0, 0))
    assert isinstance(planner.step(latent(2, 1, 0)).error, UnreachableGoalError)


def test_a_stuck_arm_gives_up(planner):
    said, _ = drive(planner, lambda z, action: z)
    assert isinstance(said[-1].error, NoProgressError)


def test_a_jammed_arm_backs_off_and_tries_again(planner):
    visits = []

    def jamming(z, action):
        """The way past 6 opens only once the arm has been there, and gone back."""
        visits.append(float(z[0, -2]))
        freed = 6 in visits and min(visits[visits.index(6) :]) < 3
        return predictor(z, action) if freed or z[0, -2] + action[0, 0] <= 6 else z

    assert drive(planner, jamming)[0][-1].status == 'reached'


def test_the_right_pose_in_the_wrong_scene_is_not_the_goal(planner):
    said, _ = drive(
        planner, lambda z, action: z + torch.nn.functional.pad(action, (SCENE_DIMS, 0))
    )
    assert said[-1].status == 'failed'


def test_an_unreachable_goal_is_refused_before_any_motion(planner):
    (only,), _ = drive(planner, goal=2)
    assert isinstance(only.error, UnreachableGoalError)
    assert only.subgoals is None


def test_an_unfamiliar_goal_ends_the_one_before(planner):
    planner.set_goal(latent(1))
    with pytest.raises(UnfamiliarGoalError):
        planner.set_goal(latent(3))
    assert planner.step(latent(0, 0, 0)).status == 'idle'


def test_a_goal_already_met_moves_nothing(planner):
    (only,), _ = drive(planner, start=(1, 9, 2))
    assert only.status == 'reached'
    assert not len(planner.plan(latent(1), latent(1)).codes)


def test_a_preview_leaves_the_goal_in_hand_alone(planner):
    planner.set_goal(latent(1))
    planner.step(latent(0, 0, 0))
    assert planner.illustrate(planner.plan(latent(0, 6, 0), latent(1))) == ['d', 'e', 'f']
    assert planner.step(latent(0, 1, 0)).plan is None
