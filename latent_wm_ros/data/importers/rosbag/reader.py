"""A bag's description, from its first messages."""

import math
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from latent_wm_ros.core import ActionSpace, Camera, Channel, DatasetError, Embodiment, PictureError
from latent_wm_ros.core.camera_messages import picture_size

from ...streams import PATIENCE
from ..source import Job, Source
from .clock import STAMPED, Clock
from .messages import Message, deserialized
from .playback import play
from .records import Topic
from .storage import Bag
from .topics import Chosen, choose

_FIRST_PICTURES = 5


def open_bag(path: Path, files: list[Path], job: Job) -> Source:
    """The state is the joints, and the actions are targets for them."""
    bag = Bag(path, files, job)
    counts = bag.counts()
    chosen = choose(bag, counts)
    first = _first_messages(bag, chosen)
    joints = _joints([message for topic in chosen.joints for message in first[topic]])
    if not joints:
        job.warn(f'{path} has no joint positions, so the dataset has no state and no actions.')
    embodiment = Embodiment(
        arm='unknown',
        joints=joints,
        cameras=tuple(
            _camera(path, n, topic, first[topic]) for n, topic in chosen.cameras.items()
        ),
        state=joints,
        actions=ActionSpace.targets(joints) if joints else None,
        rate=1.0,  # A bag declares none. It is measured from the episodes.
    )
    sensors = [*chosen.cameras.values(), *chosen.joints]
    copy = partial(play, bag, chosen, Clock(first, sensors, job), joints)
    topics = {
        'cameras': {name: topic.name for name, topic in chosen.cameras.items()},
        'joints': chosen.joints[0].name if chosen.joints else None,
        'commands': [topic.name for topic in chosen.commands],
    }
    return Source(path, 'rosbag2', counts[sensors[0]], embodiment, copy, {'topics': topics})


def _first_messages(bag: Bag, chosen: Chosen) -> dict[Topic, list[Message]]:
    """A few pictures of each camera, and the first seconds of joint states."""
    stamped = [topic for topic in chosen.commands if topic.kind in STAMPED]
    first: dict[Topic, list[Message]] = {
        topic: [] for topic in (*chosen.cameras.values(), *chosen.joints, *stamped)
    }

    def wants(topic: Topic, time: int) -> bool:
        if not first[topic] or time < first[topic][-1].time:  # Then it is another recording's.
            return not first[topic]
        if topic in chosen.joints:  # An arm and its gripper may take turns on one topic.
            return time - first[topic][0].time < PATIENCE
        return len(first[topic]) < _FIRST_PICTURES

    with closing(bag.records(first)) as records:
        for record in records:
            if wants(record.topic, record.time):
                first[record.topic] += [m for m in deserialized([record]) if m.content]
            elif not any(wants(topic, record.time) for topic in first):
                break
    return first


def _camera(path: Path, name: str, topic: Topic, messages: Sequence[Message]) -> Camera:
    sizes: Counter[tuple[int, int]] = Counter()
    fault = 'Its messages are damaged. Copy the bag again.'
    for message in messages:
        try:
            sizes[picture_size(message.content)] += 1
        except PictureError as error:  # noqa: PERF203
            kind = getattr(message.content, 'format', '')
            fault = f'Its format is {kind!r}: send 8-bit JPEG or PNG.' if kind else str(error)
    if not sizes:
        raise DatasetError(f'{topic.name} in {path} cannot be imported. {fault}')
    [((width, height), _)] = sizes.most_common(1)
    return Camera(name, height, width)


def _joints(messages: Sequence[Message]) -> tuple[Channel, ...]:
    """A JointState does not say whether a position is in radians or in metres."""
    states = (message.content for message in messages)
    pairs = (pair for state in states for pair in zip(state.name, state.position, strict=False))
    names = dict.fromkeys(name for name, position in pairs if math.isfinite(position))
    return tuple(Channel(name, '') for name in names)
