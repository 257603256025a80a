"""Whether a scene keeps its code from one episode to another."""

import torch

from latent_wm_ros.encoders.scene import SAME_SCENE

from .findings import Criterion, Finding, Histograms, Limits
from .look_alikes import look_alikes
from .replay import Replay

_FEWEST_PAIRS = 20
_RANDOM_PAIRS = 2000

CONSISTENCY = Criterion(
    'consistency',
    'Does the same scene get the same code in different episodes?',
    'of look-alikes agree',
    Limits(warn=0.9, fail=0.7),
    'Fix the camera in place and keep the light steady, or record more episodes in each light. '
    'Then train again.',
)


def judge_consistency(replay: Replay) -> Finding:
    """The share of look-alikes whose latents the planner takes for one scene."""
    pairs = look_alikes(replay)
    if len(pairs) < _FEWEST_PAIRS:
        return Finding(
            CONSISTENCY,
            None,
            f'Only {len(pairs)} pairs of frames from different episodes look alike, and it takes '
            f'{_FEWEST_PAIRS}. Hold out two episodes that go through the same scenes.',
            details={'pairs': len(pairs)},
        )
    scenes, seeded = replay.scenes, torch.Generator().manual_seed(0)
    random = torch.randint(len(scenes), (_RANDOM_PAIRS, 2), generator=seeded)
    gaps = {
        name: (scenes[frames[:, 0]] - scenes[frames[:, 1]]).norm(dim=1).cpu().numpy()
        for name, frames in (('look-alikes', pairs), ('any two frames', random))
    }
    agreeing, chance = (float((each <= SAME_SCENE).mean()) for each in gaps.values())
    return Finding(
        CONSISTENCY,
        agreeing,
        f'Of {len(pairs):,} pairs of frames that look alike, {agreeing:.0%} are coded as one '
        f'scene. Of any two frames, {chance:.0%} are.',
        Histograms('Distance between the coded scenes', gaps, ('same scene', SAME_SCENE)),
        {'pairs': len(pairs), 'chance': chance},
    )
