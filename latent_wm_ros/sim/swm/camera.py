"""An environment's own view, with coarser meshes and no shadows, reflections or smoothing."""

import copy
from dataclasses import dataclass

import numpy as np

from latent_wm_ros.core import Floats, Image
from latent_wm_ros.sim.meshes import coarsen
from latent_wm_ros.sim.rendering import View, mujoco

SIZE = 64

_SHOWN_GROUPS = 3  # MuJoCo's default.
_CELLS_ACROSS, _FINEST, _COARSEST = 6, 0.012, 0.04  # Metres. A pixel spans about 0.012.
_FEW_FACES = 200


@dataclass(frozen=True, eq=False)
class Look:
    """All that decides a picture, so that it can be drawn later or never."""

    qpos: Floats
    shape_colours: Floats
    material_colours: Floats

    @classmethod
    def of(cls, model: mujoco.MjModel, data: mujoco.MjData) -> 'Look':
        """As things stand."""
        return cls(data.qpos.copy(), model.geom_rgba.copy(), model.mat_rgba.copy())


class Camera:
    """It draws a copy of the model, so the physics cannot tell."""

    def __init__(self, model: mujoco.MjModel, name: str) -> None:
        self._model = model = copy.copy(model)
        model.geom_group[:] = model.geom_group < _SHOWN_GROUPS
        model.light_castshadow[:], model.mat_reflectance[:] = 0, 0
        model.vis.global_.offwidth = model.vis.global_.offheight = SIZE
        quality = model.vis.quality
        quality.numslices, quality.numstacks, quality.numquads = 8, 4, 1
        quality.offsamples = 0
        for mesh in np.flatnonzero(model.mesh_facenum > _FEW_FACES).tolist():
            coarsen(model, mesh, _CELLS_ACROSS, _FINEST, _COARSEST)
        self._data, self._view = mujoco.MjData(model), View(model, name, SIZE, SIZE)

    def draw(self, look: Look) -> Image:
        """The picture."""
        model, data = self._model, self._data
        data.qpos[:] = look.qpos
        model.geom_rgba[:], model.mat_rgba[:] = look.shape_colours, look.material_colours
        for update in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_camlight):
            update(model, data)
        return self._view.render(data)

    def close(self) -> None:
        """Free the renderer."""
        self._view.close()
