import os
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from filelock import FileLock

import toys
from latent_wm_ros.core import DatasetError
from latent_wm_ros.data import Dataset
from latent_wm_ros.encoders.backbones import Pixels
from latent_wm_ros.encoders.sight import Sight
from latent_wm_ros.runtime import feature_cache
from processes import running, wait_until
from toy_jobs import CountingPixels, dataset_features

pytestmark = pytest.mark.usefixtures('cache')


@pytest.fixture
def dataset(tmp_path):
    return toys.dataset(tmp_path / 'play', lengths=(5, 90, 2, 4))


def frame_by_frame(dataset, backbone):
    def row(episode, t):
        views = [episode.images[camera][t : t + 1] for camera in ('wrist', 'front')]
        return np.concatenate([backbone.features(view).ravel() for view in views])

    return np.array([row(each, t) for each in dataset for t in range(len(each))], np.float16)


def test_rows_are_frames_in_order_with_cameras_side_by_side(dataset):
    features = dataset_features(dataset, Pixels(4, 2))
    np.testing.assert_array_equal(features, frame_by_frame(dataset, Pixels(4, 2)), strict=True)
    assert isinstance(features, np.memmap)
    assert not features.flags.writeable


def test_the_cache_serves_the_same_content_anywhere(dataset, tmp_path):
    first, backbone = dataset_features(dataset, CountingPixels()), CountingPixels()
    copy = Dataset.open(shutil.copytree(dataset.folder, tmp_path / 'copy'))
    np.testing.assert_array_equal(dataset_features(copy, backbone), first)
    assert backbone.batches == [1, 1]  # One frame of each camera gives the width.


def test_other_episodes_or_another_backbone_miss_the_cache(dataset, tmp_path):
    dataset_features(dataset, Pixels(4, 2))
    same_size = toys.dataset(tmp_path / 'other', lengths=(90, 5, 2, 4))
    for data, backbone in [(same_size, Pixels(4, 2)), (dataset, Pixels(2, 4))]:
        features = dataset_features(data, backbone)
        np.testing.assert_array_equal(features, frame_by_frame(data, backbone))


def test_a_killed_run_resumes(tmp_path):
    dataset = toys.dataset(tmp_path, lengths=[10] * 60)
    row_bytes = 2 * 32 * 24 * 3 * 2
    with running(dataset_features, dataset, CountingPixels(limit=2 * 500)):
        wait_until(lambda: sum(feature_cache.entries().values()) >= 100 * row_bytes)
    (draft,) = feature_cache.entries()
    os.truncate(draft, 95 * row_bytes + 7)  # As if the kill had come in the middle of a row.
    backbone = CountingPixels()
    features = dataset_features(dataset, backbone)
    assert sum(backbone.batches) == 2 * (1 + 600 - 90)
    np.testing.assert_array_equal(features, frame_by_frame(dataset, Pixels()))


def test_a_cut_cache_file_is_made_again(dataset):
    os.truncate(dataset_features(dataset, Pixels()).filename, 100)
    features = dataset_features(dataset, Pixels())
    np.testing.assert_array_equal(features, frame_by_frame(dataset, Pixels()))


def test_the_longest_unused_entry_makes_room(dataset, monkeypatch):
    used, unused = (dataset_features(dataset, Pixels(*size)) for size in [(4, 2), (2, 4)])
    monkeypatch.setattr(feature_cache, 'LIMIT_BYTES', 2 * used.nbytes)
    os.utime(used.filename, (1, 1))
    os.utime(unused.filename, (2, 2))
    dataset_features(dataset, Pixels(4, 2))
    new = dataset_features(dataset, Pixels(8, 1))
    assert set(feature_cache.entries()) == {used.filename, new.filename}


def test_an_entry_being_written_is_spared(dataset):
    entry = dataset_features(dataset, Pixels()).filename
    with FileLock(feature_cache.lock_of(entry)):
        feature_cache.trim(0)
    assert entry.exists()


def test_a_full_disk_is_refused_before_the_work(dataset, monkeypatch):
    monkeypatch.setattr(shutil, 'disk_usage', lambda _: SimpleNamespace(free=1000))
    with pytest.raises(DatasetError, match='GB free'):
        dataset_features(dataset, Pixels())


class Wide:
    """Tokens of 24 numbers, of which only a few directions ever change."""

    name = 'wide'
    mixing = np.linalg.qr(np.random.default_rng(0).normal(size=(24, 3)))[0].T.astype(np.float32)

    def features(self, images):
        return Pixels(32, 24).features(images) @ self.mixing + 7


def test_long_tokens_are_shortened_to_what_changes():
    pictures = {'front': toys.frames(0, 20, toys.EMBODIMENT.cameras[1])}
    sight = Sight.fit(Wide(), pictures, {})
    steady = sight.steady(pictures)
    short, long = sight.features(steady), Wide().features(steady[0]).reshape(20, -1)
    assert short.shape[1] <= 4096 < long.shape[1]
    np.testing.assert_allclose(
        *(np.linalg.norm(x - x[0], axis=1) for x in (short, long)), 1e-2, 1e-3
    )
