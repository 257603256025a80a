"""Telling the format of what a path holds, by its content."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import h5py

from latent_wm_ros.core import DatasetError

from .hdf5 import open_file
from .lerobot import open_lerobot
from .ogbench import open_ogbench
from .robomimic import open_robomimic
from .rosbag import is_storage, open_bag, split_into_bags
from .source import Job, Source, some
from .stable_worldmodel import open_stable_worldmodel

Opener = Callable[[Job], Source]

_KNOWN = (
    'a ROS 2 bag, a LeRobot folder, an OGBench npz, '
    'or an HDF5 file of LIBERO, robomimic or stable-worldmodel'
)
_SUFFIXES = {'.h5', '.hdf5', '.npz'}
_HINTS = {
    '.bag': 'is a ROS 1 bag. Convert it with `rosbags-convert --src FILE --dst FOLDER`',
    '.lance': 'is a Lance table. Have stable-worldmodel convert it to HDF5',
}
_DEEPEST = 4


def find_sources(path: Path) -> dict[Path, Opener]:
    """The recording at a path, or those in a folder and below it, in the order of their names."""
    if not path.exists():
        raise DatasetError(f'There is no file or folder {path}. Check the path.')
    found = dict(_in_folder(path, _DEEPEST) if path.is_dir() else _in_files([path]))
    if found:
        return found
    if (path / 'dataset.json').exists():
        raise DatasetError(f'{path} is a dataset already. Use it as it is.')
    if (path / 'metadata.yaml').exists():
        raise DatasetError(f'The bag {path} has no .mcap or .db3 file. Copy the whole folder.')
    hint = _HINTS.get(path.suffix, f'holds nothing that can be imported. Give {_KNOWN}')
    raise DatasetError(f'{path} {hint}.')


def _in_folder(folder: Path, depth: int) -> Iterator[tuple[Path, Opener]]:
    if (folder / 'meta/info.json').is_file():
        yield folder, partial(open_lerobot, folder)
        return
    entries = sorted(folder.glob('[!.]*'), key=_natural)
    files = [entry for entry in entries if entry.is_file()]
    for path, storage in split_into_bags(folder, [*filter(is_storage, files)]).items():
        yield path, partial(open_bag, path, storage)
    yield from _in_files([file for file in files if file.suffix in _SUFFIXES])
    for entry in filter(Path.is_dir, entries if depth else ()):
        yield from _in_folder(entry, depth - 1)


def _in_files(files: list[Path]) -> Iterator[tuple[Path, Opener]]:
    for file in files:
        if is_storage(file):
            yield file, partial(open_bag, file, [file])
        elif file.suffix == '.npz':
            yield file, partial(open_ogbench, file)
        elif file.suffix in _SUFFIXES or h5py.is_hdf5(file):
            yield file, partial(_open_hdf5, file)
        elif file.name == 'metadata.yaml':
            yield from _in_folder(file.parent, 0)


def _open_hdf5(path: Path, job: Job) -> Source:
    with open_file(path) as file:
        if 'ep_len' in file and 'ep_offset' in file:
            return open_stable_worldmodel(path, file, job)
        if isinstance(file.get('data'), h5py.Group):
            return open_robomimic(path, file, job)
        raise DatasetError(
            f'{path} holds {some([*file]) or "nothing"}, which is no known layout. Give a LIBERO '
            f'or robomimic file (data/demo_N), or one of stable-worldmodel (ep_len, ep_offset).'
        )


def _natural(path: Path) -> str:
    """So that `bag_10` comes after `bag_9`."""
    return re.sub(r'\d+', lambda digits: digits[0].zfill(20), path.name)
