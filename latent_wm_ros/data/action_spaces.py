"""From recorded actions to a model's, which run from -1 to 1."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from latent_wm_ros.arm import CARTESIAN_STEPS, STATE
from latent_wm_ros.core import ActionSpace, Embodiment, Episode

_SMALLEST_SCALE = {'m': 0.002, 'rad': 0.05}  # Floors, for channels that hardly move.
_OUTLIERS = 0.002


def fit_space(takes: Iterable[Episode], body: Embodiment) -> ActionSpace:
    """The actions of a model, for takes whose own are those of an embodiment.

    Targets, one for each state channel, become steps from the measured state. The opening stays a
    target, since a grip asks for more than it gets. So does a turn that the play never makes,
    which steps would let drift.
    """
    space = body.action_space()
    if space.kind not in ('targets', 'opaque'):
        return space
    pairs = [(take.state[:-1], take.actions) for take in takes]
    states, actions = (np.concatenate(rows) for rows in zip(*pairs, strict=True))
    if space.kind == 'opaque':
        scale = np.maximum(np.abs(actions).max(0), 1e-3)
        return replace(space, kind='scaled', scale=tuple(scale.tolist()))
    floors = np.array([_SMALLEST_SCALE.get(channel.unit, 1e-3) for channel in body.state])
    low, high = np.quantile(actions, [_OUTLIERS, 1 - _OUTLIERS], axis=0)
    steps = np.quantile(np.abs(actions - states), 1 - _OUTLIERS, axis=0)
    absolute = high - low < 2 * floors
    if body.state == STATE:
        absolute[:3], absolute[-1] = False, True
    return ActionSpace(
        kind=CARTESIAN_STEPS if body.state == STATE else 'joint_steps',
        channels=body.state,
        scale=tuple(np.maximum(np.where(absolute, (high - low) / 2, steps), floors).tolist()),
        offset=tuple((absolute * (low + high) / 2).tolist()),
        absolute=tuple(absolute.tolist()),
    )


def in_space(take: Episode, source: Embodiment, body: Embodiment) -> Episode:
    """A take of a dataset with the embodiment `source`, with the actions of a model's."""
    kind, space = source.action_space().kind, body.action_space()
    if kind not in ('targets', 'opaque'):
        return take
    assert take.actions is not None
    asked = take.actions
    if kind == 'targets':
        where = [body.state.index(channel) for channel in space.channels]
        asked = np.where(space.absolute, asked[:, where], (asked - take.state[:-1])[:, where])
    # Rounded, so that a gripper which is only ever open or shut gets exactly -1 and 1.
    actions = ((asked - space.offset) / space.scale).round(4).clip(-1, 1)
    return replace(take, actions=actions.astype(np.float32))
