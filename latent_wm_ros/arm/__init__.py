"""Arms: their descriptions and kinematics, and the conversion of actions to joint targets."""

from .arm import STATE, Arm
from .kinematics import Chain

__all__ = ['STATE', 'Arm', 'Chain']
