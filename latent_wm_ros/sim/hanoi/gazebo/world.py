"""The arm and the disks under Gazebo's physics. The arm moves disks by contact alone."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from latent_wm_ros.arm import Arm, Array
from latent_wm_ros.core import Camera, Image, Joints, LatentWMError
from latent_wm_ros.sim.hanoi import layout, rules
from latent_wm_ros.sim.variation import Look

from . import scene
from .child import Child
from .install import require_gazebo
from .robot import arm_model

_HEAVY_JOINTS = 3  # The wrist's and the finger's are light, as a `Servo` means it.
_LONGEST_RUN = 1000  # Steps between answers, lest a long run pass for a hang.
_RAMP = 5 / 8  # Of a period, so that the arm arrives in time to settle.
_ASIDE = np.array([[-0.1 * disk, 0.5, layout.DISK_HEIGHT / 2] for disk in range(rules.DISKS)])
_PAD_LENGTH, _TOUCH = 0.07, 0.001


class GazeboWorld:
    """The `World` in Gazebo.

    Gazebo only renders, or lets a disk be laid, as it steps. So each of those takes one step,
    which the next `run` leaves out.
    """

    timestep = scene.TIMESTEP

    def __init__(self, arm: Arm, camera: Camera, period: float) -> None:
        prefix = require_gazebo()
        self._arm, self._size = arm, (camera.height, camera.width)
        self._ahead = 0
        self._pictures: dict[str, bytes] = {}
        with TemporaryDirectory() as folder:
            front = scene.camera('/front', layout.FRONT, *self._size)
            film = scene.camera('/film', layout.FILM, *layout.FILM_SIZE)
            path = scene.write_world(Path(folder), _ASIDE, arm_model(arm), front, film, speed=0)
            self._child = Child(prefix, str(path), _servos(arm, period), scene.DISKS)
            self.picture()  # After which it has read every file.
        self._step(1)

    @property
    def joints(self) -> Joints:
        return self._arm.named(self._joints)

    @property
    def disks(self) -> Array:
        return self._disks.reshape(-1, 3).copy()

    @property
    def gripping(self) -> bool:
        """Judged by where things are, since Gazebo's bindings show no contacts."""
        tip = self._arm.chain.forward(self._joints[:-1])
        along, across, aside = ((self.disks - tip[:3, 3]) @ tip[:3, :3]).T
        level = (along > -_PAD_LENGTH) & (along < layout.DISK_HEIGHT / 2)
        gaps = np.maximum(self._joints[-1] + np.abs(across), np.abs(aside)) - layout.DISK_RADII
        return bool((level & (gaps < _TOUCH)).any())

    def arrange(self, centres: Array, joints: Joints) -> None:
        positions = self._arm.vector(joints)
        mirrored = {'right_carriage_joint': positions[-1]}
        self._child.call('pose', {**self._arm.named(positions), **mirrored})
        for disk, centre in enumerate(centres):
            self._child.call('lay', disk, centre.tolist())
        self._step(1)
        self._ahead = 0

    def lay(self, disk: int, centre: Array) -> None:
        self._child.call('lay', disk, centre.tolist())
        self._step(1)
        self._ahead += 1

    def restage(self, look: Look) -> None:
        raise LatentWMError('Gazebo has no --variation. Leave it out, or use --sim mujoco.')

    def aim(self, targets: Joints) -> None:
        self._child.call('aim', self._arm.vector(targets).tolist())

    def run(self, steps: int) -> None:
        for left in range(steps - self._ahead, 0, -_LONGEST_RUN):
            self._step(min(left, _LONGEST_RUN))
        self._ahead = max(self._ahead - steps, 0)

    def picture(self) -> Image:
        return self._shoot('/front', self._size)

    def film(self) -> Image:
        return self._shoot('/film', layout.FILM_SIZE)

    def close(self) -> None:
        self._child.close()

    def _step(self, steps: int) -> None:
        state = np.frombuffer(self._child.call('run', steps))
        self._joints, self._disks = np.split(state, [len(self._arm.driven)])
        self._pictures.clear()

    def _shoot(self, topic: str, size: tuple[int, int]) -> Image:
        if topic not in self._pictures:
            self._pictures[topic] = self._child.call('shoot', topic)
            self._ahead += 1
        return np.frombuffer(self._pictures[topic], np.uint8).reshape(*size, 3).copy()


def _servos(arm: Arm, period: float) -> dict[str, tuple[float, float, bool, float, int]]:
    ramp, finger = round(_RAMP * period / scene.TIMESTEP), arm.finger
    servos = {
        joint.name: (*layout.ARM_SERVO, index >= _HEAVY_JOINTS, joint.speed * period, ramp)
        for index, joint in enumerate(arm.chain.joints)
    }
    # The fingers are slowed by their speed limit instead, so that a grip does not wind up.
    drag = finger.effort / finger.speed
    return {**servos, finger.name: (layout.FINGER_STIFFNESS, drag, True, np.inf, ramp)}
