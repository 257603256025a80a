"""The puzzle and its room, for every engine. In metres, in the frame of the arm's base."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Triple = tuple[float, float, float]


class Block(NamedTuple):
    """A box along the axes."""

    centre: Triple
    half: Triple
    colour: Triple


class Viewpoint(NamedTuple):
    """A camera's place, its picture's axes, and its vertical field of view in degrees."""

    position: Triple
    right: Triple
    up: Triple
    field: float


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

PAD_FRICTION, PEG_FRICTION = 1.5, 0.1
ARM_SERVO = (600, 12)
"""The stiffness and the damping of each of the arm's joints."""
FINGER_STIFFNESS = 5000

TABLE = Block((0.05, 0, -0.015), (0.55, 0.7, 0.015), (0.86, 0.85, 0.82))
WALL = Block((-0.51, 0, 0.5), (0.01, 3, 1.5), (0.72, 0.8, 0.88))
BOARD = Block((0.30, 0, BOARD_TOP / 2), (0.05, 0.16, BOARD_TOP / 2), (0.55, 0.38, 0.24))
PEG_COLOUR = (0.86, 0.72, 0.52)
DISK_COLOURS = ((0.92, 0.2, 0.18), (0.98, 0.76, 0.1), (0.15, 0.68, 0.35), (0.15, 0.4, 0.9))
SUNLIGHT = (-0.42, 0.36, -1)
"""The way that it shines."""

FRONT = Viewpoint((0.78, 0, 0.21), (0, 1, 0), (-0.28, 0, 0.96), 27.5)
FILM = Viewpoint((0.98, -0.42, 0.46), (0.48, 0.877, 0), (-0.265, 0.145, 0.953), 35)
FILM_SIZE = (480, 640)


def resting_height(level: int) -> float:
    """The height of the centre of a disk that has `level` others under it."""
    return BOARD_TOP + (level + 0.5) * DISK_HEIGHT


def disk_mesh(disk: int, sides: int = 12) -> tuple[NDArray[np.float64], NDArray[np.int_]]:
    """Vertices [V, 3] and triangles [T, 3]: a bevelled outline, turned about the vertical."""
    radius, half, bevel = DISK_RADII[disk], DISK_HEIGHT / 2, 0.002
    lower = [(HOLE_RADIUS, -half), (radius - bevel, -half), (radius, bevel - half)]
    outline = np.array([*lower, *((r, -z) for r, z in reversed(lower))])
    # Each edge of the outline has its own vertices, so that shading keeps the corners sharp.
    r, z = np.stack([outline, np.roll(outline, -1, axis=0)], axis=1).reshape(-1, 2).T[..., None]
    angle = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    vertices = np.stack(np.broadcast_arrays(r * np.cos(angle), r * np.sin(angle), z), axis=-1)
    index = np.arange(len(r) * sides).reshape(-1, sides)
    a, d = index[::2], index[1::2]
    b, c = np.roll(a, -1, axis=1), np.roll(d, -1, axis=1)
    return vertices.reshape(-1, 3), np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)
