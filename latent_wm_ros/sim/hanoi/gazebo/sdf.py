"""The elements of an SDF file."""

from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.transform import Rotation

from latent_wm_ros.arm import Array

GRAVITY = 9.81


class Branch(Element):
    """An element that takes more children by a call."""

    def __call__(self, *children: Element) -> 'Branch':
        """Itself, with these at its end."""
        self.extend(children)
        return self


def element(tag: str, name: str = '', kind: str = '', /, **children: Any) -> Branch:
    """An element with a name and a type. Each keyword is a child."""
    made = Branch(tag, {key: text for key, text in (('name', name), ('type', kind)) if text})
    return made(*(child(*pair) for pair in children.items()))


def child(tag: str, value: Any) -> Element:
    """An element that holds a text, some numbers, or a dict of children."""
    if isinstance(value, dict):
        return element(tag, **value)
    made = Element(tag)
    made.text = value if isinstance(value, str) else _numbers(value)
    return made


def system(name: str, **settings: Any) -> Branch:
    """One of Gazebo's own plugins, by the words in its file's name."""
    made = element('plugin', 'gz::sim::systems::' + name.title().replace('-', ''), **settings)
    made.set('filename', f'gz-sim-{name}-system')
    return made


def pose(matrix: Array, frame: str = '') -> Element:
    """The pose of a matrix [4, 4], in a named frame or its parent's."""
    made = child('pose', [*matrix[:3, 3], *Rotation.from_matrix(matrix[:3, :3]).as_quat()])
    made.attrib.update(rotation_format='quat_xyzw', relative_to=frame)
    return made


def visual(name: str, geometry: dict[str, Any], place: Element, colour: ArrayLike) -> Element:
    """A matt shape. Its colour is as a screen shows it, and Gazebo wants it in linear light."""
    shown = np.asarray(colour)[:3]
    linear = [*np.where(shown < 0.04045, shown / 12.92, ((shown + 0.055) / 1.055) ** 2.4), 1]
    finish = {'metal': {'roughness': 0.5, 'metalness': 0}}  # Alike from every side.
    material = {'diffuse': linear, 'ambient': linear, 'specular': (0, 0, 0, 1), 'pbr': finish}
    return element('visual', name, geometry=geometry, material=material)(place)


def collision(name: str, geometry: dict[str, Any], place: Element, friction: float = 1) -> Element:
    """A shape that collides. Bullet multiplies the frictions of two that touch."""
    grip = {
        'bullet': {'friction': friction, 'friction2': friction},
        'torsional': {'coefficient': 0.005 * friction},  # metres
    }
    return element('collision', name, geometry=geometry, surface={'friction': grip})(place)


def mesh(path: Path, vertices: Array, triangles: NDArray[np.int_]) -> dict[str, Any]:
    """Write a smoothly shaded OBJ file, and give its geometry."""
    a, b, c = vertices[triangles.T]
    normals = np.zeros_like(vertices)
    np.add.at(normals, triangles, np.cross(b - a, c - a)[:, None])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    lines = [
        *(f'v {_numbers(vertex)}' for vertex in vertices),
        *(f'vn {_numbers(normal)}' for normal in normals),
        *('f ' + ' '.join(f'{i}//{i}' for i in triangle + 1) for triangle in triangles),
    ]
    path.write_text('\n'.join(lines) + '\n')
    return {'mesh': {'uri': path.name}}


def _numbers(values: ArrayLike) -> str:
    return ' '.join(f'{value:.9g}' for value in np.array(values, dtype=float).flat)
