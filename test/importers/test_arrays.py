import json

import h5py
import numpy as np
import pytest

from latent_wm_ros.arm import Arm
from latent_wm_ros.arm.robosuite import robosuite_panda
from latent_wm_ros.core import DatasetError
from latent_wm_ros.data import streams

STEPS = np.float32([3, 10, 0, 25, 7, 14, 2, 30])


def frames(levels):
    """Flat pictures with a red top right corner."""
    pictures = np.tile(np.uint8(levels)[:, None, None, None], (1, 16, 24, 3))
    pictures[:, :8, -8:] = (255, 0, 0)
    return pictures


def levels(episode, camera):
    pictures = episode.images[camera][:]
    assert (pictures[:, 0, -1] > 128).tolist() == len(episode) * [[True, False, False]]
    return pictures[:, -1, 0, 0].astype(np.float32)


def assert_actions_make_the_changes(episode, camera):
    np.testing.assert_array_equal(np.diff(levels(episode, camera)), episode.actions[:, 0])


def write_demos(path, seen, demos=1, **attributes):
    with h5py.File(path, 'w') as file:
        data = file.create_group('data')
        data.attrs.update({name: json.dumps(value) for name, value in attributes.items()})
        for demo in range(demos):
            data[f'demo_{demo}/actions'] = np.column_stack([STEPS, np.full(8, demo)])
            data.create_group(f'demo_{demo}/obs').update(seen)
    return path


def test_libero_is_turned_upright_and_its_actions_are_shifted(tmp_path, imported):
    upside_down = frames(STEPS.cumsum())[:, ::-1]
    seen = {'agentview_rgb': upside_down, 'eye_in_hand_rgb': upside_down}
    seen |= {'ee_states': np.full((8, 6), 3), 'gripper_states': np.full((8, 2), 2)}
    seen |= {'joint_states': np.ones((8, 7))}
    about = {'language_instruction': 'open the drawer'}
    dataset, _ = imported(write_demos(tmp_path / 'a.hdf5', seen, 11, problem_info=about))
    assert [episode.actions[0, 1] for episode in dataset] == list(range(11))
    assert_actions_make_the_changes(dataset[0], 'agentview')
    assert_actions_make_the_changes(dataset[0], 'eye_in_hand')
    assert dataset[0].state[0].tolist() == 7 * [1] + 2 * [2] + 6 * [3]
    assert (dataset[0].instruction, dataset.embodiment.actions.kind) == (
        'open the drawer',
        'opaque',
    )


def test_liberos_own_panda_becomes_the_simulators(tmp_path, imported):
    arm = Arm.load('panda')
    seen = {'agentview_rgb': frames(STEPS), 'ee_states': np.zeros((8, 6))}
    seen |= {
        'joint_states': np.tile(arm.profile.home, (8, 1)),
        'gripper_states': [[0.03, -0.03]] * 8,
    }
    controller = {'type': 'OSC_POSE', 'output_max': [0.05] * 3 + [0.5] * 3, 'kp': 150}
    settings = {'robots': ['Panda'], 'controller_configs': controller | {'control_delta': True}}
    source = write_demos(tmp_path / 'a.hdf5', seen, env_args={'env_kwargs': settings})
    actions = np.random.default_rng(0).uniform(-1, 1, (8, 7)).astype(np.float32)
    with h5py.File(source, 'a') as file:
        del file['data/demo_0/actions']
        file['data/demo_0/actions'] = actions
    dataset, _ = imported(source)
    assert dataset.embodiment == robosuite_panda(dataset.embodiment.cameras, 20)
    np.testing.assert_array_equal(dataset[0].actions, actions[1:])
    home = arm.state(arm.named(np.array([*arm.profile.home, 0.03])))
    np.testing.assert_allclose(dataset[0].state, [home] * 8, atol=1e-5)


def test_robomimic_is_taken_as_it_is(tmp_path, imported):
    pictures = frames(STEPS.cumsum() - STEPS)
    seen = {'agentview_image': pictures, 'wrist_image': pictures, 'object': np.ones((8, 3))}
    settings = {'env_kwargs': {'control_freq': 10, 'robots': ['Sawyer']}}
    source = write_demos(tmp_path / 'a.hdf5', seen, env_args=settings)
    dataset, warnings = imported(source, cameras=('wrist',))
    assert_actions_make_the_changes(dataset[0], 'wrist')
    body = dataset.embodiment
    assert (body.arm, body.rate, body.state, len(body.cameras)) == ('Sawyer', 10, (), 1)
    assert not warnings


