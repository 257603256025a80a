"""Whether each joint follows its target. The finger is left out: it stalls on what it holds."""

import numpy as np

from latent_wm_ros.arm import Arm, Array

_HEADWAY = 0.25  # Of its error: what a joint that merely lags makes up within the patience.


class Tracking:
    """A joint fails once it has stood off its target, with no headway, for `patience`."""

    def __init__(self, arm: Arm, patience: int, measured: Array, now: int) -> None:
        self._arm, self._patience = arm, patience
        self._positions = measured[:-1].copy()  # Where, and when, each joint last did well.
        self._times = np.full(len(self._positions), now)

    def complaint(self, measured: Array, target: Array, now: int) -> str:
        """Take a reading, and name the joints that do not follow, if there are any."""
        error, moved = (target - measured)[:-1], measured[:-1] - self._positions
        near = np.abs(error) <= self._arm.profile.tracking_error
        well = near | (moved * np.sign(error) >= _HEADWAY * np.abs(error))
        self._positions[well], self._times[well] = measured[:-1][well], now
        return ' '.join(
            f'{joint.name} does not follow: it stays {abs(error[i]):.2f} {joint.unit} off target.'
            for i in np.flatnonzero(now - self._times >= self._patience)
            for joint in [self._arm.joints[i]]
        )
