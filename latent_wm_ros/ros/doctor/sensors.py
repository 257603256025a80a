"""The checks of one camera, or of the joints."""

from difflib import get_close_matches
from itertools import pairwise
from statistics import median

from rclpy.qos import ReliabilityPolicy

from latent_wm_ros.arm import Arm
from latent_wm_ros.core import Camera, MismatchError
from latent_wm_ros.encoders.viewpoint import Viewpoint

from .. import topics
from ..conversion import read_joints
from ..images import picture_size, read_image
from ..rigs.cameras import SLOWEST, picture_flaw
from ..rigs.lookout import drift_sentence
from .finding import Finding, Level
from .survey import Stream, Survey, type_name

_SLOW = 0.9  # Of the model's rate.
_LARGE = 500_000  # Bytes. Fast DDS shares about that much memory by default.
_SYNCHRONISE = 'Synchronise the machines with chrony or PTP, and give every node one use_sim_time.'


def check_topic(name: str, stream: Stream, survey: Survey, from_robot: bool) -> Finding:
    """Whether one publisher offers the topic, with its type."""
    check, topic, offers = f'{name} topic', stream.topic, survey.offers(stream.topic.name)
    if not survey.is_offered(topic):
        found = f'Nothing publishes {topic.name}.'
        if offers:
            found = f'{topic.name} is {offers[0].topic_type}, not {type_name(topic)}.'
        return Finding(check, Level.FAIL, found, _how_to_find(topic, survey, from_robot))
    who = ' and '.join(sorted(offer.node_name for offer in offers))
    if len(offers) > 1:
        fix = 'Their messages mix. Stop all but one, or give each a topic of its own.'
        return Finding(check, Level.WARN, f'{topic.name} is published by {who}.', fix)
    return Finding(check, Level.OK, f'{topic.name} is published by {who}.')


def check_rate(name: str, stream: Stream, wanted: float) -> Finding:
    """Whether messages arrive as often as the model acts."""
    check = f'{name} rate'
    fix = f'Have it published at {wanted:g} Hz or more. If it is, see the load and the QoS.'
    if not stream.span:
        found = 'Only one message came.' if stream.arrivals else 'No message came.'
        return Finding(check, Level.FAIL, found, fix)
    rate = (len(stream.arrivals) - 1) / stream.span
    found = f'It arrives at {rate:.3g} Hz, and the set-up runs at {wanted:g} Hz.'
    if rate >= _SLOW * wanted:
        return Finding(check, Level.OK, found)
    return Finding(check, Level.WARN if rate >= SLOWEST * wanted else Level.FAIL, found, fix)


def check_picture(camera: Camera, stream: Stream) -> Finding:
    """Whether the robot node would take the encoding and the shape."""
    check, picture = f'{camera.name} picture', stream.newest
    if flaw := picture_flaw(stream.topic.name, camera, picture):
        return _refusal(check, flaw)
    width, height = picture_size(picture)
    return Finding(
        check, Level.OK, f'{width}x{height} {getattr(picture, "encoding", "compressed")}.'
    )


def check_view(camera: Camera, stream: Stream, viewpoint: Viewpoint) -> Finding:
    """Whether the camera stands where it stood in training."""
    check = f'{camera.name} view'
    if picture_flaw(stream.topic.name, camera, stream.newest):
        return Finding(check, Level.SKIPPED, 'Its picture cannot be compared with training.')
    drift = viewpoint.drift(read_image(stream.newest))
    if drift.moved:
        fix = 'Put it back, going by the overlay that `latent-wm guard enable` saves.'
        return Finding(check, Level.FAIL, drift_sentence(camera.name, drift), fix)
    return Finding(check, Level.OK, f'It is {drift.shift:.1%} of its width off that of training.')


def check_delivery(name: str, stream: Stream, survey: Survey) -> Finding:
    """Whether the pictures are too large for best effort, under which one lost piece loses all."""
    check, size = f'{name} QoS', len(stream.newest.data) if stream.newest else 0
    offered = {offer.qos_profile.reliability for offer in survey.offers(stream.topic.name)}
    if ReliabilityPolicy.BEST_EFFORT not in offered:
        return Finding(check, Level.OK, 'Reliable.')
    if 0 < size < _LARGE:
        return Finding(check, Level.OK, f'Best effort, with pictures of {size / 1e3:.3g} kB.')
    found = f'Best effort tends to lose pictures of {size / 1e6:.2g} MB.'
    fix = 'Make the camera reliable, lower its resolution, or name its /compressed topic.'
    return Finding(
        check, Level.WARN, found if size else 'Best effort may be losing them all.', fix
    )


def check_joints(arm: Arm, stream: Stream) -> Finding:
    """Whether every driven joint is named."""
    try:
        arm.vector(read_joints(stream.newest.name, stream.newest.position))
    except MismatchError as error:
        return _refusal('joints names', str(error))
    return Finding('joints names', Level.OK, f'All {len(arm.driven)} of {arm.name} are there.')


def check_stamps(name: str, stream: Stream, joints: Stream, period: float) -> Finding:
    """Whether the stamps go forward, and agree with the clock and with those of the joints."""
    check, steps = f'{name} stamps', [after - before for before, after in pairwise(stream.stamps)]
    fix = 'Have its publisher stamp each message with the time at which it was taken.'
    if not any(stream.stamps):
        return Finding(check, Level.FAIL, 'They are zero.', fix)
    if stuck := sum(step <= 0 for step in steps):
        found = f'{stuck} of {len(steps)} repeat the one before, or go back.'
        return Finding(check, Level.FAIL if stuck == len(steps) else Level.WARN, found, fix)
    if not stream.lags:
        return Finding(check, Level.SKIPPED, 'There is no /clock to compare them with.')
    lag = median(stream.lags)
    if joints.lags and (lead := median(joints.lags) - lag) > period:
        found = f"They are {lead:.3g} s ahead of the joints', so the two cannot be paired."
        return Finding(check, Level.FAIL, found, _SYNCHRONISE)
    found = f'They are {abs(lag):.3f} s {"ahead of" if lag < 0 else "behind"} the clock here.'
    if abs(lag) > period:
        return Finding(check, Level.WARN, found, _SYNCHRONISE)
    return Finding(check, Level.OK, found)


def _how_to_find(topic: topics.Topic, survey: Survey, from_robot: bool) -> str:
    is_joints = topic.type is topics.joints('').type
    like, parameter = (topics.joints, 'joints') if is_joints else (topics.camera, 'cameras')
    names = [name for name, _ in survey.node.get_topic_names_and_types()]
    others = [name for name in names if '/rviz/' not in name and survey.is_offered(like(name))]
    nearest = get_close_matches(topic.name, others, n=1, cutoff=0)
    hint = f' The nearest is {nearest[0]}: is it {parameter}:={nearest[0]}?' if nearest else ''
    if from_robot and 'robot' not in survey.neighbours():
        return f'Start the robot node, which publishes it.{hint}'
    return f'Start what publishes it, or set {parameter} to its topic.{hint}'


def _refusal(check: str, message: str) -> Finding:
    """The last sentence of an error is its fix."""
    cause, _, fix = message.rpartition('. ')
    return Finding(check, Level.FAIL, f'{cause}.', fix)
