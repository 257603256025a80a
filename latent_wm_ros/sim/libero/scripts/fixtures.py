"""Works the stove's knob. Lengths are in metres and angles in radians."""

from .hand import OPEN, SHUT, UP, Advice, Hand, attitude, length

_KNOB = 'flat_stove_1_button'
_KNOB_HEIGHT = 0.032
_KNOB_REACH = 0.022
_PINCHED = 0.04  # Between the fingers.
_OVER_KNOB = 1.08
_LIT = 0.85  # The benchmark asks for 0.5.
_STILL_LIT = 0.6
_TWIST = 0.4  # How far the hand aims ahead of the knob.


def light_stove(hand: Hand) -> Advice | None:
    """Pinch the knob and twist it, or None when it is on and free."""
    angle = float(hand.world.data.joint(_KNOB).qpos[0])
    goal = hand.world.data.body(_KNOB).xpos + UP * _KNOB_HEIGHT
    # The fingers' contacts come and go as the knob turns, so they are not asked.
    around = length(goal - hand.tip) < _KNOB_REACH
    if around and hand.opening < _PINCHED:
        return hand.servo(goal, attitude(angle + _TWIST), SHUT if angle < _LIT else OPEN)
    if angle > _STILL_LIT:
        return None
    if around:
        return hand.servo(goal, attitude(angle), SHUT)
    return hand.swoop(goal, attitude(angle), OPEN, _OVER_KNOB)
