"""Joint targets from each kind of command message."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from latent_wm_ros.core import Joints

from ...streams import SECOND
from .messages import nanoseconds

_SENT = (0, 1)  # CommandReport's PASSED and LIMITED.
_LATEST_START = 60 * SECOND  # A trajectory's stamp beyond this is on another clock.


@dataclass(frozen=True)
class Order:
    """What one message asks for.

    Attributes:
        names: The joints, if the message names them.
        points: Each target's values, after the nanoseconds at which the arm sets off for it.
        group: What the message calls its joints, if it does not name each.
        start: The stamp from which the nanoseconds count, if that is later than the sending.
    """

    names: Sequence[str]
    points: list[tuple[int, list[float]]]
    group: str = ''
    start: int = 0


def _at_once(names: Sequence[str], values: Any, group: str = '') -> Order | None:
    return Order(names, [(0, [*map(float, values)])], group) if len(values) else None


def _trajectory(message: Any, group: str = '') -> Order:
    points = [point for point in message.points if len(point.positions)]
    departures = [0, *(nanoseconds(point.time_from_start) for point in points)]
    timed = [(t, point.positions.tolist()) for t, point in zip(departures, points, strict=False)]
    return Order(message.joint_names, timed, group, nanoseconds(message.header.stamp))


def _report(message: Any) -> Order | None:
    return KINDS['ArmCommand'](message.command) if message.outcome in _SENT else None


KINDS: dict[str, Callable[[Any], Order | None]] = {
    'CommandReport': _report,
    'ArmCommand': lambda message: _at_once(message.joint_names, message.positions),
    'JointState': lambda message: _at_once(message.name, message.position),
    'JointTrajectory': _trajectory,
    'Float64MultiArray': lambda message: _at_once((), message.data),
    'JointGroupCommand': lambda message: _at_once((), message.cmd, message.name),
    'JointSingleCommand': lambda message: _at_once((), [message.cmd], message.name),
    'JointTrajectoryCommand': lambda message: _trajectory(message.traj, message.name),
}
"""The order in a message of each type, if it holds one."""


class Schedule:
    """Holds back the later points of trajectories, since a newer order replaces them."""

    def __init__(self, send: Callable[[int, Joints], None]) -> None:
        self._send = send
        self._waiting: dict[object, deque[tuple[int, Joints]]] = {}

    def add(self, sender: object, stamp: int, order: Order, names: Sequence[str]) -> None:
        """Take an order that was sent at a stamp."""
        self.release(stamp)
        start = order.start if stamp < order.start < stamp + _LATEST_START else stamp
        self._waiting[sender] = deque(
            (start + delay, dict(zip(names, values, strict=True)))
            for delay, values in order.points
            if len(values) == len(names)
        )
        self.release(stamp)

    def release(self, now: float) -> None:
        """Send the targets that are due."""
        for points in self._waiting.values():
            while points and points[0][0] <= now:
                self._send(*points.popleft())
