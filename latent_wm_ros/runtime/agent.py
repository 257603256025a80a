"""The whole model in one process. It runs the same objects as the nodes do."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from latent_wm_ros.core import (
    Floats,
    Goal,
    GoalError,
    Guidance,
    Image,
    Observation,
    Status,
)

from .model import Model


class Agent:
    """Drives an arm to a goal picture, and holds it whenever no goal is running.

    Attributes:
        model: Its parts.
        guidance: The planner's newest answer.
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        self.reset()

    @classmethod
    def load(cls, name: str | Path, device: str = 'auto') -> 'Agent':
        """Load a folder, a Hugging Face repository or a built-in model."""
        return cls(Model.load(name, device))

    @property
    def status(self) -> Status:
        """Idle, running, reached or failed."""
        return self.guidance.status

    @property
    def error(self) -> GoalError | None:
        """Why the goal failed, if it did."""
        return self.guidance.error

    def reset(self) -> None:
        """Drop the goal and all history, as for another arm."""
        self._previous: Floats | None = None
        self._drop_goal()

    def set_goal(self, goal: Goal | Image) -> None:
        """Replace the goal. An unfamiliar one raises `UnfamiliarGoalError`, and the arm holds."""
        self._drop_goal()
        try:
            self.model.planner.set_goal(self.model.encoder.encode_goal(self.model.as_goal(goal)))
        except GoalError as error:
            self.guidance = Guidance(Status.FAILED, error=error)
            raise
        self.guidance = Guidance(Status.RUNNING)

    def act(self, observation: Observation | Mapping[str, Any]) -> Floats:
        """The next action [A], for an `Observation` or an environment's `{'image', 'state'}`."""
        model = self.model
        if not isinstance(observation, Observation):
            images = {model.embodiment.cameras[0].name: observation['image']}
            observation = Observation(images, observation['state'])
        if self.status is Status.RUNNING:
            latent = model.encoder.encode(observation)
            self.guidance = model.planner.step(latent)
            if self.guidance.subgoals is not None:
                self._previous = model.controller.act(latent, self.guidance.subgoals)[0]
                return self._previous.copy()
        if self._previous is None:
            self._previous = model.embodiment.stay(observation.state)
        return model.embodiment.action_space().hold(self._previous)

    def _drop_goal(self) -> None:
        self.guidance = Guidance(Status.IDLE)
        for part in (self.model.encoder, self.model.planner, self.model.controller):
            part.reset()
