"""Decides whether a command may be sent at all, and keeps the arm still when none may."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from latent_wm_ros.arm import Arm, Array
from latent_wm_ros.core import CommandRefusedError, DriverError, HaltedError, Joints, Robot

from . import modes
from .commands import Command, Outcome, Report
from .freshness import Pulse
from .homing import SLOWNESS, way_home
from .limits import BOUNDS, SPEED
from .modes import Mode
from .motors import Motors

_LEAST_PATIENCE = 80_000_000  # An ordinary kernel's scheduling is no finer than this.
_GOALS_REMEMBERED = 64


class Guard:
    """Stands in front of a robot, disabled at first. Call `watch` at least once a period.

    Args:
        robot: What the commands go to.
        arm: Its description, with the limits.
        rate: The control rate in hertz. What is two periods late is stale.
        sensors: The topics that must be fresh, told through `hear`. Commands answer the first.
        clock: A steady one.
        tell: Called with every report, of the guard's own holds and steps home too.
        patience: The least time after which anything is stale.

    Attributes:
        mode: Changed by `order`, by a fault, and by arriving home.
        goal: The id of the goal in hand, if any.
        connected: False from the loss of the arm until `reconnect`.
    """

    def __init__(
        self,
        robot: Robot,
        arm: Arm,
        rate: float,
        sensors: Sequence[str] = (),
        clock: Callable[[], int] = time.monotonic_ns,
        tell: Callable[[Report], None] = lambda report: None,
        patience: int = 0,
    ) -> None:
        self.arm, self._clock, self._tell = arm, clock, tell
        period = round(1e9 / rate)
        self._patience = max(2 * period, patience, _LEAST_PATIENCE)
        self._motors = Motors(robot, arm, period, self._patience, clock())
        self._sensors = {name: Pulse(name, self._patience) for name in sensors}
        self.mode, self.goal = Mode.DISABLED, b''
        self._barred: deque[bytes] = deque(maxlen=_GOALS_REMEMBERED)
        self._way: list[Array] = []
        self._cause = ''  # Of a fault, or of a way home that was cut short.
        self.connected = True

    @property
    def joints(self) -> Joints:
        """The newest measured positions."""
        return self.arm.named(self._motors.measured)

    @property
    def grip(self) -> float:
        """The finger's last target, or NaN if it has had none."""
        return self._motors.last_grip

    @property
    def holding(self) -> bool:
        """Whether the arm is being kept still."""
        return not self._motors.moving and self.mode is not Mode.GUIDED

    @property
    def ready(self) -> bool:
        """Whether a fresh command would be sent, or shown in shadow mode."""
        return self.mode in modes.TAKE_COMMANDS and not self._sensor_complaint()

    @property
    def reason(self) -> str:
        """Why the arm does not follow commands, or nothing while it does."""
        if self.mode not in modes.TAKE_COMMANDS:
            return self._cause or self.mode.value
        idle = (
            'No fresh command is coming. Check the encoder, planner and controller nodes.'
            if self.goal
            else 'There is no goal, and no command is coming.'
        )
        waiting = self.mode.value or (idle if self.holding else '')
        return self._sensor_complaint() or waiting

    def hear(self, sensor: str, stamp: int, flaw: str = '') -> None:
        """Take the stamp of a sensor's message, and what is wrong with it, if anything is."""
        self._sensors[sensor].beat(stamp, self._clock(), flaw)

    def watch(self) -> None:
        """Read the arm, and hold it if anything is amiss."""
        if not self.connected:
            return
        with self._losing_the_arm():
            now = self._clock()
            self._motors.read(now)
            if straying := self._motors.straying(now):
                fix = 'Check its load' if self.mode is Mode.GUIDED else 'Free it'
                self._enter(Mode.FAULT, f'{straying} {fix}, and run `latent-wm guard reset`.')
            elif self.mode is Mode.HOMING:
                self._step_home(now)
            elif not self.ready or now - self._motors.moved >= self._patience:
                self._hold()

    def send(self, command: Command) -> Report:
        """Send as much of a command as is safe, which may be nothing."""
        self.begin_goal(command.goal)
        report = self._objection(command)
        if report is None:
            with self._losing_the_arm():
                report = self._obey(command)
        report = report or _unsent(Outcome.HALTED, self.reason, command)
        self._tell(report)
        return report

    def begin_goal(self, goal: bytes) -> None:
        """Learn of a goal. One that comes while the guard takes none is barred for good."""
        if goal and goal not in self._barred:
            self.goal = goal
            if self.mode not in modes.TAKE_GOALS:
                self._bar(self.reason)

    def end_goal(self) -> None:
        """Hold at once, without waiting for the commands to go stale."""
        self.goal = b''
        with self._losing_the_arm():
            self._hold()

    def order(self, verb: str) -> None:
        """Carry out one of `VERBS`, or raise `HaltedError` with what prevents it."""
        mode = modes.after(verb, self.mode, self.reason)
        if not self.connected and mode is not Mode.FAULT:
            raise HaltedError(self.reason)
        if mode is Mode.GUIDED and not self._motors.guidable:
            raise HaltedError(
                'This driver cannot leave the arm to a hand. Stop the robot node, make the arm '
                'compliant with its own stack, and use `latent-wm record --joints`.'
            )
        if mode is not self.mode:
            with self._losing_the_arm():
                self._enter(mode)

    def reconnect(self, reopen: Callable[[], Robot]) -> None:
        """Take a new connection to an arm that was lost. It comes back disabled."""
        if self.connected:
            raise HaltedError('The arm is still connected, so there is nothing to reconnect.')
        robot = reopen()
        self._motors.attach(robot, self._clock())
        self.connected = True
        self._enter(Mode.DISABLED)

    def lose(self, error: DriverError) -> None:
        """Latch a fault. The last reading is old, so no hold is made from it."""
        self.connected = False
        with suppress(DriverError):
            self._motors.guide(False, self._clock())
        self._motors.release()
        self._enter(Mode.FAULT, f'{error} Then run `latent-wm guard reconnect`.')

    def _objection(self, command: Command) -> Report | None:
        if self.mode not in modes.TAKE_GOALS | modes.TAKE_COMMANDS:
            return _unsent(Outcome.HALTED, self.reason, command)
        if command.goal in self._barred:
            return _unsent(Outcome.HALTED, 'The guard ended this goal. Send it again.', command)
        if not self.ready:
            return _unsent(Outcome.SKIPPED, self.reason, command)
        frames = next(iter(self._sensors.values()), None)
        age = frames.age(command.stamp, self._clock()) if frames and command.stamp else 0
        if age >= self._patience:
            return _unsent(Outcome.SKIPPED, f'It answers a frame {age / 1e9:.2f} s old.', command)
        return None

    def _obey(self, command: Command) -> Report:
        try:
            asked = self._motors.limits.positions(command.targets)
        except CommandRefusedError as refusal:
            self._hold()
            return _unsent(Outcome.REFUSED, str(refusal), command)
        if self.mode is Mode.GUIDED:
            return Report(Outcome.PASSED, '', Command(self._motors.grip(asked[-1]), command.stamp))
        if self.mode is Mode.SHADOW:
            positions, causes = self._motors.step(asked, self._clock())
            targets, outcome = self.arm.named(positions), Outcome.SHADOWED
        else:
            targets, causes = self._motors.move(asked, self._clock())
            outcome = Outcome.LIMITED if causes else Outcome.PASSED
        reason = f'Limited by {" and ".join(causes)}.' if causes else ''
        return Report(outcome, reason, replace(command, targets=targets))

    def _enter(self, mode: Mode, cause: str = '') -> None:
        keeps_goal = {self.mode, mode} <= {Mode.ENABLED, Mode.PAUSED}
        self.mode, self._cause = mode, cause
        self._motors.guide(False, self._clock())
        self._hold()
        self._motors.guide(mode is Mode.GUIDED, self._clock())
        if mode not in modes.POWERED:
            self._motors.release()
        if self.goal and not keeps_goal:
            self._bar(f'The guard ended the goal. {cause or mode.value or "Send it again."}')
        if mode is Mode.HOMING:
            self._way = way_home(self.arm, self._motors.start)

    def _step_home(self, now: int) -> None:
        if not self._way:
            if now - self._motors.moved >= self._patience:  # It has had time to get there.
                self._enter(Mode.ENABLED)
            return
        sent, causes = self._motors.move(self._way[0], now, SLOWNESS)
        self._tell(Report(Outcome.PASSED, '', Command(sent)))
        if walls := [cause for cause in causes if cause in BOUNDS]:
            self._enter(Mode.DISABLED, f'The way home is barred by {walls[0]}. Move it by hand.')
        elif SPEED not in causes:
            del self._way[0]

    def _hold(self) -> None:
        if self._motors.moving:
            self._tell(Report(Outcome.PASSED, '', Command(self._motors.hold(self._clock()))))

    def _bar(self, reason: str) -> None:
        self._barred.append(self.goal)
        self._tell(Report(Outcome.HALTED, reason, Command({}, goal=self.goal)))
        self.goal = b''

    def _sensor_complaint(self) -> str:
        now = self._clock()
        return ' '.join(filter(None, (pulse.complaint(now) for pulse in self._sensors.values())))

    @contextmanager
    def _losing_the_arm(self) -> Iterator[None]:
        try:
            yield
        except DriverError as error:
            self.lose(error)


def _unsent(outcome: Outcome, reason: str, command: Command) -> Report:
    return Report(outcome, reason, replace(command, targets={}))
