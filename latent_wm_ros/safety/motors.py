"""The arm, as far as the guard knows it: what it last reported, and what it was last sent."""

import numpy as np

from latent_wm_ros.arm import Arm, Array
from latent_wm_ros.core import DriverError, Joints, MismatchError, Robot

from .freshness import Pulse
from .guiding import Descent, Guidable
from .limits import Limits
from .tracking import Tracking

_SHORTEST_LAG = 200_000_000  # Motors need this long to get going, whatever the control rate.


class Motors:
    """The only caller of a robot's `send`, and always through the limits.

    Attributes:
        measured: [driven], the newest reading.
        moving: Whether a target has been sent since the last hold.
        moved: When the last one was.
    """

    def __init__(self, robot: Robot, arm: Arm, period: int, patience: int, now: int) -> None:
        self.limits = Limits(arm)
        self._arm, self._period, self._patience = arm, period, patience
        self._target: Array | None = None
        self.moved = now
        self.attach(robot, now)

    def attach(self, robot: Robot, now: int) -> None:
        """Take a new connection. The grip is remembered."""
        self._robot, self._pulse = robot, Pulse('the arm', self._patience)
        self._tracking: Tracking | None = None
        self._descent: Descent | None = None
        self.moving = False
        self.read(now)

    @property
    def start(self) -> Array:
        """Where the next step begins. The measured finger would let go of a grasp."""
        if self._target is None:
            return self.measured
        return self._target if self.moving else np.append(self.measured[:-1], self._target[-1])

    @property
    def last_grip(self) -> float:
        """The finger's last target, or NaN."""
        return np.nan if self._target is None else float(self._target[-1])

    @property
    def guidable(self) -> bool:
        """Whether the driver can leave the arm to a hand."""
        return isinstance(self._robot, Guidable)

    def read(self, now: int) -> None:
        """Measure the joints, or raise `DriverError`."""
        reading = self._robot.read()
        self._pulse.beat(reading.stamp, now)
        if self._pulse.is_stale(now):
            raise DriverError('The arm has stopped reporting. Check its power and its cable.')
        try:
            measured = self._arm.vector(reading.joints)
        except MismatchError as error:
            raise DriverError(str(error)) from error
        if not np.isfinite(measured).all():
            raise DriverError(f'The arm reports positions that are not finite: {reading.joints}.')
        self.measured: Array = measured

    def straying(self, now: int) -> str:
        """Which joints do not follow, or that a guided arm falls, or nothing."""
        if self._descent:
            return self._descent.complaint(self.measured, now)
        if self._tracking is None or self._target is None:
            return ''
        return self._tracking.complaint(self.measured, self._target, now)

    def step(self, asked: Array, now: int, pace: float = 1) -> tuple[Array, list[str]]:
        """What the limits leave of some positions, and which of them bit. Nothing is sent."""
        elapsed = min(now - self.moved, self._period) if self.moving else self._period
        return self.limits.limit(self.start, asked, pace * elapsed / 1e9)

    def move(self, asked: Array, now: int, pace: float = 1) -> tuple[Joints, list[str]]:
        """Send that step, and return what was really sent."""
        positions, causes = self.step(asked, now, pace)
        lag = max(self._patience, _SHORTEST_LAG)
        self._tracking = self._tracking or Tracking(self._arm, lag, self.measured, now)
        self.moving, self.moved = True, now
        return self._send(positions), causes

    def hold(self, now: int) -> Joints:
        """Send the pose as it is measured now, with the grip as it was last sent."""
        self.moving = False
        self.read(now)
        return self._send(self.limits.in_range(self.start))

    def guide(self, guided: bool, now: int) -> None:
        """Leave the arm to a hand, or take it back. It must then be held where it is."""
        if isinstance(self._robot, Guidable) and guided != bool(self._descent):
            self._tracking, self.moving = None, not guided
            self._descent = Descent(self._arm, self.measured, now) if guided else None
            self._robot.guide(guided)

    def grip(self, finger: float) -> Joints:
        """Send the finger of a guided arm a target. The rest of what is returned is measured."""
        return self._send(self.limits.in_range(np.append(self.measured[:-1], finger)))

    def release(self) -> None:
        """Stop minding where the arm is, since others may move it from now on."""
        self._tracking, self.moving = None, False

    def _send(self, positions: Array) -> Joints:
        sent = self._robot.send(self._arm.named(positions))
        self._target = self._arm.vector(sent)
        return sent
