"""The dataset that a recording adds to."""

import itertools
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from latent_wm_ros.core import DatasetError, Embodiment, Episode
from latent_wm_ros.core.atomic import is_vacant
from latent_wm_ros.data import Dataset
from latent_wm_ros.data.streams import LONGEST, PATIENCE, SECOND, Streams

from .spool import Spool, replay


def dataset_for(folder: Path, body: Embodiment, provenance: Mapping[str, Any]) -> Dataset:
    """A new dataset, or the one that this robot began. Its rate may differ: stamps are true."""
    if is_vacant(folder):
        return Dataset.create(folder, body, provenance=provenance)
    dataset = Dataset.open(folder, allow_empty=True)
    for what, theirs in _traits(dataset.embodiment).items():
        if theirs != (ours := _traits(body)[what]):
            raise DatasetError(
                f'{folder} was recorded with {what} {theirs}, but this robot has {ours}. Record '
                f'into another folder.'
            )
    return dataset


def _traits(body: Embodiment) -> dict[str, str]:
    space = body.actions
    return {
        'the arm': body.arm,
        'the joints': ', '.join(joint.name for joint in body.joints),
        'the cameras': ', '.join(f'{c.name} ({c.width}x{c.height})' for c in body.cameras),
        'the state': ', '.join(channel.name for channel in body.state),
        'the actions': f'{space.kind} of {len(space.channels)} channels' if space else 'none',
    }


class Shelf:
    """Stores spools on a thread of its own, beginning with those that a killed recorder left.

    Attributes:
        intervals: How many there are between the frames stored here.
        seconds: Their sum.
    """

    def __init__(self, dataset: Dataset, tell: Callable[[str], None]) -> None:
        self.dataset, self._tell, self._folder = dataset, tell, dataset.folder / '.recording'
        self.intervals, self.seconds = 0, 0.0
        self._folder.mkdir(exist_ok=True)
        self._lock = FileLock(self._folder / 'lock', timeout=0)
        try:
            self._lock.acquire()
        except Timeout:
            raise DatasetError(
                f'Another recorder is writing to {dataset.folder}. Stop it, or choose another '
                f'folder.'
            ) from None
        for path in [*self._folder.glob('*.storing'), *sorted(self._folder.glob('*.open'))]:
            self._store(path, ' It was recovered from a recording that was cut short.')
        self._worker, self._names = ThreadPoolExecutor(1), itertools.count()
        self._jobs: list[Future[None]] = []

    def spool(self) -> Spool:
        """Begin one."""
        return Spool(self._folder / f'{next(self._names):09}.open', self.dataset.embodiment)

    def keep(self, spool: Spool, remark: str = '') -> None:
        """End a spool, and store its episodes soon. The remark is told with each."""
        spool.close()
        self._jobs.append(self._worker.submit(self._store, spool.path, remark))

    def drop(self, spool: Spool) -> None:
        """End a spool, and delete it."""
        spool.close()
        spool.path.unlink()

    def waiting(self) -> int:
        """How many spools are not stored yet. Raises what went wrong with one."""
        while self._jobs and self._jobs[0].done():
            self._jobs.pop(0).result()
        return len(self._jobs)

    def close(self) -> None:
        """Wait until all are stored."""
        self._worker.shutdown()
        self._lock.release()
        self.waiting()

    def _store(self, path: Path, remark: str) -> None:
        """The file takes the number of its first episode, so that a kill stores nothing twice."""
        if path.suffix == '.open':
            first = max(self.dataset.numbers, default=-1) + 1
            path = path.rename(path.with_name(f'{first}.storing'))
        numbers, body = itertools.count(int(path.stem)), self.dataset.embodiment

        def add(episode: Episode) -> None:
            if len(episode) > 1 and (number := next(numbers)) not in self.dataset.numbers:
                self.dataset.add(episode, number)
                self._tell(self._count(episode, number) + remark)

        streams = Streams(body, add, LONGEST + PATIENCE)  # A spool may run a moment over.
        replay(path, body, streams)
        for reason, count in streams.left_out.items():
            self._tell(f'{count} pictures were left out because {reason}.')
        path.unlink()

    def _count(self, episode: Episode, number: int) -> str:
        seconds = int(episode.stamps[-1] - episode.stamps[0]) / SECOND
        self.intervals, self.seconds = self.intervals + len(episode) - 1, self.seconds + seconds
        return (
            f'Episode {number} is stored: {len(episode)} frames in {seconds:.1f} s, at '
            f'{(len(episode) - 1) / seconds:.3g} Hz.'
        )
