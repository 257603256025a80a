"""Follows a plan on a timer, replans when the world departs from it, and knows when to stop."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from latent_wm_ros.core import GoalError, Guidance, Image, Latent, NoProgressError, Plan, Status
from latent_wm_ros.encoders.scene import SAME_SCENE

from .graph import Edge
from .router import Router, scene_gap

_SLACK = 4  # Frames by which a step may run over.
_PATIENCE = 12  # New plans in a row that come no nearer to the goal.
_IDENTICAL = SAME_SCENE / 3


class GraphPlanner:
    """The `Planner` of VQ-WM. `pictures` shows each code."""

    def __init__(self, router: Router, pictures: Sequence[Image]) -> None:
        self._router, self._pictures = router, pictures
        self.reset()

    def reset(self) -> None:
        self._pursuit: _Pursuit | None = None
        self._guidance = Guidance(Status.IDLE)

    def set_goal(self, goal: Latent) -> None:
        self.reset()
        self._pursuit = _Pursuit(self._router, goal)

    def step(self, latent: Latent) -> Guidance:
        if self._pursuit is not None:
            try:
                self._guidance = self._pursuit.step(latent)
            except GoalError as error:
                self._guidance = Guidance(Status.FAILED, error=error)
            if self._guidance.status is not Status.RUNNING:
                self._pursuit = None
        return self._guidance

    def plan(self, start: Latent, goal: Latent) -> Plan:
        router = self._router
        goals = router.codes_for(goal)
        if scene_gap(start, goal) <= _IDENTICAL:
            return Plan(start[None][:0], goals[:0], goals[:0])
        if np.isnan(start).any():  # A picture alone: begin as if the arm were at ease.
            start = router.atlas.codes[router.codes_for(start)[:1]]
        return router.plan(router.codes.new_tensor(start), goals, {})

    def illustrate(self, plan: Plan) -> list[Image]:
        return [self._pictures[code] for code in plan.codes]


class _Pursuit:
    """One goal. The arm heads for `plan.codes[index]` until the timer runs out."""

    def __init__(self, router: Router, goal: Latent) -> None:
        self._router, self._goal = router, goal
        self._goals = router.codes_for(goal)
        self._plan: Plan | None = None
        self._index = self._timer = 0
        self._failures: Counter[Edge] = Counter()
        self._most_left, self._least_left, self._setbacks = 1, np.inf, 0

    def step(self, latent: Latent) -> Guidance:
        if self._plan is None and scene_gap(latent, self._goal) <= _IDENTICAL:
            return Guidance(Status.REACHED, progress=1.0)
        z, previous = self._router.codes.new_tensor(latent), self._plan
        plan = previous if previous and self._keeps_up(previous, z) else self._replan(z)
        if self._has_arrived(plan, latent):
            return Guidance(Status.REACHED, progress=1.0)
        left = max(self._timer, 1) + int(plan.durations[self._index + 1 :].sum())
        self._most_left = max(self._most_left, left)
        if left < self._least_left:
            self._least_left, self._setbacks = left, 0
        return Guidance(
            Status.RUNNING,
            subgoals=plan.subgoals[self._index : self._index + 1],
            progress=1 - left / self._most_left,
            frames_left=left,
            plan=None if plan is previous else plan,
        )

    def _keeps_up(self, plan: Plan, z: Tensor) -> bool:
        """Run the timer, and tell whether the subgoal can still be reached nearly on time."""
        self._timer -= 1
        if self._timer > 0 or self._index + 1 == len(plan.codes):
            return self._time(plan, z, self._timer + _SLACK) is not None
        # Each step is timed from where the arm really is, so that small delays do not add up.
        self._index += 1
        time = self._time(plan, z, int(plan.durations[self._index]) + _SLACK)
        self._timer = time or 0
        return time is not None

    def _time(self, plan: Plan, z: Tensor, within: int) -> int | None:
        target = self._router.codes[plan.codes[self._index]][None]
        time = self._router.passage(z, target, within)
        return int(time) if torch.isfinite(time) else None

    def _has_arrived(self, plan: Plan, latent: Latent) -> bool:
        return bool(
            self._index + 1 == len(plan.codes)
            and np.linalg.norm(latent - plan.subgoals[-1]) <= self._router.atlas.tolerance
            and scene_gap(latent, self._goal) <= SAME_SCENE
        )

    def _replan(self, z: Tensor) -> Plan:
        if self._plan is not None and self._index > 0:
            source, target = self._plan.codes[self._index - 1 : self._index + 1].tolist()
            self._failures[source, target] += 1
        self._setbacks += 1
        if self._setbacks > _PATIENCE:
            raise NoProgressError(
                f'No progress: {_PATIENCE} plans in a row came no nearer to the goal. '
                f'Look for something in the way, or record more play of this situation.'
            )
        self._plan = plan = self._router.plan(z, self._goals, self._failures)
        self._index, self._timer = 0, int(plan.durations[0])
        if self._timer == 0 and len(plan.codes) > 1:  # The arm is at its own code already.
            self._index, self._timer = 1, int(plan.durations[1])
        return plan
