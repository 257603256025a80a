"""LeRobot datasets of version 2.0, 2.1 and 3.0, read without LeRobot."""

from .reader import open_lerobot

__all__ = ['open_lerobot']
