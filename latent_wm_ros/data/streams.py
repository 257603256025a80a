"""Episodes from streams that each have their own rate: cameras, joint states and commands.

A row is a picture of the first camera with its own stamp, the other cameras' nearest pictures,
and the joints interpolated to that stamp. `actions[t]` holds each joint's newest command from
before frame t + 1 was taken. A joint that has had none takes its position in frame t + 1.
"""

import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from latent_wm_ros.core import Embodiment, Episode, Image, Joints

from .frames import CompressedFrames
from .jpeg import Compressor

SECOND = 10**9
LONGEST = 120 * SECOND
"""Of an episode."""
MOST_BYTES = 400_000_000
"""Of the pictures in memory. Past it, an episode ends early."""
PATIENCE = 2 * SECOND
"""How far out of order a message may come."""

_SHORTEST_GAP = SECOND // 2
_PERIODS_IN_A_GAP = 5

Stamps = NDArray[np.int64]


class Streams:
    """Takes messages as they come, and gives each finished episode to `store`.

    An episode ends at a gap in the first camera, after `longest` nanoseconds, where a sensor's
    clock jumps back, and at `finish`. All stamps are nanoseconds on one clock. Not thread-safe.

    Attributes:
        left_out: How many of the first camera's pictures are in no episode, by a reason that
            completes "12 pictures were left out because ...".
    """

    def __init__(
        self, embodiment: Embodiment, store: Callable[[Episode], None], longest: int = LONGEST
    ) -> None:
        self._embodiment, self._store, self._longest = embodiment, store, longest
        cameras, space = embodiment.cameras, embodiment.actions
        self._compress = {each.name: Compressor(each.height, each.width) for each in cameras}
        self._pictures = {camera.name: _Track() for camera in cameras}
        self._joints = {channel.name: _Track() for channel in embodiment.state}
        self._commands = {channel.name: _Track() for channel in (space.channels if space else ())}
        self._lead = self._pictures[cameras[0].name]
        self._settled = 0
        self.left_out: Counter[str] = Counter()

    def picture(self, camera: str, stamp: int, picture: Image | bytes) -> None:
        """Take RGB, or a JPEG or PNG file. A bad one is a `PictureError`, and changes nothing."""
        jpeg, track = self._compress[camera](picture), self._pictures[camera]
        self._advance(stamp, [track])
        if not track.add(stamp, jpeg) and track is self._lead:
            self.left_out['their stamps repeat earlier ones'] += 1

    def joints(self, stamp: int, positions: Joints) -> None:
        """Take the measured positions of any of the joints."""
        known = _known(positions, self._joints)
        self._advance(stamp, (track for track, _ in known))
        for track, position in known:
            track.add(stamp, position)

    def command(self, stamp: int, targets: Joints) -> None:
        """Take targets for any of the joints, with the time at which they were sent."""
        for track, target in _known(targets, self._commands):
            track.add(stamp, target)

    def finish(self) -> None:
        """Store all that has come. Later pictures begin a new episode; commands stay in force."""
        while self._lead.stamps:
            self._cut(self._ending(self._lead.stamps[-1]) or len(self._lead.stamps))

    def discard(self) -> None:
        """Drop the pictures that are not stored yet."""
        self._lead.drop(len(self._lead.stamps))

    def _advance(self, now: int, tracks: Iterable['_Track']) -> None:
        if any(track.stamps and now < track.stamps[-1] - PATIENCE for track in tracks):
            self.finish()
            for track in self._tracks():
                track.drop(len(track.stamps))
        if abs(now - self._settled) >= SECOND:
            self._settled = now
            while count := self._ending(now - PATIENCE):
                self._cut(count)
            # What comes while the first camera is silent must not pile up.
            self._forget(min([now - 5 * PATIENCE, *self._lead.stamps[:1]]))

    def _ending(self, horizon: int) -> int:
        """The length of the first episode, if it is sure to end before the horizon, or else 0."""
        stamps = self._lead.array()
        if not (sure := bisect_right(self._lead.stamps, horizon)):
            return 0
        ends = (np.flatnonzero(np.diff(stamps[:sure]) > _gap(stamps)) + 1).tolist()
        if stamps[0] + self._longest <= horizon:
            ends.append(bisect_left(self._lead.stamps, stamps[0] + self._longest))
        if sum(sum(map(len, track.values)) for track in self._pictures.values()) > MOST_BYTES:
            ends.append(sure)
        return int(min(ends, default=0))

    def _cut(self, count: int) -> None:
        stamps = self._lead.array()[:count]
        rows = np.flatnonzero(self._complete(stamps))
        runs = np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1)
        episodes = [self._episode(stamps[run]) for run in runs if len(run)]
        self._lead.drop(count)
        self._forget(int(stamps[-1]))
        for episode in episodes:
            self._store(episode)

    def _complete(self, stamps: Stamps) -> NDArray[np.bool_]:
        """Which rows every sensor was there for."""
        sensors = [(f'the camera {name} was', track) for name, track in self._pictures.items()]
        sensors += [('the joints were', track) for track in self._joints.values()]
        complete = np.ones(len(stamps), bool)
        for name, track in sensors:
            if (lost := complete & ~track.covers(stamps)).any():
                self.left_out[f'{name} silent at the time'] += int(lost.sum())
                complete &= ~lost
        return complete

    def _episode(self, stamps: Stamps) -> Episode:
        images = {}
        for camera in self._embodiment.cameras:
            track = self._pictures[camera.name]
            jpegs = (track.values[index] for index in track.nearest(stamps))
            images[camera.name] = CompressedFrames(camera.height, camera.width, jpegs)
        state = {name: track.interpolated(stamps) for name, track in self._joints.items()}
        actions = [
            track.before(stamps[1:], state[name][1:]) for name, track in self._commands.items()
        ]
        return Episode(
            images=images,
            state=np.array([*state.values()], np.float32).reshape(-1, len(stamps)).T,
            stamps=stamps,
            actions=np.array(actions, np.float32).T if actions else None,
        )

    def _forget(self, stamp: int) -> None:
        """Keep what rows from a stamp on may need."""
        for track in self._tracks():
            if track is not self._lead:
                track.drop(max(0, bisect_left(track.stamps, stamp) - _PERIODS_IN_A_GAP))

    def _tracks(self) -> list['_Track']:
        return [*self._pictures.values(), *self._joints.values(), *self._commands.values()]


