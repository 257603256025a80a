"""What a planner over a codebook does, whichever way it finds its routes."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Protocol

from latent_wm_ros.core import GoalError, Guidance, Image, Latent, Plan, Status


class Pursuit(Protocol):
    """One goal, from its first plan to its last."""

    def step(self, latent: Latent) -> Guidance:
        """Answer the next frame, or raise a `GoalError`."""


class PlannerShell(ABC):
    """Holds one goal at a time, and then its last answer. `pictures` shows each code."""

    def __init__(self, pictures: Sequence[Image]) -> None:
        self._pictures = pictures
        self.reset()

    def reset(self) -> None:
        self._pursuit: Pursuit | None = None
        self._guidance = Guidance(Status.IDLE)

    def set_goal(self, goal: Latent) -> None:
        self.reset()
        self._pursuit = self._pursue(goal)

    def step(self, latent: Latent) -> Guidance:
        if self._pursuit is not None:
            try:
                self._guidance = self._pursuit.step(latent)
            except GoalError as error:
                self._guidance = Guidance(Status.FAILED, error=error)
            if self._guidance.status is not Status.RUNNING:
                self._pursuit = None
        return self._guidance

    def illustrate(self, plan: Plan) -> list[Image]:
        return [self._pictures[code] for code in plan.codes]

    @abstractmethod
    def _pursue(self, goal: Latent) -> Pursuit:
        """Begin, or raise a `GoalError`."""
