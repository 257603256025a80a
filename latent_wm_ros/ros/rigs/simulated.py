"""A simulated task inside the robot node, in real time or in lockstep with the commands."""

import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack

from rosgraph_msgs.msg import Clock
from std_msgs.msg import String
from std_srvs.srv import Trigger

from latent_wm_ros.arm import Arm
from latent_wm_ros.core import (
    DriverError,
    Embodiment,
    Goal,
    Joints,
    MismatchError,
    Reading,
    Robot,
    Simulation,
)
from latent_wm_ros.runtime.tasks import Task
from latent_wm_ros.safety import Command, Guard, Mode, Report

from .. import topics
from ..conversion import header_at, joints_message
from ..images import image_message
from ..nodes.base import ManagedNode
from . import TELEOP_PATIENCE
from .lookout import Lookout

_LONGEST_STRIDE = 2  # Periods. After a longer wait the simulation falls behind, and does not rush.


class SimulatedRig:
    """In real time the world moves on while the model thinks, as a real one would.

    In lockstep it moves a period for each command that answers the present frame, and the frame
    is repeated while it waits. The guard then keeps the simulation's time.

    Attributes:
        stamp: That of the present frame.
    """

    simulated = True
    lookout: Lookout | None = None

    def __init__(
        self,
        node: ManagedNode,
        task: Task,
        body: Embodiment,
        arm: Arm,
        tell: Callable[[Report], None],
    ) -> None:
        self._node, self._task, self._body, self._arm, self._tell = node, task, body, arm, tell
        self._settings, self._period = node.settings, round(1e9 / body.rate)
        self._joints = node.advertise(topics.joints(self._settings.joints))
        self._goals = node.advertise(topics.SIM_GOAL)
        self._instructions = node.advertise(topics.SIM_INSTRUCTION)
        self._clock = node.advertise(topics.CLOCK) if self._settings.use_sim_time else None
        node.serve(Trigger, topics.JUDGE, self._judge)
        self.stamp = 0
        with ExitStack() as undo:
            self.simulation = self._open()
            undo.callback(self.close)
            self.cameras: Mapping[str, str] = self._settings.camera_topics(self._checked_body())
            self._outlets = {c: node.advertise(topics.camera(t)) for c, t in self.cameras.items()}
            self.begin(self._settings.seed, self._settings.protocol)
            undo.pop_all()

    @property
    def now(self) -> int:
        return self._epoch + self._time

    def begin(self, seed: int, protocol: str) -> Goal:
        """Lay out a new scene behind a new guard, and return the goal that its protocol drew."""
        goal = self._lay_out(seed, protocol)
        lockstep, rate = self._settings.lockstep, self._body.rate
        sensors = [] if lockstep else list(self.cameras.values())
        clock = (lambda: self.read().stamp) if lockstep else time.monotonic_ns
        patience = 0 if self._settings.model else TELEOP_PATIENCE
        self.guard = Guard(self, self._arm, rate, sensors, clock, self._tell, patience)
        return goal

    def tick(self) -> None:
        if not self.guard.connected:
            return
        try:
            if not self._settings.lockstep:
                self._run_on()
            elif self.guard.mode is Mode.HOMING:
                self._step()
            elif time.monotonic_ns() - self._published >= self._period:
                self.publish_frame()
        except DriverError as error:
            self.guard.lose(error)

    def obey(self, command: Command) -> None:
        if not self._settings.lockstep:
            self.guard.send(command)
        elif command.stamp in (0, self.stamp) and self.guard.send(command).sent:
            try:
                self._step()
            except DriverError as error:
                self.guard.lose(error)

    def reopen(self) -> Robot:
        self.close()
        self.simulation = self._open()
        self._lay_out(self._settings.seed, self._settings.protocol)
        return self

    def read(self) -> Reading:
        self._catch_up()
        return self.simulation.read()

    def send(self, targets: Joints) -> Joints:
        self._catch_up()
        return self.simulation.send(targets)

    def close(self) -> None:
        self.simulation.close()

    def publish_frame(self) -> None:
        """Publish the present frame, under the stamp that it was taken with."""
        self._published = time.monotonic_ns()
        self._publish_clock(self.stamp)
        self._joints.publish(joints_message(self._reading.joints, header_at(self.stamp)))
        for name, picture in self._pictures.items():
            self._outlets[name].publish(image_message(picture, header_at(self.stamp, name)))

    def _open(self) -> Simulation:
        return self._task.simulation(like=self._body if self._settings.model else None)

    def _checked_body(self) -> Embodiment:
        body, task = self.simulation.embodiment, f'the task {self._task.name}'
        if self._settings.model:
            self._body.require(body, 'the model', task)
        elif (body.arm, len(body.cameras)) != (self._body.arm, len(self._body.cameras)):
            raise MismatchError(
                f'In {task}, the arm is {body.arm}, and the cameras are '
                f'{[camera.name for camera in body.cameras]}. Give that arm, and a topic for each.'
            )
        return body

    def _lay_out(self, seed: int, protocol: str) -> Goal:
        goal = self.simulation.reset(seed, protocol)
        self._synced, self._published = time.monotonic_ns(), 0
        now = 0 if self._clock else time.time_ns()
        self._epoch = max(now, self.stamp + self._period) - self.simulation.read().stamp
        self._take_frame()
        for camera, picture in list(goal.images.items())[:1]:
            self._goals.publish(image_message(picture, header_at(self.stamp, camera)))
        if goal.text:
            self._instructions.publish(String(data=goal.text))
            self._node.get_logger().info(f'The instruction of this scene is: {goal.text}')
        return goal

    def _take_frame(self) -> None:
        self._reading, self._pictures = self.simulation.read(), self.simulation.pictures()
        self._time = self._reading.stamp  # The simulation's, which a lost one cannot be asked for.
        self.stamp = self._epoch + self._time

    def _step(self) -> None:
        self.simulation.advance(self._period / 1e9)
        self.guard.watch()
        self._take_frame()
        self.publish_frame()

    def _run_on(self) -> None:
        now = self.read().stamp
        if not self._published or now // self._period > self._reading.stamp // self._period:
            self._take_frame()
            self.publish_frame()
            for topic in self.cameras.values():
                self.guard.hear(topic, self.stamp)
        else:
            self._publish_clock(self._epoch + now)
        self.guard.watch()

    def _catch_up(self) -> None:
        if not self._settings.lockstep:
            now = time.monotonic_ns()
            elapsed, self._synced = now - self._synced, now
            stride = min(elapsed, _LONGEST_STRIDE * self._period)
            self._epoch += 0 if self._clock else elapsed - stride
            self._time += stride
            self.simulation.advance(stride / 1e9)

    def _publish_clock(self, stamp: int) -> None:
        if self._clock:
            self._clock.publish(Clock(clock=header_at(stamp).stamp))

    def _judge(self, _: Trigger.Request) -> Trigger.Response:
        verdict = self.simulation.judge()
        return Trigger.Response(
            success=verdict.solved and not verdict.broken, message=str(verdict)
        )
