"""Which frames show the same scene, and which do not, from rough scenes [N, K] of all of them."""

import torch
from torch import Tensor

from latent_wm_ros.nn.neighbours import nearest_elsewhere
from latent_wm_ros.nn.timeline import Timeline

_ANCHORS = 16_384
_POSE = 0.2  # The weight of the arm's state in a likeness: a carried thing is not one put down.
_STILL, _FREE_HOPS = 3, 3  # The steps of a still stretch, and the hops that may leave one.
_SOON, _APART = 20, 0.7  # The frames to a parting, and its least length in mean steps.


class Stretches:
    """The runs of frames in which the scene stands still: no step is over `cut` mean steps."""

    def __init__(self, scenes: Tensor, timeline: Timeline, cut: float) -> None:
        steps = timeline.step_lengths(scenes)
        self._takes, self._step = timeline, steps.mean()
        self._runs = runs = timeline.cut(timeline.continued[steps > cut * self._step])
        self._still = runs.last - runs.first >= _STILL
        # A stretch's mean has less of the arm, and of noise, in it than a frame has.
        sums = torch.zeros_like(scenes).index_add(0, runs.run, scenes)[runs.run]
        self._means = sums / (runs.last - runs.first + 1)[:, None]

    def links(self, arm: Tensor, hops: int) -> Tensor:
        """[N, 2]: walk from each frame, along stretches and across to look-alikes in other takes.

        A long walk keeps to the still stretches, or it would creep from scene to scene.
        """
        places = torch.cat([self._means, _POSE * arm], dim=1)
        alike = nearest_elsewhere(places, self._takes.run, k=6, anchors=_ANCHORS)
        frames, still = self._takes.frames[:, None].repeat(1, 2), self._still
        for hop in range(hops):
            onward = alike[self._runs.anywhere(frames), torch.randint_like(frames, alike.shape[1])]
            frames = torch.where(
                still[onward] & still[frames] | (hop < _FREE_HOPS), onward, frames
            )
        return frames

    def partings(self) -> Tensor:
        """[N]: for each frame, one near it in time that shows another scene, or else itself."""
        frames = self._takes.frames
        soon = self._takes.shift(frames, torch.randint_like(frames, -_SOON, _SOON + 1))
        apart = (self._means[soon] - self._means).norm(dim=1) > _APART * self._step
        return torch.where(apart & self._still & self._still[soon], soon, frames)
