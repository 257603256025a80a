"""The puzzle's dimensions, in metres, in the frame of the arm's base."""

import numpy as np

PEG_XY = np.array([[0.30, -0.11], [0.30, 0.0], [0.30, 0.11]])
PEG_RADIUS = 0.005
BOARD_TOP = 0.012
PEG_TOP = BOARD_TOP + 0.076

DISK_RADII = (0.017, 0.022, 0.027, 0.032)
DISK_HEIGHT = 0.016
DISK_MASS = 0.03  # kilograms
HOLE_RADIUS = 0.010

CLEAR_HEIGHT = PEG_TOP + 0.022
"""A tip at this height carries a disk over the pegs."""


def resting_height(level: int) -> float:
    """The height of the centre of a disk that has `level` others under it."""
    return BOARD_TOP + (level + 0.5) * DISK_HEIGHT
