import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcap.writer import CompressionType
from rosbags.rosbag2 import StoragePlugin, Writer

import bags
from bags import arm, at, camera, write_bag
from latent_wm_ros.core import DatasetError, MismatchError
from latent_wm_ros.data.importers.rosbag.mcap_file import McapFile
from latent_wm_ros.data.importers.rosbag.sqlite_file import SqliteFile

PLAY = camera(40) + arm(4000)


def levels(dataset):
    return [episode.images['front'][:, 0, 0, 0].tolist() for episode in dataset]


@pytest.mark.parametrize('storage', ['mcap', 'db3'])
@pytest.mark.parametrize(
    'layout', [{}, {'parts': 12}, {'packed': 'file', 'parts': 2}, {'packed': 'message'}]
)
def test_every_layout_gives_the_same_episode(tmp_path, imported, storage, layout):
    dataset, warnings = imported(write_bag(tmp_path / 'bag', PLAY, storage, **layout))
    assert levels(dataset) == [list(range(40))]
    assert dataset[0].stamps.tolist() == [at(100 * t) for t in range(40)]
    np.testing.assert_allclose(dataset[0].state[:, 1], 1 + np.arange(40) / 10, rtol=1e-6)
    assert warnings.count('\n') == 0


@pytest.mark.parametrize(
    'options',
    [
        {'compression': CompressionType.LZ4, 'chunk_size': 500},
        {'compression': CompressionType.NONE, 'chunk_size': 500, 'use_statistics': False},
        {'use_chunking': False},
        {'repeat_channels': False, 'repeat_schemas': False},
        {'storage': 'db3'},
    ],
)
def test_a_bare_file_written_topic_by_topic_is_read_in_time(tmp_path, imported, options):
    bag = write_bag(tmp_path / 'bag', camera(150) + arm(15_000), in_order=False, **options)
    assert levels(imported(next(bag.glob('bag_0.*')))[0]) == [list(range(150))]


@pytest.mark.parametrize('plugin', StoragePlugin)
def test_a_bag_of_another_writer_is_read(tmp_path, imported, plugin):
    with Writer(tmp_path / 'bag', version=9, storage_plugin=plugin) as writer:
        kinds = {topic: message.__msgtype__ for _, topic, message in PLAY}
        lines = {t: writer.add_connection(t, k, typestore=bags.store()) for t, k in kinds.items()}
        for time, topic, message in sorted(PLAY, key=lambda event: event[0]):
            writer.write(lines[topic], time, bags.store().serialize_cdr(message, kinds[topic]))
    dataset, warnings = imported(tmp_path / 'bag')
    assert levels(dataset) == [list(range(40))]
    assert 'damaged' not in warnings


