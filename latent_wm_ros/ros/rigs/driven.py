"""An arm behind a driver, and cameras that other nodes publish."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from typing import Any

from latent_wm_ros.arm import Arm
from latent_wm_ros.core import Camera, Embodiment, Robot
from latent_wm_ros.safety import Command, Guard, Report

from .. import topics
from ..conversion import header_at, joints_message, nanoseconds
from ..drivers import Link, open_driver
from ..nodes.base import ManagedNode
from . import TELEOP_PATIENCE
from .cameras import check_cameras, picture_flaw
from .lookout import Lookout, fixed_viewpoints

_SHORTEST_MOVE = 0.1  # Seconds. A stream of shorter moves would stop and start at each command.


class DrivenRig:
    """Publishes the joints on every tick, so that each picture has a reading close to it.

    With no model, a person watches the arm, so it does not wait for the cameras.
    """

    simulated = False

    def __init__(
        self, node: ManagedNode, body: Embodiment, arm: Arm, tell: Callable[[Report], None]
    ) -> None:
        self._node, settings = node, node.settings
        self.cameras: Mapping[str, str] = settings.camera_topics(body)
        cameras, period, patience = {}, max(1 / body.rate, _SHORTEST_MOVE), TELEOP_PATIENCE
        if settings.model:
            cameras = {node.resolve_topic_name(self.cameras[c.name]): c for c in body.cameras}
            check_cameras(node, cameras, body.rate)
            period, patience = 1 / body.rate, 0
        viewpoints = fixed_viewpoints(settings.model)
        for topic, camera in cameras.items():
            node.listen_to_sensor(topics.camera(topic), partial(self._on_picture, topic, camera))
        self._joints = node.advertise(topics.joints(settings.joints))
        driver = arm.profile.driver if settings.driver == 'profile' else settings.driver
        self._open = partial(open_driver, driver, Link(arm, period, settings.address, node))
        sensors = [*cameras, *[topics.CLOCK.name] * settings.use_sim_time]
        with ExitStack() as undo:
            self._robot = self._open()
            undo.callback(self.close)
            self.guard = Guard(self._robot, arm, body.rate, sensors, tell=tell, patience=patience)
            self.lookout = Lookout(node, viewpoints, self.guard) if viewpoints else None
            undo.pop_all()

    @property
    def now(self) -> int:
        return int(self._node.get_clock().now().nanoseconds)

    def tick(self) -> None:
        now = self.now
        if now and self._node.settings.use_sim_time:
            self.guard.hear(topics.CLOCK.name, now)
        self.guard.watch()
        if self.guard.connected:
            self._joints.publish(joints_message(self.guard.joints, header_at(now)))

    def obey(self, command: Command) -> None:
        self.guard.send(command)

    def reopen(self) -> Robot:
        self.close()
        self._robot = self._open()
        return self._robot

    def close(self) -> None:
        self._robot.close()

    def _on_picture(self, topic: str, camera: Camera, picture: Any) -> None:
        flaw = picture_flaw(topic, camera, picture)
        if self.lookout and not flaw:
            self.lookout.see(camera.name, picture)
        self.guard.hear(topic, nanoseconds(picture.header), flaw)
