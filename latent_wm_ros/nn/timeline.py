"""Where each frame of a dataset stands in its episode."""

from dataclasses import dataclass

import torch
from torch import Tensor

_CHUNK = 4096


@dataclass(frozen=True, eq=False)
class Timeline:
    """Runs of frames laid end to end: each frame's run, and its first and last frame [N]."""

    run: Tensor
    first: Tensor
    last: Tensor

    @classmethod
    def of(cls, lengths: Tensor) -> 'Timeline':
        """The timeline of runs with these lengths."""
        run, ends = torch.repeat_interleave(lengths), lengths.cumsum(0)
        return cls(run, (ends - lengths)[run], ends[run] - 1)

    def __len__(self) -> int:
        return len(self.run)

    @property
    def frames(self) -> Tensor:
        """Every frame's index."""
        return torch.arange(len(self), device=self.run.device)

    @property
    def continued(self) -> Tensor:
        """The frames that have a next one in their run."""
        return (self.frames < self.last).nonzero()[:, 0]

    def step_lengths(self, values: Tensor) -> Tensor:
        """How far values [N, D] move from each of the `continued` frames to the next."""
        t = self.continued
        lengths: Tensor = (values[t + 1] - values[t]).norm(dim=1)
        return lengths

    def typical_step(self, values: Tensor) -> float:
        """The median of the step lengths, leaving out pauses."""
        lengths = self.step_lengths(values)
        return float(lengths[lengths >= lengths.mean() / 10].median())

    def lively(self, values: Tensor, gap: int, chance: torch.Generator | None = None) -> Tensor:
        """A pool of frames to draw from. It has few of those at which values [N, D] stand still.

        Play gets stuck, for long stretches. What learns from all of it learns to get stuck too.
        """
        ways = [
            (values[self.shift(t, gap)].float() - values[self.shift(t, -gap)]).norm(dim=1)
            for t in self.frames.split(_CHUNK)
        ]
        way = torch.cat(ways) + 1e-6
        weights = (way / way.mean()).clamp(max=1) ** 3
        return weights.multinomial(8 * len(self), replacement=True, generator=chance)

    def running_sum(self, values: Tensor) -> Tensor:
        """[N, D], the sum of the values [N, D] of earlier frames in each frame's run."""
        before = values.double().cumsum(0) - values
        return (before - before[self.first]).float()

    def shift(self, frames: Tensor, by: Tensor | int) -> Tensor:
        """Later or earlier frames, stopping at the ends of each run."""
        return (frames + by).clamp(self.first[frames], self.last[frames])

    def anywhere(self, frames: Tensor) -> Tensor:
        """A random frame from each frame's run."""
        first, count = self.first[frames], self.last[frames] - self.first[frames] + 1
        return first + torch.randint_like(frames, 2**30) % count

    def cut(self, after: Tensor) -> 'Timeline':
        """Shorter runs, which also end at the given frames."""
        ends = torch.cat([self.last, after]).unique() + 1
        return Timeline.of(ends.diff(prepend=ends.new_zeros(1)))
