import json

import av
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from bags import encoded
from latent_wm_ros.arm import Arm
from latent_wm_ros.core import DatasetError

KEY = 'observation.images.top'


def picture(index):
    """The bits of the index as stripes, which survive any codec, under a red corner."""
    bits = (index >> np.arange(10) & 1).repeat(8).astype(np.uint8)
    rgb = np.tile(255 * bits[None, :, None], (64, 1, 3))
    rgb[:16, -16:] = (255, 0, 0)
    return rgb


def indices(episode):
    frames = episode.images['top'][:]
    assert (frames[:, 4, -4] > 128).tolist() == len(frames) * [[True, False, False]]
    return ((frames[:, -4, 4::8, 1] > 128) @ (1 << np.arange(10))).tolist()


def write_video(path, frames, codec='libx264'):
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(path, 'w') as container:
        stream = container.add_stream(codec, 30, {'g': '12'}, width=80, height=64)
        for index in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture(index), 'rgb24')))
        container.mux(stream.encode())


def write_table(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.Table.from_pylist(rows), path)


def write_lerobot(root, version, lengths=(6, 8), dtype='video', names=('a', 'b'), **info):
    """Frame i of the whole has the state i in every joint, and the action i + 1.25."""
    bounds = np.cumsum([0, *lengths]).tolist()
    spans = [range(bounds[e], bounds[e + 1]) for e in range(len(lengths))]
    tables = [
        [
            {
                'observation.state': [float(i)] * len(names),
                'action': [i + 1.25] * len(names),
                'timestamp': float(np.float32((i - span.start) / 30)),
                'episode_index': e,
                'task_index': e,
            }
            | (
                {KEY: {'bytes': encoded(picture(i), 'png'), 'path': ''}}
                if dtype == 'image'
                else {}
            )
            for i in span
        ]
        for e, span in enumerate(spans)
    ]
    (root / 'meta').mkdir(parents=True)
    (write_v3 if version == 'v3.0' else write_v2)(root, spans, tables, dtype == 'video')
    joints = {'dtype': 'float32', 'shape': [len(names)], 'names': {'motors': [*names]}}
    features = {'observation.state': joints, 'action': joints, KEY: {'dtype': dtype}}
    info = {
        'codebase_version': version,
        'fps': 30,
        'robot_type': 'so100',
        'video_path': 'videos/{video_key}/chunk-{chunk_index:03d}/file-{file_index:03d}.mp4'
        if version == 'v3.0'
        else 'videos/chunk-{episode_chunk:03d}/{video_key}/episode_{episode_index:06d}.mp4',
        **info,
        'features': features | info.get('features', {}),
    }
    (root / 'meta/info.json').write_text(json.dumps(info))
    return root


def write_v2(root, spans, tables, video):
    for e, span in enumerate(spans):
        write_table(root / f'data/chunk-000/episode_{e:06}.parquet', tables[e])
        if video:
            write_video(root / f'videos/chunk-000/{KEY}/episode_{e:06}.mp4', span)
        for name, row in [('episodes', {'length': len(span)}), ('tasks', {'task': f'task {e}'})]:
            with (root / f'meta/{name}.jsonl').open('a') as file:
                print(json.dumps({f'{name[:-1]}_index': e, **row}), file=file)


def write_v3(root, spans, tables, video):
    write_table(root / 'data/chunk-000/file-000.parquet', [row for each in tables for row in each])
    if video:
        write_video(shared_video(root), range(spans[-1].stop))
    place = {f'videos/{KEY}/chunk_index': 0, f'videos/{KEY}/file_index': 0}
    episodes = [
        {'episode_index': e, 'length': len(s), f'videos/{KEY}/from_timestamp': s.start / 30}
        | place
        for e, s in enumerate(spans)
    ]
    write_table(root / 'meta/episodes/chunk-000/file-000.parquet', episodes)
    tasks = [{'task_index': e, '__index_level_0__': f'task {e}'} for e in range(len(spans))]
    write_table(root / 'meta/tasks.parquet', tasks)


def shared_video(root):
    return root / f'videos/{KEY}/chunk-000/file-000.mp4'


