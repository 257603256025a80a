"""All that planning needs to know of the play: its codes, and the steps between them."""

from dataclasses import dataclass, fields

import numpy as np
import torch
from torch import Tensor

from latent_wm_ros.core import Floats
from latent_wm_ros.encoders.scene import SAME_SCENE, SCENE_DIMS
from latent_wm_ros.nn.model_files import Part

from .codebook import NO_CODE, assign, build_codebook
from .config import Config
from .dynamics import train_dynamics, transitions
from .graph import Ints
from .passage import FirstPassage
from .play import Play


@dataclass(frozen=True, eq=False)
class Atlas:
    """The codebook and the table of P_Q.

    Attributes:
        codes: [Q, D].
        frames: [Q], the frame of the play that each code is.
        ease: [Q], high where the play has often been, long before or after a change of scene.
        edges: [E, 2], the steps that P_Q predicts and that the controller can take.
        durations: [E], their first-passage times.
        tolerance: ε.
        horizon: R.
        coverage: The share of the play that has a code.
    """

    codes: Floats
    frames: Ints
    ease: Floats
    edges: Ints
    durations: Ints
    tolerance: float
    horizon: int
    coverage: float

    kind = 'vqwm.atlas'

    def to_part(self) -> Part:
        """What a model file holds."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        tensors = {name: x for name, x in values.items() if isinstance(x, np.ndarray)}
        return Part(self.kind, {k: x for k, x in values.items() if k not in tensors}, tensors)

    @classmethod
    def from_part(cls, part: Part, device: torch.device) -> 'Atlas':
        """Rebuild it. It stays on the CPU, where the search runs."""
        return cls(**part.tensors, **part.config)


def chart(play: Play, passage: FirstPassage, config: Config) -> Atlas:
    """Cover the play with codes, and learn the dynamics between them."""
    frames = build_codebook(play, passage, config.region)
    codes = play.latents[frames]
    assigned, _ = assign(play.latents, codes, passage, within=config.region, among=4)
    edges = train_dynamics(codes, transitions(play, assigned, config.region), config).successors()
    durations = passage(codes[edges[:, 0]], codes[edges[:, 1]])
    possible = durations.isfinite()
    coded = assigned != NO_CODE
    ease = torch.zeros_like(codes[:, 0]).index_add(0, assigned[coded], _calm(play)[coded] ** 2)
    return Atlas(
        codes=codes.cpu().numpy(),
        frames=frames.cpu().numpy(),
        ease=ease.cpu().numpy(),
        edges=edges[possible].cpu().numpy(),
        durations=durations[possible].clamp(min=1).long().cpu().numpy(),
        tolerance=passage.tolerance,
        horizon=passage.horizon,
        coverage=float(coded.float().mean()),
    )


def _calm(play: Play) -> Tensor:
    """For each frame, the frames to the nearest change of scene, before or after it."""
    scenes, frames = play.latents[:, :SCENE_DIMS], play.timeline.frames
    calm = torch.full_like(scenes[:, 0], play.horizon)
    for gap in sorted(range(1 - play.horizon, play.horizon), key=abs, reverse=True):
        changed = (scenes[play.timeline.shift(frames, gap)] - scenes).norm(dim=1) > SAME_SCENE
        calm[changed] = abs(gap)
    return calm