@pytest.mark.parametrize('storage', ['mcap', 'db3'])
def test_a_killed_recording_is_recovered_with_warnings(tmp_path, imported, storage):
    options = {'compression': CompressionType.NONE} if storage == 'mcap' else {}
    bag = write_bag(tmp_path / 'bag', camera(200) + arm(20_000), storage, parts=2, **options)
    (bag / 'metadata.yaml').unlink()
    last = bag / f'bag_1.{storage}'
    last.write_bytes(last.read_bytes()[: last.stat().st_size * 6 // 10])
    dataset, warnings = imported(bag)
    [found] = levels(dataset)
    assert 140 < len(found) < 200
    assert found == list(range(len(found)))
    assert 'no readable metadata.yaml' in warnings
    assert f'{last} is cut short' in warnings


@pytest.fixture(scope='module')
def blobs():
    random = np.random.default_rng(0)
    return [(t, '/t', 'a/msg/B', random.bytes(random.choice([9, 900, 9000]))) for t in range(200)]


def surviving(storage):
    with closing(storage):
        counts = storage.counts()
        found = [bytes(record.data) for record in storage.records(counts)]
        assert counts.total() == len(found)
        return found


@pytest.mark.parametrize('chunked', [True, False])
@given(share=st.floats(0.01, 1))
def test_a_cut_mcap_gives_every_whole_message(tmp_path_factory, blobs, chunked, share):
    file = tmp_path_factory.getbasetemp() / 'cut.mcap'
    options = {'compression': CompressionType.NONE, 'chunk_size': 50_000, 'use_chunking': chunked}
    bags.write_mcap(file, blobs[:60], **options)
    content = file.read_bytes()[: int(share * file.stat().st_size)]
    file.write_bytes(content)
    assert surviving(McapFile(file)) == [row[3] for row in blobs[:60] if row[3] in content]


@pytest.mark.parametrize('compression', [CompressionType.ZSTD, CompressionType.LZ4])
def test_a_cut_compressed_chunk_gives_its_whole_blocks(tmp_path, blobs, compression):
    file = tmp_path / 'cut.mcap'
    bags.write_mcap(file, blobs, compression=compression)
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 3 // 4])
    found = surviving(McapFile(file))
    assert len(found) > 100
    assert found == [row[3] for row in blobs[: len(found)]]


def test_a_damaged_chunk_costs_only_its_own_messages(tmp_path, imported):
    bag = write_bag(tmp_path / 'bag', PLAY, chunk_size=2000, compression=CompressionType.NONE)
    file = bag / 'bag_0.mcap'
    file.write_bytes(file.read_bytes().replace(bytes([20]) * 99, bytes([77]) * 99, 1))
    dataset, warnings = imported(bag)
    assert {*range(17), *range(24, 40)} <= {*levels(dataset)[0]} <= {*range(40)} - {20}
    assert 'damaged' in warnings


@pytest.mark.parametrize('share', [0.1, 0.5, 0.9])
def test_a_cut_database_gives_its_messages_without_its_tree(tmp_path, blobs, share):
    file, rows = tmp_path / 'cut.db3', [(t, *blobs[t % 200][1:]) for t in range(2000)]
    bags.write_sqlite(file, rows)
    file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
    found = surviving(SqliteFile(file, tmp_path))
    assert len(found) > 2000 * share - 20
    assert found == [row[3] for row in rows[: len(found)]]


def test_messages_in_a_write_ahead_log_are_read_and_the_bag_is_untouched(tmp_path, imported):
    live = write_bag(tmp_path / 'live', camera(5), 'db3')
    with closing(sqlite3.connect(live / 'live_0.db3', isolation_level=None)) as database:
        database.execute('PRAGMA journal_mode = WAL')
        data = bags.store().serialize_cdr(camera(6)[5][2], 'sensor_msgs/msg/Image')
        database.execute('INSERT INTO messages VALUES (NULL, 1, ?, ?)', [at(500), data])
        killed = shutil.copytree(live, tmp_path / 'killed')
    before = {file: file.read_bytes() for file in killed.iterdir()}
    assert levels(imported(killed)[0]) == [list(range(6))]
    assert {file: file.read_bytes() for file in killed.iterdir()} == before


def test_a_missing_or_empty_part_is_named(tmp_path, imported):
    bag = write_bag(tmp_path / 'bag', PLAY, parts=4)
    (bag / 'bag_1.mcap').unlink()
    (bag / 'bag_3.mcap').write_bytes(b'')
    dataset, warnings = imported(bag)
    assert len(dataset) == 2
    assert 'lacks bag_1.mcap' in warnings
    assert 'bag_3.mcap is empty' in warnings


def test_a_bag_without_pictures_lists_its_topics_with_the_counts_of_every_file(tmp_path, imported):
    with pytest.raises(DatasetError, match=r'No image topic.*/joint_states \(.*, 51 messages\)'):
        imported(write_bag(tmp_path / 'bag', arm(), parts=3))


def test_a_folder_of_bags_makes_one_dataset_in_order(tmp_path, imported):
    for number in (10, 9, 1):
        names = bags.JOINTS[:: -1 if number == 9 else 1]
        events = camera(number + 1) + arm(names=names, where=lambda _, n=names: [*map(len, n)])
        write_bag(tmp_path / f'all/run{number}', events)
    write_bag(tmp_path / 'all/aborted', arm())
    dataset, warnings = imported(tmp_path / 'all', tmp_path / 'all/run1')
    assert [*map(len, dataset)] == [2, 10, 11]
    assert all(episode.state[0].tolist() == [8, 5, 6] for episode in dataset)
    assert 'A source is left out' in warnings


def test_recordings_that_are_named_like_parts_stay_apart(tmp_path, imported):
    bag = write_bag(tmp_path / 'take', camera(5) + arm(500))
    (bag / 'metadata.yaml').unlink()
    for part in range(1, 20):
        shutil.copy(bag / 'take_0.mcap', bag / f'take_{part}.mcap')
    dataset, warnings = imported(bag)
    assert levels(dataset) == 20 * [list(range(5))]
    assert 'stuck' not in warnings


def test_bags_of_different_set_ups_are_refused(tmp_path, imported):
    one = write_bag(tmp_path / 'one', PLAY)
    with pytest.raises(MismatchError, match=r"two has the state \['a'\]"):
        imported(one, write_bag(tmp_path / 'two', camera() + arm(names='a')))
