"""Trossen's arms, through `trossen-arm`."""

import math
import time
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import dataclass
from ipaddress import IPv4Address
from typing import Any

from latent_wm_ros.core import DriverError, Joints, Reading, SetupError
from latent_wm_ros.core.settings import require_known

from . import Link
from .connecting import ARRIVAL, read_options, reported
from .grip import Grip

_TIMEOUT = 2.0  # Seconds for each exchange by TCP. Closing a silent arm takes one of these.


@dataclass(frozen=True)
class Options:
    """What `trossen-arm` needs to be told.

    Attributes:
        model: A name in its `Model`.
        end_effector: A name in its `StandardEndEffector`, for gravity compensation.
        grip_effort: The newtons with which a stalled finger presses.
        grip_deadband: The share of the finger's range by which its target must change.
    """

    model: str = 'wxai_v0'
    end_effector: str = 'wxai_v0_base'
    grip_effort: float = 30.0
    grip_deadband: float = 0.02


class TrossenDriver:
    """The address is the controller's IPv4 address. Connecting clears the controller's error.

    After `close`, the controller brakes every joint where it stands, the finger too.
    """

    def __init__(self, link: Link) -> None:
        self._link, self._options = link, read_options(link, 'trossen', Options())
        self._settled = 0.0  # When the last move will be over, on the steady clock.
        if self._options.grip_effort <= 0:
            raise SetupError("Give a grip_effort above 0 in the profile's options for trossen.")
        _check_address(link.address)
        self._guided, self._library = False, _library()
        fix = "Check its power, cable and address, and that trossen-arm's major.minor is its own."
        with reported(f'The arm at {link.address} cannot be opened', fix), ExitStack() as exits:
            self._driver = self._library.TrossenArmDriver()
            exits.callback(self._driver.cleanup)
            self._connect(self._library)
            self._exits = exits.pop_all()

    def read(self) -> Reading:
        with self._reported():
            output = self._driver.get_robot_output()
            joints = dict(zip(self._link.arm.limits, output.joint.all.positions, strict=True))
        return Reading(joints, output.header.id)  # A silent controller's last output repeats.

    def send(self, targets: Joints) -> Joints:
        arm, seconds = self._link.arm, ARRIVAL * self._link.period
        *angles, finger = positions = arm.vector(targets).tolist()
        if not all(map(math.isfinite, positions)):  # The arm would take it for zero.
            raise DriverError(f'The targets {positions} are not finite. Send through the guard.')
        with self._reported():
            if not self._guided:
                self._driver.set_arm_positions(angles, seconds, False)
            travel = abs(finger - self._grip.target)
            if self._grip.change(finger):
                travel = max(travel, abs(finger - self._driver.get_gripper_position()))
                seconds = max(seconds, travel / arm.finger.speed)
                self._driver.set_gripper_position(finger, seconds, False)
        self._settled = max(self._settled, time.monotonic() + seconds / ARRIVAL)
        return dict(zip(arm.limits, [*angles, self._grip.target], strict=True))

    def guide(self, guided: bool) -> None:
        """With no external effort, the controller cancels gravity and friction, and no more."""
        self._guided, modes = guided, self._library.Mode
        with self._reported():
            self._driver.set_arm_modes(modes.external_effort if guided else modes.position)
            if guided:
                efforts = [0.0] * len(self._link.arm.chain.joints)
                self._driver.set_arm_external_efforts(efforts, 0.0, False)

    def close(self) -> None:
        # The library feeds a move to the controller bit by bit, so closing would cut it short.
        time.sleep(max(0, self._settled - time.monotonic()))
        with suppress(DriverError), self._reported():
            self._exits.close()

    def _connect(self, library: Any) -> None:
        arm, options = self._link.arm, self._options
        model = _member('model', library.Model, options.model)
        hand = _member('end_effector', library.StandardEndEffector, options.end_effector)
        self._driver.configure(model, hand, self._link.address, True, _TIMEOUT)
        if (count := self._driver.get_num_joints()) != len(arm.driven):
            raise DriverError(
                f'The arm at {self._link.address} has {count} joints, and {arm.name} has '
                f'{len(arm.driven)}. Give the profile of this arm.'
            )
        self._limit_grip()
        self._driver.set_all_modes(library.Mode.position)
        self._grip = Grip(arm, options.grip_deadband, self._driver.get_gripper_position())

    def _limit_grip(self) -> None:
        """Cap the finger's force, and leave the force at which the controller faults as it is."""
        limits = self._driver.get_joint_limits()
        finger = limits[-1]
        fault = finger.effort_max + finger.effort_tolerance
        finger.effort_max = min(self._options.grip_effort, fault)
        finger.effort_tolerance = fault - finger.effort_max
        self._driver.set_joint_limits(limits)

    def _reported(self) -> AbstractContextManager[None]:
        fix = 'Check the arm, its power and its cable.'
        return reported(f'The arm at {self._link.address} failed', fix)


def _check_address(address: str) -> None:
    try:
        IPv4Address(address)
    except ValueError:
        cause = f'{address!r} is no IPv4 address' if address else 'There is no default address'
        raise DriverError(f"{cause}. Give that of the arm's controller as address:=IP.") from None


def _library() -> Any:
    try:
        import trossen_arm
    except ImportError as error:
        raise DriverError(
            "This arm needs Trossen's driver. Run `pip install 'trossen-arm==X.Y.*'`, where X.Y "
            "is the version of the arm's firmware."
        ) from error
    return trossen_arm


def _member(option: str, choices: Any, name: str) -> Any:
    known = [each for each in dir(choices) if not each.startswith('_')]
    require_known(option, name, known)
    return getattr(choices, name)
