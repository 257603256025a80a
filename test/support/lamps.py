"""A world that is not Hanoi: a finger slides along a row of buttons that toggle lamps."""

import numpy as np

from latent_wm_ros.core import ActionSpace, Camera, Channel, Embodiment, Episode
from latent_wm_ros.data import Dataset

BUTTONS, STEP = np.array([0.05, 0.15, 0.25]), 0.025
X, HEIGHT = Channel('x', 'm'), Channel('height', 'm')
EMBODIMENT = Embodiment(
    arm='slider',
    joints=(X, HEIGHT),
    cameras=(Camera('front', 24, 48),),
    state=(X, HEIGHT),
    actions=ActionSpace('steps', (X, HEIGHT), (STEP, 0.02), (0.0, 0.02), (False, True)),
    rate=5.0,
)


class Lamps:
    def __init__(self, lit, x):
        self.lit, self.x, self.height = np.array(lit, bool), x, 0.04

    def observe(self):
        image = np.zeros((24, 48, 3), np.uint8)
        image[14:22, :, 0] = sum(map(_blob, BUTTONS[self.lit]))
        image[2:10, :, 2] = _blob(self.x)
        return {'image': image, 'state': np.float32([self.x, self.height])}

    def step(self, action):
        self.x = float(np.clip(self.x + STEP * action[0], 0, 0.3))
        was_up, self.height = self.height > 0.02, 0.02 * (1 + action[1])
        if was_up and self.height < 0.02:
            self.lit ^= np.abs(BUTTONS - self.x) < 0.03


def _blob(x):
    return 250 * np.exp(-((np.arange(48) - 3 - 140 * x) ** 2) / 12)


def play(seed):
    """Press one button, and wander off."""
    rng = np.random.default_rng(seed)
    world = Lamps(rng.integers(2, size=3), rng.uniform(0, 0.3))
    seen, actions = [world.observe()], []

    def do(step, height):
        actions.append([np.clip(step + rng.normal(0, 0.05), -1, 1), height])
        world.step(actions[-1])
        seen.append(world.observe())

    def go(x):
        while abs(x - world.x) > 0.012:
            do((x - world.x) / STEP, 1)

    go(rng.choice(BUTTONS))
    do(0, -1)
    do(0, 1)
    go(rng.uniform(0, 0.3))
    go(rng.uniform(0, 0.3))
    images, state = (np.stack([frame[key] for frame in seen]) for key in ('image', 'state'))
    return Episode({'front': images}, state, np.arange(len(seen)) * 2 * 10**8, np.float32(actions))


def dataset(folder, episodes):
    made = Dataset.create(folder, EMBODIMENT)
    for seed in range(episodes):
        made.add(play(seed))
    return made
