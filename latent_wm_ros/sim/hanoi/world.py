"""The table, as a physics engine offers it."""

from pkgutil import resolve_name
from typing import Protocol

from latent_wm_ros.arm import Arm, Array
from latent_wm_ros.core import Camera, Image, Joints
from latent_wm_ros.core.settings import require_known
from latent_wm_ros.sim.variation import Look

_ENGINES = {'mujoco': 'mujoco_world:MujocoWorld', 'gazebo': 'gazebo:GazeboWorld'}


class World(Protocol):
    """The arm, the pegs and the disks. The arm moves disks by contact alone.

    Attributes:
        timestep: The seconds of one step of the physics.
    """

    timestep: float

    @property
    def joints(self) -> Joints:
        """The measured joints."""

    @property
    def disks(self) -> Array:
        """The centre of each disk, [disks, 3]."""

    @property
    def gripping(self) -> bool:
        """Whether both fingers touch a disk."""

    def arrange(self, centres: Array, joints: Joints) -> None:
        """Start afresh, at rest, with the disks' centres [disks, 3]."""

    def lay(self, disk: int, centre: Array) -> None:
        """Put one disk down, as a person's hand would."""

    def restage(self, look: Look) -> None:
        """Move the light and the robot's camera, from where the layout has them."""

    def aim(self, targets: Joints) -> None:
        """Have the servos head for targets, within their speeds, and settle within a period."""

    def run(self, steps: int) -> None:
        """Step the physics."""

    def picture(self) -> Image:
        """What the robot's camera sees."""

    def film(self) -> Image:
        """What the audience sees."""

    def close(self) -> None:
        """Free the engine and its renderers."""


def open_world(engine: str, arm: Arm, camera: Camera, period: float) -> World:
    """A table in one engine, which alone is imported. `period` is the control period."""
    require_known('simulator', engine, _ENGINES)
    world: World = resolve_name(f'{__package__}.{_ENGINES[engine]}')(arm, camera, period)
    return world
