"""What a dataset holds, and what is amiss in it, from its stamps, states and a few pictures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from latent_wm_ros.core import Camera, Episode

from .dataset import Dataset
from .motion import Motion

_GAP = 2.5  # Usual intervals. One lost frame is no gap, and two in a row are.
_SAMPLED_STEPS = 60
_RATE_SLACK, _MOST_LOST, _MOST_IDLE, _MOST_REPEATED, _LONGEST_LAG = 0.1, 0.02, 0.5, 0.3, 0.3


@dataclass(frozen=True)
class Gap:
    """A hole in the stamps: its episode's file number, its start in the episode, its length."""

    episode: int
    at: float
    seconds: float


@dataclass(frozen=True)
class Timing:
    """What the stamps say. Rates are in hertz, and None if no time passes between frames.

    Attributes:
        seconds: The length of all episodes together.
        rate: Over all episodes, leaving out the gaps.
        slowest_rate: Of one episode.
        fastest_rate: Of one episode.
        gaps: How many there are.
        gap_seconds: Their total.
        longest_gap: If there is one.
        unordered_stamps: Those that are no later than the one before.
    """

    seconds: float
    rate: float | None
    slowest_rate: float | None
    fastest_rate: float | None
    gaps: int
    gap_seconds: float
    longest_gap: Gap | None
    unordered_stamps: int

    @classmethod
    def of(cls, episodes: Sequence[Episode], numbers: Sequence[int]) -> 'Timing':
        """Measure episodes, which have these file numbers."""
        intervals = [np.diff(episode.stamps) / 1e9 for episode in episodes]
        usual = [each[(each > 0) & ~_is_gap(each)] for each in intervals]
        rates = [float(1 / each.mean()) for each in usual if len(each)]
        gaps = [
            Gap(number, float(episode.stamps[t] - episode.stamps[0]) / 1e9, float(each[t]))
            for number, episode, each in zip(numbers, episodes, intervals, strict=True)
            for t in np.flatnonzero(_is_gap(each))
        ]
        return cls(
            seconds=float(sum(each.clip(0).sum() for each in intervals)),
            rate=float(1 / np.concatenate(usual).mean()) if rates else None,
            slowest_rate=min(rates, default=None),
            fastest_rate=max(rates, default=None),
            gaps=len(gaps),
            gap_seconds=sum(gap.seconds for gap in gaps),
            longest_gap=max(gaps, key=lambda gap: gap.seconds, default=None),
            unordered_stamps=int(sum((each <= 0).sum() for each in intervals)),
        )


@dataclass(frozen=True)
class View:
    """A camera, and the share of the arm's movements over which its picture is not renewed."""

    name: str
    width: int
    height: int
    repeated_share: float


