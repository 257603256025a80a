"""Small stand-ins for a robot, its data and its model, importable by child processes too."""

from pathlib import Path

import numpy as np

from latent_wm_ros.core import ActionSpace, Camera, Channel, Embodiment, Episode
from latent_wm_ros.data import Dataset
from latent_wm_ros.nn.model_files import Part, StoredModel

SAMPLES = Path(__file__).parents[1] / 'samples'

EMBODIMENT = Embodiment(
    arm='toy',
    joints=(Channel('slide', 'm'),),
    cameras=(Camera('wrist', 8, 8), Camera('front', 12, 16)),
    state=(Channel('x', 'm'), Channel('opening', 'm')),
    actions=ActionSpace('steps', (Channel('x', 'm'),), (0.1,), (0.0,), (False,)),
    rate=5.0,
)


def frames(seed, count, camera):
    """Red grows to the right, green downwards, and blue tells the frames apart."""
    t, y, x = np.indices((count, camera.height, camera.width))
    return np.stack([x * 12, y * 12, (seed * 37 + t * 23) % 256], axis=-1).astype(np.uint8)


def episode(seed, count=5):
    ramp = seed % 1000 + np.arange(count, dtype=np.float32)
    return Episode(
        images={camera.name: frames(seed % 1000, count, camera) for camera in EMBODIMENT.cameras},
        state=np.column_stack([ramp, -ramp]),
        stamps=np.arange(count) * 200_000_000,
        actions=ramp[1:, None] / 1024,
        instruction=f'Schiebe den Würfel {seed}',
        truth={'solved': np.arange(count) == count - 1},
    )


def dataset(folder, lengths=(5, 3, 4)):
    made = Dataset.create(folder, EMBODIMENT, task='toy', provenance={'seed': 7})
    for seed, count in enumerate(lengths):
        made.add(episode(seed, count))
    return made


def model(seed=0):
    weights = np.arange(6, dtype=np.float32).reshape(2, 3) + seed
    parts = {
        'planner': Part('table', {'radius': 0.5}, {'weights': weights.T, 'count': np.array(3)}),
        'controller': Part('still'),
    }
    return StoredModel(EMBODIMENT, parts, {'seed': seed})


def assert_same_episode(stored, original):
    """Equal, but for what JPEG loses."""
    assert stored.images.keys() == original.images.keys()
    for camera, pictures in original.images.items():
        np.testing.assert_allclose(stored.images[camera][:].astype(int), pictures[:], atol=5)
    for name in ('state', 'stamps', 'actions', 'instruction', 'truth'):
        np.testing.assert_equal(getattr(stored, name), getattr(original, name))
