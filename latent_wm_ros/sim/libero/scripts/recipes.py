"""The tasks that are all picking and placing. Lengths are in metres."""

from dataclasses import replace

import numpy as np

from latent_wm_ros.arm import Array

from .carrying import Place, Point, Thing, move_all
from .fixtures import light_stove
from .hand import Advice, Hand

_QUARTER = np.pi / 2

SOUP = Thing('alphabet_soup_1_main', (0, -0.003, 0.016), 0.062)
SAUCE = replace(SOUP, body='tomato_sauce_1_main')
CROWDED_SOUP = replace(SOUP, yaw=-1.1, care=1.7)  # Turned, so that no finger hits the next can.
CHEESE = Thing('cream_cheese_1_main', (0, 0, 0.002), 0.042, heading=np.pi)
_CROWDED_CHEESE = replace(CHEESE, yaw=-0.2)  # Keeps the palm off the milk.
_BUTTER = replace(CHEESE, body='butter_1_main', width=0.04)
_PUDDING = Thing('chocolate_pudding_1_main', (0, 0, 0), 0.046, heading=np.pi)
# Mugs are taken by the rim opposite the handle, and pots by the knob: by the handle they swing.
_WHITE_MUG = Thing('porcelain_mug_1_main', (0, -0.053, 0.088), 0.008)
_YELLOW_MUG = Thing('white_yellow_mug_1_main', (0, 0.063, 0.083), 0.008)
_POT = Thing('moka_pot_1_main', (0, 0, 0.077), 0.012, parted=0.03)
_OTHER_POT = replace(_POT, body='moka_pot_2_main')

_OVER_GROCERIES, _OVER_MUGS, _OVER_STOVE, _OVER_POTS = 0.68, 0.66, 1.11, 1.2


def fill_basket(first: Thing, second: Thing, hand: Hand) -> Advice:
    """Drop two things side by side. The hand is too wide to go in after them."""

    def spot(thing: Thing, x: float) -> tuple[Thing, Place]:
        origin = _beside(hand, 'basket_1_main', (x, 0, 0.165 - thing.grasp[2]))
        return thing, Place(origin, _OVER_GROCERIES, aim=0.022, slack=0.075)

    return move_all(hand, spot(first, 0.015), spot(second, -0.015))


def cheese_and_butter(hand: Hand) -> Advice:
    """The palm barely fits between the milk and the basket, so it keeps towards the middle."""
    middle = _beside(hand, 'basket_1_main', (0, -0.215, 0))
    shift = float(np.clip((middle - _BUTTER.position(hand))[1], -0.01, 0.005))
    return fill_basket(_CROWDED_CHEESE, replace(_BUTTER, grasp=(0, shift, 0.002)), hand)


def mugs_on_plates(hand: Hand) -> Advice:
    """The white mug, then the yellow one."""
    left = Place(_beside(hand, 'plate_1_main', (0, 0.004, 0.012)), _OVER_MUGS)
    right = Place(_beside(hand, 'plate_2_main', (0, -0.006, 0.012)), _OVER_MUGS)
    return move_all(hand, (_WHITE_MUG, left), (_YELLOW_MUG, right))


def mug_and_pudding(hand: Hand) -> Advice:
    """The pudding goes first, because the hand would strike the mug from beside the plate."""
    plate = Place(_beside(hand, 'plate_1_main', (0, 0.004, 0.012)), _OVER_MUGS)
    region = hand.world.data.site('living_room_table_plate_right_region').xpos
    side = Place(region + np.array([0, 0.02, 0.052]), 0.6)
    return move_all(hand, (_PUDDING, side), (_WHITE_MUG, plate))


def pot_on_lit_stove(hand: Hand) -> Advice:
    """The knob, then the pot."""
    burner = Place(_beside(hand, 'flat_stove_1_burner', (0, 0, 0.096)), _OVER_STOVE, 0.02, 0.06)
    return light_stove(hand) or move_all(hand, (_POT, burner))


def pots_on_stove(hand: Hand) -> Advice:
    """On a diagonal, which keeps the first pot clear of the second one's handle."""
    front = Place(_beside(hand, 'flat_stove_1_burner', (0.044, 0.038, 0.096)), _OVER_POTS)
    back = Place(_beside(hand, 'flat_stove_1_burner', (-0.044, -0.038, 0.096)), _OVER_POTS)
    return move_all(hand, (_OTHER_POT, front), (_POT, back))


def _beside(hand: Hand, body: str, offset: Point) -> Array:
    return np.array(hand.world.data.body(body).xpos + offset)
