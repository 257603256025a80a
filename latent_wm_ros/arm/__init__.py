"""Arms: their descriptions and kinematics, and the conversion of actions to joint targets."""

from .arm import CARTESIAN_STEPS, CARTESIAN_TWISTS, STATE, Arm
from .profile import Profile
from .urdf import Array

__all__ = ['CARTESIAN_STEPS', 'CARTESIAN_TWISTS', 'STATE', 'Arm', 'Array', 'Profile']
