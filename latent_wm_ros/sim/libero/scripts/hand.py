"""Reads the hand's pose, and steers it through smooth funnels."""

from dataclasses import dataclass

import numpy as np

from latent_wm_ros.arm import Array
from latent_wm_ros.core import Floats
from latent_wm_ros.sim.rendering import mujoco

from ..world import World

OPEN, SHUT = -1.0, 1.0
UP = np.array([0.0, 0.0, 1.0])
FINE_ROOM = 0.35
"""The share of the wobble that a close approach can bear."""

_TIP = 'gripper0_grip_site'
_FINGERS = ('gripper0_leftfinger', 'gripper0_rightfinger')
_DOWNWARD = np.array([[0.0, 1, 0], [1, 0, 0], [0, 0, -1]])  # The fingers part along y.
_FULL_STEP = 0.05  # Metres of error that draw a full action.
_FULL_TURN = 0.5  # Radians, likewise.
_FASTEST_TURN = 0.5  # Of a full action.
_FUNNEL = (0.012, 0.06)  # Metres off the goal: all the way down, and all the way up.
_TOO_LOW = (0.025, 0.07)  # Metres under the funnel: full speed sideways, and none.
_ASKEW = 0.12  # Metres of the funnel that a radian of turn counts for.
_FINE = (0.04, 0.14)  # Metres from the goal: the least wobble, and all of it.


@dataclass(frozen=True)
class Advice:
    """What the demonstrator would do now.

    Attributes:
        action: Robosuite's [7], from -1 to 1.
        room: How much of the wobble this phase can bear, from 0 to 1.
        finished: The task is done, and the hand is open and withdrawn.
    """

    action: Floats
    room: float
    finished: bool = False


def ramp(value: float, start: float, end: float) -> float:
    """0 at the start, 1 at the end, and level beyond them."""
    return float(np.clip((value - start) / (end - start), 0, 1))


def length(vector: Array) -> float:
    """Euclidean."""
    return float(np.linalg.norm(vector))


def about_z(angle: float) -> Array:
    """A rotation matrix."""
    cos, sin = np.cos(angle), np.sin(angle)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def attitude(yaw: float, lean: float = 0) -> Array:
    """A downward hand, with its fingers leant towards x, then turned about the vertical."""
    cos, sin = np.cos(lean), np.sin(lean)
    return about_z(yaw) @ np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]]) @ _DOWNWARD


class Hand:
    """The hand at one instant.

    Attributes:
        world: Where it is.
        tip: The point between the fingertips.
        opening: Metres between the fingers.
    """

    def __init__(self, world: World) -> None:
        self.world = world
        self.tip: Array = world.data.site(_TIP).xpos.copy()
        self.opening = 2 * float(world.joints[-1])

    def holds(self, body: str) -> bool:
        """Whether both fingers touch a body."""
        model = self.world.model
        pairs = model.geom_bodyid[self.world.data.contact.geom]
        touching = pairs[(pairs == model.body(body).id).any(axis=1)]
        touching = np.append(touching, model.body_parentid[touching])  # Pads hang from fingers.
        return all(model.body(finger).id in touching for finger in _FINGERS)

    def turn_to(self, facing: Array) -> Array:
        """The rotation vector that leads to an attitude."""
        quaternion, turn = np.zeros(4), np.zeros(3)
        now = self.world.data.site(_TIP).xmat.reshape(3, 3)
        mujoco.mju_mat2Quat(quaternion, (facing @ now.T).ravel())
        mujoco.mju_quat2Vel(turn, quaternion, 1)
        return turn

    def servo(self, goal: Array, facing: Array, grip: float, room: float = FINE_ROOM) -> Advice:
        """Straight to a pose."""
        step = _capped((goal - self.tip) / _FULL_STEP, 1)
        turn = _capped(self.turn_to(facing) / _FULL_TURN, _FASTEST_TURN)
        return Advice(np.array([*step, *turn, grip], np.float32), room)

    def swoop(
        self, goal: Array, facing: Array, grip: float, cruise: float, care: float = 1
    ) -> Advice:
        """Up to a cruising height, across, and down a funnel on a pose. Care narrows it."""
        across = (goal - self.tip)[:2]
        miss = max(care * length(across), _ASKEW * length(self.turn_to(facing)))
        rise = goal[2] + max(cruise - goal[2], 0) * ramp(miss, *_FUNNEL) - self.tip[2]
        across = _capped(across, _FULL_STEP) * (1 - ramp(rise, *_TOO_LOW))
        step = np.append(across, np.clip(rise, -_FULL_STEP, _FULL_STEP))
        room = FINE_ROOM + (1 - FINE_ROOM) * ramp(length(goal - self.tip), *_FINE)
        return self.servo(self.tip + step, facing, grip, room)


def _capped(vector: Array, most: float) -> Array:
    return vector * (most / max(length(vector), most))
