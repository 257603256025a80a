"""The checks of a running graph."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from rclpy.qos import QoSCompatibility, qos_check_compatible

from latent_wm_ros.arm import Arm
from latent_wm_ros.core import Embodiment
from latent_wm_ros.safety import Mode

from .. import topics
from ..conversion import read_mode
from ..parameters import PARAMETERS, SIMULATORS
from ..rigs.lookout import fixed_viewpoints
from ..session import Session
from ..setups import Setup
from . import sensors
from .finding import Finding, Level
from .survey import Survey

_PERIODS = 8
_ONLOOKERS = ('predictor', 'viewer')


def examine_graph(session: Session, setup: Setup, patience: float = 3.0) -> list[Finding]:
    """Listen for a few of the model's periods, and `patience` seconds more for what is silent."""
    settings = next(iter(setup.nodes.values()))
    body = settings.body()
    arm, cameras = settings.arm_for(body), settings.camera_topics(body)
    heard = [topics.joints(settings.joints), *map(topics.camera, cameras.values())]
    survey = Survey(session, heard, settings.use_sim_time)
    survey.listen(list(setup.nodes), _PERIODS / body.rate, patience)
    return [
        *_check_sensors(survey, body, arm, setup.parameters['robot']),
        *(list(_clashes(survey)) or [Finding('QoS', Level.OK, 'Every pair is compatible.')]),
        _check_clock(survey, settings.use_sim_time),
        _check_nodes(survey, list(setup.nodes)),
        _check_guard(survey),
    ]


def _check_sensors(survey: Survey, body: Embodiment, arm: Arm, robot: Any) -> Iterator[Finding]:
    viewpoints = {} if robot.driver in SIMULATORS else fixed_viewpoints(robot.model)
    for camera, stream in zip([None, *body.cameras], survey.streams, strict=True):
        name = camera.name if camera else 'joints'
        yield sensors.check_topic(name, stream, survey, not camera or robot.driver in SIMULATORS)
        if not survey.is_offered(stream.topic):
            continue
        yield sensors.check_rate(name, stream, body.rate)
        if camera:
            yield sensors.check_delivery(name, stream, survey)
        if not stream.newest:
            continue
        yield (
            sensors.check_picture(camera, stream) if camera else sensors.check_joints(arm, stream)
        )
        if camera and camera.name in viewpoints:
            yield sensors.check_view(camera, stream, viewpoints[camera.name])
        if not robot.lockstep:  # In lockstep, time waits for the commands.
            yield sensors.check_stamps(name, stream, survey.streams[0], 1 / body.rate)


def _clashes(survey: Survey) -> Iterator[Finding]:
    """Publishers and subscribers that cannot connect, on the sensors and in the namespace."""
    node, here = survey.node, survey.node.get_namespace()
    names = [name for name, _ in node.get_topic_names_and_types()]
    ours = {name for name in names if name.startswith(f'{here.rstrip("/")}/')}
    for topic in sorted(ours | {stream.topic.name for stream in survey.streams}):
        for offer, ask in product(
            survey.offers(topic), node.get_subscriptions_info_by_topic(topic)
        ):
            verdict, reason = qos_check_compatible(offer.qos_profile, ask.qos_profile)
            if verdict == QoSCompatibility.ERROR:
                needed = ask.node_namespace == here and ask.node_name in PARAMETERS
                cause = reason.removeprefix('ERROR: ').partition(';')[0]
                found = f'{ask.node_name} cannot hear {offer.node_name} on {topic}. {cause}.'
                fix = 'Have the publisher offer as much as the subscriber asks for.'
                yield Finding('QoS', Level.FAIL if needed else Level.WARN, found, fix)


def _check_clock(survey: Survey, sim_time: bool) -> Finding:
    if sim_time and survey.clock is None:
        fix = 'Start the simulator and bridge its /clock, or set use_sim_time:=false.'
        return Finding('clock', Level.FAIL, 'use_sim_time is true, but /clock is silent.', fix)
    if not sim_time and survey.clock is not None:
        fix = 'If the sensors are simulated or played back, set use_sim_time:=true.'
        return Finding('clock', Level.WARN, '/clock runs, but use_sim_time is false.', fix)
    return Finding(
        'clock', Level.OK, f'The time comes from {"/clock" if sim_time else "the system"}.'
    )


def _check_nodes(survey: Survey, names: Sequence[str]) -> Finding:
    up = survey.neighbours()
    if twice := [name for name in names if up.count(name) > 1]:
        fix = 'Stop the older one, or give each set-up a namespace of its own.'
        return Finding('nodes', Level.FAIL, f'Running more than once: {", ".join(twice)}.', fix)
    states = {n: survey.states.get(n, 'not answering') if n in up else 'absent' for n in names}
    faulty = {name: state for name, state in states.items() if state != 'active'}
    if not faulty:
        return Finding('nodes', Level.OK, f'Active: {", ".join(names)}.')
    found = ' '.join(
        f'{state.capitalize()}: {", ".join(name for name in faulty if faulty[name] == state)}.'
        for state in sorted(set(faulty.values()))
    )
    fix = 'Wait for them to load, activate them, or read their logs.'
    if 'absent' in faulty.values():
        fix = 'Start the set-up, in the same ROS_DOMAIN_ID and namespace as this command.'
        graph = survey.node.get_node_names_and_namespaces()
        if spaces := [space for name, space in graph if faulty.get(name) == 'absent']:
            fix = f'Such nodes run in {spaces[0]}. If they are yours, add --namespace {spaces[0]}.'
    level = Level.WARN if set(faulty) <= set(_ONLOOKERS) else Level.FAIL
    return Finding('nodes', level, found, fix)


def _check_guard(survey: Survey) -> Finding:
    if not survey.is_offered(topics.GUARD_STATUS):
        return Finding('guard', Level.SKIPPED, 'No robot node offers its status.')
    if (status := survey.status) is None:
        fix = 'Activate the robot node, or restart it if it hangs.'
        return Finding('guard', Level.FAIL, 'Its status has stopped coming.', fix)
    mode = read_mode(status)
    found = f'Its mode is {mode.name.lower()}. {status.reason}'.strip()
    if status.ready:
        return Finding('guard', Level.OK, found)
    fix = 'Do as the guard says, and see how it stands with `latent-wm guard status`.'
    broken = mode in (Mode.FAULT, Mode.ENABLED, Mode.SHADOW)  # The others are somebody's choice.
    return Finding('guard', Level.FAIL if broken else Level.WARN, found, fix)
