"""Coarser meshes, which a renderer with no GPU draws much sooner."""

import numpy as np

from .rendering import mujoco


def coarsen(model: mujoco.MjModel, mesh: int, cells: int, finest: float, coarsest: float) -> None:
    """Merge the vertices in each cell of a grid, and drop the faces that collapse.

    The grid has `cells` across the mesh, within bounds on their side in metres.
    """
    points = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
    first, count = model.mesh_faceadr[mesh], model.mesh_facenum[mesh]
    side = np.clip(np.linalg.norm(np.ptp(points, axis=0)) / cells, finest, coarsest)
    cell = np.unique(np.floor(points / side), axis=0, return_inverse=True)[1].ravel()
    sums = np.stack([np.bincount(cell, axis) for axis in points.T], axis=1)
    points[:] = (sums / np.bincount(cell)[:, None])[cell]
    corners = cell[model.mesh_face[first : first + count]]
    kept = np.flatnonzero((corners != np.roll(corners, 1, axis=1)).all(axis=1))
    for table in (model.mesh_face, model.mesh_facenormal, model.mesh_facetexcoord):
        table[first : first + len(kept)] = table[first + kept]
    model.mesh_facenum[mesh] = len(kept)
