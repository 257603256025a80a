"""A finger whose motor takes an effort, made to follow a position."""

from collections.abc import Callable


class PwmFinger:
    """Pushes until it passes its target, and so for good while an object is in the way.

    Attributes:
        direction: 1 while opening, -1 while closing, and 0 at rest.
    """

    def __init__(self, write: Callable[[float], None], pwm: float) -> None:
        self._write, self._pwm = write, pwm
        self._target = 0.0
        self.direction = 0

    def aim(self, target: float, measured: float) -> None:
        """Set off towards a target."""
        self._target = target
        self._push((target > measured) - (target < measured))

    def follow(self, measured: float) -> None:
        """Take a reading, and stop on arrival. It never turns back, so it cannot hunt."""
        if self.direction and self.direction * (measured - self._target) >= 0:
            self._push(0)

    def leave(self) -> None:
        """With no readings to come, keep a grip, but do not run into the end of the rail."""
        if self.direction > 0:
            self._push(0)

    def _push(self, direction: int) -> None:
        self.direction = direction
        self._write(direction * self._pwm)
