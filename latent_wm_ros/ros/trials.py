"""Evaluation through the nodes: the same episodes as `DirectTrials`, in lockstep."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from rclpy.parameter import Parameter

from latent_wm_ros.core import CommandRefusedError, Goal, GoalError, Image, Status
from latent_wm_ros.runtime.evaluate import Outcome, Watch
from latent_wm_ros.runtime.tasks import Task
from latent_wm_ros.runtime.video import recording

from .client import GoalClient
from .conversion import nanoseconds
from .isolation import private_graph
from .messages import ArmCommand
from .nodes.robot import RobotNode
from .processes import NodeProcesses, in_namespace
from .session import Session
from .setups import Setup

_PATIENCE = 300.0  # Seconds. A busy machine is no reason to fail an episode.


class _BudgetSpentError(Exception):
    """The agent asked for a step beyond the episode's budget."""


class _TrialRobot(RobotNode):
    """Counts and films its steps, and takes none beyond the budget."""

    def begin(self, seed: int, protocol: str) -> Goal:
        self.frames = 0
        self.film: Callable[[Image], None] | None = None
        self._spent = False
        return super().begin(seed, protocol)

    def obey(self, command: ArmCommand) -> bool:
        self._spent = self.frames >= self.simulation.budget
        if self._spent or not super().obey(command):
            return False
        self.frames += 1
        self.shoot()
        return True

    def shoot(self) -> None:
        if self.film:
            self.film(self.simulation.film())

    def check_budget(self) -> None:
        if self._spent:
            raise _BudgetSpentError


class RosTrials:
    """A context manager that runs the `sim` set-up in a private ROS domain.

    The robot node runs here, beside the judge. The model's nodes each have a process of their own,
    so all that they can know of the simulator is what it publishes.
    """

    def __init__(self, model: str, task: Task, device: str = 'auto') -> None:
        self._model, self._task, self._device = model, task, device

    def __enter__(self) -> 'RosTrials':
        values = {'model': self._model, 'device': self._device, 'timeout': _PATIENCE}
        nodes = Setup.load('sim').override(values).nodes
        others = Setup({name: nodes[name] for name in nodes if name != RobotNode.name})
        with ExitStack() as stack:
            namespace = stack.enter_context(private_graph())
            arguments = [*in_namespace(namespace), '--log-level', 'warn']
            processes = stack.enter_context(NodeProcesses(others, arguments))
            session = stack.enter_context(Session(['--ros-args', *arguments]))
            self._robot = self._start_robot(session)
            self._client = GoalClient(session)
            session.checks += [processes.check, self._robot.check_budget]
            self._exits = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._exits.close()

    def run(
        self, seed: int, protocol: str, watch: Watch | None = None, video: Path | None = None
    ) -> Outcome:
        """Play one episode until the agent stops or the budget ends, and film it if asked."""
        robot, simulation = self._robot, self._robot.simulation
        goal = robot.begin(seed, protocol)
        self._client.wait_for_graph(_PATIENCE, nanoseconds(robot.header))
        with ExitStack() as stack:
            if video:
                picture, rate = next(iter(goal.images.values())), simulation.embodiment.rate
                robot.film = stack.enter_context(recording(video, picture, rate))
                robot.shoot()
            status, error = self._pursue(goal, watch)
        return Outcome(seed, status, simulation.judge(), robot.frames, error)

    def _pursue(self, goal: Goal, watch: Watch | None) -> tuple[Status, str]:
        try:
            self._client.reach(goal, watch)
        except _BudgetSpentError:
            return Status.RUNNING, ''
        except (GoalError, CommandRefusedError) as error:
            return Status.FAILED, str(error)
        return Status.REACHED, ''

    def _start_robot(self, session: Session) -> _TrialRobot:
        values = {'model': self._model, 'protocol': self._task.protocols[0], 'lockstep': True}
        overrides = [Parameter(name, value=value) for name, value in values.items()]
        robot = session.add(_TrialRobot, self._task, parameter_overrides=overrides)
        robot.start()
        return robot
