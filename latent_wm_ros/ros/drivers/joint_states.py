"""An arm's joints, gathered by name from a `JointState` topic."""

import math
from collections.abc import Iterable
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState

from latent_wm_ros.core import DriverError, Reading

from . import Link
from .connecting import Deadline

# Best effort hears every publisher. The depth keeps a 1 kHz arm from crowding out its gripper.
_QOS = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)


class JointStates:
    """A reading counts as new once every driven joint has come with a later stamp."""

    def __init__(self, link: Link, node: Any, topic: str) -> None:
        self._subscription = node.create_subscription(JointState, topic, self._hear, _QOS)
        self._topic: str = self._subscription.topic_name
        self._names = list(link.arm.limits)
        self._awaited = set(self._names)
        self._positions: dict[str, float] = {}
        self._stamps: dict[str, tuple[int, int]] = {}
        self._reports = 0
        settings = getattr(link.node, 'settings', None)
        if settings and link.node.resolve_topic_name(settings.joints) == self._topic:
            raise DriverError(
                f'The arm and the robot node would both publish {self._topic}. Give the robot '
                f'node another topic as `joints`, or a namespace apart from the address.'
            )

    def connect(self, deadline: Deadline) -> None:
        """Wait until every joint is being reported, or say which is not."""
        if deadline.wait(lambda: self._drain() >= 2):
            return
        if not self._positions:
            raise DriverError(
                f"No joint states came on {self._topic}. Start the arm's own ROS driver, and "
                f'check the address and ROS_DOMAIN_ID.'
            )
        if missing := [name for name in self._names if name not in self._positions]:
            raise DriverError(
                f'{self._topic} has {_listed(self._positions)}, and lacks {_listed(missing)}. '
                f"Use a profile whose URDF has the arm's own joint names."
            )
        raise DriverError(
            f'On {self._topic}, the stamp of {_listed(self._awaited)} does not advance. Have its '
            f'publisher stamp each message, with a clock that runs.'
        )

    def read(self) -> Reading:
        """The newest positions."""
        stamp = self._drain()
        return Reading({name: self._positions[name] for name in self._names}, stamp)

    def _drain(self) -> int:
        # An executor takes one message a turn, and does not tell when none is left.
        with self._subscription.handle:
            for _ in range(_QOS.depth):
                if not (taken := self._subscription.handle.take_message(JointState, False)):
                    break
                self._hear(taken[0])
        return self._reports

    def _hear(self, message: Any) -> None:
        stamp = (message.header.stamp.sec, message.header.stamp.nanosec)
        for name, position in zip(message.name, message.position, strict=False):
            if math.isfinite(position) and stamp > self._stamps.get(name, (-1, 0)):
                self._positions[name], self._stamps[name] = position, stamp
                self._awaited.discard(name)
        if not self._awaited:
            self._awaited = set(self._names)
            self._reports += 1


def _listed(names: Iterable[str]) -> str:
    return ', '.join(sorted(names))
