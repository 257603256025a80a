"""robomimic's HDF5 files, and LIBERO's, which share their skeleton: `data/demo_N/obs`."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from latent_wm_ros.arm import STATE, Arm
from latent_wm_ros.arm.robosuite import RATE, is_stock_panda, robosuite_panda
from latent_wm_ros.core import ActionSpace, Channel, Embodiment

from .hdf5 import find_cameras, open_file, read_pictures
from .rows import Rows, as_columns, copy_rows
from .source import EmptySourceError, Job, Sink, Source, numbered

_JOINTS = r'joint_states|robot\d_joint_pos', r'gripper_states|robot\d_gripper_qpos'
_TIP = r'ee_states|robot\d_eef_pos', r'robot\d_eef_quat'


def open_robomimic(path: Path, file: h5py.File, job: Job) -> Source:
    """The state is the joints, the fingers and the tip's pose, as far as the file has them.

    LIBERO's own Panda becomes the embodiment of the task `libero-10`.
    """
    data = file['data']
    demos = sorted(data, key=lambda name: (len(name), name))
    if not demos or 'obs' not in data[demos[0]]:
        raise EmptySourceError(
            f"{path} holds no observations. Render them with robomimic's dataset_states_to_obs.py."
        )
    first = data[demos[0]]
    seen = first['obs']
    keys = {key: re.sub(r'_(rgb|image)$', '', key) for key in seen if 'depth' not in key}
    cameras = find_cameras(path, seen, keys, job)
    libero = any(key.endswith('_rgb') for key in cameras)
    joints, tip = _matching(seen, _JOINTS), _matching(seen, _TIP)
    settings = _attribute(data, 'env_args').get('env_kwargs', {})
    embodiment = Embodiment(
        arm='+'.join(np.atleast_1d(settings.get('robots', 'unknown'))),
        joints=_channels(seen, joints),
        cameras=tuple(cameras.values()),
        state=_channels(seen, joints + tip),
        actions=ActionSpace.opaque(numbered('action', first['actions'].shape[1])),
        rate=float(settings.get('control_freq') or job.assumed_rate(RATE)),
    )
    if libero and len(embodiment.joints) == 9 and is_stock_panda(settings):
        embodiment = robosuite_panda(embodiment.cameras, embodiment.rate)
    picture_keys = {camera.name: key for key, camera in cameras.items()}
    reader = _Reader(path, demos, picture_keys, joints + tip, libero, embodiment, job)
    frames = sum(len(data[demo].get('actions', ())) for demo in demos)
    return Source(path, 'libero' if libero else 'robomimic', frames, embodiment, reader.copy)


@dataclass(frozen=True)
class _Reader:
    path: Path
    demos: list[str]
    picture_keys: dict[str, str]
    state_keys: list[str]
    libero: bool
    embodiment: Embodiment
    job: Job

    def copy(self, sink: Sink) -> None:
        with open_file(self.path) as file:
            for demo in self.demos:
                copy_rows(self._rows(file['data'], demo), sink, self.job)

    def _rows(self, data: h5py.Group, name: str) -> Rows:
        demo, where = data[name], f'{name} of {self.path}'
        seen = demo['obs']
        # LIBERO stores each frame with the action that led to it.
        actions = as_columns(demo['actions'][int(self.libero) :])
        lengths = [len(seen[key]) for key in (*self.picture_keys.values(), *self.state_keys)]
        count = min(*lengths, len(actions) + 1)
        if count < max(*lengths, len(actions)):
            self.job.leave_out(max(*lengths, len(actions)) - count, where, 'an array ends early')
        pictures = {n: read_pictures(seen[key], 0, count) for n, key in self.picture_keys.items()}
        if self.libero and data.attrs.get('macros_image_convention') not in ('opencv', b'opencv'):
            pictures = {camera: map(np.flipud, each) for camera, each in pictures.items()}
        columns = [as_columns(seen[key][:count]) for key in self.state_keys]
        state = np.hstack([np.zeros((count, 0)), *columns])
        if self.embodiment.state == STATE:
            arm, fingers = Arm.load(self.embodiment.arm), (state[:, 7] - state[:, 8]) / 2
            joints = np.column_stack([state[:, :7], fingers])
            state = np.array([arm.state(arm.named(row)) for row in joints]).reshape(-1, len(STATE))
        words = _attribute(demo, 'ep_meta').get('lang') or _instruction(data)
        return Rows(where, self.embodiment, pictures, state, actions, instruction=words)


def _instruction(data: h5py.Group) -> str:
    words = _attribute(data, 'problem_info').get('language_instruction', '')
    return ''.join(words).strip('"')  # Some files hold a list of pieces, or a quoted sentence.


def _attribute(group: h5py.Group, name: str) -> dict[str, Any]:
    return dict(json.loads(group.attrs.get(name, '{}')))


def _matching(group: h5py.Group, patterns: tuple[str, ...]) -> list[str]:
    return [key for pattern in patterns for key in group if re.fullmatch(pattern, key)]


def _channels(group: h5py.Group, keys: list[str]) -> tuple[Channel, ...]:
    return tuple(c for key in keys for c in numbered(key, int(np.prod(group[key].shape[1:]))))
