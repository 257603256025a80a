"""A simulation behind the guard, run one control period at a time."""

from collections.abc import Iterator, Mapping
from functools import cached_property

from latent_wm_ros.arm import Arm
from latent_wm_ros.core import (
    CommandRefusedError,
    Floats,
    HaltedError,
    Image,
    Joints,
    Observation,
    Simulation,
)
from latent_wm_ros.safety import Command, Guard, Mode, Outcome


class Stepper:
    """For one episode. The guard is enabled, and keeps the simulation's time."""

    def __init__(self, simulation: Simulation, arm: Arm) -> None:
        self._simulation, self._rate = simulation, simulation.embodiment.rate
        self._guard = Guard(simulation, arm, self._rate, clock=lambda: simulation.read().stamp)
        self._guard.order('enable')
        self._arm = arm
        self._sent: Joints | None = None

    @property
    def faulted(self) -> bool:
        """Whether the guard has latched a fault, and will send nothing more."""
        return self._guard.mode is Mode.FAULT

    def act(self, action: Floats) -> None:
        """Run an action of the simulation's own space."""
        space, joints = self._simulation.embodiment.action_space(), self._simulation.read().joints
        self._sent = self.step(self._arm.targets(space, action, joints, self._sent))

    def step(self, targets: Joints) -> Joints:
        """Return what was really sent, or raise why nothing was."""
        report = self._guard.send(Command(targets))
        if not report.sent:
            error = CommandRefusedError if report.outcome is Outcome.REFUSED else HaltedError
            raise error(report.reason)
        self._simulation.advance(1 / self._rate)
        self._guard.watch()
        return report.command.targets


def observe(simulation: Simulation, arm: Arm) -> Observation:
    """The present frame. Its pictures are drawn only if read, which must be before a step."""
    reading = simulation.read()
    return Observation(_Undrawn(simulation), arm.state(reading.joints), reading.stamp)


class _Undrawn(Mapping[str, Image]):
    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation

    @cached_property
    def _pictures(self) -> Mapping[str, Image]:
        return self._simulation.pictures()

    def __getitem__(self, camera: str) -> Image:
        return self._pictures[camera]

    def __iter__(self) -> Iterator[str]:
        return iter(self._pictures)

    def __len__(self) -> int:
        return len(self._pictures)
