"""The planner and the controller at work together, with the predictor in place of the world.

A plan may exist and still be one that the controller cannot follow.
"""

from latent_wm_ros.core import Goal, Latent, Status
from latent_wm_ros.encoders.scene import SAME_SCENE, SCENE_DIMS
from latent_wm_ros.methods.vqwm.router import scene_gap
from latent_wm_ros.runtime.model import Model

from .findings import Bars, Criterion, Finding, Limits
from .reach import Outcome, Trip
from .replay import Replay

_TRIPS = 40
_STRETCH, _BUDGET = 30, 80  # Frames of a plan to get through, and the frames allowed for it.

REHEARSAL = Criterion(
    'rehearsal',
    "Does the controller follow the plans, at least in the model's own mind?",
    'of plans are followed',
    Limits(warn=0.85, fail=0.6),
    'Record more play, so that each move is shown many times, and train again.',
)


def rehearse(replay: Replay, trips: list[Trip]) -> list[Latent | None]:
    """For some of the planned trips, where each got stuck, or None."""
    planned = [trip for trip in trips if trip.outcome is Outcome.PLANNED]
    model, ends = replay.model, []
    for trip in planned[:: 1 + len(planned) // _TRIPS]:
        model.planner.set_goal(model.encoder.encode_goal(Goal(replay.observe(trip.goal).images)))
        ends.append(_stuck_at(model, replay.latent(trip.start)))
    return ends


def judge_rehearsal(ends: list[Latent | None]) -> Finding:
    """The share of trips that did not get stuck."""
    if not ends:
        return Finding(REHEARSAL, None, 'There is no plan to rehearse.')
    share = sum(end is None for end in ends) / len(ends)
    return Finding(
        REHEARSAL,
        share,
        f'It gets through {share:.0%} of {len(ends)} plans, or their first {_STRETCH} frames.',
        Bars('Plans', '%', {'followed': 100 * share, 'stuck': 100 * (1 - share)}),
        {'plans': len(ends)},
    )


def _stuck_at(model: Model, latent: Latent) -> Latent | None:
    assert model.predictor is not None
    enough = None
    for _ in range(_BUDGET):
        guidance = model.planner.step(latent)
        if guidance.subgoals is None:
            return None if guidance.status is Status.REACHED else latent
        if enough is None:
            enough = guidance.frames_left - _STRETCH
        if guidance.frames_left <= enough:
            return None
        latent = model.predictor.predict(latent, model.controller.act(latent, guidance.subgoals))[
            0
        ]
        # A camera sees the scene afresh in each frame, where predictions would drift.
        if scene_gap(latent, guidance.subgoals[0]) <= SAME_SCENE:
            latent[:, :SCENE_DIMS] = guidance.subgoals[0, :, :SCENE_DIMS]
    return latent
