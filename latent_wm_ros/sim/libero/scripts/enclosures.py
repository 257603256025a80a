"""The tasks that put a thing away and shut it in. Lengths are in metres and angles in radians."""

from dataclasses import replace

import numpy as np

from latent_wm_ros.arm import Array

from .carrying import Place, Thing, let_go, move, pick
from .hand import FINE_ROOM, OPEN, SHUT, Advice, Hand, about_z, attitude, length, ramp

_QUARTER = np.pi / 2
_Y = np.array([0.0, 1.0, 0.0])
_RUN_UP = 0.05  # How far before a drawer or a door the hand comes down.
_SHOVE = 0.04  # How far beyond it the hand then aims.
_OFF_LINE = (0.02, 0.05)  # From the line of a push: all push, and all approach.
_PUSHING_ROOM = 0.5

# The hand is turned so that its narrow side passes the handles of the upper drawers.
_BOWL = Thing('akita_black_bowl_1_main', (0.046, 0, 0.034), 0.007, yaw=_QUARTER)
_DRAWER = 'white_cabinet_1_cabinet_bottom'
_DRAWER_JOINT = 'white_cabinet_1_bottom_level'
_IN_DRAWER = np.array([-0.02, -0.008, 0.032])
_DRAWER_FRONT = np.array([0, -0.088, 0.05])
_OVER_DRAWER, _OVER_DRAWER_FRONT = 1.07, 1.04
_PUSHING = attitude(_QUARTER, 0.85)  # Leant, so that the fingers lead the palm.
_DRAWER_SHUT = 0.001

# The oven is too low for a hand above the mug, so the hand leans and takes the handle.
_MUG = Thing(
    'white_yellow_mug_1_main', (0, -0.055, 0.074), 0.02, -_QUARTER, _QUARTER, 1.0, parted=0.045
)
_IN_OVEN = np.array([-0.035, -0.025, 0.038])
_REACHING_IN = attitude(_MUG.yaw, _MUG.lean)
_INSIDE = 0.04  # How far short of its place the mug may stand. The door nudges it home.
_SLANT = 0.25  # Sideways, for each metre to go.
_OFF_SLANT = (0.012, 0.035)  # Full speed ahead, and none.
_STRIDE, _OVERSHOOT, _ARRIVED = 0.05, 0.015, 0.005
_NEAR_OVEN = (0.16, 0.3)  # Still to go: the least wobble, and the most.
_BEFORE_OVEN = np.array([0.14, -0.13, 0.01])  # From the hinge.
_DOORWAY = (-0.08, -0.04)  # The tip's y from the hinge: free to rise, and still under the roof.
_OVEN_TOP = 1.13
_DOOR = 'microwave_1_microdoorroot'
_DOOR_JOINT = 'microwave_1_microjoint'
_ON_DOOR = np.array([0.15, -0.045, 0.035])  # Where the tip pushes, in the door's frame.
_OVER_DOOR = 1.17
_DOOR_SHUT = -0.003


def bowl_in_drawer(hand: Hand) -> Advice:
    """Set the bowl in the drawer, then push on its front."""
    drawer = hand.world.data.body(_DRAWER).xpos
    place = Place(drawer + _IN_DRAWER, _OVER_DRAWER, slack=0.07)
    return move(hand, _BOWL, place) or _shut_drawer(hand)


def mug_in_microwave(hand: Hand) -> Advice:
    """Slide the mug in, back out, then go over the door and push it round."""
    goal = hand.world.data.body('microwave_1_main').xpos + _IN_OVEN
    error = goal - _MUG.position(hand)
    if _MUG.gripped(hand):
        return _slide_in(hand, error)
    if error[1] > _INSIDE:
        return pick(hand, _MUG, _OVER_DOOR)
    return let_go(hand, _MUG) or _shut_door(hand)


def _slide_in(hand: Hand, error: Array) -> Advice:
    """On a slant, which keeps the palm clear of the door's edge."""
    aside = error[0] + _SLANT * max(error[1] - _INSIDE, 0)
    off_line = max(abs(aside) / 2, abs(error[2]))
    ahead = min(error[1] + _OVERSHOOT, _STRIDE) * (1 - ramp(off_line, *_OFF_SLANT))
    grip = OPEN if error[1] < _ARRIVED else SHUT
    goal = hand.tip + np.array([aside, ahead, error[2]])
    return hand.servo(goal, _REACHING_IN, grip, FINE_ROOM + ramp(error[1], *_NEAR_OVEN) / 2)


def _shut_drawer(hand: Hand) -> Advice:
    front = hand.world.data.body(_DRAWER).xpos + _DRAWER_FRONT
    error = front - hand.tip
    lined_up = (1 - ramp(length(error[[0, 2]]), *_OFF_LINE)) * (error[1] > -_RUN_UP / 2)
    approach = hand.swoop(front - _Y * _RUN_UP, _PUSHING, OPEN, _OVER_DRAWER_FRONT)
    push = hand.servo(front + _Y * _SHOVE, _PUSHING, OPEN, _PUSHING_ROOM)
    shut = hand.world.data.joint(_DRAWER_JOINT).qpos[0] > _DRAWER_SHUT
    return replace(_blend(approach, push, lined_up), finished=bool(shut))


def _shut_door(hand: Hand) -> Advice:
    angle = float(hand.world.data.joint(_DOOR_JOINT).qpos[0])
    hinge, turn = hand.world.data.body(_DOOR).xpos, about_z(angle)
    tip = turn.T @ (hand.tip - hinge)
    facing = attitude(_QUARTER + angle)
    approach = hand.swoop(hinge + turn @ (_ON_DOOR - _Y * _RUN_UP), facing, OPEN, _OVER_DOOR)
    if tip[1] > 0:  # On the door's inner side.
        back_out = hand.servo(hinge + _BEFORE_OVEN, _REACHING_IN, OPEN)
        within = ramp(hand.tip[1] - hinge[1], *_DOORWAY) * (hand.tip[2] < _OVEN_TOP)
        return _blend(approach, back_out, within)
    lined_up = 1 - ramp(tip[2] - _ON_DOOR[2], *_OFF_LINE)
    push = hand.servo(hinge + turn @ (_ON_DOOR + _Y * _SHOVE), facing, OPEN, _PUSHING_ROOM)
    return replace(_blend(approach, push, lined_up), finished=angle > _DOOR_SHUT)


def _blend(first: Advice, second: Advice, share: float) -> Advice:
    action = first.action + np.float32(share) * (second.action - first.action)
    return Advice(action, first.room + share * (second.room - first.room))
