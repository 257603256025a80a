"""Where one command may take the arm, and how fast."""

import math

import numpy as np

from latent_wm_ros.arm import Arm, Array
from latent_wm_ros.core import CommandRefusedError, Joints

SPEED = 'the speed limit'
BOUNDS = (*(f'the workspace in {axis}' for axis in 2 * 'xyz'), 'the table')

_JOINT_MARGIN = 0.002  # Of each joint's range.
_CLEARANCE = 0.005  # Metres above the table.
_SHARES = np.linspace(0, 1, 9)[:, None]  # The points of a step that are checked.


class Limits:
    """Positions are [driven], with the finger last.

    An arm that is past a margin or a bound, as a folded one may be, can come back but go no
    further. The finger has a range and no speed: its target is a grip, not a place to be.
    """

    def __init__(self, arm: Arm) -> None:
        self._arm, self._profile = arm, arm.profile
        self._low, self._high = np.array(list(arm.limits.values())).T
        self._margin = np.nan_to_num(_JOINT_MARGIN * (self._high - self._low), posinf=0)
        self._margin[-1] = 0
        self._speeds = arm.profile.joint_speed * np.array([j.speed for j in arm.chain.joints])

    def positions(self, targets: Joints) -> Array:
        """A command's positions, or `CommandRefusedError` unless it is whole and finite."""
        names = self._arm.limits
        faults = {
            'names unknown joints': [name for name in targets if name not in names],
            'leaves out': [name for name in names if name not in targets],
            'is not finite for': [name for name in targets if not math.isfinite(targets[name])],
        }
        for fault, found in faults.items():
            if found:
                raise CommandRefusedError(
                    f'The command {fault} {", ".join(found)}, so it was not sent. '
                    f'Give one finite target for each of {", ".join(names)}.'
                )
        return self._arm.vector(targets)

    def in_range(self, positions: Array) -> Array:
        """The nearest positions within the joints' ranges."""
        return np.asarray(np.clip(positions, self._low, self._high))

    def limit(self, start: Array, asked: Array, seconds: float) -> tuple[Array, list[str]]:
        """How far towards `asked` the arm may get in some time, and what held it back."""
        start = self.in_range(start)
        low = np.minimum(self._low + self._margin, start)
        high = np.maximum(self._high - self._margin, start)
        end = np.clip(asked, low, high)
        causes = [f'the range of {self._arm.driven[i].name}' for i in np.flatnonzero(end != asked)]
        slowed = self._slowed(start, end, seconds)
        causes += [] if slowed is end else [SPEED]
        way = _way(start, slowed)
        excess = self._excess(way)
        blocked = np.argwhere(excess > np.maximum(excess[0], 0))
        if len(blocked):
            point, bound = blocked[0]
            return self.in_range(way[point - 1]), [*causes, BOUNDS[bound]]
        return self.in_range(slowed), causes

    def _slowed(self, start: Array, end: Array, seconds: float) -> Array:
        """Every joint is slowed alike, which keeps the direction."""
        reach = self._profile.tip_speed * seconds
        share = np.min(self._speeds * seconds / np.maximum(np.abs(end - start)[:-1], 1e-12))
        while True:
            if share < 1:
                end = np.append((start + share * (end - start))[:-1], end[-1])
            tips = self._arm.chain.forward(_way(start, end)[:, :-1])[:, :3, 3]
            length = np.linalg.norm(np.diff(tips, axis=0), axis=1).sum()
            if length <= reach:
                return end
            share = 0.99 * reach / length

    def _excess(self, way: Array) -> Array:
        """[points, bounds], the metres by which each of `BOUNDS` is passed."""
        profile, tips = self._profile, self._arm.chain.forward(way[:, :-1])[:, :3, 3]
        sunk = profile.table + _CLEARANCE - self._arm.body.lowest(way)
        return np.column_stack([profile.workspace_low - tips, tips - profile.workspace_high, sunk])


def _way(start: Array, end: Array) -> Array:
    """The start, then the finger's move alone, and then points on the straight way to the end."""
    points = start + _SHARES * (end - start)
    points[:, -1] = end[-1]
    return np.vstack([start, points])
