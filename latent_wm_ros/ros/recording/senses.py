"""The cameras and the joints, on one clock."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from rclpy.node import Node

from latent_wm_ros.arm import Arm
from latent_wm_ros.core import ActionSpace, Camera, Embodiment, PictureError
from latent_wm_ros.core.camera_messages import picture_size, read_undecoded
from latent_wm_ros.data.jpeg import Compressor
from latent_wm_ros.data.streams import SECOND

from .. import topics
from ..conversion import nanoseconds
from ..session import Session
from ..sources import Sources, silence, subscribe
from .spool import Spool

_TRIAL = 3 * SECOND // 2
_STRIDE = 3  # A rate is measured over this many pictures at a time, which evens out jitter.
_FARTHEST_STAMP = SECOND  # From the joints'. Beyond it, a camera has a clock of its own.
_SILENCE = 2 * SECOND
_SLOW = 0.85  # Of the expected rate.


class _Eye:
    """One camera, and what its first pictures showed of it."""

    def __init__(self, name: str, topic: str) -> None:
        self.name, self.topic = name, topic
        self.stamps: list[int] = []
        self._lags: list[int] = []
        self._heard: list[int] = []  # On the steady clock, since a simulator's may stand still.
        self.compress: Compressor | None = None

    def is_tried(self) -> bool:
        enough = len(self.stamps) > _STRIDE
        return enough and time.monotonic_ns() - self._heard[0] >= _TRIAL

    def try_out(self, picture: Any, arrival: int) -> None:
        width, height = picture_size(picture)
        self.camera = Camera(self.name, height, width)
        self.stamps.append(nanoseconds(picture.header))
        self._lags.append(abs(arrival - self.stamps[-1]))
        self._heard.append(time.monotonic_ns())

    def settle(self) -> None:
        """End the trial. Sets `trusted`, for the stamps, and `rate`."""
        self.trusted = all(self.stamps) and min(self._lags) < _FARTHEST_STAMP
        stamps = np.unique(self.stamps)
        times = stamps if self.trusted and len(stamps) > _STRIDE else np.array(self._heard)
        usual = np.median(times[_STRIDE:] - times[:-_STRIDE]) / _STRIDE
        self.rate = float(f'{SECOND / usual:.3g}')
        self.compress = Compressor(self.camera.height, self.camera.width)


class Senses:
    """Writes what it hears to `spool`, while there is one.

    Attributes:
        joints: The newest position of each joint.
    """

    def __init__(self, sources: Sources, arm: Arm, tell: Callable[[str], None]) -> None:
        self._sources, self._arm, self._tell = sources, arm, tell
        self._eyes = [_Eye(*each) for each in sources.cameras.items()]
        self._offset = 0  # From this machine's clock to the joints'.
        self._heard: dict[str, int] = {}
        self._complaints: dict[str, str] = {}
        self.joints: dict[str, float] = {}
        self.spool: Spool | None = None

    def connect(self, session: Session, node: Node, seconds: float) -> Embodiment:
        """Listen for a moment, to learn the cameras' sizes and real rates."""
        arm, joints = self._arm, self._sources.joints
        subscribe(session, node, topics.joints(joints), self._on_joints, seconds)
        if not session.spin_until(lambda: self.joints.keys() >= arm.limits.keys(), seconds):
            if self.joints:
                arm.vector(self.joints)  # Names those that are missing.
            raise silence(joints, seconds)
        for eye in self._eyes:
            subscribe(
                session, node, topics.camera(eye.topic), partial(self._on_picture, eye), seconds
            )
        for eye in self._eyes:
            if not session.spin_until(eye.is_tried, seconds + _TRIAL / SECOND):
                raise silence(eye.topic, seconds)
            self._settle(eye)
        cameras, space = tuple(eye.camera for eye in self._eyes), ActionSpace.targets(arm.joints)
        return Embodiment(arm.name, arm.joints, cameras, arm.joints, space, self._eyes[0].rate)

    def watch(self) -> None:
        """Tell of a sensor that has gone silent."""
        for topic, heard in self._heard.items():
            if time.monotonic_ns() - heard > _SILENCE:
                self._complain(topic, 'It is silent, and nothing is recorded until it is back.')

    def _settle(self, eye: _Eye) -> None:
        eye.settle()
        wanted, camera = self._sources.rate, eye.camera
        self._tell(
            f'{eye.topic} is {camera.width}x{camera.height} at {eye.rate:g} Hz, and is stored as '
            f'{eye.name!r}.'
        )
        if eye.rate < _SLOW * wanted:
            self._tell(
                f'That is slower than the {wanted:g} Hz expected. Its true stamps are kept; for '
                f'more frames, check its exposure time and its QoS.'
            )
        if not eye.trusted:
            self._tell(
                "Its stamps are zero, or on another clock than the joints', so its pictures take "
                'the times at which they arrive.'
            )

    def _on_joints(self, message: Any) -> None:
        now, stamp = time.time_ns(), nanoseconds(message.header)
        if not stamp and not self.joints:
            self._tell('The joints have no stamps, so they take the times at which they arrive.')
        self._offset = stamp - now if stamp else 0
        positions = dict(zip(message.name, message.position, strict=False))
        self.joints |= positions
        self._hear(self._sources.joints)
        if self.spool:
            self.spool.joints(stamp or now, positions)

    def _on_picture(self, eye: _Eye, picture: Any) -> None:
        arrival = time.time_ns() + self._offset
        try:
            if eye.compress is None:
                eye.try_out(picture, arrival)
            elif self.spool:
                stamp = nanoseconds(picture.header) if eye.trusted else arrival
                self.spool.picture(eye.name, stamp, eye.compress(read_undecoded(picture)))
        except PictureError as error:
            if eye.compress is None:
                raise PictureError(f'On {eye.topic}: {error}') from None
            self._heard[eye.topic] = time.monotonic_ns()
            self._complain(eye.topic, str(error))
        else:
            self._hear(eye.topic)

    def _hear(self, topic: str) -> None:
        self._heard[topic] = time.monotonic_ns()
        self._complain(topic, '')

    def _complain(self, topic: str, complaint: str) -> None:
        if complaint != self._complaints.get(topic, ''):
            self._complaints[topic] = complaint
            self._tell(f'On {topic}: {complaint or "It is back."}')
