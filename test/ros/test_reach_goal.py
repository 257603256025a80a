import gc

import numpy as np
import pytest

pytest.importorskip('rclpy', reason='ROS 2 is not installed')

from action_msgs.msg import GoalStatus
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from latent_wm_ros import core
from latent_wm_ros.ros import topics
from latent_wm_ros.ros.error_codes import ERRORS, error_message, read_error
from latent_wm_ros.ros.messages import ReachGoal
from sliders import picture

Result = ReachGoal.Result


def raising(error):
    def refuse(*_):
        raise error

    return refuse


def assert_aborted(graph, handle, code, words):
    ended = graph.ending(handle)
    assert (ended.status, ended.result.error_code) == (GoalStatus.STATUS_ABORTED, code)
    assert words in ended.result.error_msg


@pytest.mark.parametrize('lockstep', [True, False])
def test_nothing_moves_until_a_goal_which_is_then_reached(start, lockstep):
    graph = start(lockstep=lockstep)
    graph.frames(10)
    assert graph.sent == []
    ended = graph.ending(graph.send())
    assert (ended.status, ended.result) == (GoalStatus.STATUS_SUCCEEDED, Result())
    assert abs(graph.heard['latent_state'][-1].latent.data[0] - 0.05) < 0.01


def test_feedback_counts_frames_and_plans(graph):
    heard = []
    handle = graph.send(feedback_callback=lambda message: heard.append(message.feedback))
    graph.until(lambda: heard and heard[-1].progress == 1)
    assert heard[-1].frames == len(graph.simulation.steps) + 1
    assert (heard[-2].frames_left, heard[-1].plans) == (7, 1)
    (plan,) = graph.heard['plan']
    assert (plan.goal_id, list(plan.codes)) == (handle.goal_id, [3, 4])


@pytest.mark.parametrize('lockstep', [True, False])
def test_a_canceled_goal_leaves_the_arm_holding_and_its_stragglers_are_dropped(start, lockstep):
    graph = start(lockstep=lockstep)
    handle = graph.send_endless_goal()
    handle.cancel_goal_async()
    ended = graph.ending(handle)
    assert (ended.status, ended.result.error_code) == (GoalStatus.STATUS_CANCELED, Result.CANCELED)
    graph.frames(3)
    held, straggler = graph.sent[-1], graph.heard['arm_command'][0]
    straggler.header = Header()
    graph.publish(topics.COMMAND, straggler)
    graph.frames(5)
    assert graph.sent[-1] == held


def test_a_second_goal_preempts_the_first(graph):
    first = graph.send_endless_goal()
    second = graph.send(graph.request(ReachGoal.Goal, y=-0.1))
    assert_aborted(graph, first, Result.PREEMPTED, 'newer goal')
    graph.planner.model.planner.arrives = True
    assert graph.ending(second).status == GoalStatus.STATUS_SUCCEEDED
    assert graph.simulation.pictures()['front'].mean() == pytest.approx(28, abs=3)


def test_an_unfamiliar_goal_is_refused_before_moving(graph):
    graph.encoder.model.encoder.encode_goal = raising(core.UnfamiliarGoalError('Never seen.'))
    graph.encoder.model.encoder.encode = lambda _: graph.encoder.blank
    assert_aborted(graph, graph.send(), Result.UNFAMILIAR_GOAL, 'Never seen.')
    assert graph.sent == []


@pytest.mark.parametrize(
    ('error', 'code'),
    [
        (core.UnreachableGoalError, Result.UNREACHABLE_GOAL),
        (core.NoProgressError, Result.NO_PROGRESS),
        (core.GoalError, Result.UNKNOWN),
    ],
)
def test_the_planners_failure_is_the_result(graph, error, code):
    failed = core.Guidance(core.Status.FAILED, error=error('The reason.'))
    graph.planner.model.planner.step = lambda _: failed
    assert_aborted(graph, graph.send(), code, 'The reason.')
    assert graph.sent == []


