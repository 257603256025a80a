import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from latent_wm_ros.core import CommandRefusedError, Reading
from latent_wm_ros.safety import Guard

LIMITS = {'waist': (-3.0, 3.0), 'shoulder': (0.0, 3.1), 'finger': (0.0, 0.04)}

joints = st.sampled_from(list(LIMITS))
finite = st.fixed_dictionaries(
    dict.fromkeys(LIMITS, st.floats(allow_nan=False, allow_infinity=False))
)
within = st.fixed_dictionaries({name: st.floats(*span) for name, span in LIMITS.items()})


class Recorder:
    def __init__(self):
        self.sent = []

    def read(self):
        return Reading({}, self.sent[-1])

    def send(self, targets):
        self.sent.append(targets)
        return targets


def assert_refused(targets, naming):
    robot = Recorder()
    with pytest.raises(CommandRefusedError, match=f'{naming}, so it was not sent'):
        Guard(robot, LIMITS).send(targets)
    assert robot.sent == []


@given(finite)
def test_the_robot_gets_the_nearest_targets_within_limits(targets):
    robot = Recorder()
    sent = Guard(robot, LIMITS).send(targets)
    assert robot.sent == [sent]
    assert sent == {name: sorted([*LIMITS[name], targets[name]])[1] for name in LIMITS}


@given(within, st.permutations(list(LIMITS)))
def test_good_targets_pass_unchanged_in_any_order(targets, order):
    guard = Guard(Recorder(), LIMITS)
    assert guard.send({name: targets[name] for name in order}) == targets
    assert guard.read().joints == targets


@given(finite, joints, st.sampled_from([math.nan, math.inf, -math.inf]))
def test_a_target_that_is_not_finite_is_refused(targets, joint, value):
    assert_refused({**targets, joint: value}, naming=joint)


@given(finite, joints)
def test_a_missing_joint_is_refused(targets, joint):
    del targets[joint]
    assert_refused(targets, naming=joint)


@given(finite)
def test_an_unknown_joint_is_refused(targets):
    assert_refused({**targets, 'tail': 0.0}, naming='tail')


def test_the_answer_is_what_the_robot_really_sent():
    class Coarse(Recorder):
        def send(self, targets):
            return {name: round(value) for name, value in targets.items()}

    sent = Guard(Coarse(), LIMITS).send({'waist': 1.2, 'shoulder': 9.0, 'finger': 0.01})
    assert sent == {'waist': 1, 'shoulder': 3, 'finger': 0}
