"""The nodes with the built-in PT-Flow model, on LIBERO."""

from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip('rclpy', reason='ROS 2 is not installed')

from latent_wm_ros.core import Goal, MismatchError, Status, UnfamiliarGoalError, Verdict
from latent_wm_ros.ros import topics
from latent_wm_ros.ros.conversion import goal_message, latents_message, was_sent
from latent_wm_ros.ros.messages import Imagine, ReachGoal, Subgoal
from latent_wm_ros.ros.setups import Setup
from latent_wm_ros.ros.trials import RosTrials
from latent_wm_ros.runtime.tasks import task
from scenarios import LIBERO_SEED

pytestmark = pytest.mark.usefixtures('libero')


def test_an_instruction_is_previewed_imagined_and_followed(start_nodes):
    robot = Setup.load('libero').nodes['robot']
    graph = start_nodes(**vars(replace(robot, protocol='fresh', seed=LIBERO_SEED)))
    goal = Goal(text=graph.simulation.world.problem.instruction)
    video = graph.call(Imagine, topics.IMAGINE, Imagine.Request(text=goal.text, seconds=0.5))
    assert [(frame.height, frame.width) for frame in video.frames] == [(112, 112)] * 5
    graph.predictor.trigger_deactivate()  # Here it shares a thread with the others.

    preview = graph.client.preview(goal)
    assert list(preview.plan.codes) == [-1] * len(preview.pictures) != []
    with pytest.raises(UnfamiliarGoalError, match='instruction'):
        graph.client.reach(Goal(text='What is the capital of Australia?'))

    graph.action.send_goal_async(goal_message(ReachGoal.Goal, goal))
    graph.until(lambda: sum(map(was_sent, graph.reports)) >= 5)
    subgoals = graph.controller._read_subgoals(graph.heard['subgoal'][0])
    assert subgoals.shape[1] == 3
    ours = graph.encoder.model.encoder.identity
    for wrong in [
        (subgoals, 'other'),
        (np.vstack([subgoals] * 2), ours),
        (graph.encoder.blank, ours),
    ]:
        with pytest.raises(MismatchError, match='same model'):
            graph.controller._read_subgoals(Subgoal(subgoals=latents_message(*wrong)))


def test_a_trial_shows_the_example_and_ends_when_the_benchmark_counts_a_success(monkeypatch):
    with RosTrials('libero', task('libero-10', 'mujoco-light'), 'cpu') as trials:
        rig, goals, reach = trials._rig, [], trials._client.reach
        monkeypatch.setattr(trials._client, 'reach', lambda *a: goals.append(a[0]) or reach(*a))
        rig.simulation.judge = lambda: Verdict(True, False, 0, 0, trials._examiner.frames >= 4)
        outcomes = [trials.run(seed, 'fresh') for seed in (500_000, 500_010)]
    assert [(o.success, o.frames, o.status) for o in outcomes] == [(True, 4, Status.RUNNING)] * 2
    assert all(goal.text and list(goal.images) == ['agentview'] for goal in goals)
