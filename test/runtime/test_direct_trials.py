"""The real simulator judges agents that misbehave in known ways."""

from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import av
import numpy as np
import pytest

from latent_wm_ros.core import MismatchError, Status, UnfamiliarGoalError
from latent_wm_ros.runtime import Agent
from latent_wm_ros.runtime.evaluate import DirectTrials
from latent_wm_ros.runtime.tasks import task
from latent_wm_ros.runtime.video import SECONDS_HELD, SPEED
from latent_wm_ros.sim import HanoiSimulation

SEED = 500_000
BUDGET = 4


class Pretender:
    """Sends one action, and claims to have arrived after some number of them."""

    error = None
    guidance = SimpleNamespace(progress=0.5)

    def __init__(self):
        with closing(HanoiSimulation()) as simulation:
            self.model = SimpleNamespace(embodiment=simulation.embodiment)
        self.action = np.zeros(len(self.model.embodiment.actions.channels), np.float32)
        self.steps_to_go = np.inf
        self.refusal = None

    def reset(self):
        self.status = Status.IDLE

    def set_goal(self, image):
        if self.refusal:
            raise self.refusal

    def act(self, observation):
        self.status = Status.RUNNING if self.steps_to_go else Status.REACHED
        self.steps_to_go -= 1
        return self.action


@pytest.fixture
def agent(monkeypatch):
    pretender = Pretender()
    monkeypatch.setattr(Agent, 'load', lambda *_: pretender)
    monkeypatch.setattr(HanoiSimulation, 'budget', BUDGET)
    return pretender


def run(**options):
    with DirectTrials('hanoi', task('hanoi')) as trials:
        return trials.run(SEED, 'tower', **options)


@pytest.mark.parametrize('steps', [0, BUDGET])
def test_a_false_claim_is_caught_up_to_the_last_frame(agent, steps):
    agent.steps_to_go = steps
    outcome = run()
    assert (outcome.success, outcome.false_reached, outcome.frames) == (False, True, steps)


def test_an_agent_that_never_stops_is_watched_and_filmed_until_the_budget(agent, tmp_path):
    watched = []
    outcome = run(watch=watched.append, video=tmp_path / 'run.mp4')
    assert (outcome.status, outcome.frames) == (Status.RUNNING, BUDGET)
    assert watched == [0.5] * BUDGET
    with av.open(str(tmp_path / 'run.mp4')) as video:
        assert video.streams.video[0].frames == 1 + BUDGET + SECONDS_HELD * SPEED * 5


def test_a_refused_goal_is_a_failure_with_its_reason_and_its_video(agent, tmp_path):
    agent.refusal = UnfamiliarGoalError('Never seen.')
    outcome = run(video=tmp_path / 'run.mp4')
    assert (outcome.status, outcome.frames, outcome.reason) == (Status.FAILED, 0, 'Never seen.')
    assert (tmp_path / 'run.mp4').exists()


def test_a_command_that_the_guard_refuses_fails_only_its_episode(agent):
    agent.action[0] = np.nan
    outcome = run()
    assert (outcome.status, outcome.frames) == (Status.FAILED, 0)
    assert outcome.error


def test_a_model_for_another_robot_is_refused(agent):
    agent.model.embodiment = replace(agent.model.embodiment, arm='panda')
    with pytest.raises(MismatchError, match="arm 'panda', but the task hanoi has 'widowx_ai'"):
        run()
