"""A robot that takes only whole, finite commands within its joints' ranges."""

import math
from collections.abc import Mapping

from latent_wm_ros.core import CommandRefusedError, Joints, Reading, Robot


class Guard:
    """Stands in front of a robot, and is one itself.

    Args:
        robot: What the commands go to.
        limits: The lowest and highest position of each joint, by name.
    """

    def __init__(self, robot: Robot, limits: Mapping[str, tuple[float, float]]) -> None:
        self._robot = robot
        self._limits = dict(limits)

    def read(self) -> Reading:
        return self._robot.read()

    def send(self, targets: Joints) -> Joints:
        """Limit each target to its joint's range, and return what the robot really sent.

        Raises:
            CommandRefusedError: A joint is unknown, missing or not finite. Nothing is sent.
        """
        self._check(targets)
        return self._robot.send(
            {
                name: min(max(float(targets[name]), low), high)
                for name, (low, high) in self._limits.items()
            }
        )

    def _check(self, targets: Joints) -> None:
        faults = {
            'names unknown joints': [name for name in targets if name not in self._limits],
            'leaves out': [name for name in self._limits if name not in targets],
            'is not finite for': [name for name in targets if not math.isfinite(targets[name])],
        }
        for fault, names in faults.items():
            if names:
                raise CommandRefusedError(
                    f'The command {fault} {", ".join(names)}, so it was not sent. '
                    f'Give one finite target for each of {", ".join(self._limits)}.'
                )
