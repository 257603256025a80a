"""The last check before the motors. It needs no torch, so it outlives a crashed model.

    guard.py     what may be sent, and when     limits.py     where a command may take the arm
    modes.py     what an operator can ask for   freshness.py  whether a sensor is alive
    commands.py  what goes in and comes out     tracking.py   whether the joints follow
    motors.py    the one caller of the driver   homing.py     the way home
    guiding.py   an arm that a hand moves

Times are whole nanoseconds on the guard's clock.
"""

from .commands import Command, Outcome, Report
from .guard import Guard
from .modes import VERBS, Mode

__all__ = ['VERBS', 'Command', 'Guard', 'Mode', 'Outcome', 'Report']
