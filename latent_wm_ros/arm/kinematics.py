"""Forward and inverse kinematics of a chain of revolute joints."""

from collections.abc import Iterable
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from .urdf import Joint

Array: TypeAlias = NDArray[np.float64]

_DAMPING = 1e-4 * np.eye(6)
_TOLERANCE = 1e-4  # metres and radians
_LARGEST_UPDATE = 0.3  # radians; beyond this the Jacobian no longer holds


def rotation_vector(rotation: Array) -> Array:
    """The axis times the angle [3] of a rotation [3, 3]."""
    return np.asarray(cv2.Rodrigues(rotation)[0][:, 0], dtype=float)


class Chain:
    """The joints between an arm's base and its tip. Poses are [4, 4], in the base's frame."""

    def __init__(self, joints: Iterable[Joint], tip: str) -> None:
        above = {joint.child: joint for joint in joints}
        path: list[Joint] = []
        while tip in above:
            path.insert(0, above[tip])
            tip = path[0].parent
        self.joints = [joint for joint in path if joint.kind != 'fixed']
        self._moves = np.array([joint.kind != 'fixed' for joint in path])
        self._origins = np.array([joint.origin for joint in path])
        self._axes = np.array([joint.axis for joint in self.joints])
        self._low, self._high = np.array([(joint.low, joint.high) for joint in self.joints]).T
        self._cross = np.zeros((len(self.joints), 4, 4))
        self._cross[:, :3, :3] = np.cross(np.eye(3), self._axes[:, None])
        self._cross_squared = self._cross @ self._cross

    def forward(self, angles: Array) -> Array:
        """The tip's pose."""
        return np.asarray(self._frames(angles)[-1])

    def jacobian(self, angles: Array) -> Array:
        """[6, joints]: the tip's linear, then angular, velocity for each joint's."""
        return self._jacobian(self._frames(angles))

    def inverse(self, pose: Array, angles: Array, iterations: int = 30) -> Array:
        """Angles within limits, near the given ones, that bring the tip nearest to a pose."""
        for _ in range(iterations):
            frames = self._frames(angles)
            turn = rotation_vector(pose[:3, :3] @ frames[-1, :3, :3].T)
            error = np.concatenate([pose[:3, 3] - frames[-1, :3, 3], turn])
            if np.abs(error).max() < _TOLERANCE:
                break
            jacobian = self._jacobian(frames)
            update = jacobian.T @ np.linalg.solve(jacobian @ jacobian.T + _DAMPING, error)
            update /= max(1, np.abs(update).max() / _LARGEST_UPDATE)
            angles = np.clip(angles + update, self._low, self._high)
        return angles

    def _frames(self, angles: Array) -> Array:
        angles = angles[:, None, None]
        frames = self._origins.copy()
        frames[self._moves] = frames[self._moves] @ (
            np.eye(4) + np.sin(angles) * self._cross + (1 - np.cos(angles)) * self._cross_squared
        )
        for i in range(1, len(frames)):
            frames[i] = frames[i - 1] @ frames[i]
        return frames

    def _jacobian(self, frames: Array) -> Array:
        moving = frames[self._moves]
        axes = np.einsum('jab,jb->ja', moving[:, :3, :3], self._axes)
        levers = frames[-1, :3, 3] - moving[:, :3, 3]
        return np.vstack([np.cross(axes, levers).T, axes.T])
