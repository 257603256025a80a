"""Sticks move the tip, which points down as it does under a model."""

import numpy as np

from latent_wm_ros.arm import Arm, Array

from .layout import Controls

_FASTEST_TURN = 1.0  # Radians a second, for a hand that does not point down yet.
_MARGIN = 0.001  # Aimed just inside the workspace, the tip slides along a wall and does not stick.


def finger_target(arm: Arm, opened: bool) -> float:
    """The end of the finger's range at which the hand is open, or shut."""
    return arm.finger.high if opened == (arm.profile.opening_per_finger > 0) else arm.finger.low


def steered(arm: Arm, start: Array, controls: Controls, speed: float, seconds: float) -> Array:
    """Where the controls take the arm in some time. A full stick is `speed` metres a second."""
    end = start.copy()
    if any(controls.sticks):
        turn = _reach(arm, start, speed * seconds * np.array(controls.sticks)) - start[:-1]
        end[:-1] += turn / max(1, np.abs(turn).max() / (_FASTEST_TURN * seconds))
    if len(grips := controls.held & {'open', 'close'}) == 1:
        end[-1] = finger_target(arm, 'open' in grips)
    return end


def _reach(arm: Arm, start: Array, step: Array) -> Array:
    tip, profile = arm.chain.forward(start[:-1])[:3, 3], arm.profile
    low = np.minimum(np.add(profile.workspace_low, _MARGIN), tip)
    high = np.maximum(np.subtract(profile.workspace_high, _MARGIN), tip)
    return arm.vector(arm.reach(np.clip(tip + step, low, high), 0, arm.named(start)))[:-1]
