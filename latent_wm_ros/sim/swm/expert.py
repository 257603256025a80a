"""A walker that gets up and walks, for play alone. Running this module trains it anew."""

from pathlib import Path

import gymnasium
import numpy as np
from safetensors.numpy import load_file, save_file

from latent_wm_ros.core import Floats

from .install import swm

_WEIGHTS = Path(__file__).with_name('expert.safetensors')
_LAYERS = ('latent_pi.0', 'latent_pi.2', 'mu')
_STEPS = 120_000


class Expert:
    """The mean action of a soft actor-critic's policy."""

    def __init__(self) -> None:
        weights = load_file(_WEIGHTS)
        self._layers = [(weights[f'{name}.weight'], weights[f'{name}.bias']) for name in _LAYERS]

    def act(self, observation: Floats) -> Floats:
        """Torques [6] for the environment's own observation."""
        *hidden, (weight, bias) = self._layers
        for w, b in hidden:
            observation = np.maximum(w @ observation + b, 0)
        return np.asarray(np.tanh(weight @ observation + bias))


def train() -> None:
    """Learn from the environment's reward with Stable-Baselines3, and replace the weights."""
    from stable_baselines3 import SAC

    swm()
    env = gymnasium.make('swm/WalkerDMControl-v0', max_episode_steps=200, seed=0)
    learner = SAC('MlpPolicy', env, 1e-3, learning_starts=2000, n_steps=3, seed=0, verbose=1)
    weights = learner.learn(_STEPS, log_interval=25).actor.state_dict()
    save_file({k: x.cpu().numpy() for k, x in weights.items() if 'log_std' not in k}, _WEIGHTS)


if __name__ == '__main__':
    train()
