"""Builds the MuJoCo model: the room, the arm from its URDF, and the puzzle."""

from pathlib import Path
from typing import Any

import numpy as np

from latent_wm_ros.arm import Arm
from latent_wm_ros.sim.rendering import mujoco

from . import layout

_BOX, _CYLINDER = mujoco.mjtGeom.mjGEOM_BOX, mujoco.mjtGeom.mjGEOM_CYLINDER
_SEEN: dict[str, Any] = {'group': 1, 'contype': 0, 'conaffinity': 0, 'mass': 0}

# Contact masks. MuJoCo's shapes are convex, so a disk collides as three: the hand meets its
# cylinder, the pegs meet a frame around its hole, and it rests on a box, which stacks steadily.
_RIM, _HOLE, _STACK, _HAND = 1, 2, 4, 8
_FIRM: dict[str, Any] = {'solref': [0.015, 1], 'solimp': [0.99, 0.999, 0.001, 0.5, 2]}


def build(arm: Arm, height: int, width: int, *, fine: bool = False) -> mujoco.MjModel:
    """The model for pictures of one size. A fine one has shadows and smooth edges."""
    spec = mujoco.MjSpec.from_file(str(Path(__file__).with_name('room.xml')))
    spec.visual.global_.offheight, spec.visual.global_.offwidth = height, width
    quality = spec.visual.quality
    quality.offsamples, quality.shadowsize = (4, 4096) if fine else (0, 0)
    quality.numslices, quality.numstacks, quality.numquads = 32 if fine else 8, 2, 1
    spec.lights[0].castshadow, spec.lights[0].dir = fine, layout.SUNLIGHT
    _add_room(spec)
    _add_arm(spec, arm)
    _add_pegs(spec)
    for disk in range(len(layout.DISK_RADII)):
        _add_disk(spec, disk, sides=48 if fine else 12)
    return spec.compile()


def _add_room(spec: mujoco.MjSpec) -> None:
    for name, view in (('front', layout.FRONT), ('film', layout.FILM)):
        axes = [*view.right, *view.up]
        spec.worldbody.add_camera(name=name, pos=view.position, xyaxes=axes, fovy=view.field)
    for block in (layout.TABLE, layout.WALL):
        spec.worldbody.add_geom(**_box(block), rgba=[*block.colour, 1], **_SEEN)


def _box(block: layout.Block) -> dict[str, Any]:
    return {'type': _BOX, 'size': block.half, 'pos': block.centre}


def _add_arm(spec: mujoco.MjSpec, arm: Arm) -> None:
    urdf = mujoco.MjSpec.from_file(str(arm.urdf))
    spec.worldbody.add_frame().attach_body(urdf.body('base_link'), '', '')
    for body in spec.bodies[1:]:
        body.gravcomp = 1
    for name in ('left_pad', 'right_pad', 'palm'):
        geom = spec.geom(name)
        geom.contype, geom.conaffinity = _RIM, _HAND
        geom.friction, geom.condim = [layout.PAD_FRICTION, 0.01, 0], 4
        geom.solref, geom.solimp = _FIRM['solref'], _FIRM['solimp']
    for joint in arm.chain.joints:
        _add_servo(spec, joint.name, *layout.ARM_SERVO, effort=joint.effort, armature=0.03)
    effort = arm.finger.effort
    drag = effort / arm.finger.speed  # At full force, a finger runs at its rated speed.
    for name in (arm.finger.name, 'right_carriage_joint'):
        _add_servo(spec, name, layout.FINGER_STIFFNESS, drag, effort=effort, armature=1)
    spec.add_equality(
        type=mujoco.mjtEq.mjEQ_JOINT,
        name1='right_carriage_joint',
        name2=arm.finger.name,
        data=[0, 1] + [0] * 9,
    )


def _add_servo(
    spec: mujoco.MjSpec,
    joint: str,
    stiffness: float,
    damping: float,
    *,
    effort: float,
    armature: float,
) -> None:
    spec.joint(joint).armature, spec.joint(joint).damping = armature, damping
    servo = spec.add_actuator(name=joint, target=joint, trntype=mujoco.mjtTrn.mjTRN_JOINT)
    servo.set_to_position(kp=stiffness)
    servo.forcerange = [-effort, effort]


def _add_pegs(spec: mujoco.MjSpec) -> None:
    world = spec.worldbody
    half = layout.BOARD_TOP / 2
    board = _box(layout.BOARD)
    world.add_geom(**board, contype=_STACK | _HAND, conaffinity=0, **_FIRM)
    world.add_geom(**board, rgba=[*layout.BOARD.colour, 1], **_SEEN)
    for xy in layout.PEG_XY:
        peg = {
            'type': mujoco.mjtGeom.mjGEOM_CAPSULE,
            'size': [layout.PEG_RADIUS, 0, 0],
            'fromto': [*xy, half, *xy, layout.PEG_TOP - layout.PEG_RADIUS],
        }
        slippery = {'friction': [layout.PEG_FRICTION, 0, 0], 'priority': 1, **_FIRM}
        world.add_geom(**peg, contype=_HOLE | _HAND, conaffinity=0, **slippery)
        world.add_geom(**peg, rgba=[*layout.PEG_COLOUR, 1], **_SEEN)


def _add_disk(spec: mujoco.MjSpec, disk: int, sides: int) -> None:
    name, radius, half = f'disk_{disk}', layout.DISK_RADII[disk], layout.DISK_HEIGHT / 2
    body = spec.worldbody.add_body(name=name)
    body.add_freejoint(name=name)
    rim = {'type': _CYLINDER, 'size': [radius, half, 0], 'mass': layout.DISK_MASS}
    body.add_geom(name=name, **rim, contype=0, conaffinity=_RIM, **_FIRM)
    core = {'type': _BOX, 'size': [0.75 * radius, 0.75 * radius, half], 'mass': 0}
    body.add_geom(**core, contype=_STACK, conaffinity=_STACK, **_FIRM)
    wall = 0.003
    for x, y in ((1, 0), (-1, 0), (0, 1), (0, -1)):
        length = layout.HOLE_RADIUS + 2 * wall
        body.add_geom(
            type=_BOX,
            size=[wall if x else length, wall if y else length, half],
            pos=np.array([x, y, 0]) * (layout.HOLE_RADIUS + wall),
            mass=0,
            contype=0,
            conaffinity=_HOLE,
        )
    vertices, faces = layout.disk_mesh(disk, sides)
    spec.add_mesh(name=name, uservert=vertices.ravel(), userface=faces.ravel(), smoothnormal=True)
    colour = [*layout.DISK_COLOURS[disk], 1]
    body.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=name, rgba=colour, **_SEEN)
