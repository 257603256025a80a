"""Demonstrations in a toy world: a puck is driven to the corner that an instruction names."""

import numpy as np

from latent_wm_ros.core import ActionSpace, Camera, Channel, Embodiment, Episode, Observation
from latent_wm_ros.data import Dataset

STEP = 0.05
AXES = (Channel('x', 'm'), Channel('y', 'm'))
EMBODIMENT = Embodiment(
    arm='puck',
    joints=AXES,
    cameras=(Camera('front', 24, 24),),
    state=AXES,
    actions=ActionSpace('steps', AXES, (STEP, STEP), (0.0, 0.0), (False, False)),
    rate=10.0,
)
CORNERS = {
    'push the puck to the fridge': np.array([0.15, 0.15]),
    'push the puck to the sofa': np.array([0.85, 0.85]),
}


def picture(at):
    y, x = np.mgrid[0:1:24j, 0:1:24j]
    blob = np.exp(-((x - at[0]) ** 2 + (y - at[1]) ** 2) / 0.05)
    return np.uint8(250 * np.dstack([blob, blob * x, blob * y]))


def observe(at):
    return Observation({'front': picture(at)}, np.float32(at))


def demonstrate(seed):
    rng = np.random.default_rng(seed)
    instruction, corner = list(CORNERS.items())[seed % 2]
    path, actions = [rng.uniform(0.1, 0.9, 2)], []
    while len(path) < 3 or np.linalg.norm(corner - path[-1]) > 0.02:
        way = (corner - path[-1]) / STEP / 2
        actions.append(way / max(np.linalg.norm(way), 1))
        path.append(path[-1] + STEP * (actions[-1] + rng.normal(0, 0.1, 2)))
    images, stamps = np.stack([picture(at) for at in path]), np.arange(len(path)) * 10**8
    return Episode({'front': images}, np.float32(path), stamps, np.float32(actions), instruction)


def dataset(folder, episodes):
    made = Dataset.create(folder, EMBODIMENT)
    for seed in range(episodes):
        made.add(demonstrate(seed))
    return made
