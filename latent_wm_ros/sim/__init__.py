"""Simulated tasks. Importing this package registers them with Gymnasium."""

import gymnasium

from .env import SimulationEnv
from .hanoi import HanoiEnv, HanoiSimulation

gymnasium.register('Hanoi-v0', entry_point='latent_wm_ros.sim:HanoiEnv')

__all__ = ['HanoiEnv', 'HanoiSimulation', 'SimulationEnv']
