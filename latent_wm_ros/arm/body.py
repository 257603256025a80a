"""Where all of an arm is: every link and shape, for the guard to check and for rviz to draw."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from .kinematics import Tree, path_to
from .urdf import Array, Joint, Shape

_CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))


class Body:
    """Takes positions [..., driven]. A joint neither driven nor mimicking rests nearest to 0.

    Attributes:
        root: The link that poses are given from.
        shapes: The URDF's visuals.
    """

    def __init__(
        self, joints: Sequence[Joint], shapes: Sequence[Shape], driven: Sequence[Joint]
    ) -> None:
        paths = {joint.child: path_to(joint.child, joints) for joint in joints}
        self.root = paths[driven[0].child][0].parent
        self._tree = Tree(sorted(joints, key=lambda joint: len(paths[joint.child])))
        self._links = [self.root, *self._tree.links]
        self.shapes = [shape for shape in shapes if shape.link in self._links]
        self._owners = [self._links.index(shape.link) for shape in self.shapes]
        self._origins = np.array([shape.origin for shape in self.shapes]).reshape(-1, 4, 4)

        moving = self._tree.joints
        self._gears = np.array([[_gear(leader, joint) for joint in moving] for leader in driven])
        rests = [np.clip(j.offset, j.low, j.high) for j in moving]
        self._offsets = np.where(self._gears.any(axis=0), [j.offset for j in moving], rests)

        # What the first joint alone moves, a turret say, stands on the table by design.
        lifted = [link for link, path in paths.items() if set(driven[1:]) & set(path)]
        points = [(link, point) for link in lifted for point in _outline(link, self.shapes)]
        self._carriers = [self._links.index(link) for link, _ in points]
        self._points = np.array([[*point, 1] for _, point in points])

    def shape_poses(self, positions: Array) -> Array:
        """[..., shapes, 4, 4]."""
        return self._frames(positions)[..., self._owners, :, :] @ self._origins

    def lowest(self, positions: Array) -> Array:
        """The height [...] of the lowest point that the arm can lift."""
        upward = self._frames(positions)[..., 2, :][..., self._carriers, :]
        return np.asarray((upward * self._points).sum(axis=-1).min(axis=-1))

    def _frames(self, positions: Array) -> Array:
        frames = self._tree.frames(positions @ self._gears + self._offsets)
        root = np.broadcast_to(np.eye(4), (*positions.shape[:-1], 1, 4, 4))
        return np.concatenate([root, frames], axis=-3)


def _gear(leader: Joint, joint: Joint) -> float:
    return joint.multiplier if leader.name == joint.mimics else float(leader is joint)


def _outline(link: str, shapes: Sequence[Shape]) -> Array:
    """A link's origin, and the corners of a box around each of its shapes but meshes."""
    boxes = [
        _CORNERS * shape.size @ shape.origin[:3, :3].T + shape.origin[:3, 3]
        for shape in shapes
        if shape.link == link and shape.kind != 'mesh'
    ]
    return np.concatenate([np.zeros((1, 3)), *boxes])
