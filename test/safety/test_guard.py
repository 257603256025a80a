"""The guard on a clock that the tests turn, so that every period is counted exactly."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from latent_wm_ros.arm import Arm
from latent_wm_ros.core import DriverError, HaltedError, Reading
from latent_wm_ros.safety import VERBS, Command, Guard, Mode, Outcome

ARM = Arm.load('widowx_ai')
FINGER = ARM.finger.name
HOME = ARM.named(np.array([*ARM.profile.home, 0.02]))
GOAL = b'goal'


class Bench:
    """An arm whose fingers stall on an object, a camera, and a guard. Ten ticks to a period."""

    def __init__(self, rate=5.0, joints=HOME, arm=ARM, verb='enable'):
        self.joints, self.target = dict(joints), dict(joints)
        self.now = self.stamp = self.frame = 10**9
        self.tick = round(1e8 / rate)
        self.sent, self.reports, self.stuck = [], [], {FINGER}
        self.reporting = self.filming = self.hearing = True
        self.error, self.lag, self.guided = None, 0.0, False
        self.guard = Guard(self, arm, rate, ['/eye'], lambda: self.now, self.reports.append)
        self.guard.hear('/eye', self.frame)
        self.guard.order(verb)

    def read(self):
        if self.error:
            raise self.error
        return Reading(dict(self.joints), self.stamp)

    def guide(self, guided):
        self.guided = guided

    def send(self, targets):
        self.sent.append(targets)
        self.target = targets
        return targets

    def run(self, periods):
        for _ in range(round(10 * periods)):
            self.now += self.tick
            self.stamp += self.reporting
            self.frame += self.tick * self.filming
            share = min(1, self.tick / 1e9 / self.lag) if self.lag else 1
            for name in self.joints.keys() - self.stuck:
                self.joints[name] += share * (self.target[name] - self.joints[name])
            if self.hearing:
                self.guard.hear('/eye', self.frame)
            self.guard.watch()

    def command(self, turn=0.02, goal=GOAL, stamp=None):
        """Turn the base a little, and grip hard."""
        targets = {**self.target, 'joint_0': self.target['joint_0'] + turn, FINGER: 0.0}
        return self.guard.send(Command(targets, stamp or self.frame, goal))

    def drive(self, periods, turn=0.02):
        for _ in range(periods):
            self.command(turn)
            self.run(1)

    def assert_holding_its_grip(self):
        assert self.guard.holding
        assert self.sent[-1] == {**self.joints, FINGER: 0.0}


def test_it_starts_disabled_and_sends_nothing():
    bench = Bench(verb='disable')
    assert Guard(bench, ARM, 5).mode is Mode.DISABLED
    report = bench.command()
    bench.run(5)
    assert (report.outcome, bench.sent) == (Outcome.HALTED, [])
    assert 'enable' in report.reason


def test_enabling_moves_nothing():
    bench = Bench()
    bench.run(5)
    assert bench.sent == []


def test_shadow_mode_shows_what_would_be_sent():
    shadow, real = Bench(verb='shadow'), Bench()
    shown, sent = shadow.command(turn=2), real.command(turn=2)
    shadow.run(5)
    assert (shown.outcome, sent.outcome) == (Outcome.SHADOWED, Outcome.LIMITED)
    assert shown.command == sent.command
    assert (shadow.sent, real.sent) == ([], [sent.command.targets])


@given(st.permutations(list(HOME)))
def test_good_targets_pass_unchanged_in_any_order(order):
    targets = {name: HOME[name] + 0.01 for name in order}
    report = Bench().guard.send(Command(targets))
    assert (report.outcome, report.command.targets) == (Outcome.PASSED, targets)


@given(st.sampled_from(list(HOME)), st.sampled_from([math.nan, math.inf, -math.inf, None, 'tail']))
def test_a_malformed_command_is_refused_by_name(joint, flaw):
    targets = {**HOME, 'tail': 0.0} if flaw == 'tail' else {**HOME, joint: flaw}
    bench = Bench()
    report = bench.guard.send(Command({k: v for k, v in targets.items() if v is not None}))
    assert (report.outcome, bench.sent) == (Outcome.REFUSED, [])
    assert f'{"tail" if flaw == "tail" else joint}, so it was not sent' in report.reason


def test_the_report_is_what_the_driver_really_sent():
    bench = Bench()
    bench.send = lambda targets: {name: round(value, 1) for name, value in targets.items()}
    assert bench.command(turn=0.06).command.targets['joint_0'] == 0.1


def test_a_flood_of_commands_is_no_faster_than_one_a_period():
    bench = Bench()
    for _ in range(10):
        bench.command(turn=1)
        bench.run(0.1)
    assert bench.sent[-1]['joint_0'] < 2 * bench.sent[0]['joint_0']


@pytest.mark.parametrize('rate', [5, 10, 30])
@pytest.mark.parametrize(
    ('fault', 'words'),
    [
        ({'hearing': False}, '/eye has gone silent'),
        ({'filming': False}, '/eye repeats one stamp'),
        ({'frame': 5}, '/eye jumped back'),
    ],
)
def test_a_failing_camera_holds_the_arm_within_three_periods(rate, fault, words):
    bench = Bench(rate)
    bench.drive(3)
    vars(bench).update(fault)
    bench.drive(1 if 'frame' in fault else 3)
    bench.assert_holding_its_grip()
    assert words in bench.guard.reason
    assert bench.command().outcome is Outcome.SKIPPED
    bench.hearing = bench.filming = True
    bench.run(3)
    assert bench.command().sent


@pytest.mark.parametrize('rate', [5, 10, 30])
def test_without_commands_the_arm_holds_within_three_periods(rate):
    bench = Bench(rate)
    bench.drive(3)
    assert (bench.guard.holding, bench.guard.reason) == (False, '')
    bench.run(2)
    bench.assert_holding_its_grip()
    assert 'No fresh command' in bench.guard.reason
    bench.run(20)
    assert len(bench.sent) == 4  # One hold. More would let a loaded arm sink by its sag each time.


def test_a_command_that_answers_an_old_frame_is_skipped():
    bench = Bench()
    old = bench.frame
    bench.run(1.5)
    assert bench.command(stamp=old).sent
    bench.run(1)
    assert bench.command(stamp=old).outcome is Outcome.SKIPPED


@pytest.mark.parametrize('rate', [5, 10, 30])
@pytest.mark.parametrize(
    'fault', [{'reporting': False}, {'error': DriverError('Overheated.')}, {'joints': {}}]
)
def test_a_lost_arm_is_a_latched_fault_until_it_is_reconnected(rate, fault):
    bench = Bench(rate)
    bench.drive(3)
    vars(bench).update(fault)
    bench.drive(3)
    assert bench.guard.mode is Mode.FAULT
    assert all(report.command.goal for report in bench.reports if report.sent)  # No stale hold.
    bench.reporting, bench.error, bench.joints = True, None, dict(HOME)
    bench.run(3)
    with pytest.raises(HaltedError, match='reconnect'):
        bench.guard.order('reset')
    bench.guard.reconnect(lambda: bench)
    assert bench.guard.mode is Mode.DISABLED
    bench.guard.order('enable')
    assert not bench.command().sent
    assert bench.command(goal=b'another').sent


def test_a_reading_that_is_not_finite_is_a_fault():
    bench = Bench()
    bench.drive(2)
    bench.joints['joint_2'] = math.nan
    bench.run(0.1)
    assert bench.guard.mode is Mode.FAULT
    assert np.isfinite([ARM.vector(sent) for sent in bench.sent]).all()


@pytest.mark.parametrize('rate', [5, 10])
def test_a_joint_that_stops_following_is_a_fault_that_names_it(rate):
    bench = Bench(rate)
    bench.drive(2, turn=0.06)
    bench.stuck.add('joint_0')
    bench.drive(3, turn=0.06)
    assert bench.guard.mode is Mode.FAULT
    assert bench.guard.reason.startswith('joint_0 does not follow')
    bench.assert_holding_its_grip()


def test_a_joint_that_falls_while_holding_is_a_fault():
    bench = Bench()
    bench.drive(1)
    bench.run(5)
    bench.stuck.add('joint_1')
    bench.joints['joint_1'] += 0.2
    bench.run(3)
    assert 'joint_1' in bench.guard.reason


@pytest.mark.parametrize('rate', [5, 30])
def test_stalled_fingers_and_a_lagging_arm_are_no_fault(rate):
    bench = Bench(rate)
    bench.lag = 0.25
    bench.drive(rate, turn=0.8 / rate)
    assert bench.guard.mode is Mode.ENABLED
    assert bench.joints[FINGER] - bench.target[FINGER] == 0.02


@pytest.mark.parametrize('verb', ['stop', 'pause', 'disable', 'shadow'])
def test_an_order_while_carrying_holds_pose_and_grip_at_once(verb):
    bench = Bench()
    bench.lag = 0.1
    bench.drive(2)
    bench.guard.order(verb)
    bench.assert_holding_its_grip()
    bench.command()
    assert len(bench.sent) == 3


def test_a_paused_goal_goes_on_after_resume():
    bench = Bench()
    bench.drive(2)
    bench.guard.order('pause')
    assert bench.command().outcome is Outcome.SKIPPED
    bench.guard.order('resume')
    assert bench.command().sent


@pytest.mark.parametrize(
    'verbs', [['stop', 'reset', 'enable'], ['disable', 'enable'], ['shadow', 'enable']]
)
def test_the_old_goal_never_resumes(verbs):
    bench = Bench()
    bench.guard.begin_goal(GOAL)
    for verb in verbs:
        bench.guard.order(verb)
    assert bench.command().outcome is Outcome.HALTED
    assert bench.command(goal=b'another').sent


@pytest.mark.parametrize('verb', ['enable', 'resume', 'home', 'shadow', 'disable', 'pause'])
def test_only_reset_lifts_a_stop(verb):
    bench = Bench(verb='stop')
    with pytest.raises(HaltedError, match='reset'):
        bench.guard.order(verb)
    assert bench.guard.mode is Mode.STOPPED


@given(st.lists(st.sampled_from([*VERBS, 'command', 'wait']), max_size=25))
def test_whatever_the_orders_the_arm_gets_a_new_place_only_when_enabled_or_homing(events):
    bench = Bench(joints={**HOME, 'joint_0': 0.5}, verb='disable')
    for index, event in enumerate(events):
        mode, joints, count = bench.guard.mode, dict(bench.joints), len(bench.sent)
        if event in VERBS:
            if mode in VERBS[event][0]:
                bench.guard.order(event)
        elif event == 'command':
            bench.command(goal=bytes([index + 1]))
        else:
            bench.run(1)
        moved = any(sent['joint_0'] != joints['joint_0'] for sent in bench.sent[count:])
        assert not moved or mode in (Mode.ENABLED, Mode.HOMING)
        assert bench.guided == (bench.guard.mode is Mode.GUIDED)


def go_home(bench):
    bench.guard.order('home')
    for _ in range(1000):
        bench.run(1)
        if bench.guard.mode is not Mode.HOMING:
            break


@pytest.mark.parametrize('name', ['widowx_ai', 'widowx_250s', 'panda'])
def test_home_is_reached_slowly(name):
    arm = Arm.load(name)
    home = np.array([*arm.profile.home, arm.finger.high])
    start = np.zeros(7) if arm.name == 'widowx_ai' else home - np.append(0.2 + 0 * home[1:], 0)
    bench = Bench(joints=arm.named(start), arm=arm)
    go_home(bench)
    assert bench.guard.mode is Mode.ENABLED
    np.testing.assert_allclose(arm.vector(bench.joints)[:-1], home[:-1])
    tips = arm.chain.forward(np.array([arm.vector(sent)[:-1] for sent in bench.sent]))[:, :3, 3]
    speeds = np.linalg.norm(np.diff(tips, axis=0), axis=1) / 0.02
    assert speeds.max() <= 0.2 * arm.profile.tip_speed


def test_the_way_home_leaves_a_peg_straight_up_with_the_grip_kept():
    bench = Bench(joints=ARM.reach(np.array([0.3, 0.11, 0.02]), 0.04, HOME))
    bench.command(turn=0)
    go_home(bench)
    tips = np.array([ARM.state(sent)[:3] for sent in bench.sent])
    assert np.abs(tips[tips[:, 2] < 0.11, :2] - [0.3, 0.11]).max() < 0.001
    assert {sent[FINGER] for sent in bench.sent} == {0.0}


def test_a_way_home_that_leaves_the_workspace_is_given_up():
    home = (0.5, *ARM.profile.home[1:])
    arm = Arm(replace(ARM.profile, home=home, workspace_high=(0.28, 0.35, 0.45)))
    bench = Bench(joints={**HOME, 'joint_0': -0.5}, arm=arm)
    go_home(bench)
    assert 'barred by the workspace in x' in bench.guard.reason
    assert arm.state(bench.joints)[0] <= 0.28


def lead(bench, **joints):
    bench.joints, bench.target = bench.joints | joints, bench.target | joints


def test_only_an_enabled_arm_may_be_guided_and_only_by_a_driver_that_can():
    with pytest.raises(HaltedError, match='guard enable'):
        Bench(verb='disable').guard.order('guide')
    guard = type('Stiff', (Bench,), {'guide': None})().guard
    with pytest.raises(HaltedError, match='own stack'):
        guard.order('guide')
    assert guard.mode is Mode.ENABLED


@pytest.mark.parametrize('verb', ['resume', 'pause', 'disable', 'stop'])
def test_a_guided_arm_takes_the_grip_alone_and_is_held_where_the_hand_left_it(verb):
    bench = Bench()
    bench.guard.order('guide')
    lead(bench, joint_0=0.7)
    bench.run(5)
    report = bench.guard.send(Command({**HOME, FINGER: -1.0}))
    assert report.command.targets == {**HOME, 'joint_0': 0.7, FINGER: 0.0}
    assert bench.guard.send(Command(HOME, goal=GOAL)).outcome is Outcome.HALTED
    lead(bench, joint_0=0.9)
    bench.guard.order(verb)
    assert not bench.guided
    assert bench.sent[-1] == {**HOME, 'joint_0': 0.9, FINGER: 0.0}


@pytest.mark.parametrize(('speed', 'mode'), [(0.4, Mode.GUIDED), (1.2, Mode.FAULT)])
def test_a_guided_arm_that_drops_is_caught(speed, mode):
    bench = Bench(rate=50.0, joints=ARM.reach(np.array([0.3, 0, 0.2]), 0.04, HOME))
    bench.guard.order('guide')
    for step in range(1, 8):
        lead(bench, **ARM.reach(np.array([0.3, 0, 0.2 - speed * step / 50]), 0.04, HOME))
        bench.run(1)
    assert (bench.guard.mode, bench.guided) == (mode, mode is Mode.GUIDED)


def test_a_guided_arm_that_goes_silent_is_told_to_stiffen():
    bench = Bench()
    bench.guard.order('guide')
    bench.reporting = False
    bench.run(3)
    assert (bench.guard.mode, bench.guided) == (Mode.FAULT, False)
