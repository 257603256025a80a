"""The nodes on a mock ros2_control arm, with a camera that is a node of its own."""

import time

import numpy as np
import pytest

pytest.importorskip('rclpy', reason='ROS 2 is not installed')

from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.parameter import Parameter
from std_srvs.srv import Trigger

from lab import running_lab
from latent_wm_ros.core import DriverError, HaltedError, MismatchError
from latent_wm_ros.ros import topics
from latent_wm_ros.ros.conversion import nanoseconds, read_command
from latent_wm_ros.ros.messages import CommandReport, ReachGoal
from latent_wm_ros.ros.nodes.robot import RobotNode
from sliders import ARM, BODY, ToyController

Result = ReachGoal.Result
FINGER = ARM.finger.name
ON_THE_ARM = {'driver': 'ros2_control', 'joints': 'robot/joint_states'}


@pytest.fixture
def lab(namespace):
    with running_lab(namespace) as running:
        yield running


@pytest.fixture
def graph(lab, start):
    made = start(**ON_THE_ARM)
    made.order('enable')
    return made


def sent(graph):
    outcomes = (CommandReport.PASSED, CommandReport.LIMITED)
    return [read_command(r.command) for r in graph.reports if r.outcome in outcomes]


def assert_holds_its_grip(graph, lab):
    """The last thing sent is the guard's own hold, with the toy's grip, and the arm has it."""
    graph.status(lambda status: status.holding)
    graph.until(lambda: not sent(graph)[-1].goal)
    held = sent(graph)[-1].targets
    assert held[FINGER] == pytest.approx(0.01)
    moves = lab.arm.received
    graph.until(lambda: sum(FINGER not in t.joint_names for t in moves) >= len(sent(graph)))
    graph.until(lambda: lab.arm.positions == pytest.approx(held))


def configured_robot(session, **values):
    overrides = [Parameter(name, value=value) for name, value in (ON_THE_ARM | values).items()]
    robot = session.add(RobotNode, parameter_overrides=overrides)
    robot.start()
    return robot


def test_nothing_moves_until_it_is_enabled_and_then_only_for_a_new_goal(lab, start):
    graph = start(**ON_THE_ARM)
    refusal = graph.ending(graph.send()).result
    assert (refusal.error_code, 'guard enable' in refusal.error_msg) == (Result.HALTED, True)
    graph.order('enable')
    graph.frames(5)
    assert lab.arm.received == []
    assert graph.ending(graph.send()).result == Result()
    assert lab.y == pytest.approx(0.05, abs=0.01)


def test_shadow_mode_shows_the_commands_and_sends_none(lab, start):
    graph = start(**ON_THE_ARM, shadow=True)
    handle = graph.send_endless_goal()
    shown = next(report for report in graph.reports if report.outcome == CommandReport.SHADOWED)
    assert ARM.state(read_command(shown.command).targets)[1] > lab.y
    assert sent(graph) == []
    graph.order('enable')
    assert graph.ending(handle).result.error_code == Result.HALTED
    assert lab.arm.received == []


def test_a_reactivated_robot_must_be_enabled_again(graph, lab):
    graph.send_endless_goal()
    graph.robot.trigger_deactivate()
    assert_holds_its_grip(graph, lab)
    graph.robot.trigger_activate()
    assert graph.ending(graph.send()).result.error_code == Result.HALTED


def test_a_slow_first_inference_is_over_before_the_first_goal(lab, start, monkeypatch):
    act, delays = ToyController.act, iter([0.7])
    monkeypatch.setattr(ToyController, 'act', lambda *a: time.sleep(next(delays, 0)) or act(*a))
    graph = start(**ON_THE_ARM)
    assert list(delays) == []
    graph.order('enable')
    measured = ARM.state(lab.arm.positions)[:3]
    graph.send_endless_goal()
    first = next(read_command(r.command) for r in graph.reports if r.command.joint_names)
    assert np.linalg.norm(ARM.state(first.targets)[:3] - measured) < 0.011


@pytest.mark.parametrize(
    ('fault', 'words'), [({'filming': False}, 'has gone silent'), ({'frozen': True}, 'repeats')]
)
def test_a_failing_camera_is_named_and_the_goal_goes_on_when_it_is_back(graph, lab, fault, words):
    handle = graph.send_endless_goal()
    vars(lab).update(fault)
    graph.status(lambda status: f'/front/image_raw {words}' in status.reason)
    assert_holds_its_grip(graph, lab)
    lab.filming, lab.frozen, graph.planner.model.planner.arrives = True, False, True
    assert graph.ending(handle).result == Result()


def test_a_joint_that_stops_following_is_named(graph, lab):
    lab.arm.stuck.add('joint_0')
    graph.controller.arm.targets = lambda _, __, joints: {**joints, 'joint_0': 0.08}
    result = graph.ending(graph.send()).result
    assert result.error_code == Result.HALTED
    assert 'joint_0 does not follow' in result.error_msg
    diagnoses = graph.heard['/diagnostics']
    graph.until(lambda: diagnoses[-1].status[0].level == DiagnosticStatus.ERROR)


