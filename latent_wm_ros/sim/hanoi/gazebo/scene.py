"""The world file: the room, the puzzle, its lights and its cameras."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
from numpy.typing import ArrayLike

from latent_wm_ros.arm import Array
from latent_wm_ros.sim.hanoi import layout

from . import sdf
from .robot import weight_cancelled
from .sdf import element

TIMESTEP = 0.002
DISKS = [f'disk_{disk}' for disk in range(len(layout.DISK_RADII))]

_GIVE = 0.0005  # How far a finger's pad sinks into a disk in MuJoCo. Bullet's contacts are hard.

# Chosen so that the colours come out as MuJoCo's, which adds up light without gamma.
_AMBIENT = (0.585, 0.595, 0.617)
_SUN = (0.881, 0.844, 0.788)
_HEADLIGHT = (0.387, 0.387, 0.379)


def write_world(folder: Path, centres: Array, arm: Element, *more: Element, speed: float) -> Path:
    """Write a world with disks at some centres [disks, 3], an arm's model, and cameras or more.

    `speed` is the most simulated seconds in a real one, or 0 for no limit.
    """
    world = element('world', 'hanoi', gravity=(0, 0, -sdf.GRAVITY))(
        element('physics', 'steps', 'ignored', max_step_size=TIMESTEP, real_time_factor=speed),
        element('gz:policies', include_server_config_plugins='false'),
        # The default engine, DART, does not couple the fingers.
        sdf.system('physics', engine={'filename': 'gz-physics-bullet-featherstone-plugin'}),
        sdf.system('sensors', render_engine='ogre2'),
        weight_cancelled(arm),
        element('scene', ambient=(*_AMBIENT, 1), shadows='false', grid='false'),
        _light('sun', layout.SUNLIGHT, _SUN),
        _light('headlight', _frame(layout.FRONT)[:3, 0], _HEADLIGHT),
        *_furniture(),
        *(_disk(folder, disk, centre) for disk, centre in enumerate(centres)),
        arm,
        *more,
    )
    root = Element('sdf', {'version': '1.10', 'xmlns:gz': 'http://gazebosim.org/schema'})
    root.append(world)
    ElementTree.indent(root)
    ElementTree.ElementTree(root).write(folder / 'hanoi.sdf', xml_declaration=True)
    return folder / 'hanoi.sdf'


def camera(
    topic: str, view: layout.Viewpoint, height: int, width: int, rate: float = 0
) -> Element:
    """A camera that publishes at a rate, or else when `TOPIC/trigger` asks."""
    lens = {
        'horizontal_fov': 2 * np.arctan(np.tan(np.radians(view.field) / 2) * width / height),
        'image': {'width': width, 'height': height, 'format': 'R8G8B8', 'anti_aliasing': 0},
        'clip': {'near': 0.08, 'far': 8},
        'triggered': str(not rate).lower(),
    }
    sensor = element('sensor', 'camera', 'camera', topic=topic, update_rate=rate, camera=lens)
    return _fixture(topic.strip('/').replace('/', '_'), sdf.pose(_frame(view)), sensor)


def _frame(view: layout.Viewpoint) -> Array:
    """Gazebo's cameras look along x, with z up."""
    ahead, left = np.cross(view.up, view.right), -np.array(view.right)
    axes = np.array([ahead, left, np.cross(ahead, left)]).T
    frame = np.eye(4)
    frame[:3, :3], frame[:3, 3] = axes / np.linalg.norm(axes, axis=0), view.position
    return frame


def _light(name: str, direction: ArrayLike, colour: layout.Triple) -> Element:
    shine = {'diffuse': (*colour, 1), 'specular': (0, 0, 0, 1), 'cast_shadows': 'false'}
    return element('light', name, 'directional', direction=direction, **shine)


def _furniture() -> Iterator[Element]:
    for name, block in {'table': layout.TABLE, 'wall': layout.WALL, 'board': layout.BOARD}.items():
        box = {'box': {'size': 2 * np.array(block.half)}}
        yield _solid(name, box, block.centre, block.colour, friction=1)
    foot, head = layout.BOARD_TOP / 2, layout.PEG_TOP - layout.PEG_RADIUS
    capsule = {'capsule': {'radius': layout.PEG_RADIUS, 'length': head - foot}}
    for peg, xy in enumerate(layout.PEG_XY):
        centre = (*xy, (foot + head) / 2)
        yield _solid(f'peg_{peg}', capsule, centre, layout.PEG_COLOUR, layout.PEG_FRICTION)


def _solid(
    name: str, geometry: dict[str, Any], centre: ArrayLike, colour: layout.Triple, friction: float
) -> Element:
    seen = sdf.visual('seen', geometry, _at(), colour)
    return _fixture(name, _at(centre), seen, sdf.collision('felt', geometry, _at(), friction))


def _fixture(name: str, place: Element, *parts: Element) -> Element:
    return element('model', name, static='true')(place, element('link', 'body')(*parts))


def _disk(folder: Path, disk: int, centre: Array) -> Element:
    ring = sdf.mesh(folder / f'{DISKS[disk]}.obj', *layout.disk_mesh(disk))
    radius, hole, mass = layout.DISK_RADII[disk], layout.HOLE_RADIUS, layout.DISK_MASS
    spin = mass * (radius**2 + hole**2) / 2
    tumble = spin / 2 + mass * layout.DISK_HEIGHT**2 / 12
    inertial = {'mass': mass, 'inertia': {'ixx': tumble, 'iyy': tumble, 'izz': spin}}
    body = element('link', 'body', inertial=inertial)
    body.append(sdf.visual('seen', ring, _at(), layout.DISK_COLOURS[disk]))
    # Bullet's shapes are convex, so a disk collides as four boxes around its hole.
    rim = radius - _GIVE
    size = np.array([rim - hole, 2 * max(0.6 * radius, hole + 0.002), layout.DISK_HEIGHT])
    for side, (x, y) in enumerate(((1, 0), (-1, 0), (0, 1), (0, -1))):
        box = {'box': {'size': size if x else size[[1, 0, 2]]}}
        place = _at(np.array([x, y, 0]) * (rim + hole) / 2)
        body.append(sdf.collision(f'side_{side}', box, place))
    return element('model', DISKS[disk])(_at(centre), body)


def _at(position: ArrayLike = (0, 0, 0)) -> Element:
    return sdf.child('pose', [*np.asarray(position), 0, 0, 0])
