"""The embodiment of a LeRobot dataset."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from latent_wm_ros.core import ActionSpace, Camera, Channel, DatasetError
from latent_wm_ros.core.camera_messages import file_size

from ..rows import Array
from ..source import EmptySourceError, Job, names, numbered, some
from .metadata import Metadata
from .tables import PictureColumn
from .video import video_size

_SHARE_THAT_FOLLOWS = 1 / 3


def find_cameras(meta: Metadata, table: Path, episodes: list[int], job: Job) -> dict[str, Camera]:
    """The chosen cameras that have pictures, by their keys. Declared sizes are often wrong."""
    declared = {
        re.sub(r'^observation\.(images?\.)?', '', key): key
        for key, feature in meta.info['features'].items()
        if feature['dtype'] in ('video', 'image') and not _is_depth(key, feature, job)
    }
    cameras, absent = {}, []
    for name, key in job.choose(declared).items():
        if meta.info['features'][key]['dtype'] == 'image':
            width, height = file_size(next(PictureColumn(meta.root, table, key).since(0)))
            cameras[key] = Camera(name, height, width)
            continue
        paths = [*dict.fromkeys(clip.path for e in episodes if (clip := meta.clip(key, e)))]
        if size := next(filter(None, map(video_size, paths)), None):
            cameras[key] = Camera(name, *size)
        else:
            absent.append(f'{key} ({paths[0] if paths else "meta/episodes lists none"})')
    if absent and (job.options.cameras or not cameras):
        raise DatasetError(
            f'The video is missing or unreadable for {some(absent)}. Download the videos too.'
        )
    if not cameras:
        raise EmptySourceError(f'{meta.root} has no camera. Use a dataset with images or videos.')
    for camera in absent:
        job.warn(f'A camera is left out, since none of its videos can be read: {camera}.')
    return cameras


def action_space(
    own: tuple[Channel, ...], state: tuple[Channel, ...], actions: Array, states: Array, job: Job
) -> ActionSpace:
    """Targets, if the actions [N, A] have the names of states [N, S] and those follow them."""
    known = names(state)
    unnamed = own == numbered('action', len(state)) and state == numbered('state', len(state))
    targets = state if unnamed else own
    if not {*names(targets)} <= {*known}:
        return ActionSpace.opaque(own)
    measured = states[:, [known.index(name) for name in names(targets)]]
    if _follows(measured[1:], actions[:-1]):
        return ActionSpace.targets(targets)
    job.warn('The state does not follow the actions, so they are not taken for joint targets.')
    return ActionSpace.opaque(own)


def _follows(states: Array, actions: Array) -> bool:
    """Converted datasets call steps of the tip, and the state, `motor_0` and so on alike."""
    finite = np.isfinite(states).all(axis=1) & np.isfinite(actions).all(axis=1)
    if not finite.any():
        return True
    spread = states[finite].std(axis=0)
    errors = np.median(abs(actions - states)[finite], axis=0)
    close = errors <= np.maximum(0.5 * spread, 0.02 * abs(states[finite]).mean(axis=0))
    return bool(close[spread > 0].sum() >= _SHARE_THAT_FOLLOWS * (spread > 0).sum())


def _is_depth(key: str, feature: dict[str, Any], job: Job) -> bool:
    about = feature.get('info') or feature.get('video_info') or {}
    depth = 'depth' in key or any(v for k, v in about.items() if k.endswith('is_depth_map'))
    if depth:
        job.warn(f'{key} is depth, and is left out.')
    return depth