def test_fingers_stalled_on_an_object_are_no_fault(graph, lab):
    lab.arm.stuck.add(FINGER)
    assert graph.ending(graph.send()).result == Result()


def test_a_cancel_while_carrying_holds_pose_and_grip(graph, lab):
    graph.send_endless_goal().cancel_goal_async()
    assert_holds_its_grip(graph, lab)


def test_a_stop_holds_and_a_reset_never_resumes_the_old_goal(graph, lab):
    handle = graph.send_endless_goal()
    graph.order('stop')
    assert_holds_its_grip(graph, lab)
    with pytest.raises(HaltedError, match='reset'):
        graph.order('enable')
    graph.order('reset')
    graph.order('enable')
    assert graph.ending(handle).result.error_code == Result.HALTED
    count = len(lab.arm.received)
    graph.frames(5)
    assert len(lab.arm.received) == count


def test_a_pause_outlasts_the_timeout_and_counts_no_frames(lab, start):
    graph = start(**ON_THE_ARM, timeout=1.5)
    graph.order('enable')
    handle, planner = graph.send_endless_goal(), graph.planner.model.planner
    graph.order('pause')
    assert_holds_its_grip(graph, lab)
    counted = planner.frames
    graph.frames(25)
    assert planner.frames <= counted + 1
    planner.arrives = True
    graph.order('resume')
    assert graph.ending(handle).result == Result()


def test_home_ends_the_goal_and_waits_for_the_arm(graph, lab):
    handle = graph.send_endless_goal()
    graph.order('home')
    assert ARM.vector(lab.arm.positions) == pytest.approx([*ARM.profile.home, 0.01], abs=1e-3)
    assert graph.ending(handle).result.error_code == Result.HALTED


def test_a_stop_cuts_the_way_home_short(graph, lab):
    lab.arm.positions['joint_0'] = 0.8
    graph.frames(2)
    client = graph.probe.create_client(Trigger, topics.guard('home'))
    graph.until(client.service_is_ready)
    homecoming = client.call_async(Trigger.Request())
    graph.until(lambda: lab.arm.positions['joint_0'] < 0.78)
    graph.order('stop')
    assert 'did not get home' in graph.result(homecoming).message
    graph.frames(5)
    assert lab.arm.positions['joint_0'] > 0.3


def test_a_missing_joint_is_named_at_configure(toy, lab, session, monkeypatch):
    monkeypatch.setattr('latent_wm_ros.ros.drivers.connecting.PATIENCE', 2)
    lab.arm.silent.add('joint_3')
    with pytest.raises(DriverError, match='lacks joint_3'):
        configured_robot(session)


@pytest.mark.parametrize(
    ('camera', 'values', 'words'),
    [
        ({}, {'arm': 'panda'}, 'for the arm widowx_ai.*but this is panda'),
        ({}, {'cameras': 'left,right'}, r"cameras \['front'\]"),
        ({'size': (16, 9)}, {}, 'is 16x9, but the camera front of the model is 6x4'),
        ({'rate': 3}, {}, r'runs at \d.*Hz, but the model has the rate 10 Hz'),
    ],
)
def test_a_model_for_another_arm_camera_or_rate_is_refused_at_configure(
    toy, session, namespace, camera, values, words
):
    with running_lab(namespace, **camera), pytest.raises(MismatchError, match=words):
        configured_robot(session, **values)


def test_a_camera_that_changes_shape_holds_the_arm(graph, lab):
    graph.send_endless_goal()
    lab.size = (16, 9)
    graph.status(lambda status: '16x9' in status.reason and status.holding and not status.ready)


@pytest.mark.parametrize(
    'camera',
    [
        {'topic': 'eye/image_raw', 'qos': topics.SENSOR},
        {'topic': 'eye/image_raw', 'size': (720, 480)},
        {'topic': 'eye/image_raw/compressed', 'size': (720, 480)},
    ],
    ids=['best effort', 'reliable', 'compressed'],
)
def test_every_kind_of_camera_arrives_at_the_models_rate(start, namespace, camera):
    with running_lab(namespace, **camera):
        graph = start(**ON_THE_ARM, cameras=camera['topic'])
        graph.order('enable')
        assert graph.ending(graph.send()).result == Result()
        stamps = [nanoseconds(state.header) for state in graph.heard['latent_state']]
    assert np.median(np.diff(stamps)) > 0.75e9 / BODY.rate


def test_without_a_clock_or_after_a_jump_back_the_arm_holds_and_says_why(lab, start):
    graph = start(**ON_THE_ARM, use_sim_time=True, wait=False)
    graph.order('enable')
    graph.status(lambda status: 'Nothing has come on /clock' in status.reason)
    lab.time = 100 * 10**9
    handle = graph.send_endless_goal()
    count, lab.time = len(graph.heard['guard_status']), 10**9
    since = lambda: graph.heard['guard_status'][count:]  # noqa: E731
    graph.until(lambda: any('/clock jumped back' in s.reason and s.holding for s in since()))
    graph.planner.model.planner.arrives = True
    assert graph.ending(handle).result == Result()
