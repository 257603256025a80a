"""A walker that gets up and walks, for play alone. Running this module trains it anew."""

from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from safetensors.numpy import load_file, save_file

from latent_wm_ros.core import Floats

from .install import swm

_WEIGHTS = Path(__file__).with_name('expert.safetensors')
_LAYERS = ('latent_pi.0', 'latent_pi.2', 'mu')
_STEPS = 300_000
_STANDING = 1.2  # Metres.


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


class _Upright(gymnasium.Wrapper):
    """The environment's own reward leaves a learner content to walk on its knees."""

    def step(self, action: Any) -> Any:
        observation, reward, *flags, info = self.env.step(action)
        standing = min(info['torso_height'] / _STANDING, 1)
        return observation, float(reward) * standing**3, *flags, info


def train() -> None:
    """Learn with Stable-Baselines3, and replace the weights."""
    from stable_baselines3 import SAC
    from stable_baselines3.common.env_util import make_vec_env

    swm()
    envs = make_vec_env(lambda: _Upright(gymnasium.make('swm/WalkerDMControl-v0', 200)), 4, 0)
    settings: Any = {'batch_size': 192, 'gamma': 0.98, 'policy_kwargs': {'net_arch': [160, 160]}}
    learner = SAC('MlpPolicy', envs, 1e-3, n_steps=3, seed=0, verbose=1, **settings)
    weights = learner.learn(_STEPS, log_interval=100).actor.state_dict()
    save_file({k: x.cpu().numpy() for k, x in weights.items() if 'log_std' not in k}, _WEIGHTS)


if __name__ == '__main__':
    train()
