"""The joints of a URDF."""

from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation


@dataclass(frozen=True, eq=False)
class Joint:
    """A joint, with its origin [4, 4] in the parent link's frame."""

    name: str
    kind: str
    parent: str
    child: str
    origin: NDArray[np.float64]
    axis: NDArray[np.float64]
    low: float
    high: float
    speed: float
    effort: float


def read_joints(urdf: Path) -> dict[str, Joint]:
    """Every joint, by name."""
    joints = map(_joint, ElementTree.parse(urdf).findall('joint'))
    return {joint.name: joint for joint in joints}


def _joint(element: ElementTree.Element) -> Joint:
    def text(tag: str, name: str, default: str = '') -> str:
        child = element.find(tag)
        return default if child is None else child.get(name, default)

    def vector(tag: str, name: str, default: str) -> NDArray[np.float64]:
        return np.array(text(tag, name, default).split(), dtype=float)

    origin = np.eye(4)
    origin[:3, :3] = Rotation.from_euler('xyz', vector('origin', 'rpy', '0 0 0')).as_matrix()
    origin[:3, 3] = vector('origin', 'xyz', '0 0 0')
    return Joint(
        name=element.attrib['name'],
        kind=element.attrib['type'],
        parent=text('parent', 'link'),
        child=text('child', 'link'),
        origin=origin,
        axis=vector('axis', 'xyz', '1 0 0'),
        low=float(text('limit', 'lower', '-inf')),
        high=float(text('limit', 'upper', 'inf')),
        speed=float(text('limit', 'velocity', 'inf')),
        effort=float(text('limit', 'effort', 'inf')),
    )
