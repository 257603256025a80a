"""stable-worldmodel's HDF5 files: flat columns, with `ep_len` and `ep_offset`."""

import math
from functools import partial
from pathlib import Path

import h5py
import numpy as np

from latent_wm_ros.core import ActionSpace, Embodiment

from .hdf5 import find_cameras, open_file, read_pictures
from .rows import Rows, as_columns, copy_rows
from .source import Job, Sink, Source, numbered

_RATE = 10.0
_TRUTH = ('state', 'observation', 'qpos', 'qvel')


def open_stable_worldmodel(path: Path, file: h5py.File, job: Job) -> Source:
    """The state is `proprio`. The columns that may describe the whole scene are kept as truth."""
    keys = {key: key.removeprefix('pixels').strip('._') or key for key in file if 'pixels' in key}
    cameras = find_cameras(path, file, {k: n for k, n in keys.items() if 'goal' not in k}, job)
    widths = {key: math.prod(file[key].shape[1:]) for key in ('proprio', 'action') if key in file}
    state = numbered('proprio', widths.get('proprio', 0))
    space = ActionSpace.opaque(numbered('action', widths['action'])) if 'action' in file else None
    rate = job.assumed_rate(_RATE)
    embodiment = Embodiment('unknown', (), tuple(cameras.values()), state, space, rate)
    copy = partial(_copy, path, {c.name: key for key, c in cameras.items()}, embodiment, job)
    return Source(path, 'stable-worldmodel', int(file['ep_len'][:].sum()), embodiment, copy)


def _copy(path: Path, keys: dict[str, str], embodiment: Embodiment, job: Job, sink: Sink) -> None:
    with open_file(path) as file:
        truth = [key for key in _TRUTH if key in file and file[key].dtype.kind in 'biuf']
        used = [key for key in (*keys.values(), 'proprio', 'action', *truth) if key in file]
        total = min(len(file[key]) for key in used)
        bounds = zip(file['ep_offset'][:].tolist(), file['ep_len'][:].tolist(), strict=True)
        unclaimed = total
        for number, (start, length) in enumerate(bounds):
            where, stop = f'episode {number} of {path}', max(start, min(start + length, total))
            if stop < start + length:
                job.leave_out(start + length - stop, where, 'the file ends before them')
            own = {key: file[key][start:stop] for key in used if key not in keys.values()}
            rows = Rows(
                where,
                embodiment,
                pictures={n: read_pictures(file[key], start, stop) for n, key in keys.items()},
                state=as_columns(own.get('proprio', np.zeros((stop - start, 0)))),
                actions=as_columns(own['action']) if 'action' in own else None,
                truth={key: own[key] for key in truth},
            )
            copy_rows(rows, sink, job)
            unclaimed -= stop - start
        if unclaimed > 0:
            job.leave_out(unclaimed, path, 'ep_len gives them to no episode')
