"""An arm that a hand moves: what its driver must offer, and whether it is falling."""

from typing import Protocol, runtime_checkable

from latent_wm_ros.arm import Arm, Array

_FASTEST_DESCENT = 0.75  # Metres a second. A free fall gets there within 3 cm.
_WINDOW = 60_000_000  # Long enough that uneven readings do not pass for speed.


@runtime_checkable
class Guidable(Protocol):
    """A robot whose joints can be left to a hand."""

    def guide(self, guided: bool) -> None:
        """Begin or end that. Meanwhile, `send` moves the finger alone."""


class Descent:
    """How fast the tip goes down."""

    def __init__(self, arm: Arm, measured: Array, now: int) -> None:
        self._arm = arm
        self._height, self._time = self._height_at(measured), now

    def complaint(self, measured: Array, now: int) -> str:
        """Take a reading, and say so if the tip has dropped faster than a hand would lead it."""
        if now - self._time < _WINDOW:
            return ''
        height = self._height_at(measured)
        speed = (self._height - height) * 1e9 / (now - self._time)
        self._height, self._time = height, now
        return f'The guided arm dropped at {speed:.1f} m/s.' if speed > _FASTEST_DESCENT else ''

    def _height_at(self, measured: Array) -> float:
        return float(self._arm.chain.forward(measured[:-1])[2, 3])
