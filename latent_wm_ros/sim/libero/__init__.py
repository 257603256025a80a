"""LIBERO-LONG: the benchmark's own simulator, and a scripted demonstrator for each task.

install.py   finds LIBERO and its assets     simulation.py     episodes and their protocols
suite.py     the tasks and initial states    scripts/          what a demonstrator would do now
world.py     one task's physics and check    wobble.py         pushes on its hand
cameras.py   its pictures                    demonstration.py  its episodes
"""

from .demonstration import demonstrate, demonstrator_succeeds
from .simulation import LiberoSimulation

__all__ = ['LiberoSimulation', 'demonstrate', 'demonstrator_succeeds']
