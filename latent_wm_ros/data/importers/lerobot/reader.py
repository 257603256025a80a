"""A LeRobot dataset's episodes. Its rows decide what there is, not its metadata."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from latent_wm_ros.core import Embodiment, Image

from ...streams import SECOND
from ..rows import Array, Rows, copy_rows
from ..source import EmptySourceError, Job, Sink, Source, some
from .description import action_space, find_cameras
from .metadata import Metadata
from .tables import PictureColumn, Table
from .video import read_video

_FILES_TO_JUDGE_BY = 5


def open_lerobot(root: Path, job: Job) -> Source:
    """The state is `observation.state`, and `action[t]` takes frame t to frame t + 1."""
    meta, spans = Metadata(root), _spans(root, job)
    _compare(meta, spans, job)
    paths = [*spans]
    episodes = [index for each in spans.values() for index, _, _ in each]
    cameras = find_cameras(meta, paths[0], episodes, job)
    keys = meta.keys('observation.state', 'state'), meta.keys('action', 'actions')
    tables = [Table(path) for path in paths[:_FILES_TO_JUDGE_BY]]
    state, sent = (meta.channels(k, [tables[0].column(key).shape[1] for key in k]) for k in keys)
    states, actions = (np.vstack([table.columns(each) for table in tables]) for each in keys)
    embodiment = Embodiment(
        arm=meta.info.get('robot_type') or 'unknown',
        joints=state,
        cameras=tuple(cameras.values()),
        state=state,
        actions=action_space(sent, state, actions, states, job) if sent else None,
        rate=float(meta.info['fps']),
    )
    if not 0 < embodiment.rate < np.inf:
        raise ValueError(f'its fps is {embodiment.rate}')
    picture_keys = {camera.name: key for key, camera in cameras.items()}
    reader = _Reader(meta, spans, picture_keys, *keys, embodiment, job)
    frames = sum(each[-1][2] for each in spans.values())
    return Source(root, 'lerobot', frames, embodiment, reader.copy)


_Spans = dict[Path, list[tuple[int, int, int]]]


def _spans(root: Path, job: Job) -> _Spans:
    spans, damaged = {}, []
    for path in sorted(root.glob('data/**/[!.]*.parquet')):
        try:
            if table := Table(path):
                spans[path] = table.episodes()
        except pa.ArrowInvalid:  # noqa: PERF203
            damaged.append(path)
    if not spans:
        found = f'{some(damaged, 3)} cannot be read' if damaged else 'data/ holds no rows'
        raise EmptySourceError(f'{root} has no episodes: {found}. Download its tables too.')
    if damaged:
        job.warn(f'These tables are cut short or damaged, and are left out: {some(damaged)}.')
    return spans


def _compare(meta: Metadata, spans: _Spans, job: Job) -> None:
    lengths = {}
    for path, each in spans.items():
        for index, start, stop in each:
            lengths[index] = rows = stop - start
            if (said := meta.episodes.get(index, {}).get('length', rows)) != rows:
                job.warn(f'Episode {index} has {rows} rows in {path}, not the {said} declared.')
    if absent := sorted(meta.episodes.keys() - lengths.keys()):
        job.warn(f'{meta.root} lists episodes that have no rows: {some(absent)}.')
    for name, found in [('total_frames', sum(lengths.values())), ('total_episodes', len(lengths))]:
        if (said := meta.info.get(name, found)) != found:
            job.warn(f'{meta.root}/meta/info.json gives {name} as {said}; the rows make {found}.')


@dataclass(frozen=True)
class _Reader:
    meta: Metadata
    spans: _Spans
    picture_keys: dict[str, str]
    state_keys: list[str]
    action_keys: list[str]
    embodiment: Embodiment
    job: Job

    def copy(self, sink: Sink) -> None:
        for path in self.spans:
            for rows in self._episodes(path):
                copy_rows(rows, sink, self.job)

    def _episodes(self, path: Path) -> Iterator[Rows]:
        table, meta = Table(path), self.meta
        state, actions = table.columns(self.state_keys), table.columns(self.action_keys)
        seconds = table.column('timestamp')[:, 0] if 'timestamp' in table else np.zeros(len(table))
        tasks = table.column('task_index')[:, 0] if 'task_index' in table else [None] * len(table)
        columns = {
            key: PictureColumn(meta.root, path, key)
            for key in self.picture_keys.values()
            if meta.info['features'][key]['dtype'] == 'image'
        }
        for index, start, stop in self.spans[path]:
            pictures: dict[str, Iterator[Image | bytes]] = {
                name: columns[key].since(start)
                if key in columns
                else self._video(key, index, stop - start)
                for name, key in self.picture_keys.items()
            }
            listed = meta.episodes.get(index, {}).get('tasks') or ['']
            yield Rows(
                f'episode {index} of {meta.root}',
                self.embodiment,
                pictures,
                state[start:stop],
                actions[start:stop],
                self._stamps(seconds[start:stop]),
                meta.tasks.get(tasks[start]) or listed[0],
            )

    def _stamps(self, seconds: Array) -> Array | None:
        if np.isfinite(seconds).all() and (np.diff(seconds) > 0).all():
            return seconds.astype(np.float64) * SECOND
        self.job.warn(f'Some timestamps of {self.meta.root} do not rise, so its fps gives those.')
        return None

    def _video(self, key: str, episode: int, rows: int) -> Iterator[Image]:
        """One frame for each row, in order. Timestamps need not start where the video does."""
        clip, found = self.meta.clip(key, episode), 0
        if clip:
            for picture in read_video(clip.path, clip.start, clip.stop, self.embodiment.rate):
                found += 1
                yield picture
        where = clip.path if clip else f'{self.meta.root}/meta/episodes'
        self.job.warn(
            f'Episode {episode} has {rows} rows, but {where} gives only {found} frames for it. '
            f'The other rows are left out.'
        )
