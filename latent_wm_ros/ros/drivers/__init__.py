"""Real arms, each as a `Robot`. A driver's library is imported only when it is opened."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from latent_wm_ros.arm import Arm
from latent_wm_ros.core import Robot
from latent_wm_ros.core.settings import require_known

DRIVERS = {
    'trossen': 'trossen:TrossenDriver',
    'interbotix': 'interbotix:InterbotixDriver',
    'ros2_control': 'ros2_control:Ros2ControlDriver',
}


@dataclass(frozen=True)
class Link:
    """What every driver is made from.

    Attributes:
        arm: Its profile holds each driver's options.
        period: The seconds in which a target should be reached.
        address: Where the arm is, in the driver's own terms.
        node: The robot node, for its context and namespace. It is not spun during a call.
    """

    arm: Arm
    period: float
    address: str
    node: Any


def open_driver(name: str, link: Link) -> Robot:
    """Connect to an arm, or raise `DriverError`."""
    for each in (name, *link.arm.profile.drivers):  # Options under a mistyped name would be lost.
        require_known('driver', each, DRIVERS)
    robot: Robot = resolve_name(f'{__name__}.{DRIVERS[name]}')(link)
    return robot
