"""What the robot node stands in front of: a simulator inside it, or a driver and cameras."""

from typing import Protocol

from latent_wm_ros.core import Robot
from latent_wm_ros.safety import Command, Guard


class Rig(Protocol):
    """An arm behind its guard, and the sensors around it.

    Attributes:
        guard: The only way to the arm.
        simulated: Whether the guard may start enabled.
    """

    guard: Guard
    simulated: bool

    def tick(self) -> None:
        """Sense, let the guard watch, and publish. Called many times a period."""

    def obey(self, command: Command) -> None:
        """Hand a command to the guard."""

    def reopen(self) -> Robot:
        """Connect anew to an arm that was lost."""

    def close(self) -> None:
        """Let go of the arm."""
