"""Finds how a picture is shifted and lit, against the mean picture of some play.

Gauss-Newton steps, from coarse to fine, on a shift, a turn, a zoom and a gain for each colour.
Each step is generalized least squares under the covariance of pictures within an episode, so what
play changes, such as the arm and the objects, has no say.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
import scipy.linalg

from latent_wm_ros.core import Floats, Image

_CELLS = (768, 3072)  # In the grid of each level. A coarser one mistakes the arm for a zoom.
_STEPS = 2  # At each level.
_ROUNDS = 4  # Of finding a level's mean picture, and aligning the play with it.
_NOISE = 2.0  # Grey levels.
_UNFORESEEN = 0.02  # Of a cell's variance: what a picture may add that none of the sample shows.
_USUAL = np.array(
    [0.05, 0.05, 0.02, 0.02, 0.3, 0.3, 0.3]
)  # The size of each unknown, which damps it.
_LARGEST = 2 * _USUAL  # Of one step.
_CORNERS = np.array([[-0.5, -0.5, 0.5, 0.5], [-0.375, 0.375, -0.375, 0.375], [1, 1, 1, 1]])


class Pose(NamedTuple):
    """`warp` [3, 3] takes a place in the mean picture to the same in another, which has `gains`.

    Places are in widths, from the picture's centre.
    """

    warp: Floats
    gains: Floats

    def undo(self, picture: Image | Floats) -> Floats:
        """A picture of any size, as the mean picture's camera would have taken it."""
        height, width = picture.shape[:2]
        x, y = (width - 1) / 2, (height - 1) / 2
        matrix = self.warp[:2].copy()
        matrix[:, 2] = width * matrix[:, 2] + (x, y) - matrix[:, :2] @ (x, y)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        lit = cv2.transform(picture.astype(np.float32, copy=False), np.diag(1 / self.gains))
        return np.asarray(
            cv2.warpAffine(lit, matrix, (width, height), None, flags, cv2.BORDER_REPLICATE)
        )

    def shift_from(self, other: 'Pose') -> float:
        """The mean distance, in widths, between where two poses put a picture's corners."""
        return float(np.linalg.norm((self.warp - other.warp) @ _CORNERS, axis=0).mean())

    def after(self, step: Floats) -> 'Pose':
        """The pose, once what was left over [7] is taken in."""
        x, y, turn, zoom = step[:4]
        warp = self.warp.copy()
        warp[:2] -= self.warp[:2, :2] @ [[zoom, -turn, x], [turn, zoom, y]]
        return Pose(warp, self.gains * np.exp(step[4:]))


SQUARE = Pose(np.eye(3, dtype=np.float32), np.ones(3, np.float32))


@dataclass(frozen=True, eq=False)
class Level:
    """The mean picture [h, w, 3], and the step [7, h * w * 3] for each difference from it."""

    mean: Floats
    solver: Floats

    def refine(self, grid: Floats, pose: Pose) -> Pose:
        """A better pose for a picture of this size."""
        for _ in range(_STEPS):
            step = self.solver @ (pose.undo(grid) - self.mean).ravel()
            pose = pose.after(step.clip(-_LARGEST, _LARGEST).astype(np.float32))
        return pose


def align(picture: Image, levels: Sequence[Level]) -> Pose:
    """How a picture differs from the mean."""
    pose, grid = SQUARE, _grid(picture, levels[-1].mean.shape)
    for level in levels:
        pose = level.refine(_grid(grid, level.mean.shape), pose)
    return pose


def fit_levels(pictures: Sequence[Image]) -> list[Level]:
    """Align pictures of one size with each other. They come in pairs, each from one episode."""
    height, width = pictures[0].shape[:2]
    scales = np.sqrt(np.minimum(np.array(_CELLS) / (height * width), 1))
    shapes = [(max(round(height * s), 2), max(round(width * s), 2)) for s in scales]
    finest = [_grid(picture, shapes[-1]) for picture in pictures]
    poses, levels = [SQUARE] * len(pictures), []
    for shape in shapes:
        grids = [_grid(picture, shape) for picture in finest]
        for _ in range(_ROUNDS):
            level = _level(np.stack([p.undo(g) for p, g in zip(poses, grids, strict=True)]))
            poses = [level.refine(g, p) for p, g in zip(poses, grids, strict=True)]
        levels.append(level)
    return levels


def _grid(picture: Image | Floats, shape: Sequence[int]) -> Floats:
    floats = picture.astype(np.float32, copy=False)
    cells = cv2.resize(floats, (shape[1], shape[0]), interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.blur(cells, (3, 3)))


def _level(grids: Floats) -> Level:
    mean = grids.mean(0)
    slopes = _slopes(mean)
    spread = (grids[::2] - grids[1::2]).reshape(len(grids) // 2, -1).astype(float) / len(
        grids
    ) ** 0.5
    doubt = _NOISE**2 + _UNFORESEEN * np.square(spread).sum(0)
    # Woodbury's identity, since there are fewer pictures than cells.
    gram = (spread / doubt) @ spread.T + np.eye(len(spread))
    explained = spread.T @ scipy.linalg.solve(gram, (spread / doubt) @ slopes, assume_a='pos')
    weighted = (slopes - explained).T / doubt
    solver = np.linalg.solve(weighted @ slopes + np.diag(0.1 / _USUAL**2), weighted)
    return Level(mean, solver.astype(np.float32))


def _slopes(mean: Floats) -> Floats:
    """[h * w * 3, 7], how each unknown changes the mean picture."""
    height, width, _ = mean.shape
    down, across = np.gradient(mean * width, axis=(0, 1))
    y, x = np.mgrid[:height, :width, :1][:2]
    x, y = (x - (width - 1) / 2) / width, (y - (height - 1) / 2) / width
    warps = [across, down, down * x - across * y, across * x + down * y]
    return np.stack([*warps, *(mean * colour for colour in np.eye(3))], -1).reshape(-1, 7)