@pytest.mark.parametrize(
    ('images', 'words'), [([], 'empty'), ([Image(encoding='16UC1')], '16UC1')]
)
def test_a_bad_picture_is_refused(graph, images, words):
    assert_aborted(graph, graph.send(ReachGoal.Goal(images=images)), Result.BAD_PICTURE, words)


def test_a_picture_from_another_camera_is_refused(graph):
    request = graph.request(ReachGoal.Goal)
    request.images[0].header.frame_id = 'wrist'
    assert_aborted(graph, graph.send(request), Result.MISMATCH, 'wrist')


def test_another_encoders_latents_are_refused(graph):
    graph.encoder.model.encoder.identity = 'stranger'
    assert_aborted(graph, graph.send(), Result.MISMATCH, 'stranger')
    assert graph.sent == []


def test_an_action_that_is_not_finite_ends_the_goal_at_the_guard(graph):
    graph.controller.model.controller.act = lambda *_: np.full((1, 4), np.nan, np.float32)
    assert_aborted(graph, graph.send(), Result.COMMAND_REFUSED, 'not finite')
    assert graph.sent == []


@pytest.mark.parametrize('name', ['planner', 'encoder'])
def test_an_inactive_node_refuses_a_goal(graph, name):
    graph.nodes[name].trigger_deactivate()
    assert_aborted(graph, graph.send(), Result.INACTIVE, name)


def test_deactivating_the_planner_ends_its_goal(graph):
    handle = graph.send_endless_goal()
    graph.planner.trigger_deactivate()
    graph.planner.trigger_cleanup()
    assert_aborted(graph, handle, Result.INACTIVE, 'stopped')


def test_a_goal_ends_when_nothing_acts_on_its_frames(start):
    graph = start(lockstep=True, timeout=0.5)
    graph.controller.trigger_deactivate()
    assert_aborted(graph, graph.send(), Result.STALLED, 'controller')
    assert graph.sent == []


def test_a_goal_sent_to_an_inactive_robot_does_not_wait_for_it(graph):
    graph.robot.trigger_deactivate()
    assert_aborted(graph, graph.send(), Result.HALTED, 'not enabled')
    assert graph.sent == []


def test_an_interrupted_client_cancels_its_goal(graph):
    graph.planner.model.planner.arrives = False
    graph.session.checks.append(lambda: graph.sent and raising(KeyboardInterrupt)())
    with pytest.raises(KeyboardInterrupt):
        graph.client.reach(graph.begin())
    graph.session.checks.clear()
    statuses = graph.heard[topics.GOALS.name]
    graph.until(lambda: statuses[-1].status_list[0].status == GoalStatus.STATUS_CANCELED)


def test_every_code_has_an_error_that_survives_the_trip():
    codes = {
        getattr(Result, name)
        for name in vars(Result)
        if name.isupper() and name[0] != '_' and name != 'SLOT_TYPES'
    }
    assert codes == {Result.NONE, Result.UNKNOWN, *ERRORS}
    for kind in ERRORS.values():
        error = read_error(error_message(Result, kind('Why.')))
        assert (type(error), str(error)) == (kind, 'Why.')


def test_500_goals_in_a_row_leave_nothing_behind(start, monkeypatch):
    monkeypatch.setattr('latent_wm_ros.ros.nodes.planner._SECONDS_TO_KEEP_RESULTS', 1)
    graph = start(lockstep=True)
    graph.probe.create_timer(0.01, graph.robot.rig.publish_frame)
    statuses, counts = graph.heard[topics.GOALS.name], []
    for _ in range(2):
        for number in range(250):
            graph.client.reach(core.Goal({'': picture(-0.05 + 0.005 * (number % 2))}))
        graph.until(lambda: not graph.planner._server._goal_handles)
        assert len(statuses) >= 250
        for kept in (*graph.heard.values(), graph.sent, graph.simulation.steps):
            kept.clear()
        gc.collect()
        counts.append(len(gc.get_objects()))
    assert counts[1] - counts[0] < 125  # One object a goal would be 250.