class _Track:
    """Values in the order of their stamps."""

    def __init__(self) -> None:
        self.stamps: list[int] = []
        self.values: list[Any] = []

    def add(self, stamp: int, value: Any) -> bool:
        """Whether the stamp is new. If it is not, the value replaces the earlier one."""
        late = self.stamps and stamp <= self.stamps[-1]
        index = bisect_left(self.stamps, stamp) if late else len(self.stamps)
        if late and self.stamps[index] == stamp:
            self.values[index] = value
            return False
        self.stamps.insert(index, stamp)
        self.values.insert(index, value)
        return True

    def drop(self, count: int) -> None:
        del self.stamps[:count], self.values[:count]

    def array(self) -> Stamps:
        return np.array(self.stamps, np.int64)

    def nearest(self, stamps: Stamps) -> NDArray[np.intp]:
        own = self.array()
        return np.searchsorted(own[:-1] + np.diff(own) // 2, stamps)

    def covers(self, stamps: Stamps) -> NDArray[np.bool_]:
        if not self.stamps:
            return np.zeros(len(stamps), bool)
        own = self.array()
        return np.asarray(abs(own[self.nearest(stamps)] - stamps) <= _gap(own))

    def interpolated(self, stamps: Stamps) -> NDArray[np.float64]:
        # A float has too few digits for the nanoseconds since 1970.
        return np.asarray(np.interp(stamps - stamps[0], self.array() - stamps[0], self.values))

    def before(self, stamps: Stamps, otherwise: NDArray[np.float64]) -> NDArray[np.float64]:
        counts = np.searchsorted(self.array(), stamps)
        return np.where(counts, np.array([np.nan, *self.values])[counts], otherwise)


def _known(positions: Joints, tracks: dict[str, _Track]) -> list[tuple[_Track, float]]:
    return [(tracks[k], v) for k, v in positions.items() if k in tracks and math.isfinite(v)]


def _gap(stamps: Stamps) -> float:
    """The silence that counts as a gap in a stream. The lower median serves the shortest ones."""
    steps = np.sort(np.diff(stamps))
    usual = int(steps[(len(steps) - 1) // 2]) if len(steps) else 0
    return max(_SHORTEST_GAP, _PERIODS_IN_A_GAP * usual)
