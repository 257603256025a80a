"""A simulation behind the guard, run one control period at a time."""

from latent_wm_ros.arm import Arm
from latent_wm_ros.core import CommandRefusedError, HaltedError, Joints, Simulation
from latent_wm_ros.safety import Command, Guard, Mode, Outcome


class Stepper:
    """For one episode. The guard is enabled, and keeps the simulation's time."""

    def __init__(self, simulation: Simulation, arm: Arm) -> None:
        self._simulation, self._rate = simulation, simulation.embodiment.rate
        self._guard = Guard(simulation, arm, self._rate, clock=lambda: simulation.read().stamp)
        self._guard.order('enable')

    @property
    def faulted(self) -> bool:
        """Whether the guard has latched a fault, and will send nothing more."""
        return self._guard.mode is Mode.FAULT

    def step(self, targets: Joints) -> Joints:
        """Return what was really sent, or raise why nothing was."""
        report = self._guard.send(Command(targets))
        if not report.sent:
            error = CommandRefusedError if report.outcome is Outcome.REFUSED else HaltedError
            raise error(report.reason)
        self._simulation.advance(1 / self._rate)
        self._guard.watch()
        return report.command.targets
