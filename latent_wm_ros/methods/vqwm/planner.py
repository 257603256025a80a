"""Pursues a goal: plans, plans again when the world departs from the plan, and stops."""

from collections import Counter, deque
from collections.abc import Sequence

import numpy as np

from latent_wm_ros.core import Floats, Guidance, Image, Latent, Plan, Status
from latent_wm_ros.encoders.scene import SAME_SCENE

from .graph import Edge, Ints
from .refusals import no_progress
from .router import Router, scene_gap
from .shell import PlannerShell
from .tracker import Tracker

_PATIENCE = 12  # New plans in a row that come no nearer to the goal.
_RETREAT = 3  # Every second one of those begins this many subgoals back.
_IDENTICAL = SAME_SCENE / 3


class GraphPlanner(PlannerShell):
    """The `Planner` of VQ-WM. `pictures` shows each code."""

    tracking = Tracker

    def __init__(self, router: Router, pictures: Sequence[Image]) -> None:
        super().__init__(pictures)
        self._router = router

    def plan(self, start: Latent, goal: Latent) -> Plan:
        router = self._router
        goals = router.codes_for(goal)
        if scene_gap(start, goal) <= _IDENTICAL:
            return Plan(start[None][:0], goals[:0], goals[:0])
        if np.isnan(start).any():  # A picture alone: begin as if the arm were at ease.
            start = router.atlas.codes[router.codes_for(start)[:1]]
        return router.plan(start, goals, {})

    @property
    def codebook(self) -> Floats:
        return self._router.atlas.codes[:, None]

    @property
    def edges(self) -> Ints:
        return self._router.atlas.edges

    def _pursue(self, goal: Latent) -> '_Pursuit':
        return _Pursuit(self._router, goal, self.tracking)


class _Pursuit:
    """One goal, from its first plan to its last."""

    def __init__(self, router: Router, goal: Latent, tracking: type[Tracker]) -> None:
        self._router, self._goal, self._tracking = router, goal, tracking
        self._goals = router.codes_for(goal)
        self._tracker: Tracker | None = None
        self._trail: deque[int] = deque(maxlen=_RETREAT)
        self._failures: Counter[Edge] = Counter()
        self._most_left, self._least_left, self._setbacks = 1, np.inf, 0

    def step(self, latent: Latent) -> Guidance:
        previous = self._tracker
        if previous is None and scene_gap(latent, self._goal) <= _IDENTICAL:
            return Guidance(Status.REACHED, progress=1.0)
        tracker = previous if previous and previous.follows(latent) else self._replan(latent)
        if tracker.has_ended(latent) and scene_gap(latent, self._goal) <= SAME_SCENE:
            return Guidance(Status.REACHED, progress=1.0)
        left = tracker.frames_left
        self._most_left = max(self._most_left, left)
        if left < self._least_left:
            self._least_left, self._setbacks = left, 0
        return Guidance(
            Status.RUNNING,
            subgoals=tracker.subgoal[None],
            progress=1 - left / self._most_left,
            frames_left=left,
            plan=None if tracker is previous else tracker.plan,
        )

    def _replan(self, latent: Latent) -> Tracker:
        if self._tracker:
            self._trail.extend(code for code in self._tracker.trail if code not in self._trail)
            if edge := self._tracker.unfinished_edge:
                self._failures[edge] += 1
        self._setbacks += 1
        if self._setbacks > _PATIENCE:
            raise no_progress(_PATIENCE)
        # Stuck, the controller is somewhere that it does not know. A run-up often frees it.
        via = self._trail[0] if self._trail and self._setbacks % 2 == 0 else None
        plan = self._router.plan(latent, self._goals, self._failures, via)
        self._tracker = self._tracking(plan, latent, self._router)
        return self._tracker
