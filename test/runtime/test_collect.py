from contextlib import closing

import numpy as np
import pytest

import toys
from latent_wm_ros.core import DatasetError
from latent_wm_ros.data import Dataset
from latent_wm_ros.data.importers import import_dataset
from latent_wm_ros.runtime.collect import collect, episode_seed
from latent_wm_ros.runtime.collect_bags import collect_bags
from latent_wm_ros.runtime.takes import Takes
from latent_wm_ros.runtime.tasks import task
from latent_wm_ros.sim.hanoi.play import set_board
from latent_wm_ros.sim.stepper import Stepper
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


def test_variation_changes_the_pictures_and_nothing_else(play, tmp_path):
    varied = collect(task('hanoi', variation=True), tmp_path, 3, SEED, workers=1)
    for one, plain in zip(varied, play, strict=False):
        np.testing.assert_array_equal(one.state, plain.state)
        assert np.abs(one.images['front'][0].astype(int) - plain.images['front'][0]).mean() > 5
    with pytest.raises(DatasetError, match='without --variation'):
        collect(HANOI, tmp_path, 3, SEED)


def test_a_bag_becomes_takes_whose_actions_repeat_its_steps(tmp_path):
    bags = collect_bags(HANOI, tmp_path / 'bags', 1, SEED)
    import_dataset(bags, tmp_path / 'play')
    recorded = Dataset.open(tmp_path / 'play')
    assert recorded[0].images['front'].shape[1:] == (480, 640, 3)
    assert round(recorded.embodiment.rate) == 30
    takes = Takes.of(recorded)
    assert sum(map(len, takes.episodes.values())) < 0.95 * sum(map(len, recorded)) / 6
    body, take = takes.embodiment, next(iter(takes.episodes.values()))
    with closing(HANOI.simulation(like=body)) as simulation:
        assert simulation.embodiment == body
        set_board(simulation, np.random.default_rng(episode_seed(SEED, 0)))
        arm, stepper = simulation.arm, Stepper(simulation, simulation.arm)
        tips = [arm.state(simulation.read().joints)[:3]]
        for action in take.actions[:12]:
            stepper.step(arm.targets(body.actions, action, simulation.read().joints))
            tips.append(arm.state(simulation.read().joints)[:3])
    recorded_steps = np.diff(take.state[:13, :3], axis=0)
    assert np.abs(recorded_steps).max() > 0.015
    np.testing.assert_allclose(np.diff(tips, axis=0), recorded_steps, atol=0.004)
    with pytest.raises(DatasetError, match='none of the bags'):
        collect_bags(HANOI, tmp_path / 'bags', 1, SEED + 1)
