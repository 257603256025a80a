"""Picks a thing up and puts it down."""

from dataclasses import dataclass, replace

import numpy as np

from latent_wm_ros.arm import Array

from .hand import OPEN, SHUT, UP, Advice, Hand, about_z, attitude, length, ramp

_REACH = 0.015  # Metres from the grasp at which the fingers start to shut.
_SPARE = (0.0, 0.012)  # Metres of opening beyond a thing's width: too little, and enough.
_SNUG = 0.008  # Metres of opening beyond a thing's width, under which it is gripped.
_AROUND = 0.03  # Metres from the grasp, within which the fingers are around a thing.
_HOVER = 0.05  # Metres over the grasp, while the fingers reopen.
_PRESS = 0.012  # Metres that the hand aims below the release, so that it does not dawdle.
_LEFT_BELOW = 0.03  # Metres over the release, under which a free thing counts as put down.
_WITHDRAWAL = 0.07  # Metres.
_WIDE_OPEN = 0.07  # Metres.

Point = tuple[float, float, float]


@dataclass(frozen=True)
class Thing:
    """An object, and how it is grasped. Lengths are in metres and angles in radians.

    Attributes:
        body: MuJoCo's name.
        grasp: Where the tip goes, from its origin, in the world's axes as it is laid out.
        width: What comes between the fingers.
        heading: Of its x axis as it is laid out. None if it is round.
        yaw: Of the hand.
        lean: Likewise.
        care: How many times narrower than usual the way down to it is.
        parted: The opening beyond its width over which it is free. A handle needs more.
    """

    body: str
    grasp: Point
    width: float
    heading: float | None = None
    yaw: float = 0
    lean: float = 0
    care: float = 1
    parted: float = 0.02

    def position(self, hand: Hand) -> Array:
        """Its origin."""
        return np.array(hand.world.data.body(self.body).xpos)

    def turned(self, hand: Hand) -> float:
        """Its turn about the vertical, from how it is laid out."""
        if self.heading is None:
            return 0
        axes = hand.world.data.body(self.body).xmat
        return float((np.arctan2(axes[3], axes[0]) - self.heading + np.pi) % (2 * np.pi) - np.pi)

    def gripped(self, hand: Hand) -> bool:
        """Whether the fingers have shut on it."""
        return hand.holds(self.body) and hand.opening < self.width + _SNUG

    def grasp_point(self, hand: Hand) -> Array:
        """Where the tip goes now."""
        return self.position(hand) + about_z(self.turned(hand)) @ self.grasp


@dataclass(frozen=True)
class Place:
    """Where a thing goes. Lengths are in metres.

    Attributes:
        origin: Where the thing's origin is when it is let go.
        cruise: The height at which the tip clears everything on the way, laden or not.
        aim: How far off the thing may be when it is let go.
        slack: How far off it may come to rest.
        turn: Radians by which it is turned from how it is laid out.
    """

    origin: Array
    cruise: float
    aim: float = 0.015
    slack: float = 0.028
    turn: float = 0


def move(hand: Hand, thing: Thing, place: Place) -> Advice | None:
    """The next step in moving a thing to a place, or None when it is there and free."""
    if thing.gripped(hand):
        return put(hand, thing, place)
    error = thing.position(hand) - place.origin
    if length(error[:2]) < place.slack and error[2] < _LEFT_BELOW:
        return let_go(hand, thing)
    return pick(hand, thing, place.cruise)


def let_go(hand: Hand, thing: Thing) -> Advice | None:
    """Wait for the fingers to part, or they would drag the thing along. None once they have."""
    goal = thing.grasp_point(hand)
    free = hand.opening > min(thing.width + thing.parted, _WIDE_OPEN)
    if free or length(goal - hand.tip) > _AROUND:
        return None
    return hand.servo(goal + UP * _PRESS / 2, attitude(thing.yaw, thing.lean), OPEN)


def pick(hand: Hand, thing: Thing, cruise: float) -> Advice:
    """Come down on a thing and shut the fingers. After a miss, rise while they reopen."""
    goal = thing.grasp_point(hand)
    turned = (thing.turned(hand) + np.pi / 2) % np.pi - np.pi / 2  # The hand is symmetric.
    facing = attitude(thing.yaw + turned, thing.lean)
    if length(goal - hand.tip) < _REACH and hand.opening > thing.width / 3:
        return hand.servo(goal, facing, SHUT)
    narrow = 1 - ramp(hand.opening - thing.width, *_SPARE)
    return hand.swoop(goal + UP * _HOVER * narrow, facing, OPEN, cruise, thing.care)


def put(hand: Hand, thing: Thing, place: Place) -> Advice:
    """Carry a held thing to a place, and open the fingers there."""
    error = place.origin - thing.position(hand)
    there = length(error[:2]) < place.aim and error[2] > -_PRESS / 2
    facing = attitude(thing.yaw + place.turn, thing.lean)
    return hand.swoop(
        hand.tip + error - UP * _PRESS, facing, OPEN if there else SHUT, place.cruise
    )


def withdraw(hand: Hand, thing: Thing, place: Place) -> Advice:
    """Rise from the last place, and finish."""
    start = place.origin + about_z(place.turn) @ thing.grasp
    facing = attitude(thing.yaw + place.turn, thing.lean)
    advice = hand.servo(start + UP * _WITHDRAWAL * 1.5, facing, OPEN)
    clear = hand.tip[2] > start[2] + _WITHDRAWAL and hand.opening > _WIDE_OPEN
    return replace(advice, finished=bool(clear))


def move_all(hand: Hand, *moves: tuple[Thing, Place]) -> Advice:
    """Make moves in order, then withdraw. A thing in hand is put down first."""
    for thing, place in sorted(moves, key=lambda pair: not hand.holds(pair[0].body)):
        if advice := move(hand, thing, place):
            return advice
    return withdraw(hand, *moves[-1])
