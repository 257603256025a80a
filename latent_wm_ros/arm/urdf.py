"""The joints and the shapes of a URDF."""

from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.transform import Rotation

from latent_wm_ros.core import SetupError

Array: TypeAlias = NDArray[np.float64]

_KINDS = ('fixed', 'revolute', 'continuous', 'prismatic')


@dataclass(frozen=True, eq=False)
class Joint:
    """A joint, with its origin [4, 4] in the parent link's frame.

    One that mimics another stands at `multiplier` times that one's position, plus `offset`.
    """

    name: str
    kind: str
    parent: str
    child: str
    origin: Array
    axis: Array
    low: float = -np.inf
    high: float = np.inf
    speed: float = np.inf
    effort: float = np.inf
    mimics: str = ''
    multiplier: float = 1.0
    offset: float = 0.0


@dataclass(frozen=True, eq=False)
class Shape:
    """A link's visual, with its origin [4, 4] in the link's frame.

    Attributes:
        kind: `box`, `cylinder` (along z), `sphere` or `mesh`.
        size: [3], the whole extent along each axis, or a mesh's scale.
        colour: [4], red, green, blue and alpha from 0 to 1.
        mesh: A mesh's address.
    """

    link: str
    kind: str
    origin: Array
    size: Array
    colour: Array
    mesh: str


def read_urdf(path: Path) -> tuple[dict[str, Joint], list[Shape]]:
    """Every joint by name, and every shape."""
    try:
        robot = ElementTree.parse(path).getroot()
        if any('xacro' in element.tag for element in robot.iter()):
            raise ValueError('it holds xacro macros, which `xacro` must expand first')
        colours = {
            material.get('name', ''): _text(material, 'color', 'rgba')
            for material in robot.iterfind('.//material[color]')
        }
        shapes = [
            _shape(link.attrib['name'], visual, colours)
            for link in robot.findall('link')
            for visual in link.findall('visual')
        ]
        return {joint.name: joint for joint in map(_joint, robot.findall('joint'))}, shapes
    except (OSError, ElementTree.ParseError, KeyError, ValueError) as error:
        raise SetupError(f'{path} cannot be read as a URDF: {error}.') from error


def pose(xyz: ArrayLike, rpy: ArrayLike) -> Array:
    """The matrix [4, 4] of an origin."""
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = Rotation.from_euler('xyz', rpy).as_matrix(), xyz
    return matrix


def _joint(element: Element) -> Joint:
    name, kind = element.attrib['name'], element.attrib['type']
    if kind not in _KINDS:
        raise ValueError(f'its joint {name} is {kind}, and not one of {", ".join(_KINDS)}')
    axis = _numbers(_text(element, 'axis', 'xyz', '1 0 0'))
    bounded = kind != 'continuous'
    return Joint(
        name=name,
        kind=kind,
        parent=_text(element, 'parent', 'link'),
        child=_text(element, 'child', 'link'),
        origin=_origin(element),
        axis=axis / (np.linalg.norm(axis) or 1),
        low=float(_text(element, 'limit', 'lower', '0')) if bounded else -np.inf,
        high=float(_text(element, 'limit', 'upper', '0')) if bounded else np.inf,
        speed=float(_text(element, 'limit', 'velocity', 'inf')),
        effort=float(_text(element, 'limit', 'effort', 'inf')),
        mimics=_text(element, 'mimic', 'joint'),
        multiplier=float(_text(element, 'mimic', 'multiplier', '1')),
        offset=float(_text(element, 'mimic', 'offset', '0')),
    )


def _shape(link: str, visual: Element, colours: dict[str, str]) -> Shape:
    (solid,) = visual.findall('geometry/*')
    width = 2 * float(solid.get('radius', '0'))
    sizes = {
        'box': solid.get('size', ''),
        'cylinder': f'{width} {width} {solid.get("length")}',
        'sphere': f'{width} {width} {width}',
        'mesh': solid.get('scale', '1 1 1'),
    }
    colour = colours.get(_text(visual, 'material', 'name'), '0.6 0.6 0.6 1')
    size, mesh = _numbers(sizes[solid.tag]), solid.get('filename', '')
    return Shape(link, solid.tag, _origin(visual), size, _numbers(colour), mesh)


def _origin(element: Element) -> Array:
    return pose(*(_numbers(_text(element, 'origin', key, '0 0 0')) for key in ('xyz', 'rpy')))


def _text(element: Element, tag: str, name: str, default: str = '') -> str:
    child = element.find(tag)
    return default if child is None else child.get(name, default)


def _numbers(text: str) -> Array:
    return np.array(text.split(), dtype=float)
