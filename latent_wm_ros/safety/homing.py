"""The way home: straight up, clear of whatever stands on the table, and only then across."""

import numpy as np

from latent_wm_ros.arm import Arm, Array

SLOWNESS = 0.2
"""The share of the speed limits at which the arm goes home."""

_RUNG = 0.02  # Metres, short enough for a straight way in the joints to be one in space.


def way_home(arm: Arm, start: Array) -> list[Array]:
    """Positions [driven] to pass in turn. The grip stays as it is."""
    home, angles = np.array(arm.profile.home), start[:-1]
    tip, top = arm.chain.forward(angles), arm.chain.forward(home)[2, 3]
    way = []
    for height in np.arange(tip[2, 3] + _RUNG, top, _RUNG):
        tip[2, 3] = height
        angles = arm.chain.inverse(tip, angles)
        if np.abs(arm.chain.forward(angles) - tip).max() > _RUNG / 10:
            break  # A joint's limit is in the way.
        way.append(angles)
    return [np.append(angles, start[-1]) for angles in [*way, home]]
