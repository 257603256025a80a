"""The arm copies a leader arm, joint for joint."""

import numpy as np

from latent_wm_ros.arm import Arm, Array

CLOSING_SPEED = 0.25
"""The radians a second at which the two arms come together, if they begin apart."""

_FINGER_SECONDS = 2.0  # For the same over the finger's whole range.


class Following:
    """One stretch of following. The gap at its start is kept at first, and then closes slowly."""

    def __init__(self, arm: Arm, follower: Array, leader: Array) -> None:
        self._gap = follower - leader
        finger = (arm.finger.high - arm.finger.low) / _FINGER_SECONDS
        speeds = [*[CLOSING_SPEED] * len(arm.chain.joints), finger]
        self._seconds = self._left = max(np.abs(self._gap / speeds).max(), 1e-9)

    def targets(self, leader: Array, seconds: float) -> Array:
        """Where the arm should be now. `seconds` is the time until the next call."""
        share, self._left = self._left / self._seconds, max(0, self._left - seconds)
        return np.asarray(leader + share * self._gap)
