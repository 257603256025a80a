import json
import signal
import subprocess
import sys

import pytest

from bags import arm, camera, write_bag
from latent_wm_ros.core import DatasetError
from latent_wm_ros.data import Dataset
from latent_wm_ros.data.importers import importing

KILLED_AFTER_ONE_EPISODE = """
import os, signal, sys
from latent_wm_ros.cli import main
from latent_wm_ros.data import Dataset
add = Dataset.add
Dataset.add = lambda *arguments: (add(*arguments), os.kill(os.getpid(), signal.SIGKILL))
main(sys.argv[1:])
"""


@pytest.fixture
def bag(tmp_path):
    return write_bag(tmp_path / 'bag', camera() + arm())


def test_the_result_and_the_warnings_are_reported(latent_wm, bag):
    result = latent_wm('import', bag, '--out', 'play', '--instruction', 'tidy up', '--json')
    fields = json.loads(result.out)
    assert (result.status, fields['episodes'], fields['frames'], fields['rate']) == (0, 1, 10, 10)
    assert f'warning: {fields["warnings"][0]}' in result.err
    assert Dataset.open('play')[0].instruction == 'tidy up'
    assert '10 frames' in latent_wm('import', bag, '--out', 'again').out


def test_a_folder_that_holds_data_is_never_overwritten(latent_wm, bag):
    latent_wm('import', bag, '--out', 'play')
    before = Dataset.open('play').fingerprint
    result = latent_wm('import', bag, '--out', 'play', '--instruction', 'other')
    assert (result.status, Dataset.open('play').fingerprint) == (1, before)
    assert 'already holds something' in result.err


@pytest.mark.parametrize(
    ('name', 'words'),
    [
        ('notes.txt', 'nothing that can be imported'),
        ('old.bag', 'ROS 1 bag'),
        ('a.mcap', 'no MCAP or sqlite3 file'),
        ('a.db3.zstd', 'no MCAP or sqlite3 file'),
        ('a.npz', 'damaged'),
        ('a.h5', 'damaged'),
    ],
)
def test_a_wrong_source_is_refused_and_leaves_nothing(latent_wm, tmp_path, name, words):
    (tmp_path / name).write_text('not what it seems')
    result = latent_wm('import', name, '--out', 'play')
    assert (result.status, [path.name for path in tmp_path.iterdir()]) == (1, [name])
    assert words in result.err


@pytest.mark.parametrize('limit', ['MOST_FRAMES', 'MOST_PIXELS', 'MOST_CHANNELS'])
def test_a_source_past_a_limit_is_refused_before_it_is_read(latent_wm, bag, monkeypatch, limit):
    monkeypatch.setattr(importing, limit, 2)
    result = latent_wm('import', bag, '--out', 'play')
    assert result.status == 1
    assert 'Importing' not in result.err


def test_a_killed_import_leaves_no_dataset_and_the_next_clears_up(latent_wm, tmp_path, bag):
    command = [sys.executable, '-c', KILLED_AFTER_ONE_EPISODE, 'import', bag, '--out', 'play']
    assert subprocess.run(command, check=False).returncode == -signal.SIGKILL
    [draft] = {*tmp_path.iterdir()} - {bag}
    with pytest.raises(DatasetError, match='not a dataset'):
        Dataset.open(draft)
    assert latent_wm('import', bag, '--out', 'play').status == 0
    assert {*tmp_path.iterdir()} == {bag, tmp_path / 'play'}


def test_the_benchmark_gives_a_ratio_and_a_size_for_each_source(latent_wm):
    rows = json.loads(latent_wm('bench', 'import', '--frames', 4, '--json').out)['rows']
    values = {row['name']: row['value'] for row in rows}
    for source in ('jpeg_bag', 'large_jpeg_bag', 'raw_bag', 'lerobot'):
        assert values[f'{source}_ratio'] > 0
        assert 1 < values[f'{source}_size'] < 5
