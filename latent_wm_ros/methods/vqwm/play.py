"""Play in latent space, and the pairs of states and goals that are drawn from it."""

import torch
from torch import Tensor

from latent_wm_ros.encoders.scene import SAME_SCENE, SCENE_DIMS
from latent_wm_ros.nn.neighbours import nearest_elsewhere
from latent_wm_ros.nn.timeline import Timeline

from .config import Config

_HOLD_SHARE = 0.04


class Play:
    """Every frame of a dataset.

    Attributes:
        latents: [N, D].
        actions: [N, A], what was done at each frame. An episode's last frame holds.
        holds: [N, A], what would have kept the arm still at each frame.
        timeline: The episodes.
        median_step: The distance between one frame and the next.
        tolerance: ε.
        horizon: R.
    """

    def __init__(
        self, latents: Tensor, actions: Tensor, holds: Tensor, timeline: Timeline, config: Config
    ) -> None:
        self.latents, self.actions, self.holds, self.timeline = latents, actions, holds, timeline
        self.median_step = timeline.typical_step(latents)
        self.tolerance = config.tolerance * self.median_step
        self.horizon = config.horizon
        self._twins = nearest_elsewhere(latents, timeline.run, k=4, anchors=32_000)
        self._reach = self._steps_before_a_loop()
        if not (actions[:, -1].abs() == 1).all():
            self._reach = self._reach.minimum(self._steps_before_an_empty_grasp())

    def pairs(self, count: int) -> tuple[Tensor, Tensor]:
        """Random frames, and for each a frame 0 to R steps on. Near ones are likelier.

        Many long ways lead to a goal and one short way, so a uniform choice teaches the long ones.
        """
        frames = torch.randint(len(self.timeline), (count,), device=self.latents.device)
        chance, share = torch.rand(2, count, device=frames.device)
        steps = (share.square() * self._reach[frames]).ceil().long()
        return frames, frames + steps * (chance > _HOLD_SHARE)

    def as_goals(self, frames: Tensor) -> Tensor:
        """Their latents, half of them swapped for a near twin from another episode.

        A plan's subgoals never come from the episode in progress, so the controller must not lean
        on details that only its own episode shares.
        """
        twins = self._twins[frames, torch.randint_like(frames, self._twins.shape[1])]
        near = (self.latents[twins] - self.latents[frames]).norm(dim=1) < self.median_step / 2
        return self.latents[torch.where(near & torch.randint_like(near, 2), twins, frames)]

    def _steps_before_a_loop(self) -> Tensor:
        """The steps [N] until the play comes back to where each frame was, at most R.

        Play undoes its own moves and retries its own misses. Past such a loop, the first action
        was no step towards the goal, and imitating it would teach the controller the detour.
        A pause is the shortest loop of all.
        """
        frames = self.timeline.frames
        reach = self.timeline.shift(frames, self.horizon) - frames
        paused = self.timeline.step_lengths(self.latents) < self.tolerance / 3
        reach[self.timeline.continued[paused]] = 0
        left = torch.zeros_like(frames, dtype=torch.bool)
        for r in range(1, self.horizon + 1):
            gaps = (self.latents[self.timeline.shift(frames, r)] - self.latents).norm(dim=1)
            back = left & (gaps < self.tolerance)
            reach[back] = reach[back].clamp(max=r - 2)
            left |= gaps > self.tolerance
        return reach

    def _steps_before_an_empty_grasp(self) -> Tensor:
        """The steps [N] until the fingers, the last channel, have shut and reopened to no effect.

        Fingers that move smoothly seldom come back to the very same state, so it is no loop.
        """
        frames, z = self.timeline.frames, self.latents
        reach, least = torch.full_like(frames, self.horizon), z[:, -1].clone()
        for r in range(1, self.horizon + 1):
            later = z[self.timeline.shift(frames, r)]
            unchanged = (later - z)[:, :SCENE_DIMS].norm(dim=1) < SAME_SCENE
            shut = z[:, -1] - least > self.tolerance / 2
            back = unchanged & shut & (later[:, -1] > (z[:, -1] + least) / 2)
            reach[back] = reach[back].clamp(max=max(r - 2, 0))
            least = least.minimum(later[:, -1])
        return reach
