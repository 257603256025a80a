"""Arms: their descriptions and kinematics, and the conversion of actions to joint targets."""

from .arm import STATE, Arm
from .profile import Profile
from .urdf import Array

__all__ = ['STATE', 'Arm', 'Array', 'Profile']
