"""Commands in, through the guard; joints and the guard's word out. It needs no torch."""

from contextlib import suppress
from typing import Any

from action_msgs.msg import GoalStatusArray

from latent_wm_ros.core import HaltedError, MismatchError, SetupError
from latent_wm_ros.runtime import tasks
from latent_wm_ros.safety import Outcome, Report

from .. import topics
from ..conversion import read_command
from ..messages import ArmCommand, RobotInfo
from ..parameters import SIMULATORS
from ..rigs import Rig
from ..rigs.driven import DrivenRig
from ..rigs.simulated import SimulatedRig
from ..sources import profile_name
from .base import ManagedNode
from .guard_post import GuardPost
from .pairing import ended_goals, live_goals

_LONGEST_TICK = 0.02


class RobotNode(ManagedNode):
    """Watches the arm on the steady clock, and sends each command as it comes.

    Args:
        task: Takes the place of the one that the `task` parameter names.
    """

    name = 'robot'

    def __init__(self, task: tasks.Task | None = None, **options: Any) -> None:
        super().__init__(**options)
        self._task = task

    def load(self) -> None:
        settings, body = self.settings, self.settings.body()
        arm, self._post = settings.arm_for(body), GuardPost(self)
        self.rig: Rig
        if settings.driver in SIMULATORS:
            task = self._task or tasks.task(settings.task, settings.driver)
            if task.swm:
                raise SetupError(f'The task {task.name} has no nodes. Run `latent-wm eval` on it.')
            self.rig = SimulatedRig(self, task, body, arm, self._post.report)
        else:
            self.rig = DrivenRig(self, body, arm, self._post.report)
        self.resources.callback(self.rig.close)
        self._post.rig = self.rig
        self.advertise(topics.ROBOT_INFO).publish(self._info(settings.arm or body.arm, body.rate))
        self._ended: set[bytes] = set()
        # While inactive too, or a goal sent meanwhile would begin when the arm is next enabled.
        goals = topics.GOALS
        heard = self.create_subscription(goals.type, goals.name, self._on_goals, goals.qos)
        self.resources.callback(self.destroy_subscription, heard)
        self.listen(topics.COMMAND, self._on_command, topics.NEWEST)
        self.repeat(min(0.5 / body.rate, _LONGEST_TICK), self._tick)

    def wake(self) -> None:
        """Only a model's simulator starts enabled. A latched stop outlasts the life cycle."""
        with suppress(HaltedError):
            if self.settings.shadow or (self.rig.simulated and self.settings.model):
                self.rig.guard.order('shadow' if self.settings.shadow else 'enable')

    def halt(self) -> None:
        with suppress(HaltedError):  # It is latched, and holds already.
            self.rig.guard.order('disable')
        self._post.publish()

    def _info(self, profile: str, rate: float) -> RobotInfo:
        return RobotInfo(
            arm=profile_name(profile),
            cameras=list(self.rig.cameras),
            camera_topics=[self.resolve_topic_name(name) for name in self.rig.cameras.values()],
            joints_topic=self.resolve_topic_name(self.settings.joints),
            rate=float(rate),
        )

    def _tick(self) -> None:
        self.rig.tick()
        self._post.publish()

    def _on_goals(self, goals: GoalStatusArray) -> None:
        self._ended = ended_goals(goals)
        if self.rig.guard.goal in self._ended:
            self.rig.guard.end_goal()
        for goal in live_goals(goals):
            self.rig.guard.begin_goal(goal)

    def _on_command(self, message: ArmCommand) -> None:
        try:
            command = read_command(message)
        except MismatchError as error:
            message.joint_names, message.positions = [], []
            self._post.report(Report(Outcome.REFUSED, str(error), read_command(message)))
        else:
            if command.goal not in self._ended:
                self.rig.obey(command)
