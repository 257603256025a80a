"""What the controller imitates: the play, with its own later frames as goals."""

import torch
import torch.nn.functional as F
from torch import Tensor

from .chronicle import Chronicle
from .config import HORIZON, SETTLING
from .footprints import Footprints, blurred, paired

_NEXT = 0.6  # Of the goals that leave the arm open, those that are one move away.


class Lessons:
    """Some goals are whole pictures, and mostly near.

    The others leave the arm open, as subgoals do. They are the scenes in which things come to
    rest. Each kind gets half, if the latents have both.
    """

    def __init__(self, play: Footprints, chronicle: Chronicle, blur: float) -> None:
        self._play, self._blur, self._moves = play, blur, chronicle.next_moves()
        self._whole = (play.pictured > play.scene) / (2 if play.scene else 1)
        self._scenes = F.pad(chronicle.outcomes, (0, play.pictured - play.scene), value=torch.nan)
        # Noise hides the quirks of one episode's scene, and of channels that play holds still.
        self._incidental = play.latents.std(0) < blur
        self._incidental[: play.scene] = True

    def draw(self, count: int) -> tuple[Tensor, Tensor]:
        """Inputs, and for each the action and the horizons that it took to the goal."""
        play, frames = self._play, self._play.anywhere(count)
        kind, choice, share = torch.rand(3, count, device=frames.device)
        whole = kind < self._whole
        beats = torch.where(whole, share**1.5 * HORIZON, SETTLING + share * HORIZON)
        later = play.timeline.shift(frames, (beats * play.beat).long() + 1)
        due = play.timeline.shift(self._moves[frames], SETTLING * play.beat)
        later = due.where(~whole & (choice < _NEXT) & (due - frames < 2 * play.horizon), later)
        goals = torch.where(whole[:, None], play.pictures[later], self._scenes[later])
        z = blurred(play.latents[frames], self._blur * self._incidental)
        answers = torch.column_stack([play.actions[frames], (later - frames) / play.horizon])
        return paired(z, blurred(goals, self._blur)), answers
