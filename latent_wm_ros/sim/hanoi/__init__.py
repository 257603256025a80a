"""The four-disk Tower of Hanoi, for a WidowX AI in MuJoCo or in Gazebo.

rules.py         the puzzle, with no physics    referee.py     judges where the disks lie
layout.py        the table's dimensions         simulation.py  episodes and their protocols
world.py         what an engine must offer      env.py         the Gymnasium environment
mujoco_world.py  that, on the model in scene.py play.py        the scripted player
gazebo/          that, in Gazebo                teleoperation.py  that, as on a leader arm
"""

from .env import HanoiEnv
from .play import play, play_one_move
from .simulation import HanoiSimulation
from .teleoperation import teleoperate

__all__ = ['HanoiEnv', 'HanoiSimulation', 'play', 'play_one_move', 'teleoperate']