@dataclass(frozen=True)
class Inspection:
    """A dataset in figures.

    Attributes:
        episodes: How many.
        frames: In all.
        arm: Its name.
        cameras: In the dataset's order.
        state: The names of the state channels.
        actions: The kind of action space, if there is one.
        stated_rate: What the dataset's description says, in hertz.
        timing: What its stamps say.
        idle_share: Of the frames, those in which the arm rests. None without a state.
        constant_joints: The state channels that never move.
        lag: As `Motion` gives it, in seconds.
    """

    episodes: int
    frames: int
    arm: str
    cameras: list[View]
    state: list[str]
    actions: str | None
    stated_rate: float
    timing: Timing
    idle_share: float | None
    constant_joints: list[str]
    lag: float | None

    @classmethod
    def of(cls, dataset: Dataset) -> 'Inspection':
        """Measure a dataset."""
        episodes, embodiment = list(dataset), dataset.embodiment
        timing = Timing.of(episodes, dataset.numbers)
        motion = Motion.of(episodes, replace(embodiment, rate=timing.rate or embodiment.rate))
        moving = [motion.moving(episode) for episode in episodes]
        names = [channel.name for channel in embodiment.state]
        steps = _sampled_steps(episodes, motion)
        return cls(
            episodes=len(episodes),
            frames=sum(map(len, episodes)),
            arm=embodiment.arm,
            cameras=[_view(camera, steps) for camera in embodiment.cameras],
            state=names,
            actions=embodiment.actions.kind if embodiment.actions else None,
            stated_rate=embodiment.rate,
            timing=timing,
            idle_share=float(1 - np.concatenate(moving).mean()) if names else None,
            constant_joints=[names[i] for i in np.flatnonzero(motion.constant)],
            lag=motion.lag,
        )

    def warnings(self) -> list[str]:
        """What would spoil training, and what to do about it."""
        return [*self._of_timing(), *self._of_motion(), *self._of_actions()]

    def _of_timing(self) -> Iterator[str]:
        timing = self.timing
        if timing.rate and abs(timing.rate / self.stated_rate - 1) > _RATE_SLACK:
            yield (
                f'Frames came at {timing.rate:.3g} Hz, not the stated {self.stated_rate:.3g} Hz. '
                f"Check the camera's exposure time, and the load on the machine that records."
            )
        if timing.gap_seconds > _MOST_LOST * timing.seconds:
            yield (
                f'{timing.gap_seconds / timing.seconds:.0%} of the time is lost in gaps. '
                f'Record smaller pictures, or nearer to the camera in the network.'
            )
        if timing.unordered_stamps:
            yield 'Some stamps repeat or go back. Check the clock of whatever stamps the pictures.'

    def _of_motion(self) -> Iterator[str]:
        if self.idle_share is None:
            yield "There is no state, which `train vqwm` needs. Record the arm's joints too."
        elif self.constant_joints == self.state:
            yield 'The arm never moves. Check that its joint readings were recorded.'
        elif self.idle_share > _MOST_IDLE:
            yield (
                f'The arm rests for {self.idle_share:.0%} of the time, which teaches nothing. '
                f'Count only the rest as play.'
            )
        for view in self.cameras:
            if view.repeated_share > _MOST_REPEATED:
                yield (
                    f'The picture of {view.name} stands still in {view.repeated_share:.0%} of the '
                    f'steps in which the arm moves. Check its rate, and that it sees the arm.'
                )

    def _of_actions(self) -> Iterator[str]:
        if self.actions is None:
            yield 'There are no actions, which `train vqwm` needs. Record the commands too.'
        elif self.lag is None:
            if self.constant_joints != self.state:
                yield "The arm's motion does not follow the actions. Check that they are its own."
        elif self.lag < 0:
            yield (
                f'The arm moves {-self.lag:.2f} s before its actions. '
                f'Check that commands and joints are stamped by one clock.'
            )
        elif self.lag > _LONGEST_LAG:
            yield f'The arm trails its actions by {self.lag:.2f} s. Look for a queue or a filter.'


def _is_gap(intervals: NDArray[np.float64]) -> NDArray[np.bool_]:
    forward = intervals[intervals > 0]
    return np.asarray(intervals > _GAP * (np.median(forward) if len(forward) else np.inf))


def _sampled_steps(episodes: Sequence[Episode], motion: Motion) -> list[tuple[Episode, int]]:
    """A few frames from which the arm plainly moves to the next."""
    steps = [
        (episode, int(t))
        for episode in episodes
        for t in np.flatnonzero((np.abs(np.diff(episode.state, axis=0)) > motion.noise).any(1))
    ]
    # At random, since an even stride could fall in step with a slow camera.
    return [steps[i] for i in np.random.default_rng(0).permutation(len(steps))[:_SAMPLED_STEPS]]


def _view(camera: Camera, steps: Sequence[tuple[Episode, int]]) -> View:
    same = sum(np.array_equal(*episode.images[camera.name][t : t + 2]) for episode, t in steps)
    return View(camera.name, camera.width, camera.height, same / max(len(steps), 1))
