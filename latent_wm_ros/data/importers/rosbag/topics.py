"""Choosing a bag's cameras, joints and commands among its topics."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass

from latent_wm_ros.core import DatasetError
from latent_wm_ros.core.camera_messages import ENCODINGS
from latent_wm_ros.core.camera_names import camera_words, short_names

from ..source import EmptySourceError, some
from .commands import KINDS
from .messages import deserialized, typestore
from .records import Topic
from .storage import Bag

_NOT_A_CAMERA = re.compile(r'depth|(^|/)(goal|rviz/\w+)$', re.IGNORECASE)
_COMMANDING = re.compile(r'command|cmd|target|goal|desired|setpoint')
_NOT_POSITIONS = re.compile(r'velocit|effort|torque|pwm')
_NEARLY_ALL = 0.9


@dataclass(frozen=True)
class Chosen:
    """The topics to read. The first camera's pictures make the rows."""

    cameras: dict[str, Topic]
    joints: list[Topic]
    commands: list[Topic]


def choose(bag: Bag, counts: Counter[Topic]) -> Chosen:
    """By the user's options, or else where there is no doubt."""
    known = [topic for topic in sorted(+counts) if topic.type in typestore().types]
    cameras = _cameras(bag, counts, [t for t in known if t.kind in ('Image', 'CompressedImage')])
    options = bag.job.options
    able = [topic for topic in known if topic.kind in KINDS]
    asked = [] if options.commands == ('none',) else options.commands
    commands = [_named(bag, 'command', each.partition('=')[0], able) for each in asked]
    joints = _joints(bag, [t for t in known if t.kind == 'JointState' and t not in commands])
    if not options.commands:
        commands = _commands([topic for topic in able if topic not in joints], joints)
    return Chosen(cameras, joints, commands if joints else [])


def _cameras(bag: Bag, counts: Counter[Topic], images: list[Topic]) -> dict[str, Topic]:
    if not images:
        found = [f'{t.name} ({t.type}, {n} messages)' for t, n in sorted(counts.items())]
        cause = ' '.join(w for w in bag.job.warnings if str(bag.path) in w and not counts.total())
        raise EmptySourceError(
            f'No image topic in {bag.path}, whose {counts.total()} messages are on: '
            f'{some(found, 40) or "no topic"}. {cause or "Record a camera too."}'
        )
    cameras = _by_name(_in_colour(bag, images) or images, counts)
    if bag.job.options.cameras:
        return _asked_cameras(bag, cameras, images)
    if len(cameras) > 1:
        raise DatasetError(
            f'{bag.path} has several cameras: {_listed(cameras.values())}. '
            f'Choose one or more with --cameras.'
        )
    return cameras


def _asked_cameras(bag: Bag, cameras: dict[str, Topic], images: list[Topic]) -> dict[str, Topic]:
    """Each is a name, a topic, or NAME=TOPIC."""
    usual = {camera_words(topic.name): name for name, topic in cameras.items()}
    chosen = {}
    for each in bag.job.options.cameras:
        name, _, which = each.rpartition('=')
        topic = cameras.get(which) or _named(bag, 'image', which, images)
        name = name or usual.get(camera_words(topic.name), '_'.join(camera_words(topic.name)))
        if name in chosen:
            raise DatasetError(f'Two cameras are called {name}. Name them, as in left=TOPIC.')
        chosen[name] = topic
    return chosen


def _in_colour(bag: Bag, images: list[Topic]) -> list[Topic]:
    """Without depth, and without the pictures that our own nodes draw."""
    likely = [topic for topic in images if not _NOT_A_CAMERA.search(topic.name)]
    if len(unseen := {*likely}) < 2:
        return likely
    with closing(bag.records({*unseen})) as records:
        for _, topic, content, _ in deserialized(r for r in records if r.topic in unseen):
            unseen.remove(topic)
            if not _is_colour(content):
                likely.remove(topic)
            if not unseen:
                break
    return likely


def _is_colour(content: object) -> bool:
    encoding = getattr(content, 'encoding', 'rgb8')
    return encoding in ENCODINGS and not re.search('Depth|16|32F', getattr(content, 'format', ''))


def _by_name(images: list[Topic], counts: Counter[Topic]) -> dict[str, Topic]:
    """One topic for each camera: the compressed one, unless it has lost frames."""

    def worth(topic: Topic) -> float:
        return counts[topic] * (_NEARLY_ALL if topic.kind == 'Image' else 1)

    best = {camera_words(topic.name): topic for topic in sorted(images, key=worth)}
    chosen = [best[words] for words in sorted(best)]
    return dict(zip(short_names([topic.name for topic in chosen]), chosen, strict=True))


def _joints(bag: Bag, states: list[Topic]) -> list[Topic]:
    if asked := bag.job.options.joints:
        return [_named(bag, 'JointState', name, states) for name in asked]
    measured = [topic for topic in states if not _COMMANDING.search(topic.name)]
    if len(measured) > 1:
        raise DatasetError(
            f'{bag.path} has several joint topics: {_listed(measured)}. '
            f"Choose with --joints, and give a leader arm's to --commands."
        )
    return measured


def _commands(able: list[Topic], joints: list[Topic]) -> list[Topic]:
    """The guard's reports say what was really sent, so nothing else is read beside them."""
    likely = [topic for topic in able if _may_command(topic)]
    spaces = tuple(topic.name.rpartition('/')[0] + '/' for topic in joints)
    likely = [topic for topic in likely if topic.name.startswith(spaces)] or likely
    for kind in ('CommandReport', 'ArmCommand'):
        if ours := [topic for topic in likely if topic.kind == kind]:
            return ours
    return likely


def _may_command(topic: Topic) -> bool:
    if topic.kind not in ('JointState', 'Float64MultiArray'):
        return True
    return bool(_COMMANDING.search(topic.name)) and not _NOT_POSITIONS.search(topic.name)


def _named(bag: Bag, what: str, name: str, topics: Sequence[Topic]) -> Topic:
    for topic in topics:
        if topic.name.strip('/') == name.strip('/'):
            return topic
    raise DatasetError(
        f'{bag.path} has no {what} topic {name} with messages. It has {_listed(topics) or "none"}.'
    )


def _listed(topics: Iterable[Topic]) -> str:
    return some([topic.name for topic in topics], 40)
