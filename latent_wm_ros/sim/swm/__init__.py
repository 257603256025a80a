"""stable-worldmodel's Cube, Scene and Walker, and OGBench's visual Scene, under its evaluator.

install.py   imports them                      manipulation.py  Cube and the two Scenes
arena.py     play, and one trial of a policy   oracles.py       OGBench's play
camera.py    cheaper pictures                  walker.py        Walker, and its goal
window.py    a held-out start and goal         expert.py        its play
"""

from .arena import Arena, Policy, play
from .manipulation import Cube, Scene, VisualScene
from .walker import Walker

__all__ = ['Arena', 'Cube', 'Policy', 'Scene', 'VisualScene', 'Walker', 'play']
