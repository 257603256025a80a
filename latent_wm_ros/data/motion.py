"""When the arm moves in a recording, and how long after it is told to."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from latent_wm_ros.core import ActionSpace, Embodiment, Episode, Floats

_NOISE = {'rad': 0.004, 'm': 0.0005}  # Above the flicker of a cheap servo's encoder.
_NOISE_SHARE = 0.003  # Of the widest range among the channels of one unit.
_SIGMAS, _NOISIEST = 8, 4  # A noisier sensor raises those floors, up to a point.
_MARGIN = 0.1  # Seconds around a movement that belong to it.
_LONGEST_LAG = 0.5
_LAG_FRAMES = 50_000
_FAINT = 0.2  # A correlation that shows nothing.


@dataclass(frozen=True, eq=False)
class Motion:
    """How a dataset's arm moves.

    Attributes:
        embodiment: The dataset's.
        noise: [S], the change in each state channel that is no movement.
        constant: [S], the channels that never move.
        lag: The seconds by which movement trails the actions. At 0, an action shows in the very
            next frame. None if there are no actions, or the arm does not answer them.
    """

    embodiment: Embodiment
    noise: Floats
    constant: NDArray[np.bool_]
    lag: float | None

    @classmethod
    def of(cls, episodes: Sequence[Episode], embodiment: Embodiment) -> 'Motion':
        """Measure it, without reading a picture."""
        states = np.concatenate([episode.state for episode in episodes])
        ranges, units = np.ptp(states, axis=0), np.array([c.unit for c in embodiment.state])
        least = np.array([_NOISE.get(u, _NOISE_SHARE * ranges[units == u].max()) for u in units])
        noise = np.clip(_SIGMAS * _jitter(states), least, _NOISIEST * least).astype(np.float32)
        return cls(embodiment, noise, ranges <= 2 * noise, _lag(episodes, embodiment))

    def moving(self, episode: Episode) -> NDArray[np.bool_]:
        """[T], the frames in which the arm moves. Without a state, all are taken to."""
        moved = np.full(len(episode), not len(self.noise))
        rest = episode.state[0]
        for t, state in enumerate(episode.state):
            # From where it last rested, and not from the last frame, so that creeping counts.
            if (np.abs(state - rest) > self.noise).any():
                moved[t], rest = True, state
        margin = int(_MARGIN * self.embodiment.rate + 0.25)
        near = np.convolve(moved, np.ones(2 * margin + 2))[margin + 1 :][: len(moved)]
        return np.asarray(near > 0)


def _jitter(states: Floats) -> Floats:
    """[S], the deviation of white noise that would give the quietest fifth of the frames."""
    bends = np.abs(np.diff(states, 2, axis=0, prepend=states[:1], append=states[-1:]))
    return np.asarray(np.quantile(bends, 0.2, axis=0) / (0.253 * 6**0.5))


def _lag(episodes: Sequence[Episode], embodiment: Embodiment) -> float | None:
    """The delay at which the actions best foretell the changes of state."""
    if embodiment.actions is None or not embodiment.state:
        return None
    some = episodes[:: 1 + sum(map(len, episodes)) // _LAG_FRAMES]
    drives = np.concatenate([_drive(episode, embodiment.actions) for episode in some])
    changes = np.concatenate([np.diff(episode.state, axis=0) for episode in some])
    if len(drives) < 2:
        return None
    drives, changes = _standard(drives), _standard(changes)
    longest = min(max(round(_LONGEST_LAG * embodiment.rate), 2), len(drives) // 4)
    delays = sorted(range(-longest, longest + 1), key=abs)
    fits = [np.abs(drives.T @ np.roll(changes, -d, axis=0)).max(1) / len(drives) for d in delays]
    best = int(np.argmax(np.sum(fits, axis=1)))
    return delays[best] / embodiment.rate if fits[best].max() > _FAINT else None


def _drive(episode: Episode, space: ActionSpace) -> Floats:
    """[T - 1, A], the change that each action asks for."""
    assert episode.actions is not None
    changes = np.diff(episode.actions, axis=0, prepend=episode.actions[:1])
    return np.where(space.absolute, changes, episode.actions)


def _standard(values: Floats) -> Floats:
    return np.asarray((values - values.mean(0)) / (values.std(0) + 1e-12))
