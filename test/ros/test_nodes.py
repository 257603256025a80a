from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip('rclpy', reason='ROS 2 is not installed')

from rclpy.lifecycle import TransitionCallbackReturn

from latent_wm_ros.core import MismatchError
from latent_wm_ros.ros import topics
from latent_wm_ros.ros.conversion import latents_message, nanoseconds
from latent_wm_ros.ros.images import read_image
from latent_wm_ros.ros.messages import ArmCommand, ComputePlan, GuardStatus, Predict, ReachGoal
from latent_wm_ros.ros.nodes.robot import RobotNode


def command(graph, **changes):
    targets = {**graph.robot.simulation.joints, **changes}
    message = ArmCommand(header=graph.robot.header, joint_names=list(reversed(targets)))
    message.positions = [targets[name] for name in message.joint_names]
    graph.publish(topics.COMMAND, message)
    graph.until(lambda: graph.heard['guard_status'])
    return graph.heard['guard_status'][0]


def test_a_preview_gives_pictures_and_a_duration_and_moves_nothing(graph):
    graph.frames(2)
    response = graph.call(ComputePlan, topics.COMPUTE_PLAN, graph.request(ComputePlan.Request))
    assert response.error_code == ReachGoal.Result.NONE
    assert [read_image(picture).mean() for picture in response.pictures] == [128, 178]
    assert (response.expected_duration.sec, response.expected_duration.nanosec) == (0, 5 * 10**8)
    graph.frames(5)
    assert graph.sent == []


def test_a_preview_leaves_the_goal_in_hand_alone(graph):
    handle = graph.send_endless_goal()
    graph.call(ComputePlan, topics.COMPUTE_PLAN, graph.request(ComputePlan.Request, y=-0.1))
    graph.planner.model.planner.arrives = True
    assert graph.ending(handle).result.error_code == ReachGoal.Result.NONE
    assert graph.robot.simulation.judge().solved


def test_a_preview_of_nothing_gives_the_encoders_reason(graph):
    response = graph.call(ComputePlan, topics.COMPUTE_PLAN, ComputePlan.Request())
    assert response.error_code == ReachGoal.Result.BAD_PICTURE


def test_surprise_is_each_states_distance_from_its_prediction(graph):
    graph.ending(graph.send())
    surprises, predictions = graph.heard['surprise'], graph.heard['predicted_state']
    graph.until(lambda: len(surprises) == len(predictions) == len(graph.sent))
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
    status = command(graph, joint_0=9.0)
    assert (status.outcome, status.reason) == (GuardStatus.LIMITED, 'Limited joint_0.')
    assert graph.sent == [dict(zip(status.sent.joint_names, status.sent.positions, strict=True))]
    assert graph.sent[0]['joint_0'] == pytest.approx(3.054)


def test_the_guard_reports_a_refusal(graph):
    status = command(graph, tail=0.0)
    assert status.outcome == GuardStatus.REFUSED
    assert 'tail' in status.reason
    assert graph.sent == []


def test_in_real_time_the_world_goes_on_and_the_last_targets_hold(start):
    graph = start(lockstep=False)
    command(graph, joint_0=0.1)
    graph.until(lambda: len(graph.sent) >= 5)
    assert {targets['joint_0'] for targets in graph.sent} == {0.1}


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
    graph.client.reach(graph.robot.begin(0, 'tower'))
    assert graph.robot.simulation.judge().solved


def test_a_model_for_another_rate_is_refused_at_configure(toy, session, monkeypatch):
    faster = replace(toy.simulation.embodiment, rate=99.0)
    monkeypatch.setattr('latent_wm_ros.ros.nodes.robot.read_embodiment', lambda _: faster)
    robot = session.add(RobotNode)
    assert robot.trigger_configure() == TransitionCallbackReturn.FAILURE
    with pytest.raises(MismatchError, match='rate 99'):
        robot.start()
