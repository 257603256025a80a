"""Judges an episode from where the disks are."""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from latent_wm_ros.core import Verdict

from . import layout, rules

OFF = -1
"""In place of a peg, for a disk that is on none."""

_SEATED = 0.004  # A disk within this of its resting height lies on its stack.


def pegs_of(disks: NDArray[np.float64]) -> rules.Board:
    """The peg through each disk's hole, or `OFF`, from the disks' centres [disks, 3]."""
    gaps = np.linalg.norm(disks[:, None, :2] - layout.PEG_XY, axis=-1)
    threaded = (gaps.min(axis=1) < layout.HOLE_RADIUS) & (disks[:, 2] < layout.PEG_TOP)
    return tuple(np.where(threaded, gaps.argmin(axis=1), OFF).tolist())


class Referee:
    """Counts moves and sees broken rules: a larger disk above a smaller, or two off at once."""

    def __init__(self, start: rules.Board, goal: rules.Board) -> None:
        self.board = start
        """Where each disk last lay."""
        self.settled = True
        """Whether every disk lies on its stack, out of the grip."""
        self._goal = goal
        self._fewest = rules.distance(start, goal)
        self._moves = 0
        self._broken = False

    @property
    def verdict(self) -> Verdict:
        """How the episode stands."""
        solved = self.settled and self.board == self._goal
        return Verdict(solved, self._broken, self._moves, self._fewest)

    def watch(self, disks: NDArray[np.float64], *, gripping: bool) -> None:
        """Take in one frame."""
        pegs, heights = pegs_of(disks), disks[:, 2]
        self._broken |= pegs.count(OFF) > 1 or any(
            pegs[small] == pegs[large] != OFF and heights[large] > heights[small]
            for small, large in combinations(range(rules.DISKS), 2)
        )
        resting = [layout.resting_height(rules.level(pegs, i)) for i in range(rules.DISKS)]
        seated = bool(np.abs(heights - resting).max() < _SEATED)
        self.settled = seated and OFF not in pegs and not gripping
        if self.settled:
            self._moves += sum(now != then for now, then in zip(pegs, self.board, strict=True))
            self.board = pegs
