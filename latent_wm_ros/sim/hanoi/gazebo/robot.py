"""The arm as an SDF model, from its URDF."""

from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from latent_wm_ros.arm import Arm
from latent_wm_ros.arm.urdf import Joint, Shape, read_urdf
from latent_wm_ros.sim.hanoi import layout

from . import sdf
from .sdf import element


def arm_model(arm: Arm) -> Element:
    """The model `arm`, bolted to the world. Links without mass are left out."""
    links = {
        link.attrib['name']: element('link', link.attrib['name'], '', *_parts(link, arm))
        for link in ElementTree.parse(arm.urdf).iterfind('link[inertial]')
    }
    joints = [joint for joint in read_urdf(arm.urdf)[0].values() if joint.child in links]
    for joint in joints:
        place = sdf.pose(joint.origin)
        place.set('relative_to', joint.parent)
        links[joint.child].append(place)
    bolt = element('joint', 'bolt', 'fixed', parent='world', child=arm.body.root)
    return element('model', 'arm', '', *links.values(), bolt, *map(_joint, joints))


def _parts(link: Element, arm: Arm) -> Iterator[Element]:
    (inertial,), (mass,), (inertia,) = map(link.findall, ('inertial', '*/mass', '*/inertia'))
    yield element(
        'inertial', '', '', _origin(inertial), mass=mass.get('value'), inertia=inertia.attrib
    )
    for index, shape in enumerate(arm.body.shapes):
        if shape.link == link.get('name'):
            yield sdf.visual(
                f'shape_{index}', _geometry(shape), sdf.pose(shape.origin), shape.colour
            )
    for part in link.findall('collision'):
        geometry = {solid.tag: solid.attrib for solid in part.findall('geometry/*')}
        yield sdf.collision(part.attrib['name'], geometry, _origin(part), layout.PAD_FRICTION)


def _origin(part: Element) -> Element:
    (origin,) = part.findall('origin')
    return sdf.child('pose', ' '.join(origin.get(key, '0 0 0') for key in ('xyz', 'rpy')))


def _geometry(shape: Shape) -> dict[str, Any]:
    if shape.kind == 'box':
        return {'box': {'size': shape.size}}
    return {'cylinder': {'radius': shape.size[0] / 2, 'length': shape.size[2]}}


def _joint(joint: Joint) -> Element:
    limit = {
        'lower': joint.low,
        'upper': joint.high,
        'effort': joint.effort,
        'velocity': joint.speed,
    }
    axis = element('axis', xyz=joint.axis, limit=limit)
    if joint.mimics:
        axis.append(
            element('mimic', multiplier=joint.multiplier, offset=joint.offset, reference=0)
        )
        axis[-1].set('joint', joint.mimics)
    return element('joint', joint.name, joint.kind, axis, parent=joint.parent, child=joint.child)
