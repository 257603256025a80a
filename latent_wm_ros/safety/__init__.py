"""The last check before the motors. It needs no torch, so it outlives a crashed model."""

from .guard import Guard

__all__ = ['Guard']
