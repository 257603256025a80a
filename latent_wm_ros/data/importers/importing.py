"""One import, from the user's paths to a whole dataset."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from latent_wm_ros.arm import Arm
from latent_wm_ros.core import DatasetError, Embodiment, Episode, MismatchError
from latent_wm_ros.core.atomic import atomic_folder, is_vacant
from latent_wm_ros.core.progress import progress

from ..dataset import MANIFEST, Dataset
from ..streams import SECOND
from .formats import find_sources
from .profiles import built_in_arms, check_units, with_profile
from .source import EmptySourceError, Job, Options, Sink, Source, names, reading, some

MOST_FRAMES = 10_000_000
MOST_PIXELS = 4096 * 4096
"""Of one frame, over all the cameras."""
MOST_CHANNELS = 1024


@dataclass(frozen=True)
class Imported:
    """What an import made. `left_out` counts the sources' frames that are in no episode."""

    formats: list[str]
    sources: int
    episodes: int
    frames: int
    left_out: int
    embodiment: Embodiment
    warnings: list[str]


def import_dataset(paths: Sequence[Path], out: Path, options: Options | None = None) -> Imported:
    """Make one dataset, in a new or empty folder, of every recording at some paths."""
    options = options or Options()
    if not is_vacant(out):
        raise DatasetError(f'{out} already holds something. Choose a new or empty folder.')
    if options.rate is not None and not 0 < options.rate <= 10_000:
        raise DatasetError(f'The rate is {options.rate:g}. Give frames a second, above 0.')
    arm = Arm.load(options.arm) if options.arm else None
    with _draft(out) as (draft, scratch):
        job = Job(options, scratch)
        sources = _look_over(paths, job)
        dataset = Dataset(draft, _common(sources, arm, job), None, {}, [])
        writer = _Writer(dataset, arm or built_in_arms().get(dataset.embodiment.arm), job)
        total = sum(source.frames for source in sources)
        with progress('Importing frames', total) as advance:
            for source in sources:
                with reading(source.path):
                    source.copy(Sink(dataset.embodiment, writer.store, advance))
        embodiment = writer.finish()
        fields = {'provenance': _provenance(sources, job), 'embodiment': embodiment.to_json()}
        # Written last, so that the draft of a killed import cannot be opened.
        MANIFEST.write(draft, {'task': None, **fields})
    formats = sorted({source.format for source in sources})
    counts = len(dataset), writer.frames, max(0, total - writer.frames)
    return Imported(formats, len(sources), *counts, embodiment, job.warnings)


@contextmanager
def _draft(out: Path) -> Iterator[tuple[Path, Path]]:
    """The draft, and a scratch folder in it. The drafts of killed imports are deleted first."""
    out = out.resolve()
    for folder in (out, out.parent):
        for lock in folder.glob('.*.partial/scratch/import.lock'):
            with suppress(Timeout, OSError), FileLock(lock, timeout=0):
                shutil.rmtree(lock.parents[1])
    with atomic_folder(out) as draft:
        scratch = draft / 'scratch'
        scratch.mkdir()
        # Locked before it has its name, so that another import cannot find it free.
        with FileLock(scratch / 'new.lock'):
            (scratch / 'new.lock').rename(scratch / 'import.lock')
            yield draft, scratch
            shutil.rmtree(scratch)


def _look_over(paths: Sequence[Path], job: Job) -> list[Source]:
    found = {
        p.resolve(): (p, opener) for path in paths for p, opener in find_sources(path).items()
    }
    sources, empty = [], []
    for path, opener in found.values():
        try:
            with reading(path):
                sources.append(opener(job))
        except EmptySourceError as error:  # noqa: PERF203
            empty.append(error)
            job.warn(f'A source is left out. {error}')
    if not sources:
        raise empty[0] if empty else DatasetError('There is nothing to import. Give a source.')
    if (frames := sum(source.frames for source in sources)) > MOST_FRAMES:
        raise DatasetError(
            f'The source has {frames:,} frames, and an import takes {MOST_FRAMES:,} at most. '
            f'Import a part of it.'
        )
    return sources


def _common(sources: list[Source], arm: Arm | None, job: Job) -> Embodiment:
    """The first source's embodiment, if it is within the limits and the others have it too."""
    first, *others = (with_profile(source, arm, job) for source in sources)
    pixels = sum(camera.height * camera.width for camera in first.cameras)
    channels = max(len(first.state), len(first.actions.channels) if first.actions else 0)
    if not 0 < pixels <= MOST_PIXELS or channels > MOST_CHANNELS:
        raise DatasetError(
            f'{sources[0].path} has {pixels:,} pixels and {channels:,} channels in a frame; the '
            f'limits are {MOST_PIXELS:,} and {MOST_CHANNELS:,}. Choose fewer, or smaller, ones.'
        )
    ours = _outline(first)
    for source, other in zip(sources[1:], others, strict=True):
        for what, theirs in _outline(other).items():
            if theirs != ours[what]:
                raise MismatchError(
                    f'{source.path} has the {what} {theirs}, but {sources[0].path} has '
                    f'{ours[what]}. Import them into separate datasets.'
                )
    return first


def _outline(embodiment: Embodiment) -> dict[str, list[str]]:
    space = embodiment.actions
    return {
        'cameras': sorted(f'{c.name} {c.width}x{c.height}' for c in embodiment.cameras),
        'state': sorted(names(embodiment.state)),
        'actions': [space.kind, *sorted(names(space.channels))] if space else [],
    }


def _provenance(sources: list[Source], job: Job) -> dict[str, Any]:
    provenance = {
        'sources': [{'path': str(each.path.resolve()), 'format': each.format} for each in sources],
        **sources[0].provenance,
        'warnings': job.warnings,
    }
    if job.options.arm and job.options.arm not in built_in_arms():
        provenance['profile'] = str(Path(job.options.arm).expanduser().resolve())
    return provenance


class _Writer:
    """Stores episodes, and measures what the description and the last warnings need."""

    def __init__(self, dataset: Dataset, arm: Arm | None, job: Job) -> None:
        self._dataset, self._arm, self._job = dataset, arm, job
        self.frames = 0
        self._periods = [np.zeros(0, np.int64)]

    def store(self, episode: Episode) -> None:
        instruction = episode.instruction or self._job.options.instruction
        self._dataset.add(replace(episode, instruction=instruction), len(self._dataset))
        self.frames += len(episode)
        self._periods.append(np.diff(episode.stamps))
        if self._arm and self._dataset.embodiment.state == self._arm.joints:
            check_units(self._arm, episode.state, self._job)

    def finish(self) -> Embodiment:
        """The embodiment with its measured rate."""
        job, embodiment = self._job, self._dataset.embodiment
        for because, places in job.left_out.items():
            where = some([f'{count} in {place}' for place, count in places.items()], 5)
            job.warn(f'{places.total():,} frames were left out because {because} ({where}).')
        if not self.frames:
            cause = job.warnings[-1] if job.warnings else 'The source has no rows.'
            raise DatasetError(f'No frame could be imported. {cause}')
        if not len(periods := np.concatenate(self._periods)):
            job.warn('No episode has two frames, so the rate could not be measured.')
            return embodiment
        return replace(embodiment, rate=float(f'{SECOND / np.median(periods):.4g}'))
