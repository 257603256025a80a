"""LIBERO's pictures: as the benchmark draws them, or lighter and much sooner."""

import numpy as np

from latent_wm_ros.core import Image
from latent_wm_ros.sim.meshes import coarsen
from latent_wm_ros.sim.rendering import View, mujoco

from .world import World

NAMES = {'agentview': 'agentview', 'eye_in_hand': 'robot0_eye_in_hand'}
"""MuJoCo's name for each camera."""

_VISUAL, _HIDDEN = 1, 5  # Groups of shapes.
_CELLS_ACROSS = 28
_FINEST, _COARSEST = 0.003, 0.025  # Metres. A pixel of the agent view spans about 0.007.


class Cameras:
    """Square pictures of a world. Light ones have coarser meshes; the physics is the same."""

    def __init__(self, world: World, size: int, light: bool) -> None:
        self._model, self._data = model, _ = world.model, world.data
        self._visual = np.flatnonzero(model.geom_group == _VISUAL)
        if light:
            meshes = model.geom_type == mujoco.mjtGeom.mjGEOM_MESH
            solid = (model.geom_contype | model.geom_conaffinity) > 0
            for mesh in np.setdiff1d(model.geom_dataid[meshes], model.geom_dataid[meshes & solid]):
                coarsen(model, mesh, _CELLS_ACROSS, _FINEST, _COARSEST)
        self._view = View(model, NAMES['agentview'], size, size)

    def picture(self, name: str) -> Image:
        """What a camera sees now."""
        groups = self._model.geom_group
        groups[self._visual[self._out_of_sight(NAMES[name])]] = _HIDDEN
        try:
            return self._view.render(self._data, NAMES[name])
        finally:
            groups[self._visual] = _VISUAL

    def close(self) -> None:
        """Free the renderer."""
        self._view.close()

    def _out_of_sight(self, name: str) -> np.ndarray:
        """Which visual shapes lie wholly beyond a side of the view. Drawing them costs as much."""
        model, data, shapes = self._model, self._data, self._visual
        camera, half = data.camera(name), np.radians(model.camera(name).fovy[0]) / 2
        cos, sin = np.cos(half), np.sin(half)
        outward = np.array([[cos, 0, sin], [-cos, 0, sin], [0, cos, sin], [0, -cos, sin]])
        outward = outward @ camera.xmat.reshape(3, 3).T
        local = outward @ data.geom_xmat[shapes].reshape(-1, 3, 3)
        centre, reach = np.split(model.geom_aabb[shapes][..., None], 2, axis=1)
        nearest = (local @ centre - abs(local) @ reach)[..., 0]
        beyond: np.ndarray = (data.geom_xpos[shapes] - camera.xpos) @ outward.T + nearest > 0
        return np.asarray(beyond.any(axis=1))