@pytest.mark.parametrize('version', ['v2.0', 'v2.1', 'v3.0'])
@pytest.mark.parametrize('dtype', ['video', 'image'])
def test_rows_frames_and_instructions_line_up(tmp_path, imported, version, dtype):
    dataset, warnings = imported(write_lerobot(tmp_path / 'source', version, dtype=dtype))
    assert [indices(episode) for episode in dataset] == [[*range(6)], [*range(6, 14)]]
    for number, episode in enumerate(dataset):
        assert episode.state[:, 0].tolist() == indices(episode)
        np.testing.assert_array_equal(episode.actions, episode.state[:-1] + 1.25)
        assert episode.instruction == f'task {number}'
    body = dataset.embodiment
    assert (body.arm, body.rate, body.actions.kind, warnings) == ('so100', 30, 'targets', '')
    assert body.actions.channels == body.state == body.joints


@pytest.mark.parametrize('codec', ['libx264', 'libsvtav1'])
def test_a_boundary_at_299_thirtieths_of_a_second_is_exact(tmp_path, imported, codec):
    source = write_lerobot(tmp_path / 'source', 'v3.0', (299, 23, 7))
    write_video(shared_video(source), range(329), codec)
    dataset, _ = imported(source)
    assert [*map(indices, dataset)] == [[*range(299)], [*range(299, 322)], [*range(322, 329)]]


def test_the_rows_are_trusted_and_a_video_that_falls_short_is_named(tmp_path, imported):
    source = write_lerobot(tmp_path / 'source', 'v3.0', total_frames=999)
    write_video(shared_video(source), range(11))
    dataset, warnings = imported(source)
    assert [*map(indices, dataset)] == [[*range(6)], [*range(6, 11)]]
    assert f'Episode 1 has 8 rows, but {shared_video(source)} gives only 5 frames' in warnings
    assert 'total_frames as 999; the rows make 14' in warnings


def test_a_missing_video_is_named(tmp_path, imported):
    source = write_lerobot(tmp_path / 'source', 'v2.1', features={'wrist': {'dtype': 'video'}})
    first, second = sorted(source.rglob('*.mp4'))
    first.unlink()
    dataset, warnings = imported(source)
    assert [*map(len, dataset)] == [8]
    assert str(first) in warnings
    assert 'none of its videos can be read: wrist' in warnings
    second.write_bytes(b'version https://git-lfs')
    with pytest.raises(DatasetError, match=r'missing or unreadable .*episode_000000\.mp4'):
        imported(source)


def test_a_wrong_template_and_a_cut_table_cost_only_that_table(tmp_path, imported):
    template = 'videos/chunk-{episode_index:03d}/{video_key}/episode_{episode_index:06d}.mp4'
    source = write_lerobot(tmp_path / 'source', 'v2.0', video_path=template)
    (source / 'data/chunk-000/episode_000000.parquet').write_bytes(b'PAR1')
    dataset, warnings = imported(source)
    assert [*map(indices, dataset)] == [[*range(6, 14)]]
    assert 'episode_000000.parquet' in warnings


def test_actions_of_other_names_are_opaque(tmp_path, imported):
    action = {'dtype': 'float32', 'names': ['dx', 'dy']}
    source = write_lerobot(
        tmp_path / 'in', 'v2.1', robot_type='panda', features={'action': action}
    )
    body = imported(source)[0].embodiment
    assert (body.actions.kind, body.arm) == ('opaque', 'lerobot:panda')


def test_steps_that_are_named_like_the_state_are_opaque(tmp_path, imported):
    source = write_lerobot(tmp_path / 'source', 'v3.0')
    table = source / 'data/chunk-000/file-000.parquet'
    write_table(table, [row | {'action': [1.0, 1.0]} for row in pq.read_table(table).to_pylist()])
    dataset, warnings = imported(source)
    assert dataset.embodiment.actions.kind == 'opaque'
    assert 'does not follow the actions' in warnings


def test_a_built_in_arm_is_known_by_its_joints(tmp_path, imported):
    arm = Arm.load('widowx_ai')
    names = [f'{name}.pos' for name in reversed(arm.limits)]
    dataset, warnings = imported(write_lerobot(tmp_path / 'source', 'v2.1', names=names))
    assert 'left_carriage_joint goes far beyond its range' in warnings
    body = dataset.embodiment
    assert (body.arm, body.state, body.actions.channels) == (arm.name, arm.joints, arm.joints)
