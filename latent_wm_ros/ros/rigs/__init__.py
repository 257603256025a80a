"""What the robot node stands in front of: a simulator inside it, or a driver and cameras."""

from collections.abc import Mapping
from typing import Protocol

from latent_wm_ros.core import Robot
from latent_wm_ros.safety import Command, Guard

from .lookout import Lookout

TELEOP_PATIENCE = 400_000_000
"""The guard's, with no model. Two periods at 30 Hz would fault on any hiccup of a busy machine."""


class Rig(Protocol):
    """An arm behind its guard, and the sensors around it.

    Attributes:
        guard: The only way to the arm.
        simulated: Whether the guard may start enabled.
        cameras: Each one's topic, by its name.
        lookout: Over cameras that could have been moved since a model was trained.
    """

    guard: Guard
    simulated: bool
    cameras: Mapping[str, str]
    lookout: Lookout | None

    @property
    def now(self) -> int:
        """The time on the clock that stamps the joints."""

    def tick(self) -> None:
        """Sense, let the guard watch, and publish. Called many times a period."""

    def obey(self, command: Command) -> None:
        """Hand a command to the guard."""

    def reopen(self) -> Robot:
        """Connect anew to an arm that was lost."""

    def close(self) -> None:
        """Let go of the arm."""
