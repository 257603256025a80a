"""LIBERO-LONG: the benchmark's own simulator, and a scripted demonstrator for each task."""

from .demonstration import demonstrate, demonstrator_succeeds
from .simulation import LiberoSimulation

__all__ = ['LiberoSimulation', 'demonstrate', 'demonstrator_succeeds']
