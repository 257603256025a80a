"""All that planning needs to know of the play: its codes, and the steps between them."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from latent_wm_ros.core import DatasetError, Floats
from latent_wm_ros.encoders.scene import SAME_SCENE, SCENE_DIMS
from latent_wm_ros.nn.model_files import Record

from .codebook import NO_CODE, assign, build_codebook
from .config import Config
from .dynamics import train_dynamics, transitions
from .graph import Ints
from .passage import FirstPassage
from .play import Play

_GRIPPING = 1e-6  # Of its ease: a goal ends in a grip only if its scene never comes without one.


@dataclass(frozen=True, eq=False)
class Atlas(Record):
    """The codebook and the table of P_Q.

    Attributes:
        codes: [Q, D].
        frames: [Q], the frame of the play that each code is.
        ease: [Q], high where the play has often been, long before or after a change of scene,
            with nothing in its grip.
        edges: [E, 2], the steps that P_Q predicts, and the ways back within a scene.
        durations: [E], their first-passage times.
        doubted: [E], those to take only for want of others.
        tolerance: ε.
        horizon: R.
        coverage: The share of the play that has a code.
    """

    codes: Floats
    frames: Ints
    ease: Floats
    edges: Ints
    durations: Ints
    doubted: NDArray[np.bool_]
    tolerance: float
    horizon: int
    coverage: float

    kind = 'vqwm.atlas'


def chart(
    play: Play,
    passage: FirstPassage,
    squeezing: Tensor,
    config: Config,
    attraction: FirstPassage | None = None,
) -> Atlas:
    """Cover the play with codes, and learn the dynamics between them.

    `squeezing` [N] marks the frames in which the hand grips something. `attraction` takes the
    place of `passage` in making regions. With a horizon of 0, they are balls.
    """
    attraction = attraction or passage
    frames = build_codebook(play, attraction, config.region, config.neighbours)
    _require(len(frames) > 1)
    codes = play.latents[frames]
    assigned, _ = assign(play.latents, codes, attraction, within=config.region, among=4)
    seen, starts = transitions(play, assigned, config.region + 1)
    _require(len(seen) > 1)
    predicted = train_dynamics(codes, seen, config).successors()
    # The play may have crossed a rare scene one way only. Where nothing changes, the way back is
    # offered too, and kept if the predictor finds it.
    scene_change = codes[predicted, :SCENE_DIMS].diff(dim=1)[:, 0].norm(dim=1)
    edges = torch.cat([predicted, predicted[scene_change <= SAME_SCENE].flip(1)]).unique(dim=0)
    times = passage(codes[edges[:, 0]], codes[edges[:, 1]])
    # A missed grasp lies within ε of a good one, and would inherit its steps. So a step is trusted
    # only if the play made it from the very code, and the predictor agrees. The others are kept as
    # a last resort, since one lost step can cut the graph.
    exact = (play.latents[starts] - codes[seen[:, 0]]).norm(dim=1) < passage.tolerance / 2
    doubted = times.isinf() | ~_among(edges, seen[exact])
    kept = times.isfinite() | _among(edges, seen)
    durations = times.nan_to_num(posinf=2 * config.region).clamp(min=1).long()
    coded = assigned != NO_CODE
    ease = torch.zeros_like(codes[:, 0]).index_add(0, assigned[coded], _calm(play)[coded] ** 2)
    ease = (ease + 1) * torch.where(squeezing[frames], _GRIPPING, 1)
    return Atlas(
        codes=codes.cpu().numpy(),
        frames=frames.cpu().numpy(),
        ease=ease.cpu().numpy(),
        edges=edges[kept].cpu().numpy(),
        durations=durations[kept].cpu().numpy(),
        doubted=doubted[kept].cpu().numpy(),
        tolerance=passage.tolerance,
        horizon=passage.horizon,
        coverage=float(coded.float().mean()),
    )


def _among(edges: Tensor, others: Tensor) -> Tensor:
    return torch.isin(*(pairs[:, 0] << 32 | pairs[:, 1] for pairs in (edges, others)))


def _require(enough: bool) -> None:
    if not enough:
        raise DatasetError('The play too seldom repeats itself to be charted. Collect more of it.')


def _calm(play: Play) -> Tensor:
    """For each frame, the frames to the nearest change of scene, before or after it.

    An episode's first scene counts for nothing: the play does not show how to get there.
    """
    scenes, timeline = play.latents[:, :SCENE_DIMS], play.timeline

    def differs(others: Tensor) -> Tensor:
        gaps: Tensor = (scenes[others] - scenes).norm(dim=1)
        return gaps > SAME_SCENE

    calm = torch.full_like(scenes[:, 0], play.horizon)
    for gap in sorted(range(1 - play.horizon, play.horizon), key=abs, reverse=True):
        calm[differs(timeline.shift(timeline.frames, gap))] = abs(gap)
    return calm * differs(timeline.first)
