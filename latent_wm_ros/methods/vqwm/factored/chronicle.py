"""The play as things at rest, and the moves between their rests."""

from typing import NamedTuple

import torch
from torch import Tensor

from .footprints import Footprints
from .things import Things

STAY = -1
"""In a move, the place of a thing that it leaves alone."""

_AT_ONCE = 2.5  # Beats, within which changes make one move.


class Events(NamedTuple):
    """Where things were [M, T], the move [M, T] that the play then made, and its frames [M]."""

    places: Tensor
    moves: Tensor
    durations: Tensor


class Chronicle:
    """A thing that is on its way counts as being where it last rested.

    Attributes:
        places: [N, T].
        resting: [N, T].
        outcomes: [N, scene], with each thing where it will next rest.
    """

    def __init__(self, play: Footprints, things: Things) -> None:
        self._play, self._things, timeline = play, things, play.timeline
        places, resting = things.read(play.latents)
        frames, half = timeline.frames, play.beat // 2
        for shift in (-half, half):
            resting = resting & resting[timeline.shift(frames, shift)]
        first, last = timeline.first[:, None], timeline.last[:, None]
        before = torch.where(resting, frames[:, None], first).cummax(0).values
        after = torch.where(resting, frames[:, None], last).flip(0).cummin(0).values.flip(0)
        self.places, self.resting = places.gather(0, before), resting
        self._scenes, self.outcomes = self._gathered(before), self._gathered(after)
        self._moving = self._moved(frames, 1).any(1)

    def events(self) -> Events:
        """Every move. Its duration counts from the one before it.

        A thing may drift from one place into its neighbour. So each rest is read at one random
        frame, which serves both the move into it and the move out of it.
        """
        timeline, span = self._play.timeline, round(_AT_ONCE * self._play.beat)
        starts = self._moving.nonzero()[:, 0]
        starts = starts[starts.diff(prepend=starts.new_tensor([-span - 1])) > span]
        moved = self._moved(starts, span + 1)
        starts, moved = starts[moved.any(1)], moved[moved.any(1)]
        first, last = timeline.first[starts], timeline.last[starts]
        opens, closes = first != first.roll(1), last != last.roll(-1)
        opens[:1], closes[-1:] = True, True
        ends, limits = timeline.shift(starts, span + 1), last.where(closes, starts.roll(-1))
        after = ends + (torch.rand_like(ends.float()) * (limits - ends + 1)).long()
        before = starts.where(opens, after.roll(1))
        moves = self.places[after].where(moved, STAY)
        return Events(self.places[before], moves, starts + 1 - first.where(opens, starts.roll(1)))

    def next_moves(self) -> Tensor:
        """[N], the frame at which a thing next comes to rest elsewhere, or the take ends."""
        timeline = self._play.timeline
        ends = torch.where(self._moving, timeline.frames + 1, timeline.last)
        return ends.flip(0).cummin(0)[0].flip(0)

    def _moved(self, frames: Tensor, gap: int) -> Tensor:
        later = self._play.timeline.shift(frames, gap)
        apart = self._things.apart(self._scenes[frames], self._scenes[later])
        return apart & (self.places[frames] != self.places[later])

    def _gathered(self, frames: Tensor) -> Tensor:
        """Scenes with each thing as it is at a frame [N, T] of its own."""
        scenes, members = self._play.scenes, self._things.members
        return torch.where(members.any(0), scenes.gather(0, frames[:, members.argmax(0)]), scenes)
