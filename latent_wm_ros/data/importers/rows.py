"""Episodes from formats that hold one row for each frame."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from latent_wm_ros.core import Camera, Channel, Embodiment, Episode, Image, PictureError

from .. import streams
from ..frames import CompressedFrames
from ..jpeg import Compressor
from .profiles import joint_name
from .source import Job, Sink, names, some

Array = NDArray[Any]


@dataclass(frozen=True)
class Rows:
    """One episode of a source.

    Attributes:
        name: For warnings.
        embodiment: The source's, which names the columns.
        pictures: Each camera's, as RGB or as files. The shortest ends the episode.
        state: [T, S].
        actions: [T - 1 or more, A]; `actions[t]` takes frame t to frame t + 1.
        stamps: [T]. By default they follow the embodiment's rate.
        instruction: What the episode does, in words.
        truth: Simulator state by name, each [T, ...].
    """

    name: str
    embodiment: Embodiment
    pictures: Mapping[str, Iterator[Image | bytes]]
    state: Array
    actions: Array | None
    stamps: Array | None = None
    instruction: str = ''
    truth: Mapping[str, Array] = field(default_factory=dict)


def copy_rows(rows: Rows, sink: Sink, job: Job) -> None:
    """Store rows as one episode, or as several around what is unreadable or past the memory."""
    table = _table(rows, sink.embodiment, job)
    cameras = sink.embodiment.cameras
    unbroken = np.ones(len(table), bool)
    if table.actions is not None:
        unbroken[1:] = np.isfinite(table.actions).all(axis=1)
    if not unbroken.all():
        job.warn(f'{rows.name} is cut into parts where its actions are NaN.')
    run: list[list[bytes]] = []
    start = size = 0
    for t, jpegs in _usable(rows, table, sink, job):
        if run and (t > start + len(run) or not unbroken[t] or size > streams.MOST_BYTES):
            sink.store(_episode(table, start, run, cameras))
            run = []
        if not run:
            start, size = t, 0
        run.append(jpegs)
        size += sum(map(len, jpegs))
    if run:
        sink.store(_episode(table, start, run, cameras))


def camera_of(name: str, shape: Sequence[int]) -> Camera | None:
    """The camera of an array [T, H, W, C] or [T, C, H, W], if that is grey or colour."""
    if len(shape) == 4 and shape[3] in (1, 3):
        return Camera(name, shape[1], shape[2])
    return Camera(name, *shape[2:]) if len(shape) == 4 and shape[1] in (1, 3) else None


def as_rgb(picture: Array) -> Image:
    """One picture of such an array."""
    last = picture if picture.shape[2] in (1, 3) else picture.transpose(1, 2, 0)
    return last if last.shape[2] == 3 else last.repeat(3, axis=2)


def as_columns(values: Array) -> Array:
    """[T, ...] as float32 [T, n]."""
    return np.asarray(values, np.float32).reshape(len(values), int(np.prod(values.shape[1:])))


def _usable(rows: Rows, table: Episode, sink: Sink, job: Job) -> Iterator[tuple[int, list[bytes]]]:
    cameras = sink.embodiment.cameras
    compressors = [Compressor(camera.height, camera.width) for camera in cameras]
    finite = np.asarray(np.isfinite(table.state).all(axis=1))
    each = (rows.pictures[camera.name] for camera in cameras)
    for t, *pictures in zip(range(len(table)), *each, strict=False):
        sink.advance()
        if not finite[t]:
            job.leave_out(1, rows.name, 'their state is NaN')
            continue
        try:
            yield t, [compress(p) for compress, p in zip(compressors, pictures, strict=True)]
        except PictureError:
            job.leave_out(1, rows.name, 'they are damaged, or of another size')


def _table(rows: Rows, wanted: Embodiment, job: Job) -> Episode:
    """All but the pictures, with the columns that the dataset wants."""
    count, own = len(rows.state), rows.embodiment
    found = _by_name(own.state, rows.state)
    state = _stacked(found, wanted.state, count)
    actions = None
    if wanted.actions and own.actions and rows.actions is not None:
        sent = _by_name(own.actions.channels, rows.actions[: max(0, count - 1)])
        if unsent := [n for n in names(wanted.actions.channels) if joint_name(n) not in sent]:
            job.warn(f'The actions of {some(unsent)} are derived from the next joint state.')
        following = {name: column[1:] for name, column in found.items()}
        actions = _stacked(following | sent, wanted.actions.channels, max(0, count - 1))
    stamps = np.arange(count) * streams.SECOND / own.rate if rows.stamps is None else rows.stamps
    return Episode(
        {}, state, stamps.round().astype(np.int64), actions, rows.instruction, rows.truth
    )


def _by_name(channels: Sequence[Channel], values: Array) -> dict[str, Array]:
    if values.shape[1] != len(channels):
        raise ValueError(f'an episode has {values.shape[1]} columns, not {len(channels)}')
    return dict(zip(map(joint_name, names(channels)), values.T, strict=True))


def _stacked(columns: Mapping[str, Array], channels: Sequence[Channel], count: int) -> Array:
    chosen = [columns[joint_name(name)] for name in names(channels)]
    return np.array(chosen, np.float32).reshape(len(chosen), count).T


def _episode(
    table: Episode, start: int, run: list[list[bytes]], cameras: Sequence[Camera]
) -> Episode:
    stop = start + len(run)
    return Episode(
        images={
            camera.name: CompressedFrames(camera.height, camera.width, jpegs)
            for camera, jpegs in zip(cameras, zip(*run, strict=True), strict=True)
        },
        state=table.state[start:stop],
        stamps=table.stamps[start:stop],
        actions=None if table.actions is None else table.actions[start : stop - 1],
        instruction=table.instruction,
        truth={name: values[start:stop] for name, values in table.truth.items()},
    )
