"""The four-disk Tower of Hanoi, for a WidowX AI in MuJoCo.

rules.py       the puzzle, with no physics      referee.py     judges where the disks lie
layout.py      the table's dimensions           simulation.py  episodes and their protocols
scene.py       the MuJoCo model                 env.py         the Gymnasium environment
world.py       the physics, stepped             play.py        the scripted player
"""

from .env import HanoiEnv
from .play import play
from .simulation import HanoiSimulation

__all__ = ['HanoiEnv', 'HanoiSimulation', 'play']
