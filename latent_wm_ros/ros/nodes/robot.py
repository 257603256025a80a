"""Commands in, through the guard; pictures and joints out. It needs no torch."""

from typing import Any

from action_msgs.msg import GoalStatusArray
from std_msgs.msg import Header

from latent_wm_ros.arm import Arm
from latent_wm_ros.core import CommandRefusedError, Goal, Joints, MismatchError
from latent_wm_ros.nn.model_files import read_embodiment
from latent_wm_ros.runtime import tasks
from latent_wm_ros.safety import Guard

from .. import topics
from ..conversion import command_message, joints_message, read_joints
from ..images import image_message
from ..messages import ArmCommand, GuardStatus
from .base import ManagedNode
from .pairing import Frame, ended_goals


class RobotNode(ManagedNode):
    """Runs a simulated task at the model's rate, or in lockstep with the commands.

    Args:
        task: Takes the place of the one that the `task` parameter names.
    """

    name = 'robot'

    def __init__(self, task: tasks.Task | None = None, **options: Any) -> None:
        super().__init__(**options)
        self._task = task

    def load(self) -> None:
        task = self._task or tasks.task(self.settings.task)
        self.simulation = task.simulation()
        self.resources.callback(self.simulation.close)
        body = self.simulation.embodiment
        read_embodiment(self.settings.model).require(body, 'the model', f'the task {task.name}')
        self._guard = Guard(self.simulation, Arm.load(body.arm).limits)
        self._ended: set[bytes] = set()
        self._cameras = {c.name: self.advertise(topics.camera(c.name)) for c in body.cameras}
        self._joints = self.advertise(topics.JOINTS)
        self._statuses = self.advertise(topics.GUARD_STATUS)
        self.listen(topics.GOALS, self._on_goals)
        self.listen(topics.COMMAND, self._on_command, topics.NEWEST)
        tick = self.publish_frame if self.settings.lockstep else self._run_one_period
        self._timer = self.repeat(1 / body.rate, tick)
        self.begin(self.settings.seed, self.settings.protocol)

    def halt(self) -> None:
        self._command: ArmCommand | None = None

    def begin(self, seed: int, protocol: str) -> Goal:
        """Lay out a new scene, and return the goal that its protocol drew."""
        goal = self.simulation.reset(seed, protocol)
        self._command = None
        self._held: Joints | None = None
        self._sense()
        return goal

    def obey(self, command: ArmCommand) -> bool:
        """Send a command through the guard and report on it. Return whether the arm took it."""
        status = GuardStatus(header=command.header)
        try:
            asked = read_joints(command.joint_names, command.positions)
            sent = self._held = self._guard.send(asked)
        except (CommandRefusedError, MismatchError) as refusal:
            sent, status.outcome, status.reason = {}, GuardStatus.REFUSED, str(refusal)
        if limited := [name for name in sent if sent[name] != asked[name]]:
            status.outcome, status.reason = GuardStatus.LIMITED, f'Limited {", ".join(limited)}.'
        status.sent = command_message(sent, command)
        self._statuses.publish(status)
        return bool(sent)

    def publish_frame(self) -> None:
        """Publish the newest reading, under the stamp that it was taken with."""
        self._joints.publish(joints_message(self._reading.joints, self.header))
        for name, publisher in self._cameras.items():
            header = Header(stamp=self.header.stamp, frame_id=name)
            publisher.publish(image_message(self._reading.images[name], header))

    def _on_goals(self, goals: GoalStatusArray) -> None:
        self._ended = ended_goals(goals)

    def _on_command(self, command: ArmCommand) -> None:
        if not self.settings.lockstep:
            self._command = command
        elif command.header.stamp == self.header.stamp and self._try(command):
            self._sense()
            self.publish_frame()
            self._timer.reset()

    def _run_one_period(self) -> None:
        command, self._command = self._command, None
        if not (command and self._try(command)) and self._held:
            # The last targets, not the measured joints: those would let go of a grasp.
            self._guard.send(self._held)
        self._sense()
        self.publish_frame()

    def _try(self, command: ArmCommand) -> bool:
        return Frame.of(command).goal not in self._ended and self.obey(command)

    def _sense(self) -> None:
        self.header = Header(stamp=self.get_clock().now().to_msg())
        self._reading = self._guard.read()
