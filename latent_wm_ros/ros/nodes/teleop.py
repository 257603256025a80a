"""A gamepad or a leader arm in, joint targets out."""

import math
import time
from typing import Generic, TypeVar

import numpy as np
from sensor_msgs.msg import JointState, Joy
from std_srvs.srv import Trigger

from latent_wm_ros.arm import Array
from latent_wm_ros.core import MismatchError, SetupError
from latent_wm_ros.safety import Command

from .. import topics
from ..conversion import command_message, read_joints, was_sent
from ..messages import CommandReport, GuardStatus
from ..teleop.gamepad import steered
from ..teleop.layout import Controls, Layout
from ..teleop.leader import Following
from .base import ManagedNode

Value = TypeVar('Value')

_SECONDS_OF_SILENCE = 0.25


class _Recent(Generic[Value]):
    """The newest of a stream, until that goes silent."""

    def __init__(self) -> None:
        self._value: Value | None = None
        self._heard = -math.inf

    def set(self, value: Value) -> None:
        self._value, self._heard = value, time.monotonic()

    def get(self) -> Value | None:
        return self._value if time.monotonic() - self._heard < _SECONDS_OF_SILENCE else None


class TeleopNode(ManagedNode):
    """Commands only while the guard is ready and its input is live. Otherwise the guard holds."""

    name = 'teleop'

    def load(self) -> None:
        settings = self.settings
        self._arm, self._layout = settings.arm_for(settings.body()), Layout.parse(settings.layout)
        self._measured, self._sent, self._leader = (_Recent[Array]() for _ in range(3))
        self._controls, self._held = _Recent[Controls](), frozenset[str]()
        self._status, self._grip = GuardStatus(), math.nan
        self._following: Following | None = None
        self._commands = self.advertise(topics.COMMAND)
        services = {'next': topics.NEXT_EPISODE, 'discard': topics.DISCARD_EPISODE}
        self._buttons = {b: self.create_client(Trigger, name) for b, name in services.items()}
        for client in self._buttons.values():
            self.resources.callback(self.destroy_client, client)
        self.listen(topics.GUARD_STATUS, self._on_status)
        self.listen(topics.REPORT, self._on_report)
        self.listen(topics.joints(settings.joints), self._on_joints, topics.NEWEST)
        self.listen(topics.Topic(settings.gamepad, Joy), self._on_joy, topics.SENSOR)
        if settings.leader:
            self._listen_to_leader()
        self.repeat(1 / settings.rate, self._tick)

    def halt(self) -> None:
        self._following = None

    def _listen_to_leader(self) -> None:
        leader, own = map(self.resolve_topic_name, (self.settings.leader, self.settings.joints))
        if leader == own:
            raise SetupError(f"{leader} is the arm's own topic. Give the other arm's as leader.")
        self.listen(topics.joints(leader), self._on_leader, topics.SENSOR)

    def _on_status(self, status: GuardStatus) -> None:
        if status.mode != self._status.mode:
            self._following = None
        if self._sent.get() is None:
            self._grip = status.grip
        self._status = status

    def _on_report(self, report: CommandReport) -> None:
        if was_sent(report):
            sent = read_joints(report.command.joint_names, report.command.positions)
            self._sent.set(self._arm.vector(sent))
            self._grip = sent[self._arm.finger.name]

    def _on_joints(self, joints: JointState) -> None:
        self._measured.set(self._positions(joints))

    def _on_leader(self, joints: JointState) -> None:
        self._leader.set(self._positions(joints))

    def _positions(self, joints: JointState) -> Array:
        positions = self._arm.vector(read_joints(joints.name, joints.position))
        if not np.isfinite(positions).all():
            raise MismatchError(f'The joints {positions} are not finite. Check their publisher.')
        return positions

    def _on_joy(self, joy: Joy) -> None:
        controls = self._layout.read(joy.axes, joy.buttons)
        for button in (controls.held - self._held) & self._buttons.keys():
            if self._buttons[button].service_is_ready():
                self._buttons[button].call_async(Trigger.Request())
        self._held = controls.held
        self._controls.set(controls)

    def _tick(self) -> None:
        start = self._start() if self._status.ready else None
        targets = self._follow(start) if self.settings.leader else self._steer(start)
        if targets is not None:
            self._commands.publish(command_message(Command(self._arm.named(targets))))

    def _start(self) -> Array | None:
        """From what was really sent, so that nothing winds up against a limit, or sags."""
        sent, measured = self._sent.get(), self._measured.get()
        if sent is not None or measured is None:
            return sent
        return measured if math.isnan(self._grip) else np.append(measured[:-1], self._grip)

    def _follow(self, start: Array | None) -> Array | None:
        leader = self._leader.get()
        if start is None or leader is None:
            self._following = None
            return None
        self._following = self._following or Following(self._arm, start, leader)
        return self._following.targets(leader, 1 / self.settings.rate)

    def _steer(self, start: Array | None) -> Array | None:
        controls = self._controls.get()
        if start is None or controls is None or 'deadman' not in controls.held:
            return None
        return steered(self._arm, start, controls, self.settings.speed, 1 / self.settings.rate)
