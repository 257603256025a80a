"""From play as it was recorded to takes: short, unbroken runs at the control rate."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from latent_wm_ros.core import Episode, Image
from latent_wm_ros.core.episode import Frames

from .motion import Motion

Times: TypeAlias = NDArray[np.int64]

_LONGEST_TAKE = 300  # Steps.
_GAP = 1.6  # Control periods without a frame.
_PAUSE = 1.0  # Seconds in which a person could have moved something.
_CHANGE = 30  # Grey levels, in one cell of a thumbnail.


@dataclass(frozen=True, eq=False)
class Selection:
    """Some of an episode's frames, which stay on disk until they are sliced."""

    frames: Frames
    times: Times

    @property
    def shape(self) -> tuple[int, ...]:
        """(T, H, W, 3)."""
        return (len(self), *self.frames.shape[1:])

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, index: Any, /) -> Image:
        return self.frames[self.times[index]]


def resample(episode: Episode, motion: Motion, rate: float) -> Iterator[Times]:
    """Runs of frames a control period apart, by a clock that stops while the arm does.

    A run ends at a gap in the recording, and at a pause in which the picture changed.
    """
    seconds = (episode.stamps - episode.stamps[0]) / 1e9
    intervals, moving = np.diff(seconds, prepend=0), motion.moving(episode)
    clock, kept = np.cumsum(intervals * moving), np.flatnonzero(moving)
    lost = np.cumsum(intervals * rate > _GAP)
    breaks = np.diff(lost[kept]) > 0
    for i in np.flatnonzero(~breaks & (np.diff(seconds[kept]) > _PAUSE)):
        breaks[i] = _has_changed(episode, kept[i : i + 2])
    for run in np.split(kept, np.flatnonzero(breaks) + 1):
        if len(run):
            ticks = np.arange(clock[run[0]], clock[run[-1]] + 0.1 / rate, 1 / rate)
            nearest = np.interp(ticks, clock[run], np.arange(len(run))).round().astype(int)
            yield run[np.unique(nearest)]


def split(run: Times) -> list[Times]:
    """Equal parts, each of which begins with the last frame of the one before."""
    steps = len(run) - 1
    bounds = np.linspace(0, steps, 1 - (-steps // _LONGEST_TAKE)).astype(int)
    return [run[first : last + 1] for first, last in pairwise(bounds)]


def _has_changed(episode: Episode, ends: Times) -> bool:
    def change(frames: Frames) -> float:
        a, b = (cv2.resize(x, (32, 24), interpolation=cv2.INTER_AREA) for x in frames[ends])
        return float(cv2.absdiff(a, b).max())

    return any(change(frames) > _CHANGE for frames in episode.images.values())
