"""Simulated tasks. Importing this package registers them with Gymnasium."""

import os
import sys

import gymnasium

from .env import SimulationEnv
from .hanoi import HanoiEnv, HanoiSimulation

if sys.platform == 'linux':
    os.environ.setdefault('MUJOCO_GL', 'egl')  # MuJoCo reads this when it is first imported.
gymnasium.register('Hanoi-v0', entry_point='latent_wm_ros.sim:HanoiEnv')

__all__ = ['HanoiEnv', 'HanoiSimulation', 'SimulationEnv']
