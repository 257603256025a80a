"""Slots the book into the caddy. Lengths are in metres."""

from dataclasses import replace

import numpy as np

from .carrying import Thing, pick
from .hand import SHUT, Advice, Hand, about_z, attitude, length, ramp

_QUARTER = np.pi / 2
_BOOK = Thing('black_book_1_main', (-0.012, 0, 0.115), 0.03, heading=-_QUARTER)
_OVER_BOOK = 1.12
_SLOT = np.array([-0.031, -0.0025, 0])  # Its middle, from the caddy's origin.
_DEEP, _AT_MOUTH, _OVER_CADDY = 1.07, 1.19, 1.22  # Heights of the tip.
_PLAY = np.array([0.6, 1])  # An error across the slot counts for less than one along it.
_LINED_UP = (0.008, 0.018)
_HOME = 1.095  # The tip's height under which the book is well in.


def book_in_caddy(hand: Hand) -> Advice:
    """Turn the book to lie along the slot, and lower it.

    It finishes with the book in hand. The benchmark's region ends 4 mm above the caddy's floor,
    so a book that stands on the floor no longer counts as inside.
    """
    if not _BOOK.gripped(hand):
        return pick(hand, _BOOK, _OVER_BOOK)
    middle = _BOOK.position(hand) + about_z(_BOOK.turned(hand)) @ _BOOK.grasp
    error = hand.world.data.body('desk_caddy_1_main').xpos + _SLOT - (middle + hand.tip) / 2
    height = _DEEP + (_AT_MOUTH - _DEEP) * ramp(length(error[:2] * _PLAY), *_LINED_UP)
    goal = np.append((hand.tip + error)[:2], height)
    advice = hand.swoop(goal, attitude(_QUARTER), SHUT, _OVER_CADDY)
    return replace(advice, finished=bool(hand.tip[2] < _HOME and hand.world.solved))
