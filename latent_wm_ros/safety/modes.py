"""The guard's modes, and the verbs with which an operator moves between them."""

from enum import Enum

from latent_wm_ros.core import HaltedError


class Mode(Enum):
    """As in `GuardStatus.msg`. Each value says why the arm holds in that mode, if it does."""

    DISABLED = 'The arm is not enabled. Run `latent-wm guard enable`.'
    SHADOW = 'Shadow mode sends nothing. Run `latent-wm guard enable` to move the arm.'
    ENABLED = ''
    PAUSED = 'The arm is paused. Run `latent-wm guard resume`.'
    HOMING = 'The arm is on its way home.'
    GUIDED = 'The arm is guided by hand. Run `latent-wm guard resume` to command it again.'
    STOPPED = 'The arm was stopped. Run `latent-wm guard reset`, and then enable it.'
    FAULT = 'The arm has a fault.'


LATCHED = {Mode.STOPPED, Mode.FAULT}
POWERED = {Mode.ENABLED, Mode.PAUSED, Mode.HOMING, Mode.GUIDED}
"""In these alone is the arm sent anything, but for the hold on leaving them."""
TAKE_GOALS = {Mode.SHADOW, Mode.ENABLED, Mode.PAUSED}
TAKE_COMMANDS = {Mode.SHADOW, Mode.ENABLED, Mode.GUIDED}

VERBS = {
    'enable': ({Mode.DISABLED, Mode.SHADOW}, Mode.ENABLED),
    'disable': (set(Mode) - LATCHED, Mode.DISABLED),
    'shadow': (set(Mode) - LATCHED, Mode.SHADOW),
    'pause': (POWERED, Mode.PAUSED),
    'resume': ({Mode.PAUSED, Mode.GUIDED}, Mode.ENABLED),
    'home': ({Mode.ENABLED}, Mode.HOMING),
    'guide': ({Mode.ENABLED, Mode.PAUSED}, Mode.GUIDED),
    'stop': (set(Mode), Mode.STOPPED),
    'reset': (LATCHED, Mode.DISABLED),
}
"""The modes in which each may be used, and the one that it leads to."""


def after(verb: str, mode: Mode, reason: str) -> Mode:
    """The mode that a verb leads to. If it cannot be used, `HaltedError` gives the reason."""
    sources, target = VERBS[verb]
    if mode is not target and mode not in sources:
        raise HaltedError(f'The guard cannot {verb} while {mode.name}. {reason}'.strip())
    return mode if (verb, mode) == ('stop', Mode.FAULT) else target
