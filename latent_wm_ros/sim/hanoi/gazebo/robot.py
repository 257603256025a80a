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


def arm_model(arm: Arm) -> sdf.Branch:
    """The model `arm`, bolted to the world. Links without mass are left out.

    A link's frame is its centre of mass. Its frame in the URDF is that of the joint above it.
    """
    links = {
        link.attrib['name']: link
        for link in ElementTree.parse(arm.urdf).iterfind('link[inertial]')
    }
    joints = [joint for joint in read_urdf(arm.urdf)[0].values() if joint.child in links]
    frames = {arm.body.root: '__model__'} | {joint.child: joint.name for joint in joints}
    return element('model', 'arm')(
        *(element('link', name)(*_parts(link, arm, frames[name])) for name, link in links.items()),
        element('joint', 'bolt', 'fixed', parent='world', child=arm.body.root),
        *(_joint(joint, frames[joint.parent]) for joint in joints),
    )


def weight_cancelled(model: Element) -> Element:
    """A world's plugin that bears each link's weight, as a real arm's controller does."""
    plugin = sdf.system('apply-link-wrench')
    for link in model.iterfind('link'):
        name, force = link.get('name'), (0, 0, sdf.GRAVITY * float(link.findtext('*/mass', '')))
        plugin.append(element('persistent', entity_name=name, entity_type='link', force=force))
    return plugin


def _parts(link: Element, arm: Arm, frame: str) -> Iterator[Element]:
    (inertial,), (mass,), (inertia,) = map(link.findall, ('inertial', '*/mass', '*/inertia'))
    yield _origin(inertial, frame)
    yield element('inertial', mass=mass.get('value'), inertia=inertia.attrib)
    for index, shape in enumerate(arm.body.shapes):
        if shape.link == link.get('name'):
            place = sdf.pose(shape.origin, frame)
            yield sdf.visual(f'shape_{index}', _geometry(shape), place, shape.colour)
    for part in link.findall('collision'):
        geometry = {solid.tag: solid.attrib for solid in part.findall('geometry/*')}
        place = _origin(part, frame)
        yield sdf.collision(part.attrib['name'], geometry, place, layout.PAD_FRICTION)


def _origin(part: Element, frame: str) -> Element:
    (origin,) = part.findall('origin')
    place = Element('pose', relative_to=frame)
    place.text = ' '.join(origin.get(key, '0 0 0') for key in ('xyz', 'rpy'))
    return place


def _geometry(shape: Shape) -> dict[str, Any]:
    if shape.kind == 'box':
        return {'box': {'size': shape.size}}
    return {'cylinder': {'radius': shape.size[0] / 2, 'length': shape.size[2]}}


def _joint(joint: Joint, frame: str) -> Element:
    limit = element(
        'limit', lower=joint.low, upper=joint.high, effort=joint.effort, velocity=joint.speed
    )
    axis = element('axis', xyz=joint.axis)(limit)
    if joint.mimics:
        axis.append(
            element('mimic', multiplier=joint.multiplier, offset=joint.offset, reference=0)
        )
        axis[-1].set('joint', joint.mimics)
    made = element('joint', joint.name, joint.kind, parent=joint.parent, child=joint.child)
    return made(sdf.pose(joint.origin, frame), axis)
