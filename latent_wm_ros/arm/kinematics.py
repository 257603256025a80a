"""Forward and inverse kinematics. Poses are [4, 4], in the frame of the root link."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from .urdf import Array, Joint

_DAMPING = 1e-4 * np.eye(6)
_TOLERANCE = 1e-4  # metres and radians
_LARGEST_UPDATE = 0.3  # radians; beyond this the Jacobian no longer holds


def rotation_vector(matrix: Array) -> Array:
    """The axis times the angle [3] of a rotation [3, 3]."""
    return np.asarray(cv2.Rodrigues(matrix)[0][:, 0], dtype=float)


def rotation(vector: Array) -> Array:
    """The reverse of `rotation_vector`."""
    return np.asarray(cv2.Rodrigues(vector)[0], dtype=float)


def path_to(link: str, joints: Iterable[Joint]) -> list[Joint]:
    """The joints from the root down to a link."""
    above = {joint.child: joint for joint in joints}
    path: list[Joint] = []
    while link in above:
        path.insert(0, above.pop(link))
        link = path[0].parent
    return path


class Tree:
    """Links that hang from one root. Each joint must come after the one above it.

    Attributes:
        links: The child of each joint.
        joints: Those that move.
    """

    def __init__(self, joints: Sequence[Joint]) -> None:
        self.links = [joint.child for joint in joints]
        self.joints = [joint for joint in joints if joint.kind != 'fixed']
        self._above = [
            (i, self.links.index(joint.parent))
            for i, joint in enumerate(joints)
            if joint.parent in self.links
        ]
        self._moves = np.array([joint.kind != 'fixed' for joint in joints])
        self._origins = np.array([joint.origin for joint in joints])
        self._turns, self._slides = (
            np.array([j.axis * ((j.kind == 'prismatic') == slides) for j in self.joints])
            for slides in (False, True)
        )
        self._cross = np.zeros((len(self.joints), 4, 4))
        self._cross[:, :3, :3] = np.cross(np.eye(3), self._turns[:, None])
        self._cross_squared = self._cross @ self._cross

    def frames(self, positions: Array) -> Array:
        """The pose of each link [..., links, 4, 4], for positions [..., joints]."""
        angles = positions[..., None, None]
        motions = (
            np.eye(4) + np.sin(angles) * self._cross + (1 - np.cos(angles)) * self._cross_squared
        )
        motions[..., :3, 3] = positions[..., None] * self._slides
        frames = np.broadcast_to(self._origins, positions.shape[:-1] + self._origins.shape).copy()
        frames[..., self._moves, :, :] = self._origins[self._moves] @ motions
        for link, above in self._above:
            frames[..., link, :, :] = frames[..., above, :, :] @ frames[..., link, :, :]
        return frames


class Chain(Tree):
    """The joints between an arm's base and its tip."""

    def __init__(self, path: Sequence[Joint]) -> None:
        super().__init__(path)
        self._low, self._high = np.array([(joint.low, joint.high) for joint in self.joints]).T

    def forward(self, angles: Array) -> Array:
        """The tip's pose."""
        return self.frames(angles)[..., -1, :, :]

    def jacobian(self, angles: Array) -> Array:
        """[6, joints]: the tip's linear, then angular, velocity for each joint's."""
        return self._jacobian(self.frames(angles))

    def inverse(self, pose: Array, angles: Array, iterations: int = 30) -> Array:
        """Angles within limits, near the given ones, that bring the tip nearest to a pose."""
        for _ in range(iterations):
            frames = self.frames(angles)
            turn = rotation_vector(pose[:3, :3] @ frames[-1, :3, :3].T)
            error = np.concatenate([pose[:3, 3] - frames[-1, :3, 3], turn])
            if np.abs(error).max() < _TOLERANCE:
                break
            jacobian = self._jacobian(frames)
            update = jacobian.T @ np.linalg.solve(jacobian @ jacobian.T + _DAMPING, error)
            update /= max(1, np.abs(update).max() / _LARGEST_UPDATE)
            angles = np.clip(angles + update, self._low, self._high)
        return angles

    def _jacobian(self, frames: Array) -> Array:
        moving = frames[self._moves]
        turns, slides = (
            np.einsum('jab,jb->ja', moving[:, :3, :3], axes)
            for axes in (self._turns, self._slides)
        )
        levers = frames[-1, :3, 3] - moving[:, :3, 3]
        return np.vstack([(np.cross(turns, levers) + slides).T, turns.T])
