"""Timed execution: each subgoal is tracked for its first-passage time at most."""

import math

import numpy as np

from latent_wm_ros.core import Latent, Plan
from latent_wm_ros.encoders.scene import SAME_SCENE

from .codebook import NO_CODE
from .graph import Edge
from .router import Router, scene_gap

_SLACK = 4  # Frames by which a step may run over.


class Tracker:
    """Follows one plan from a first latent, for as long as the world does too."""

    def __init__(self, plan: Plan, latent: Latent, router: Router) -> None:
        self.plan, self._router = plan, router
        self._origin = latent  # Where the present step began.
        self._index, self._timer = 0, int(plan.durations[0])
        self._met = -1  # The last subgoal that the arm really got to.
        if self._timer == 0 and not self._is_last:
            self._advance(latent)

    @property
    def subgoal(self) -> Latent:
        """Where the arm should head now."""
        return np.asarray(self.plan.subgoals[self._index])

    @property
    def frames_left(self) -> int:
        """To the end of the plan."""
        return max(self._timer, 1) + int(self.plan.durations[self._index + 1 :].sum())

    @property
    def unfinished_edge(self) -> Edge | None:
        """The step out of the last subgoal that was met, or into the first from `NO_CODE`."""
        codes = [NO_CODE, *self.plan.codes.tolist()][self._met + 1 :]
        return (codes[0], codes[1]) if len(codes) > 1 else None

    @property
    def trail(self) -> list[int]:
        """The codes up to the last that was met."""
        return [int(code) for code in self.plan.codes[: self._met + 1]]

    def follows(self, latent: Latent) -> bool:
        """Take the next frame, and tell whether the world still goes by the plan."""
        self._timer -= 1
        if self._has_strayed(latent):
            return False
        if self._is_last or not self._is_due(latent):
            return self._timer > -_SLACK
        return self._advance(latent)

    def has_ended(self, latent: Latent) -> bool:
        """Whether the arm is at the last subgoal."""
        return self._is_last and self._is_at_subgoal(latent)

    @property
    def _is_last(self) -> bool:
        return self._index + 1 == len(self.plan.codes)

    def _is_due(self, latent: Latent) -> bool:
        """Whether to go on to the next subgoal."""
        return self._timer <= 0 or self._is_at_subgoal(latent)

    def _is_at_subgoal(self, latent: Latent, leeway: float = 1) -> bool:
        return bool(np.linalg.norm(latent - self.subgoal) <= leeway * self._router.atlas.tolerance)

    def _has_strayed(self, latent: Latent) -> bool:
        """Whether the scene is neither the one this step began in, nor its end, nor between."""
        way = scene_gap(self._origin, latent) + scene_gap(latent, self.subgoal)
        return bool(way > scene_gap(self._origin, self.subgoal) + 2 * SAME_SCENE)

    def _advance(self, latent: Latent) -> bool:
        """Time the next step from where the arm really is, so that delays do not add up."""
        met = self._is_at_subgoal(latent, leeway=1.5)
        self._met = self._index if met else self._met
        self._index, self._origin = self._index + 1, latent
        planned = int(self.plan.durations[self._index])
        time = self._router.time(latent, self.subgoal, planned + _SLACK)
        self._timer = planned if math.isinf(time) else int(time)
        return met or not math.isinf(time)
