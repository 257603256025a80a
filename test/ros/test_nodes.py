from dataclasses import replace
from math import nan

import numpy as np
import pytest

pytest.importorskip('rclpy', reason='ROS 2 is not installed')

from rclpy.lifecycle import TransitionCallbackReturn
from rclpy.parameter import Parameter

from latent_wm_ros.core import DriverError, MismatchError, SetupError
from latent_wm_ros.ros import topics
from latent_wm_ros.ros.conversion import latents_message, nanoseconds, read_command
from latent_wm_ros.ros.images import read_image
from latent_wm_ros.ros.messages import ArmCommand, CommandReport, ComputePlan, Predict, ReachGoal
from latent_wm_ros.ros.nodes.robot import RobotNode


def command(graph, **changes):
    targets = {**graph.simulation.joints, **changes}
    message = ArmCommand(joint_names=list(reversed(targets)))
    message.positions = [targets[name] for name in message.joint_names]
    graph.publish(topics.COMMAND, message)
    graph.until(lambda: graph.reports)
    return graph.reports[0]


def test_a_preview_gives_pictures_and_a_duration_and_moves_nothing(graph):
    graph.frames(2)
    response = graph.call(ComputePlan, topics.COMPUTE_PLAN, graph.request(ComputePlan.Request))
    assert response.error_code == ReachGoal.Result.NONE
    assert [read_image(picture).mean() for picture in response.pictures] == [128, 178]
    assert (response.expected_duration.sec, response.expected_duration.nanosec) == (2, 5 * 10**8)
    graph.frames(5)
    assert graph.sent == []
    assert graph.heard['plan'] == [response.plan]
    assert read_image(graph.heard['goal'][0]).mean() == 178


def test_a_preview_leaves_the_goal_in_hand_alone(graph):
    handle = graph.send_endless_goal()
    graph.call(ComputePlan, topics.COMPUTE_PLAN, graph.request(ComputePlan.Request, y=-0.1))
    graph.planner.model.planner.arrives = True
    assert graph.ending(handle).result.error_code == ReachGoal.Result.NONE
    assert graph.simulation.judge().solved


def test_a_preview_of_nothing_gives_the_encoders_reason(graph):
    response = graph.call(ComputePlan, topics.COMPUTE_PLAN, ComputePlan.Request())
    assert response.error_code == ReachGoal.Result.BAD_PICTURE


def test_surprise_is_each_states_distance_from_its_prediction(graph):
    graph.ending(graph.send())
    surprises, predictions = graph.heard['surprise'], graph.heard['predicted_state']
    graph.until(lambda: len(surprises) == len(predictions) == len(graph.simulation.steps))
    states = {nanoseconds(s.header): s.latent.data[0] for s in graph.heard['latent_state']}
    expected = [abs(states[nanoseconds(p.header)] - p.latent.data[0]) for p in predictions]
    assert [surprise.data for surprise in surprises] == pytest.approx(expected, abs=1e-7)
    assert 0 < max(expected) < 0.005  # The toy's smoothing lags a 0.01 step by a third at most.


def test_predict_rolls_out_the_actions(graph):
    start = latents_message(np.zeros((1, 1)), 'toy')
    request = Predict.Request(start=start, actions=[0.0, 1.0, 0.0, 0.0] * 2)
    response = graph.call(Predict, topics.PREDICT, request)
    assert list(response.latents.data) == pytest.approx([0.01, 0.02])


@pytest.mark.parametrize(
    ('encoder', 'width', 'numbers'), [('other', 1, 4), ('toy', 2, 4), ('toy', 1, 5), ('toy', 1, 0)]
)
def test_predict_refuses_what_does_not_fit(graph, encoder, width, numbers):
    start = latents_message(np.zeros((1, width)), encoder)
    request = Predict.Request(start=start, actions=[0.0] * numbers)
    assert graph.call(Predict, topics.PREDICT, request).error_code == ReachGoal.Result.MISMATCH


def test_the_guard_reports_what_it_really_sent(graph):
    before = graph.simulation.joints
    report = command(graph, joint_0=9.0)
    assert report.outcome == CommandReport.LIMITED
    assert report.reason == 'Limited by the range of joint_0 and the speed limit.'
    assert graph.sent == [read_command(report.command).targets]
    assert 0 < graph.sent[0]['joint_0'] - before['joint_0'] < 0.17


@pytest.mark.parametrize(
    ('changes', 'word'), [({'tail': 0.0}, 'tail'), ({'joint_1': nan}, 'finite')]
)
def test_the_guard_reports_a_refusal(graph, changes, word):
    report = command(graph, **changes)
    assert report.outcome == CommandReport.REFUSED
    assert word in report.reason
    assert graph.sent == []


def test_a_command_with_too_few_positions_is_refused(graph):
    graph.publish(topics.COMMAND, ArmCommand(joint_names=['joint_0']))
    graph.until(lambda: graph.reports)
    assert (graph.reports[0].outcome, graph.sent) == (CommandReport.REFUSED, [])


def test_in_real_time_the_world_goes_on_without_commands(start):
    graph = start(lockstep=False)
    began = graph.simulation.time
    graph.frames(5)
    assert graph.simulation.time - began >= 3 * 10**8
    assert graph.sent == []


def test_with_simulated_time_the_simulator_gives_the_clock(start):
    graph = start(use_sim_time=True)
    graph.client.reach(graph.begin())
    assert 0 < graph.planner.get_clock().now().nanoseconds <= graph.simulation.time + 10**9


def test_a_lost_simulator_is_a_fault_until_it_is_reconnected(start):
    graph = start(lockstep=False)

    def advance(_):
        raise DriverError('It died.')

    graph.simulation.advance = advance
    assert 'It died.' in graph.status(lambda status: status.mode == status.FAULT).reason
    graph.order('reconnect')
    graph.order('enable')
    assert graph.ending(graph.send()).result.error_code == ReachGoal.Result.NONE


def test_a_mistyped_parameter_is_refused_at_configure(toy, session):
    robot = session.add(RobotNode, parameter_overrides=[Parameter('shadwo', value=True)])
    with pytest.raises(SetupError, match="mean 'shadow'"):
        robot.start()


def test_a_task_of_stable_worldmodel_is_refused_at_configure(session):
    robot = session.add(RobotNode, parameter_overrides=[Parameter('task', value='cube')])
    with pytest.raises(SetupError, match='latent-wm eval'):
        robot.start()


def test_a_deactivated_robot_takes_no_more_steps(graph):
    graph.send_endless_goal()
    graph.robot.trigger_deactivate()
    steps = len(graph.sent)
    graph.session.spin_until(lambda: len(graph.sent) > steps, 0.3)
    assert len(graph.sent) == steps


def test_nodes_work_again_after_a_cleanup(graph):
    for node in graph.nodes.values():
        assert node.trigger_deactivate() == TransitionCallbackReturn.SUCCESS
        assert node.trigger_cleanup() == TransitionCallbackReturn.SUCCESS
        node.start()
    graph.client.reach(graph.begin())
    assert graph.simulation.judge().solved


def test_a_model_for_another_rate_is_refused_at_configure(toy, session, monkeypatch):
    faster = replace(toy.simulation(like=None).embodiment, rate=99.0)
    monkeypatch.setattr('latent_wm_ros.ros.parameters.read_embodiment', lambda _: faster)
    robot = session.add(RobotNode)
    assert robot.trigger_configure() == TransitionCallbackReturn.FAILURE
    with pytest.raises(MismatchError, match='rate 99'):
        robot.start()
