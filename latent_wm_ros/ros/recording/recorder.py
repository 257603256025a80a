"""When episodes begin and end, and which commands they hold."""

import math
import time
from collections.abc import Callable
from functools import partial

from rclpy.node import Node
from rclpy.qos import QoSProfile
from std_srvs.srv import Trigger

from latent_wm_ros.arm import Arm
from latent_wm_ros.core import Joints
from latent_wm_ros.safety import Command, Mode

from .. import topics
from ..conversion import command_message, nanoseconds, read_joints, read_mode, was_sent
from ..messages import CommandReport, GuardStatus
from ..teleop.gamepad import finger_target
from .senses import Senses
from .shelf import Shelf

DERIVED = "The arm's actions are derived from the next joint state."

_NOT_RECORDING = 'No episode is being recorded.'


class Recorder:
    """Records while the arm is enabled or guided. Each change of mode ends an episode.

    Until `follow_guard` is called, the arm is taken to be guided by a hand.

    Args:
        arm: What is recorded.
        senses: Connected already.
        shelf: Where episodes go.
        tell: Takes sentences for the user.
        seconds: After which an episode ends by itself.
        episodes: The size of the dataset at which no more are begun.
    """

    def __init__(
        self,
        arm: Arm,
        senses: Senses,
        shelf: Shelf,
        tell: Callable[[str], None],
        seconds: float,
        episodes: float,
    ) -> None:
        self._arm, self._senses, self._shelf, self._tell = arm, senses, shelf, tell
        self._seconds, self._episodes = seconds, episodes
        self._mode: Mode | None = Mode.GUIDED
        self._standing: tuple[int, Joints] = (0, {})  # The last command, and when it was sent.
        self._began, self._commanded = math.inf, False
        self._publisher = None

    @property
    def full(self) -> bool:
        """Whether the dataset has the episodes that were asked for."""
        return len(self._shelf.dataset) >= self._episodes

    def follow_guard(self, node: Node) -> None:
        """Take the mode and the commands from the robot node."""
        self._mode, status, report = None, topics.GUARD_STATUS, topics.REPORT
        node.create_subscription(status.type, status.name, self._on_status, status.qos)
        node.create_subscription(report.type, report.name, self._on_report, QoSProfile(depth=500))
        command = topics.COMMAND
        self._publisher = node.create_publisher(command.type, command.name, command.qos)

    def serve(self, node: Node) -> None:
        """Offer `finish` and `discard` as services."""
        services = {topics.NEXT_EPISODE: self.finish, topics.DISCARD_EPISODE: self.discard}
        for name, act in services.items():
            node.create_service(Trigger, name, partial(self._respond, act))

    def tick(self) -> None:
        """End an episode that is long enough, and begin one if the arm may move."""
        self._senses.watch()
        if time.monotonic() - self._began >= self._seconds:
            self.finish()
        room = self._shelf.waiting() + len(self._shelf.dataset) < self._episodes
        if room and not self._senses.spool and self._mode in (Mode.ENABLED, Mode.GUIDED):
            self._senses.spool = self._shelf.spool()
            self._began, self._commanded = time.monotonic(), False
            self._write(*self._standing)

    def finish(self) -> None:
        """Store the open episode, unless the arm stood uncommanded throughout."""
        guided = self._mode is Mode.GUIDED
        if self._senses.spool and (guided or self._commanded):
            self._shelf.keep(self._senses.spool, f' {DERIVED}' * guided)
            self._senses.spool, self._began = None, math.inf
        else:
            self.discard('The arm was sent no command, so there is no episode to store.')

    def discard(self, sentence: str = 'The episode is discarded.') -> None:
        """Drop the open episode."""
        if self._senses.spool:
            self._shelf.drop(self._senses.spool)
            self._senses.spool, self._began = None, math.inf
            self._tell(sentence)

    def grip(self, opened: bool) -> None:
        """Open or shut the hand of an arm that the guard lets a person guide."""
        if self._publisher is None or self._mode is not Mode.GUIDED:
            self._tell('The keys move the gripper only after `latent-wm guard guide`.')
            return
        targets = self._arm.vector(self._senses.joints)
        targets[-1] = finger_target(self._arm, opened)
        self._publisher.publish(command_message(Command(self._arm.named(targets))))

    def _respond(
        self, act: Callable[[], None], _: Trigger.Request, response: Trigger.Response
    ) -> Trigger.Response:
        response.success = self._senses.spool is not None
        response.message = '' if response.success else _NOT_RECORDING
        act()
        self.tick()
        return response

    def _on_status(self, status: GuardStatus) -> None:
        if (mode := read_mode(status)) is self._mode:
            return
        self.finish()
        # Others may have moved the arm since its last command. The grip still stands.
        self._mode, self._standing = mode, (0, {self._arm.finger.name: status.grip})
        recording = mode in (Mode.ENABLED, Mode.GUIDED)
        self._tell('Recording.' if recording else f'Not recording. {status.reason}')
        self.tick()

    def _on_report(self, report: CommandReport) -> None:
        if was_sent(report):
            targets = read_joints(report.command.joint_names, report.command.positions)
            self._standing, self._commanded = (nanoseconds(report.header), targets), True
            self._write(*self._standing)

    def _write(self, stamp: int, targets: Joints) -> None:
        """Of a guided arm, only the finger is commanded."""
        if self._mode is Mode.GUIDED:
            targets = {name: targets[name] for name in targets.keys() & {self._arm.finger.name}}
        if self._senses.spool:
            self._senses.spool.command(stamp, targets)
