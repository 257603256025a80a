import pytest

import toys
from latent_wm_ros.core import DatasetError
from latent_wm_ros.data import Dataset
from latent_wm_ros.runtime.collect import collect, episode_seed
from latent_wm_ros.runtime.tasks import task
from processes import running, wait_until

HANOI = task('hanoi')
SEED = 500_000


@pytest.fixture(scope='module')
def play(tmp_path_factory):
    return collect(HANOI, tmp_path_factory.mktemp('play'), 5, SEED, workers=1)


def files(folder):
    return {path.name: path.read_bytes() for path in folder.glob('episodes/*.safetensors')}


def test_neither_a_kill_nor_the_worker_count_changes_a_byte(play, tmp_path):
    with running(collect, HANOI, tmp_path, 5, SEED, 2):
        wait_until(lambda: files(tmp_path))
    assert len(Dataset.open(tmp_path)) < 5
    assert collect(HANOI, tmp_path, 5, SEED, workers=2).task == 'hanoi'
    assert files(tmp_path) == files(play.folder)
    assert len(set(files(tmp_path).values())) == 5


def test_a_finished_collection_is_left_as_it_is(play):
    before = {path: path.stat().st_mtime_ns for path in play.folder.rglob('*')}
    assert len(collect(HANOI, play.folder, 5, SEED)) == 5
    assert {path: path.stat().st_mtime_ns for path in play.folder.rglob('*')} == before


def test_a_folder_with_other_data_is_refused(play, tmp_path):
    toys.dataset(tmp_path / 'toy')
    for folder, episodes, seed, complaint in [
        (play.folder, 5, SEED + 1, 'holds other data'),
        (play.folder, 4, SEED, 'more than the 4 asked for'),
        (tmp_path / 'toy', 5, SEED, 'holds other data'),
        (tmp_path, 5, SEED, 'already holds something'),
    ]:
        with pytest.raises(DatasetError, match=complaint):
            collect(HANOI, folder, episodes, seed)


def test_episode_seeds_meet_neither_each_other_nor_an_evaluation():
    seeds = {episode_seed(seed, number) for seed in range(5) for number in range(2000)}
    assert len(seeds) == 10_000
    assert 2**33 < min(seeds) < max(seeds) < 2**63
