import json
import multiprocessing
import shutil
from dataclasses import replace

import numpy as np
import pytest

import toys
from latent_wm_ros.core import Camera, DatasetError
from latent_wm_ros.data import Dataset
from processes import running, wait_until
from toy_jobs import add_episodes


@pytest.fixture
def folder(tmp_path):
    return toys.dataset(tmp_path / 'play [1] *ü*').folder


def episode_file(folder, number=1):
    return folder / 'episodes' / f'{number:06}.safetensors'


def read_everything(folder):
    return [
        pictures[:] for episode in Dataset.open(folder) for pictures in episode.images.values()
    ]


@pytest.mark.parametrize('source', ['new', 'format 1'])
def test_a_dataset_opens_whole(source, folder):
    dataset = Dataset.open(folder if source == 'new' else toys.SAMPLES / 'dataset_format_1')
    assert dataset.embodiment == toys.EMBODIMENT
    assert (len(dataset), dataset.task, dataset.provenance) == (3, 'toy', {'seed': 7})
    for seed, (episode, count) in enumerate(zip(dataset, (5, 3, 4), strict=True)):
        toys.assert_same_episode(episode, toys.episode(seed, count))
    assert (dataset[-1].state.dtype, dataset[-1].actions.dtype) == (np.float32, np.float32)


def test_actions_are_optional_and_one_frame_is_an_episode(tmp_path):
    dataset = Dataset.create(tmp_path, replace(toys.EMBODIMENT, actions=None))
    original = replace(toys.episode(0, 1), actions=None, instruction='', truth={})
    dataset.add(original)
    toys.assert_same_episode(Dataset.open(tmp_path)[0], original)


def test_the_fingerprint_follows_content_and_not_place(folder, tmp_path):
    before = Dataset.open(folder).fingerprint
    assert toys.dataset(tmp_path / 'twin').fingerprint == before
    episode_file(folder).unlink()
    darker = toys.episode(1, 3)
    darker.images['front'][2] //= 2
    Dataset.open(folder).add(darker, number=1)
    assert Dataset.open(folder).fingerprint != before


def test_deleting_a_file_drops_that_episode(folder):
    episode_file(folder).unlink()
    assert [len(episode) for episode in Dataset.open(folder)] == [5, 4]


def test_nothing_is_overwritten(folder):
    before = Dataset.open(folder).fingerprint
    for taken in (folder, folder / 'dataset.json'):
        with pytest.raises(DatasetError, match='already holds'):
            Dataset.create(taken, toys.EMBODIMENT)
    with pytest.raises(DatasetError, match='exists already'):
        Dataset.open(folder).add(toys.episode(9), number=1)
    assert Dataset.open(folder).fingerprint == before


def test_processes_that_add_at_once_lose_nothing(tmp_path):
    Dataset.create(tmp_path, toys.EMBODIMENT)
    with multiprocessing.get_context('spawn').Pool(3) as pool:
        pool.starmap(add_episodes, [(tmp_path, range(n, 90, 3)) for n in range(3)])
    assert sorted(episode.state[0, 0] for episode in Dataset.open(tmp_path)) == list(range(90))


def test_a_killed_writer_leaves_whole_episodes_and_no_lock(tmp_path):
    Dataset.create(tmp_path, toys.EMBODIMENT)
    with running(add_episodes, tmp_path, range(10**6)):
        wait_until(episode_file(tmp_path, 5).exists)
    dataset = Dataset.open(tmp_path)
    dataset.add(toys.episode(len(dataset)))
    for seed, episode in enumerate(Dataset.open(tmp_path)):
        toys.assert_same_episode(episode, toys.episode(seed))


@pytest.mark.parametrize(
    ('change', 'complaint'),
    [
        ({'actions': np.zeros((5, 1))}, r'actions should be \(4, 1\), not \(5, 1\)'),
        ({'actions': None}, 'actions should be .* not absent'),
        ({'stamps': np.arange(4)}, 'stamps should be'),
        ({'state': np.full((5, 2), np.nan)}, 'NaN'),
        ({'state': np.zeros((0, 2))}, 'no frames'),
        ({'images': {}}, "camera 'wrist' should be"),
        ({'images': {k: v / 255 for k, v in toys.episode(0).images.items()}}, 'uint8'),
    ],
)
def test_an_episode_that_does_not_fit_is_refused(folder, change, complaint):
    with pytest.raises(DatasetError, match=complaint):
        Dataset.open(folder).add(replace(toys.episode(0), **change))
    assert len(Dataset.open(folder)) == 3


def test_missing_and_empty_datasets_say_so(tmp_path):
    with pytest.raises(DatasetError, match='no such folder'):
        Dataset.open(tmp_path / 'typo')
    with pytest.raises(DatasetError, match=r'holds no dataset\.json'):
        Dataset.open(tmp_path)
    Dataset.create(tmp_path, toys.EMBODIMENT)
    with pytest.raises(DatasetError, match='no episodes'):
        Dataset.open(tmp_path)


@pytest.mark.parametrize('text', ['', '{"format": 1, "ta', '[]', '{"format": 1}', '\x00\xff'])
def test_a_damaged_description_is_named(folder, text):
    (folder / 'dataset.json').write_text(text)
    with pytest.raises(DatasetError, match=r'dataset\.json is damaged'):
        Dataset.open(folder)


def test_a_newer_format_asks_for_an_upgrade(folder):
    (folder / 'dataset.json').write_text(json.dumps({'format': 2}))
    with pytest.raises(DatasetError, match=r'format 2.*Upgrade'):
        Dataset.open(folder)


@pytest.mark.parametrize('share', [0, 0.01, 0.5, 0.999])
def test_a_cut_episode_is_named(folder, share):
    content = episode_file(folder).read_bytes()
    episode_file(folder).write_bytes(content[: int(share * len(content))])
    with pytest.raises(DatasetError, match=r'000001\.safetensors is cut short'):
        read_everything(folder)


def test_a_flipped_bit_anywhere_in_an_episode_is_noticed(folder):
    content = episode_file(folder).read_bytes()
    for position in range(0, len(content), 7):
        damaged = bytearray(content)
        damaged[position] ^= 1
        episode_file(folder).write_bytes(damaged)
        with pytest.raises(DatasetError, match=r'000001\.safetensors'):
            read_everything(folder)


def test_an_episode_of_another_dataset_is_named(folder, tmp_path):
    camera = Camera('front', 4, 4)
    other = Dataset.create(tmp_path / 'other', replace(toys.EMBODIMENT, cameras=(camera,)))
    other.add(replace(toys.episode(0), images={'front': toys.frames(0, 5, camera)}))
    shutil.copy(episode_file(other.folder, 0), episode_file(folder, 3))
    with pytest.raises(DatasetError, match=r'000003\.safetensors belongs to another dataset'):
        read_everything(folder)


def test_hidden_files_are_ignored_and_misnamed_ones_are_not(folder):
    (folder / 'episodes' / '._000001.safetensors').touch()
    assert len(Dataset.open(folder)) == 3
    shutil.copy(episode_file(folder), folder / 'episodes' / '000001 copy.safetensors')
    with pytest.raises(DatasetError, match='000001 copy'):
        Dataset.open(folder)
