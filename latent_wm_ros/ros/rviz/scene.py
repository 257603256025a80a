"""The arm, where it may go, and what its guard says."""

from itertools import combinations, product

import numpy as np
from scipy.spatial.transform import Rotation
from visualization_msgs.msg import Marker

from latent_wm_ros.arm import Arm, Profile
from latent_wm_ros.core import Joints, MismatchError

from ..messages import GuardStatus
from .markers import AMBER, BLUE, GREEN, GREY, RED, WHITE, label, lines, solid

_KINDS = {
    'box': Marker.CUBE,
    'cylinder': Marker.CYLINDER,
    'sphere': Marker.SPHERE,
    'mesh': Marker.MESH_RESOURCE,
}
_MODES = {
    GuardStatus.DISABLED: ('Disabled', GREY),
    GuardStatus.SHADOW: ('Shadow mode', BLUE),
    GuardStatus.ENABLED: ('Enabled', GREEN),
    GuardStatus.PAUSED: ('Paused', AMBER),
    GuardStatus.HOMING: ('Going home', WHITE),
    GuardStatus.GUIDED: ('Guided by hand', BLUE),
    GuardStatus.STOPPED: ('Stopped', RED),
    GuardStatus.FAULT: ('Fault', RED),
}
_GHOST = (*BLUE[:3], 0.3)
_GHOST_SWELL = 0.002  # Metres. Where the two arms coincide, equal faces would flicker.
_TABLE = (1.0, 0.97, 0.92, 1.0)
_TABLE_THICKNESS = 0.01
_MARGIN = 0.08


def draw_arm(arm: Arm, joints: Joints) -> list[Marker]:
    """A marker for each shape of the URDF."""
    positions = arm.vector(joints)
    if not np.isfinite(positions).all():
        raise MismatchError(f'The joints {joints} cannot be drawn. Check what publishes them.')
    if not arm.body.shapes:
        return []
    poses = arm.body.shape_poses(positions)
    turns = Rotation.from_matrix(poses[:, :3, :3]).as_quat()
    markers = []
    for shape, pose, turn in zip(arm.body.shapes, poses, turns, strict=True):
        markers.append(solid(_KINDS[shape.kind], pose[:3, 3], shape.size, shape.colour, turn))
        markers[-1].mesh_resource = _address(shape.mesh, arm)
    return markers


def draw_ghost(arm: Arm, joints: Joints) -> list[Marker]:
    """The arm, in one colour that can be seen through."""
    markers = draw_arm(arm, joints)
    for marker in markers:
        marker.color.r, marker.color.g, marker.color.b, marker.color.a = _GHOST
        if marker.type != Marker.MESH_RESOURCE:
            marker.scale.x += _GHOST_SWELL
            marker.scale.y += _GHOST_SWELL
            marker.scale.z += _GHOST_SWELL
    return markers


def draw_workspace(profile: Profile) -> list[Marker]:
    """The edges of the box that the tip stays in, and the table under it and the base."""
    low, high = np.array(profile.workspace_low), np.array(profile.workspace_high)
    corners = np.array(list(product(*zip(low, high, strict=True))))
    edges = [pair for pair in combinations(corners, 2) if (pair[0] != pair[1]).sum() == 1]
    near, far = np.minimum(low[:2], 0) - _MARGIN, np.maximum(high[:2], 0) + _MARGIN
    centre = (*(near + far) / 2, profile.table - _TABLE_THICKNESS / 2)
    return [
        lines(Marker.LINE_LIST, np.concatenate(edges), 0.002, GREY),
        solid(Marker.CUBE, centre, (*(far - near), _TABLE_THICKNESS), _TABLE),
    ]


def draw_guard(status: GuardStatus | None, profile: Profile) -> list[Marker]:
    """The guard's mode and reason over the workspace. Without a status, that there is none."""
    x, y, _ = np.add(profile.workspace_low, profile.workspace_high) / 2
    above = (x, y, profile.workspace_high[2] + 2 * _MARGIN)
    if status is None:
        return [label(['The robot node is silent.'], above, RED)]
    mode, colour = _MODES.get(status.mode, (f'Mode {status.mode}', RED))
    heading = f'{mode}: holding' if status.holding else mode
    waits = status.holding and colour == GREEN
    return [label([heading, status.reason], above, AMBER if waits else colour)]


def _address(mesh: str, arm: Arm) -> str:
    """Rviz takes only URLs, and a URDF may give a path from its own folder."""
    return mesh if not mesh or '://' in mesh else (arm.urdf.parent / mesh).resolve().as_uri()
