"""The finger's set point."""

from latent_wm_ros.arm import Arm
from latent_wm_ros.core import SetupError


class Grip:
    """Ignores small changes, since a gripper that is commanded anew lets go for a moment.

    It starts at the measured position, so a hold just after connecting keeps an earlier grip.
    """

    def __init__(self, arm: Arm, deadband: float, measured: float) -> None:
        if not 0 <= deadband < 0.5:
            raise SetupError(f'The grip_deadband is {deadband}. Give a share from 0 to under 0.5.')
        self.target = measured
        self._deadband = deadband * (arm.finger.high - arm.finger.low)

    def change(self, target: float) -> bool:
        """Take a target, and return whether it is far enough from the last one to be sent."""
        if far := abs(target - self.target) > self._deadband:
            self.target = target
        return far
