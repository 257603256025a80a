"""Recorded play: a folder of episodes whose frames decode as they are sliced."""

from .dataset import Dataset

__all__ = ['Dataset']
