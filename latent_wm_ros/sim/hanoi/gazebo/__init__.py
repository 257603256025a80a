"""The table in Gazebo, stepped in a child process or free-running behind `ros_gz_bridge`.

install.py  where Gazebo is             sdf.py     the elements of a world file
child.py    the child, from outside     robot.py   the arm's model, from its URDF
server.py   the child, from inside      scene.py   the room, the puzzle and the cameras
world.py    the `World` on that child   bridge.py  the world for ROS's own Gazebo
"""

from .bridge import write_bridged_world
from .install import find_gazebo
from .world import GazeboWorld

__all__ = ['GazeboWorld', 'find_gazebo', 'write_bridged_world']
