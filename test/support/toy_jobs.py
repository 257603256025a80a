"""Work for child processes, which cannot import a test module."""

import os
import signal
import threading
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import numpy as np

import toys
from latent_wm_ros.core import DatasetError, Status, Verdict
from latent_wm_ros.data import Dataset
from latent_wm_ros.encoders.backbones import Pixels
from latent_wm_ros.encoders.crops import WHOLE
from latent_wm_ros.encoders.sight import Sight
from latent_wm_ros.encoders.viewpoint import Viewpoint
from latent_wm_ros.runtime import journal
from latent_wm_ros.runtime.evaluate import Outcome, evaluate
from latent_wm_ros.runtime.features import take_features
from latent_wm_ros.runtime.takes import Takes
from latent_wm_ros.runtime.tasks import task


def add_episodes(folder, seeds):
    dataset = Dataset.open(folder, allow_empty=True)
    for seed in seeds:
        dataset.add(toys.episode(seed))


def _obey(order):
    if order == 'die':
        os.kill(os.getpid(), signal.SIGKILL)
    if order == 'refuse':
        raise DatasetError('No play.')
    return os.environ[order]


@contextmanager
def obedient():
    """A worker that dies, refuses, or reads an environment variable."""
    yield _obey


def dataset_features(dataset, backbone):
    """With no steadying, so that they are the backbone's own."""
    cameras = dataset.embodiment.cameras
    views = {c.name: Viewpoint(WHOLE, np.zeros((c.height, c.width, 3), np.uint8)) for c in cameras}
    return take_features(Takes.of(dataset), Sight(backbone, views, np.eye(3, dtype=np.float32)))


class CountingPixels:
    """Counts the pictures that it is given, and hangs once it has seen `limit`."""

    name = 'counting'

    def __init__(self, limit=float('inf')):
        self.batches, self._limit = [], limit

    def features(self, images):
        self.batches.append(len(images))
        if sum(self.batches) > self._limit:
            threading.Event().wait()
        return Pixels(32, 24).features(images)


class ScriptedTrials:
    """Fails on odd seeds and hangs on $HANG_ON_SEED. It gives $TRIAL_FRAMES as its length."""

    def __init__(self, model, task, device):
        assert Path(model).is_dir()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        pass

    def run(self, seed, protocol, watch=None, video=None):
        if os.environ.get('HANG_ON_SEED') == str(seed):
            threading.Event().wait()
        status, error = (Status.FAILED, 'Lost.') if seed % 2 else (Status.REACHED, '')
        verdict = Verdict(solved=not error, broken=False, moves=4, fewest_moves=3)
        return Outcome(seed, status, verdict, int(os.environ.get('TRIAL_FRAMES', '1')), error)


def evaluate_scripted(model, seeds, protocol='random', code='first'):
    """Names the code's version itself, so that saving a file during a test changes nothing."""
    with mock.patch.object(journal, 'code_fingerprint', return_value=code):
        return evaluate(str(model), task('hanoi'), protocol, seeds, ScriptedTrials, workers=1)
