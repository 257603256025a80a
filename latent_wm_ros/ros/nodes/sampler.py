"""Picks one frame a period from sensors that each run at a rate of their own."""

from collections import deque
from collections.abc import Sequence
from typing import Any

from sensor_msgs.msg import JointState

from ..conversion import nanoseconds

_JOINTS_KEPT = 128


class Sampler:
    """A frame is a picture of the first camera, with the readings nearest to it in time."""

    def __init__(self, cameras: Sequence[str], rate: float) -> None:
        self._cameras, self._period = list(cameras), round(1e9 / rate)
        self._images: dict[str, Any] = {}
        self._joints: deque[JointState] = deque(maxlen=_JOINTS_KEPT)
        self._seen = self._taken = -self._period

    def add_joints(self, joints: JointState) -> None:
        self._joints.append(joints)

    def add_image(self, camera: str, image: Any) -> None:
        if camera != self._cameras[0] or self._is_due(nanoseconds(image.header)):
            self._images[camera] = image

    def take(self) -> tuple[dict[str, Any], JointState] | None:
        """The pictures and the joints of a frame, once every sensor has caught up with it."""
        if not self._joints or len(self._images) < len(self._cameras):
            return None
        stamp = nanoseconds(self._images[self._cameras[0]].header)
        if any(nanoseconds(m.header) < stamp for m in (self._joints[-1], *self._images.values())):
            return None
        images, self._images = self._images, {}
        return images, min(
            reversed(self._joints), key=lambda j: abs(nanoseconds(j.header) - stamp)
        )

    def _is_due(self, stamp: int) -> bool:
        """Whether the next picture would be further from the period. A repeat is always due."""
        interval, self._seen = stamp - self._seen, stamp
        due = stamp <= self._taken or stamp + interval // 2 >= self._taken + self._period
        self._taken = stamp if due else self._taken
        return due
