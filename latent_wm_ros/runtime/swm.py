"""An agent as a stable-worldmodel policy, and on trial before that library's evaluator."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from latent_wm_ros.core import (
    ActionSpace,
    Floats,
    GoalError,
    Image,
    MismatchError,
    Status,
    Verdict,
)

from .agent import Agent
from .evaluate import Outcome, Watch
from .tasks import Task


class AgentPolicy:
    """For `World.set_policy`. Of the infos, it reads `pixels`, `goal`, `proprio` and `step_idx`.

    Attributes:
        agents: One for each environment.
        steps: The actions that it has been asked for.
    """

    def __init__(self, *agents: Agent) -> None:
        self.agents = agents

    def set_env(self, env: Any) -> None:
        """Get ready for a pool of environments."""
        if env.num_envs != len(self.agents):
            raise MismatchError(
                f'The world has {env.num_envs} environments, and the policy {len(self.agents)} '
                f'agents. Load an agent for each.'
            )
        self._goals: dict[int, Image] = {}
        self.steps = 0

    def get_action(self, info: Mapping[str, Any]) -> Floats:
        """Actions [envs, A], in the environment's own units."""
        self.steps += 1
        return np.stack([self._act(n, info) for n in range(len(info['pixels']))])

    def _act(self, n: int, info: Mapping[str, Any]) -> Floats:
        agent, goal = self.agents[n], info['goal'][n, -1]
        body = agent.model.embodiment
        is_new = not np.array_equal(goal, self._goals.get(n, ())) or info['step_idx'][n, -1] == 0
        # The evaluator alone ends an episode, so an agent that has stopped is asked again.
        if is_new or agent.status is not Status.RUNNING:
            self._goals[n] = goal.copy()
            agent.reset()
            with suppress(GoalError):
                agent.set_goal(goal)
        state = info['proprio'][n, -1] if 'proprio' in info else np.full(len(body.state), np.nan)
        action, space = agent.act({'image': info['pixels'][n, -1], 'state': state}), body.actions
        assert space
        return np.asarray(space.offset + space.scale * action, np.float32)


class SwmTrials:
    """Trials of a model in one of stable-worldmodel's tasks. A context manager."""

    def __init__(self, model: str, task: Task, device: str = 'auto') -> None:
        self._model, self._task, self._device = model, task, device

    def __enter__(self) -> 'SwmTrials':
        agent = Agent.load(self._model, self._device)
        self._policy, self._arena = AgentPolicy(agent), _arena_for(self._task, agent)
        return self

    def __exit__(self, *exception: object) -> None:
        self._arena.close()

    def run(
        self, seed: int, protocol: str, watch: Watch | None = None, video: Path | None = None
    ) -> Outcome:
        """Play one episode, until the evaluator sees the goal or the budget ends."""
        success = self._arena.trial(self._policy, seed, protocol)
        verdict = Verdict(success, broken=False, moves=0, fewest_moves=0, conclusive=success)
        error = self._policy.agents[0].error
        status = Status.FAILED if error else Status.RUNNING
        return Outcome(seed, status, verdict, self._policy.steps, str(error or ''))


def _arena_for(task: Task, agent: Agent) -> Any:
    """A task's `Arena`, or `MismatchError` if the agent was made for another robot."""
    arena, body = task.simulation(), agent.model.embodiment
    actions = body.actions and ActionSpace.opaque(body.actions.channels)
    replace(body, actions=actions).require(arena.embodiment, 'the model', f'the task {task.name}')
    return arena
