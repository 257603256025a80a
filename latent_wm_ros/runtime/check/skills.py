"""The predictor and the controller, each against floors that take no learning."""

import torch
from torch import Tensor

from .findings import Criterion, Curves, Finding, Limits
from .replay import Replay

_PLOTTED = 6
_GRADED = 3  # Frames: about the way from one subgoal to the next.

PREDICTION = Criterion(
    'prediction',
    'Does the model know what an action does?',
    "of a naive guess's error",
    Limits(warn=0.6, fail=0.8),
    'Run `latent-wm inspect` on the play, and see that its actions are the commands that moved '
    'the arm, with little lag. If they are, record more play and train again.',
)
CONTROL = Criterion(
    'control',
    'Does the controller find the action that leads to a nearby goal?',
    'of the error of holding still',
    Limits(warn=0.7, fail=0.85),
    'Record more play in which the arm goes straight to things, and train again.',
)


def judge_prediction(replay: Replay) -> Finding:
    """Roll the recorded actions out, and others' actions too, and see where each ends."""
    z, steps = replay.latents, replay.timeline.continued
    draw = torch.randint(len(steps), (len(z),), generator=torch.Generator().manual_seed(0))
    errors = {
        'model': _rollout_errors(replay, replay.actions),
        'nothing changes': [_distance(z[t], z[t + k]) for k, t in _spans(replay)],
        'shuffled actions': _rollout_errors(replay, replay.actions[steps[draw]]),
    }
    model, still, shuffled = (sum(curve[:_GRADED]) for curve in errors.values())
    of_still, of_shuffled = _ratio(model, still), _ratio(model, shuffled)
    return Finding(
        PREDICTION,
        max(of_still, of_shuffled),
        f'Its error is {of_still:.0%} of guessing that nothing changes, and {of_shuffled:.0%} of '
        f'its own error with shuffled actions.',
        Curves('Frames ahead', 'Error, in steps of the arm', errors),
        {'of_nothing_changes': of_still, 'of_shuffled_actions': of_shuffled},
    )


def judge_control(replay: Replay) -> Finding:
    """Give it a later frame as the goal, and compare its action with the recorded one."""
    z, actions, controller = replay.latents, replay.actions, replay.passage.controller
    floor = _blind_actions(replay)
    spans = _spans(replay)
    errors = {
        'controller': [_miss(controller(z[t], z[t + k]), actions[t]) for k, t in spans],
        'holding still': [_miss(floor[t], actions[t]) for _, t in spans],
    }
    ratio = _ratio(*(sum(curve[:_GRADED]) for curve in errors.values()))
    return Finding(
        CONTROL,
        ratio,
        f'Its actions miss the recorded ones by {ratio:.0%} of what holding still does.',
        Curves('Frames to the goal', 'Error in the action', errors),
    )


def _spans(replay: Replay) -> list[tuple[int, Tensor]]:
    """Each number of frames ahead, with the frames from which the play goes so far."""
    return [(k, t) for k in range(1, _PLOTTED + 1) if len(t := replay.followed_by(k))]


def _rollout_errors(replay: Replay, actions: Tensor) -> list[float]:
    z, errors = replay.latents.clone(), []
    for k, t in _spans(replay):
        z[t] = replay.passage.predictor(z[t], actions[t + k - 1])
        errors.append(_distance(z[t], replay.latents[t + k]))
    return errors


def _blind_actions(replay: Replay) -> Tensor:
    """Holds, but for channels in which the play's usual action does better."""
    usual = replay.actions.median(dim=0).values
    of_holds, of_usual = ((x - replay.actions).abs().mean(0) for x in (replay.holds, usual))
    return torch.where(of_holds <= of_usual, replay.holds, usual)


def _distance(a: Tensor, b: Tensor) -> float:
    return float((a - b).norm(dim=1).mean())


def _miss(a: Tensor, b: Tensor) -> float:
    return float((a - b).abs().mean())


def _ratio(error: float, floor: float) -> float:
    return error / floor if floor else 1.0
