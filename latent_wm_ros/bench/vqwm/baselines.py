"""Policies to measure the agent against. Those that learn use the agent's own networks."""

import io
from collections.abc import Mapping
from contextlib import redirect_stdout
from dataclasses import replace
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor

from latent_wm_ros.core import Floats, Guidance, Latent, Observation, Planner, Status
from latent_wm_ros.methods.vqwm.predictor import LatentPredictor
from latent_wm_ros.nn.training import autocast
from latent_wm_ros.runtime import Agent, Model
from latent_wm_ros.runtime.swm import AgentPolicy
from latent_wm_ros.sim.swm.install import swm

_BLOCKS = _BLOCK = 5  # stable-worldmodel's settings for Cube: all 25 steps of a plan are run.


class Blind:
    """Does nothing, or with `spread` draws each action uniformly."""

    def __init__(self, spread: float, seed: int) -> None:
        self._spread, self._rng = spread, np.random.default_rng(seed)

    def set_env(self, env: Any) -> None:
        """Learn the actions' shape."""
        self._shape = env.action_space.shape

    def get_action(self, info: Mapping[str, Any]) -> Floats:
        """Actions [envs, A]."""
        return self._rng.uniform(-self._spread, self._spread, self._shape).astype(np.float32)


def controller_alone(model: Model) -> AgentPolicy:
    """The goal is the controller's only subgoal."""
    return AgentPolicy(Agent(replace(model, planner=cast(Planner, _NoPlanner()))))


class _NoPlanner:
    def reset(self) -> None:
        pass

    def set_goal(self, goal: Latent) -> None:
        self._guidance = Guidance(Status.RUNNING, goal[None])

    def step(self, latent: Latent) -> Guidance:
        return self._guidance


class CrossEntropy:
    """stable-worldmodel's CEM, with its defaults, over a model's encoder and predictor."""

    def __init__(self, model: Model, seed: int) -> None:
        self._model, cost = model, _Cost(cast(LatentPredictor, model.predictor))
        config = swm().PlanConfig(_BLOCKS, _BLOCKS, action_block=_BLOCK)
        self._policy = swm().policy.WorldModelPolicy(
            swm().solver.CEMSolver(cost, seed=seed), config
        )

    def set_env(self, env: Any) -> None:
        """Begin a trial, in one environment."""
        self._model.encoder.reset()
        self._policy.set_env(env)
        self._goal: Latent | None = None

    def get_action(self, info: Mapping[str, Any]) -> Floats:
        """Actions [1, A]."""
        model = self._model
        if self._goal is None:
            self._goal = model.encoder.encode_goal(model.as_goal(info['goal'][0, -1]))
        images = model.as_goal(info['pixels'][0, -1]).images
        latent = model.encoder.encode(Observation(images, info['proprio'][0, -1]))
        with redirect_stdout(io.StringIO()):  # It prints its time.
            action = self._policy.get_action({'latent': latent, 'aim': self._goal})
        return np.asarray(action.clip(-1, 1))


class _Cost:
    def __init__(self, predictor: LatentPredictor) -> None:
        self._predictor = predictor

    def get_cost(self, info: Mapping[str, Tensor], candidates: Tensor) -> Tensor:
        """[1, samples]: how far from the goal each sequence of actions ends."""
        z, steps = info['latent'], candidates.unflatten(-1, (_BLOCK, -1)).flatten(2, 3)
        with autocast(z.device):
            for action in steps.clamp(-1, 1).unbind(2):
                z = self._predictor.forward(z, action)
        return torch.square(z - info['aim']).nansum(-1)
