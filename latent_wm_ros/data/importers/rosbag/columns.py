"""Which joints a command means when it is a bare list of numbers.

The order is in the controller's parameters, which a bag lacks, and need not be that of the joint
states. So each number goes to the joint that follows it most closely.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...streams import SECOND
from ..source import some
from .commands import KINDS
from .messages import deserialized
from .records import Topic
from .storage import Bag
from .topics import Chosen

Sender = tuple[Topic, str]
"""A topic, and the group that its messages name."""

_BARE = ('Float64MultiArray', 'JointGroupCommand', 'JointSingleCommand', 'JointTrajectoryCommand')
_BETWEEN_SAMPLES = SECOND // 20
_SAG = 0.05  # How far a joint may stand from its target, in radians or metres.
_TIE = 1e-9


def find_columns(
    bag: Bag, chosen: Chosen, kept: Sequence[str], every: Sequence[str]
) -> dict[Sender, list[str]]:
    """The joints of each sender of bare lists: some that are `kept`, or else some of `every`."""
    given = {}
    for topic, each in zip(chosen.commands, bag.job.options.commands, strict=False):
        if joints := each.partition('=')[2]:
            given[topic] = joints.split(',')
    found = {}
    for (topic, group), (sent, measured) in _samples(bag, chosen, every).items():
        single = topic.kind == 'JointSingleCommand'
        able = [group] if single else kept if sent.shape[1] <= len(kept) else every
        able = [name for name in able if name in every]
        states = measured[:, [every.index(name) for name in able]]
        names = given.get(topic) or _matched(sent, states, able, not single)
        what = f'{topic.name} {group}'.strip()
        if len(names) != sent.shape[1] or not {*names} <= {*every}:
            bag.job.warn(
                f'{what} is left out, since its {sent.shape[1]} numbers fit none of the joints '
                f'{some(every)}. If they are positions, give --commands TOPIC=JOINT,JOINT,...'
            )
            continue
        if topic not in given and not single:
            bag.job.warn(
                f'{what} does not name its joints. They are taken to be {some(names, 40)}; '
                f'--commands TOPIC=JOINT,JOINT,... changes that.'
            )
        found[topic, group] = names
    return found


def _samples(
    bag: Bag, chosen: Chosen, joints: Sequence[str]
) -> dict[Sender, tuple[NDArray[np.float64], NDArray[np.float64]]]:
    """Each sender's newest numbers [N, n], and the joints' positions [N, J] at the same times."""
    if not (bare := [topic for topic in chosen.commands if topic.kind in _BARE]):
        return {}
    positions = dict.fromkeys(joints, np.nan)
    newest: dict[Sender, list[float]] = {}
    samples: dict[Sender, list[list[float]]] = {}
    sampled = -_BETWEEN_SAMPLES
    for time, topic, content, _ in deserialized(bag.records([*bare, *chosen.joints])):
        if content and topic in bare:
            if (order := KINDS[topic.kind](content)) and order.points and not order.names:
                newest[topic, order.group] = order.points[-1][1]
        elif content:
            positions.update(zip(content.name, content.position.tolist(), strict=False))
            if abs(time - sampled) >= _BETWEEN_SAMPLES:
                sampled = time
                for sender, values in newest.items():
                    row = [*values, *(positions[name] for name in joints)]
                    samples.setdefault(sender, []).append(row)
    tables = {}
    for sender, values in newest.items():
        last = [*values, *(positions[name] for name in joints)]
        rows = np.array([row for row in [*samples.get(sender, ()), last] if len(row) == len(last)])
        tables[sender] = rows[:, : len(values)], rows[:, len(values) :]
    return tables


def _matched(
    sent: NDArray[np.float64], states: NDArray[np.float64], names: list[str], lenient: bool
) -> list[str]:
    """The joints that follow the columns. If none do, one number for each joint is in order."""
    from scipy.optimize import linear_sum_assignment  # Slow to import, and seldom needed.

    width = sent.shape[1]
    in_order = names if lenient and width == len(names) else []
    finite = np.isfinite(sent).all(axis=1) & np.isfinite(states).all(axis=1)
    if width > len(names) or not finite.any():
        return in_order
    sent, states = sent[finite], states[finite]
    errors = np.array([abs(states - column[:, None]).mean(axis=0) for column in sent.T])
    ties = _TIE * np.subtract.outer(np.arange(width), np.arange(len(names))) ** 2
    columns, joints = linear_sum_assignment(errors + ties)
    best = errors[columns, joints]
    if (best <= np.ptp(states, axis=0)[joints] / 2 + _SAG).mean() < 0.5:
        return in_order
    clearly = not in_order or best.sum() < 0.8 * errors.trace()
    return [names[joint] for joint in joints] if clearly else in_order
