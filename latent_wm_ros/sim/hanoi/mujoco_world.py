"""The arm and the disks under MuJoCo's physics. The arm moves disks by contact alone."""

import numpy as np
from numpy.typing import NDArray

from latent_wm_ros.arm import Arm
from latent_wm_ros.core import Camera, Image, Joints
from latent_wm_ros.sim.rendering import View, mujoco
from latent_wm_ros.sim.variation import Look

from . import layout, rules, scene

_RAMP = np.minimum(np.arange(1, 9) / 5, 1)[:, None]  # Arrives in time to settle.


class MujocoWorld:
    """The `World` in MuJoCo."""

    def __init__(self, arm: Arm, camera: Camera, period: float) -> None:
        self._arm = arm
        self._model = scene.build(arm, camera.height, camera.width)
        self._data = mujoco.MjData(self._model)
        self._view = View(self._model, 'front', camera.height, camera.width)
        self._level = self._model.camera('front').quat.copy()
        fine = scene.build(arm, *layout.FILM_SIZE, fine=True)
        self._film = View(fine, 'film', *layout.FILM_SIZE)
        self._names = list(arm.limits)
        # The fingers are slowed by their drag instead, so that a grip does not wind up.
        self._reach = np.array([joint.speed for joint in arm.chain.joints] + [np.inf] * 2) * period
        self.timestep: float = self._model.opt.timestep
        self._substeps = max(round(period / self.timestep / len(_RAMP)), 1)
        self._ramp: list[NDArray[np.float64]] = []  # The set points of the steps to come.
        # The arm's joints, with both fingers, come first. Each disk then has a position and a
        # quaternion.
        self._joints = self._data.qpos[: self._model.nu]
        self._disks = self._data.qpos[self._model.nu :].reshape(rules.DISKS, 7)
        self._disk_speeds = self._data.qvel[self._model.nu :].reshape(rules.DISKS, 6)
        self._disk_geoms = [self._model.geom(f'disk_{i}').id for i in range(rules.DISKS)]
        self._pads = [self._model.geom(f'{side}_pad').id for side in ('left', 'right')]

    @property
    def joints(self) -> Joints:
        return dict(zip(self._names, self._joints.tolist(), strict=False))

    @property
    def disks(self) -> NDArray[np.float64]:
        return np.array(self._disks[:, :3])

    @property
    def gripping(self) -> bool:
        pairs = [set(pair) for pair in self._data.contact.geom.tolist()]
        return any(all({pad, disk} in pairs for pad in self._pads) for disk in self._disk_geoms)

    def arrange(self, centres: NDArray[np.float64], joints: Joints) -> None:
        mujoco.mj_resetData(self._model, self._data)
        self._joints[:] = self._data.ctrl[:] = self._controls(joints)
        self._ramp = []
        for disk, centre in enumerate(centres):
            self.lay(disk, centre)

    def lay(self, disk: int, centre: NDArray[np.float64]) -> None:
        self._disks[disk] = [*centre, 1, 0, 0, 0]
        self._disk_speeds[disk] = 0
        mujoco.mj_forward(self._model, self._data)

    def restage(self, look: Look) -> None:
        camera = self._model.camera('front')
        camera.pos, camera.quat = layout.FRONT.position + look.shift, self._level
        mujoco.mju_quatIntegrate(camera.quat, look.turn, 1)
        self._model.light_dir[0] = look.sunlight / np.linalg.norm(look.sunlight)

    def aim(self, targets: Joints) -> None:
        start = self._data.ctrl.copy()
        change = np.clip(self._controls(targets) - start, -self._reach, self._reach)
        self._ramp = list(np.repeat(start + _RAMP * change, self._substeps, axis=0)[::-1])

    def run(self, steps: int) -> None:
        for _ in range(steps):
            if self._ramp:
                self._data.ctrl[:] = self._ramp.pop()
            mujoco.mj_step(self._model, self._data)

    def picture(self) -> Image:
        return self._view.render(self._data)

    def film(self) -> Image:
        return self._film.render(self._data)

    def close(self) -> None:
        self._view.close()
        self._film.close()

    def _controls(self, joints: Joints) -> NDArray[np.float64]:
        return np.array([joints[name] for name in [*self._names, self._arm.finger.name]])
