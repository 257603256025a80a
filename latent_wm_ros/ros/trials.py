"""Evaluation through the nodes: the same episodes as `DirectTrials`."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import cast

from rclpy.parameter import Parameter

from latent_wm_ros.core import CommandRefusedError, Goal, GoalError, Image, Status
from latent_wm_ros.runtime.evaluate import Outcome, Watch
from latent_wm_ros.runtime.examples import examples_of
from latent_wm_ros.runtime.tasks import Task
from latent_wm_ros.runtime.video import recording
from latent_wm_ros.safety import Command

from .client import GoalClient
from .isolation import private_graph
from .nodes.robot import RobotNode
from .processes import NodeProcesses, in_namespace
from .rigs.simulated import SimulatedRig
from .session import Session
from .setups import Setup

_PATIENCE = 300.0  # Seconds. A busy machine is no reason to fail an episode.
_SETUPS = {'libero-10': 'libero'}  # By task, where `sim` will not do.


class _EpisodeOverError(Exception):
    """The agent asked for a step beyond the budget, or a benchmark has counted a success."""


class _Examiner:
    """Counts and films the periods of an episode, and lets no command through once it is over."""

    def __init__(self, rig: SimulatedRig) -> None:
        self._rig, self._obey = rig, rig.obey
        rig.obey = self._on_command  # type: ignore[method-assign]
        self.begin(None)

    @property
    def frames(self) -> int:
        simulation = self._rig.simulation
        return round((simulation.read().stamp - self._began) / 1e9 * simulation.embodiment.rate)

    def begin(self, film: Callable[[Image], None] | None) -> None:
        self._began, self._film, self._over = self._rig.simulation.read().stamp, film, False
        self._shoot()

    def check(self) -> None:
        if self._over:
            raise _EpisodeOverError

    def _on_command(self, command: Command) -> None:
        frames = self.frames
        self._over = self._over or frames >= self._rig.simulation.budget
        if not self._over:
            self._obey(command)
            self._over = self._rig.simulation.judge().conclusive
            if self.frames > frames:
                self._shoot()

    def _shoot(self) -> None:
        if self._film:
            self._film(self._rig.simulation.film())


class RosTrials:
    """A context manager that runs a task's set-up in a private ROS domain, in lockstep.

    The robot node runs here, beside the judge. The model's nodes each have a process of their own,
    so all that they can know of the simulator is what it publishes.
    """

    lockstep = True

    def __init__(self, model: str, task: Task, device: str = 'auto') -> None:
        self._model, self._task, self._device = model, task, device

    def __enter__(self) -> 'RosTrials':
        values = {'model': self._model, 'device': self._device, 'timeout': _PATIENCE}
        setup = Setup.load(_SETUPS.get(self._task.name, 'sim'))
        others = setup.override({**values, 'nodes': 'model'})
        self._examples = examples_of(self._model)
        with ExitStack() as stack:
            namespace = stack.enter_context(private_graph())
            arguments = [*in_namespace(namespace), '--log-level', 'error']
            processes = stack.enter_context(NodeProcesses(others, arguments, restart=False))
            session = stack.enter_context(Session(['--ros-args', *arguments]))
            self._start_robot(session, setup.parameters['robot'].arm)
            self._client = GoalClient(session)
            session.checks += [processes.check, self._examiner.check]
            self._exits = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._exits.close()

    def run(
        self, seed: int, protocol: str, watch: Watch | None = None, video: Path | None = None
    ) -> Outcome:
        """Play one episode until the agent stops or the budget ends, and film it if asked."""
        rig, simulation = self._rig, self._rig.simulation
        goal = self._examples.illustrated(rig.begin(seed, protocol))
        self._robot.wake()
        self._examiner.begin(None)
        self._client.wait_for_graph(_PATIENCE, rig.stamp)
        with ExitStack() as stack:
            rate = simulation.embodiment.rate
            film = stack.enter_context(recording(video, goal, rate)) if video else None
            self._examiner.begin(film)
            status, error = self._pursue(goal, watch)
        return Outcome(seed, status, simulation.judge(), self._examiner.frames, error)

    def _pursue(self, goal: Goal, watch: Watch | None) -> tuple[Status, str]:
        try:
            self._client.reach(goal, watch)
        except _EpisodeOverError:
            return Status.RUNNING, ''
        except (GoalError, CommandRefusedError) as error:
            return Status.FAILED, str(error)
        return Status.REACHED, ''

    def _start_robot(self, session: Session, arm: str) -> None:
        model, protocol = self._model, self._task.protocols[0]
        values = {'model': model, 'arm': arm, 'protocol': protocol, 'lockstep': self.lockstep}
        overrides = [Parameter(name, value=value) for name, value in values.items()]
        self._robot = session.add(RobotNode, self._task, parameter_overrides=overrides)
        self._robot.start()
        self._rig = cast(SimulatedRig, self._robot.rig)
        self._examiner = _Examiner(self._rig)


class RealTimeTrials(RosTrials):
    """The same, with a simulator that runs by the wall clock and waits for no node."""

    lockstep = False
