"""How much of the held-out play the codes cover, and whether plans join its scenes."""

from collections import Counter
from dataclasses import dataclass
from enum import Enum

import numpy as np
import torch
from torch import Tensor

from latent_wm_ros.core import Goal, Latent, UnfamiliarGoalError, UnreachableGoalError
from latent_wm_ros.encoders.scene import SAME_SCENE, SCENE_DIMS
from latent_wm_ros.methods.vqwm.codebook import assign
from latent_wm_ros.methods.vqwm.graph import Ints
from latent_wm_ros.nn.neighbours import nearest

from .findings import Bars, Criterion, Finding, Limits
from .replay import Replay

_CALLS = 3  # Within which a frame must reach a code, to count as covered.
_RIVALS = 8
_GOALS, _STARTS_EACH = 60, 3
_SETTLED = 2  # Frames either way in which a goal's scene does not change.

COVERAGE = Criterion(
    'coverage',
    'Has the model seen the situations that come up in play?',
    'of frames have a code',
    Limits(warn=0.85, fail=0.7),
    'If the camera has moved since training, put it back. Otherwise record more play, most of '
    'all in the situations that the model does not know, and train again.',
)
CONNECTIVITY = Criterion(
    'connectivity',
    'Can the planner get from one held-out scene to another?',
    'of trips get a plan',
    Limits(warn=0.9, fail=0.7),
    'Record more play that leads into and out of each scene, and train again.',
)


class Outcome(str, Enum):
    """What the planner made of a start and a goal."""

    PLANNED = 'planned'
    REFUSED = 'goal unfamiliar'
    NO_ROUTE = 'no route'


@dataclass(frozen=True)
class Trip:
    """Two frames, and the outcome."""

    start: int
    goal: int
    outcome: Outcome


@dataclass(frozen=True, eq=False)
class Cover:
    """For each frame [N], whether it reaches a code, and whether any code shows its scene."""

    coded: Tensor
    familiar: Tensor

    @classmethod
    def of(cls, replay: Replay) -> 'Cover':
        """Assign the frames as the planner would."""
        codes = replay.latents.new_tensor(replay.atlas.codes)
        _, times = assign(replay.latents, codes, replay.passage, _CALLS, _RIVALS)
        scenes = codes[:, :SCENE_DIMS]
        gaps = (scenes[nearest(replay.scenes, scenes, 1)[:, 0]] - replay.scenes).norm(dim=1)
        return cls(times.isfinite(), times.isfinite() | (gaps <= SAME_SCENE))


def judge_coverage(cover: Cover) -> Finding:
    """The share of frames from which the controller, as predicted, soon gets to a code."""
    coded, familiar = (float(x.float().mean()) for x in (cover.coded, cover.familiar))
    parts = {'covered': coded, 'new pose': familiar - coded, 'new scene': 1 - familiar}
    return Finding(
        COVERAGE,
        coded,
        f'{coded:.0%} of frames are within {_CALLS} steps of a code. {1 - familiar:.0%} show a '
        f'scene that no code does.',
        Bars('Held-out frames', '%', {name: 100 * share for name, share in parts.items()}),
        {'new_scenes': 1 - familiar},
    )


def try_trips(replay: Replay) -> list[Trip]:
    """Plan between frames in which the scene is at rest, and differs. A goal is a picture.

    Starts come from other episodes where they can, since an episode's own scenes lie close.
    """
    rng, scenes = np.random.default_rng(0), replay.scenes.cpu().numpy()
    settled, takes, trips = _settled(replay), replay.takes.cpu().numpy(), []
    for goal in rng.permutation(settled)[:_GOALS].tolist():
        elsewhere = settled[np.linalg.norm(scenes[settled] - scenes[goal], axis=1) > SAME_SCENE]
        far = elsewhere[takes[elsewhere] != takes[goal]]
        latent = _as_goal(replay, goal)
        starts = rng.permutation(far if len(far) else elsewhere)[:_STARTS_EACH].tolist()
        trips += [Trip(start, goal, _outcome(replay, start, latent)) for start in starts]
    return trips


def judge_connectivity(trips: list[Trip]) -> Finding:
    """The share of trips that got a plan."""
    if not trips:
        return Finding(
            CONNECTIVITY,
            0.0,
            'The model sees no two settled scenes in the held-out play. Either that moves '
            'nothing, or the camera does not show what moves.',
        )
    counts = Counter(trip.outcome for trip in trips)
    planned, refused, lost = (counts[outcome] / len(trips) for outcome in Outcome)
    return Finding(
        CONNECTIVITY,
        planned,
        f'It plans {planned:.0%} of {len(trips)} trips. It finds the goal unfamiliar in '
        f'{refused:.0%}, and no route in {lost:.0%}.',
        Bars('Trips', '%', {each.value: 100 * counts[each] / len(trips) for each in Outcome}),
        {'trips': len(trips), 'unfamiliar_goals': refused, 'no_route': lost},
    )


def _settled(replay: Replay) -> Ints:
    frames = replay.timeline.frames
    offsets = torch.arange(-_SETTLED, _SETTLED + 1, device=frames.device)
    around = replay.timeline.shift(frames[:, None], offsets)
    changes = (replay.scenes[around] - replay.scenes[:, None]).norm(dim=2).amax(dim=1)
    return frames[changes <= SAME_SCENE].cpu().numpy()


def _as_goal(replay: Replay, frame: int) -> Latent | None:
    try:
        return replay.model.encoder.encode_goal(Goal(replay.observe(frame).images))
    except UnfamiliarGoalError:
        return None


def _outcome(replay: Replay, start: int, goal: Latent | None) -> Outcome:
    if goal is None:
        return Outcome.REFUSED
    try:
        replay.model.planner.plan(replay.latent(start), goal)
    except UnfamiliarGoalError:
        return Outcome.REFUSED
    except UnreachableGoalError:
        return Outcome.NO_ROUTE
    return Outcome.PLANNED
