import numpy as np
import pytest

from bags import (
    JOINTS,
    MS,
    arm,
    arm_command,
    array,
    at,
    camera,
    joint_state,
    make,
    report,
    trajectory,
)
from latent_wm_ros.core import DatasetError

BEFORE, AFTER = [0.0, 1.0, 2.0], [0.5, 1.5, 2.5]
STEP = 3 * [BEFORE] + 6 * [AFTER]


def play(stamp=at):
    """The arm steps between frames 3 and 4."""
    return camera(stamp=stamp) + arm(stamp=stamp, where=lambda t: BEFORE if t < 350 else AFTER)


def group(values):
    return make('interbotix_xs_msgs/JointGroupCommand', 'arm', np.float32(values))


COMMANDS = {
    '/joint_commands': joint_state,
    '/arm_command': lambda stamp, values: arm_command(max(0, stamp - 200 * MS), values),
    '/command_report': lambda stamp, values: report(stamp, values, 'LIMITED'),
    '/arm_controller/joint_trajectory': lambda _, values: trajectory({150: values}),
    '/forward_position_controller/commands': lambda _, values: array(values),
    '/commands/joint_group': lambda _, values: group(values),
}


@pytest.mark.parametrize('topic', COMMANDS)
@pytest.mark.parametrize('stamp', [at, lambda t: t * MS // 2], ids=['real', 'simulated'])
@pytest.mark.parametrize('sent', [300, 310])
def test_a_step_commands_row_holds_the_frame_from_before_the_move(from_events, topic, stamp, sent):
    targets = {0: BEFORE, sent: [0.51, 1.51, 2.51]}
    events = [(at(t), topic, COMMANDS[topic](stamp(t), values)) for t, values in targets.items()]
    dataset, warnings = from_events(play(stamp) + events)
    assert dataset[0].state[3:5].tolist() == [BEFORE, AFTER]
    np.testing.assert_allclose(dataset[0].actions, 3 * [BEFORE] + 6 * [targets[sent]], rtol=1e-6)
    assert dataset.embodiment.actions.kind == 'targets'
    assert 'derived' not in warnings


def test_without_commands_the_next_state_is_the_action_and_that_is_said(from_events):
    [episode], warnings = from_events(play())
    assert episode.actions.tolist() == STEP
    assert 'derived from the next joint state' in warnings


def test_only_what_the_guard_really_sent_counts(from_events):
    events = [(at(0), '/command_report', report(at(0), BEFORE))]
    events += [(at(410), '/command_report', report(at(310), AFTER))]
    events += [(at(510), '/command_report', report(at(510), [9, 9, 9], 'SHADOWED'))]
    events += [(at(710), '/arm_command', arm_command(0, [8, 8, 8]))]
    assert from_events(play() + events)[0][0].actions.tolist() == STEP


def test_the_arm_and_the_gripper_may_have_a_topic_each(from_events):
    events = [(at(0), '/arm/joint_trajectory', trajectory({50: [7, 8]}, JOINTS[1::-1]))]
    events += [(at(t), '/gripper/commands', array([v])) for t, v in [(0, 2), (210, 2.5)]]
    [episode], _ = from_events(play() + events)
    assert episode.actions[1:3].tolist() == [[8, 7, 2], [8, 7, 2.5]]


def test_a_trajectory_unfolds_in_time_until_another_replaces_it(from_events):
    points = {200: [1], 400: [2], 600: [3], 800: [4], 900: [5]}
    events = [(at(0), '/trajectory', trajectory(points, ['elbow'], start=at(100)))]
    events += [(at(650), '/trajectory', trajectory({100: [9]}, ['elbow']))]
    [episode], warnings = from_events(play() + events)
    assert episode.actions[1:, 1].tolist() == [1, 1, 2, 2, 3, 9, 9, 9]
    assert 'shoulder, finger, so their actions are derived' in warnings


def test_bare_numbers_go_to_the_joints_that_follow_them(from_events):
    topic = '/controller/commands'
    events = play() + [
        (at(t), topic, array(np.roll(v, 1))) for t, v in [(0, BEFORE), (310, AFTER)]
    ]
    [episode], warnings = from_events(events)
    assert episode.actions.tolist() == STEP
    assert 'taken to be finger, shoulder, elbow' in warnings
    [episode], _ = from_events(events, commands=(f'{topic}={",".join(JOINTS)}',))
    assert episode.actions[0].tolist() == [2, 0, 1]


def test_efforts_and_velocities_are_not_taken_for_positions(from_events):
    push = make('interbotix_xs_msgs/JointSingleCommand', 'finger', 250.0)
    events = [
        (at(0), '/commands/joint_single', push),
        (at(0), '/velocity/commands', array([9] * 3)),
    ]
    [episode], warnings = from_events(play() + events)
    assert episode.actions.tolist() == STEP
    assert '/commands/joint_single finger is left out' in warnings


def test_two_topics_that_command_one_joint_are_listed_and_then_chosen(from_events):
    events = play() + [(at(t), f'/cmd{t}', joint_state(at(t), [t] * 3)) for t in (0, 150)]
    with pytest.raises(DatasetError, match='both /cmd0 and /cmd150 command shoulder'):
        from_events(events)
    assert from_events(events, commands=('/cmd0', '/cmd150'))[0][0].actions[:2, 0].tolist() == [
        0,
        150,
    ]
    assert from_events(events, commands=('none',))[0][0].actions.tolist() == STEP


def test_a_leader_arm_can_be_the_command(from_events):
    events = play() + arm(topic='/leader/joint_states')
    [episode], _ = from_events(events, commands=('/leader/joint_states',))
    np.testing.assert_allclose(episode.actions[:, 0], np.arange(9) / 10 + 0.08, rtol=1e-6)