def test_a_file_without_pictures_or_cut_short_is_refused(tmp_path, imported):
    source = write_demos(tmp_path / 'a.hdf5', {'object': np.ones((8, 3))})
    with pytest.raises(DatasetError, match='no 8-bit pictures, only object'):
        imported(source)
    source.write_bytes(source.read_bytes()[:-99])
    with pytest.raises(DatasetError, match=r'a\.hdf5 is damaged'):
        imported(source)


def write_ogbench(path, **changes):
    arrays = {'observations': frames(STEPS.cumsum() - STEPS), 'actions': STEPS[:, None]}
    arrays |= {'terminals': np.arange(8) == 4, 'qpos': np.arange(16.0).reshape(2, 8).T}
    np.savez_compressed(path, **arrays | changes)
    return path


def test_ogbench_is_cut_at_its_terminals(tmp_path, imported):
    dataset, warnings = imported(write_ogbench(tmp_path / 'a.npz'))
    assert [*map(len, dataset)] == [5, 3]
    for episode in dataset:
        assert_actions_make_the_changes(episode, 'front')
    assert dataset[1].truth['qpos'].tolist() == [[5, 13], [6, 14], [7, 15]]
    assert '20 Hz is assumed' in warnings
    assert imported(tmp_path / 'a.npz', rate=40)[0].embodiment.rate == 40


@pytest.mark.parametrize(
    ('change', 'words'),
    [
        ({'actions': np.array([print] * 8)}, 'pickles are never loaded'),
        ({'observations': np.zeros((8, 28), np.float32)}, 'holds no pictures'),
        ({'actions': STEPS[:5]}, 'differ in length'),
    ],
)
def test_an_npz_that_is_not_of_pictures_and_numbers_is_refused(tmp_path, imported, change, words):
    with pytest.raises(DatasetError, match=words):
        imported(write_ogbench(tmp_path / 'a.npz', **change))


def write_worldmodel(path, **changes):
    actions = np.where(np.isin(np.arange(8), [2, 7]), np.nan, STEPS)[:, None]
    columns = {'pixels': frames(STEPS.cumsum() - STEPS), 'action': actions}
    columns |= {'proprio': np.arange(8.0)[:, None], 'ep_len': [3, 5], 'ep_offset': [0, 3]}
    with h5py.File(path, 'w') as file:
        file.update(columns | changes)
    return path


@pytest.mark.parametrize('axes', [(0, 1, 2, 3), (0, 3, 1, 2)])
def test_stable_worldmodel_loses_only_its_nan_actions(tmp_path, imported, axes):
    pixels = frames(STEPS.cumsum() - STEPS).transpose(axes)
    dataset, _ = imported(write_worldmodel(tmp_path / 'a.h5', pixels=pixels))
    assert [episode.state[:, 0].tolist() for episode in dataset] == [[0, 1, 2], [3, 4, 5, 6, 7]]
    for episode in dataset:
        assert_actions_make_the_changes(episode, 'pixels')


def test_nan_and_lengths_past_the_end_are_cut_around_and_named(tmp_path, imported):
    proprio = np.where(np.arange(8) == 5, np.nan, np.arange(8))
    source = write_worldmodel(tmp_path / 'a.h5', ep_len=[10], ep_offset=[0], proprio=proprio)
    dataset, warnings = imported(source)
    assert [episode.state[:, 0].tolist() for episode in dataset] == [[0, 1, 2], [3, 4], [6, 7]]
    for words in ('actions are NaN', 'state is NaN (1 in episode 0', 'file ends before them (2'):
        assert words in warnings


def test_an_episode_past_the_memory_is_cut_with_no_frame_lost(tmp_path, imported, monkeypatch):
    monkeypatch.setattr(streams, 'MOST_BYTES', 500)
    dataset, _ = imported(write_worldmodel(tmp_path / 'a.h5'))
    assert len(dataset) > 2
    assert np.vstack([episode.state for episode in dataset]).ravel().tolist() == list(range(8))


def test_a_compression_that_h5py_lacks_names_the_package(tmp_path, imported):
    with h5py.File(write_worldmodel(tmp_path / 'a.h5'), 'a') as file:
        unknown = {'compression': 400, 'allow_unknown_filter': True}
        file.create_dataset('pixels_side', (8, 4, 4, 3), np.uint8, **unknown)
    with pytest.raises(DatasetError, match='pip install hdf5plugin'):
        imported(tmp_path / 'a.h5')
