"""An arm behind a driver, and cameras that other nodes publish."""

from collections.abc import Callable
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
from .cameras import check_cameras, picture_flaw


class DrivenRig:
    """Publishes the joints on every tick, so that each picture has a reading close to it."""

    simulated = False

    def __init__(
        self, node: ManagedNode, body: Embodiment, arm: Arm, tell: Callable[[Report], None]
    ) -> None:
        self._node, settings = node, node.settings
        named = settings.camera_topics(body)
        cameras = {node.resolve_topic_name(named[c.name]): c for c in body.cameras}
        check_cameras(node, cameras, body.rate)
        for topic, camera in cameras.items():
            node.listen_to_sensor(topics.camera(topic), partial(self._on_picture, topic, camera))
        self._joints = node.advertise(topics.joints(settings.joints))
        driver = arm.profile.driver if settings.driver == 'profile' else settings.driver
        self._open = partial(open_driver, driver, Link(arm, 1 / body.rate, settings.address, node))
        sensors = [*cameras, *[topics.CLOCK.name] * settings.use_sim_time]
        with ExitStack() as undo:
            self._robot = self._open()
            undo.callback(self.close)
            self.guard = Guard(self._robot, arm, body.rate, sensors, tell=tell)
            undo.pop_all()

    def tick(self) -> None:
        now = self._node.get_clock().now().nanoseconds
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
        self.guard.hear(topic, nanoseconds(picture.header), picture_flaw(topic, camera, picture))
