"""A folder of episodes that share one embodiment."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from latent_wm_ros.core import DatasetError, Embodiment, Episode
from latent_wm_ros.core.atomic import atomic_folder, is_vacant, write_atomically
from latent_wm_ros.core.manifest import Manifest

from .episode_file import read_digest, read_episode, serialize

MANIFEST = Manifest('dataset', format=1, error=DatasetError)


@dataclass(eq=False)
class Dataset:
    """A sequence of episodes: those stored when it was opened, and those it has written since.

    Attributes:
        folder: Where it is stored.
        embodiment: The arm, cameras and actions of every episode.
        task: The simulated task that made it, if one did.
        provenance: How it was made, in plain values.
        numbers: The episodes' file numbers, ascending. Deleting a file leaves a gap.
    """

    folder: Path
    embodiment: Embodiment
    task: str | None
    provenance: Mapping[str, Any]
    numbers: list[int]

    @classmethod
    def create(
        cls,
        folder: str | Path,
        embodiment: Embodiment,
        task: str | None = None,
        provenance: Mapping[str, Any] | None = None,
    ) -> 'Dataset':
        """Begin a dataset in a new or empty folder."""
        if not is_vacant(Path(folder)):
            raise DatasetError(f'{folder} already holds something. Choose a new or empty folder.')
        fields = {'task': task, 'provenance': provenance or {}, 'embodiment': embodiment.to_json()}
        with atomic_folder(Path(folder)) as draft:
            MANIFEST.write(draft, fields)
        return cls.open(folder, allow_empty=True)

    @classmethod
    def open(cls, folder: str | Path, allow_empty: bool = False) -> 'Dataset':
        """Open a dataset. One without episodes is an error, unless it is about to be filled."""
        folder = Path(folder)
        with MANIFEST.read(folder) as fields:
            embodiment = Embodiment.from_json(fields['embodiment'])
            task, provenance = fields['task'], dict(fields['provenance'])
        numbers = _stored_numbers(folder)
        if not numbers and not allow_empty:
            raise DatasetError(f'The dataset {folder} has no episodes. Collect some first.')
        return cls(folder.absolute(), embodiment, task, provenance, numbers)

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, index: int) -> Episode:
        path = _episode_path(self.folder, self.numbers[index])
        episode = read_episode(path)
        if fault := _misfit(episode, self.embodiment):
            raise DatasetError(f'{path} belongs to another dataset: {fault}. Move it away.')
        return episode

    def __iter__(self) -> Iterator[Episode]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        return f'Dataset({str(self.folder)!r}, episodes={len(self)})'

    @property
    def digests(self) -> list[str]:
        """A hash of each episode."""
        return [read_digest(_episode_path(self.folder, number)) for number in self.numbers]

    @property
    def fingerprint(self) -> str:
        """A hash of the embodiment and the episodes in order, wherever they are stored."""
        return hashlib.sha256(repr((self.embodiment.to_json(), self.digests)).encode()).hexdigest()

    def add(self, episode: Episode, number: int | None = None) -> None:
        """Store an episode under a free number, by default the next. Processes may add at once."""
        if fault := _misfit(episode, self.embodiment):
            raise DatasetError(f'The episode cannot be added to {self.folder}: {fault}.')
        content = serialize(episode)
        with FileLock(self.folder / '.lock'):
            if number is None:
                number = max(_stored_numbers(self.folder), default=-1) + 1
            path = _episode_path(self.folder, number)
            if path.exists():
                raise DatasetError(f'{path} exists already. Is something else writing there?')
            write_atomically(path, content)
        self.numbers = sorted([*self.numbers, number])


def _episode_path(folder: Path, number: int) -> Path:
    return folder / 'episodes' / f'{number:06}.safetensors'


def _stored_numbers(folder: Path) -> list[int]:
    # Hidden files are unfinished writes, or what a file manager left.
    paths = list(folder.glob('episodes/[!.]*.safetensors'))
    for path in paths:
        if not path.stem.isdecimal() or path != _episode_path(folder, int(path.stem)):
            raise DatasetError(f'{path} is not named like 000042.safetensors. Rename or move it.')
    return sorted(int(path.stem) for path in paths)


def _misfit(episode: Episode, embodiment: Embodiment) -> str | None:
    """The first way in which an episode fails to fit an embodiment."""
    if len(episode) == 0:
        return 'it has no frames'
    found, expected = _shapes(episode), _expected_shapes(embodiment, len(episode))
    for name in {**expected, **found}:
        has, needs = found.get(name, 'absent'), expected.get(name, 'absent')
        if has != needs:
            return f'{name} should be {needs}, not {has}'
    for name, values in [('state', episode.state), ('actions', episode.actions)]:
        if values is not None and not np.isfinite(values).all():
            return f'there is a NaN or an infinity in its {name}'
    return None


def _shapes(episode: Episode) -> dict[str, tuple[int, ...]]:
    shapes = {f'camera {name!r}': frames.shape for name, frames in episode.images.items()}
    shapes |= {'state': np.shape(episode.state), 'stamps': np.shape(episode.stamps)}
    if episode.actions is not None:
        shapes['actions'] = np.shape(episode.actions)
    return shapes


def _expected_shapes(embodiment: Embodiment, frames: int) -> dict[str, tuple[int, ...]]:
    shapes: dict[str, tuple[int, ...]] = {
        f'camera {camera.name!r}': (frames, camera.height, camera.width, 3)
        for camera in embodiment.cameras
    }
    shapes |= {'state': (frames, len(embodiment.state)), 'stamps': (frames,)}
    if embodiment.actions is not None:
        shapes['actions'] = (frames - 1, len(embodiment.actions.channels))
    return shapes
