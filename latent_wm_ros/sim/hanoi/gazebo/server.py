"""Steps a Gazebo world for the process at the other end of standard input.

This is a script for conda's interpreter, so it imports nothing of ours.
"""

import json
import os
import select
import sys
import threading
import time
from array import array
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any

from gz import sim9 as sim
from gz.math8 import Pose3d, Vector3d
from gz.msgs11.boolean_pb2 import Boolean
from gz.msgs11.image_pb2 import Image
from gz.transport14 import Node


@dataclass
class Servo:
    """A spring and a damper between a joint and a set point, which ramps to each new target.

    Attributes:
        stiffness: The force for each unit of error.
        damping: The force for each unit of speed.
        light: Whether the joint has too little inertia for that damping to be stable. It is then
            given the speed at which the two forces cancel.
        reach: The most that one target moves the set point.
        ramp: The steps that this takes.
    """

    stiffness: float
    damping: float
    light: bool
    reach: float
    ramp: int

    def __post_init__(self) -> None:
        self.hold(0)

    def hold(self, position: float) -> None:
        """Move the set point at once."""
        self._point, self._change, self._left = position, 0.0, 0

    def aim(self, target: float) -> None:
        """Begin a ramp."""
        change = min(max(target - self._point, -self.reach), self.reach)
        self._change, self._left = change / self.ramp, self.ramp

    def drive(self, joint: Any, ecm: Any) -> None:
        """Command one step."""
        if self._left:
            self._point, self._left = self._point + self._change, self._left - 1
        pull = self.stiffness * (self._point - joint.position(ecm)[0])
        if self.light:
            joint.set_velocity(ecm, [pull / self.damping])
        else:
            joint.set_force(ecm, [pull - self.damping * joint.velocity(ecm)[0]])


class Camera:
    """A triggered camera."""

    def __init__(self, node: Node, topic: str) -> None:
        self.frames: SimpleQueue[bytes] = SimpleQueue()
        self.trigger = node.advertise(f'{topic}/trigger', Boolean)
        node.subscribe(Image, topic, lambda image: self.frames.put(image.data))


class Server:
    """A world file, the `Servo` arguments of its arm's joints, and the names of its disks.

    Entities can only be reached from within a step, so changes wait for the next.
    """

    def __init__(self, path: str, servos: dict[str, Any], disks: list[str]) -> None:
        self._servos = {name: Servo(*arguments) for name, arguments in servos.items()}
        self._chores: list[Callable[[Any], None]] = [lambda ecm: self._find(ecm, disks)]
        self._node = Node()
        self._cameras: dict[str, Camera] = {}
        self._fixture = sim.TestFixture(path)
        self._fixture.on_pre_update(self._before)
        self._fixture.on_post_update(self._after)
        self._fixture.finalize()
        self.run(1)

    def run(self, steps: int) -> bytes:
        """Take one step or more. Gives doubles: the joints, then the disks' centres."""
        self._left = steps
        if not self._fixture.server().run(True, steps, False) or self._left:
            raise RuntimeError('the server has stopped')
        return self._state.tobytes()

    def aim(self, targets: list[float]) -> None:
        """Give each servo a target."""
        for servo, target in zip(self._servos.values(), targets, strict=True):
            servo.aim(target)

    def pose(self, positions: dict[str, float]) -> None:
        """Put joints somewhere, at rest."""

        def chore(ecm: Any) -> None:
            for name, position in positions.items():
                joint = sim.Joint(self._arm.joint_by_name(ecm, name))
                joint.reset_position(ecm, [position])
                joint.reset_velocity(ecm, [0])

        self._chores.append(chore)
        for name, servo in self._servos.items():
            servo.hold(positions[name])

    def lay(self, disk: int, centre: list[float]) -> None:
        """Put a disk somewhere, at rest."""

        def chore(ecm: Any) -> None:
            model, link = self._disks[disk]
            model.set_world_pose_cmd(ecm, Pose3d(*centre, 0, 0, 0))
            link.set_linear_velocity(ecm, Vector3d())
            link.set_angular_velocity(ecm, Vector3d())

        self._chores.append(chore)

    def shoot(self, topic: str) -> bytes:
        """Take one step, and give the picture of its end."""
        if topic not in self._cameras:
            self._cameras[topic] = Camera(self._node, topic)
        camera = self._cameras[topic]
        while not camera.trigger.has_connections():  # The renderer starts in its own time.
            time.sleep(0.02)
            self.run(1)
        camera.trigger.publish(Boolean(data=True))  # Within a process, it arrives at once.
        self.run(1)
        return camera.frames.get()

    def _find(self, ecm: Any, disks: list[str]) -> None:
        world = sim.World(sim.world_entity(ecm))
        self._arm, *models = (sim.Model(world.model_by_name(ecm, n)) for n in ['arm', *disks])
        self._disks = [(model, sim.Link(model.canonical_link(ecm))) for model in models]
        self._joints = [sim.Joint(self._arm.joint_by_name(ecm, name)) for name in self._servos]
        for joint in self._joints:
            joint.enable_position_check(ecm, True)
            joint.enable_velocity_check(ecm, True)

    def _before(self, _: Any, ecm: Any) -> None:
        chores, self._chores = self._chores, []
        for chore in chores:
            chore(ecm)
        if not chores:  # They may leave the joints' readings out of date.
            for joint, servo in zip(self._joints, self._servos.values(), strict=True):
                servo.drive(joint, ecm)

    def _after(self, _: Any, ecm: Any) -> None:
        self._left -= 1
        if not self._left:
            self._state = array('d', [joint.position(ecm)[0] for joint in self._joints])
            for pose in (link.world_pose(ecm) for _, link in self._disks):
                self._state.extend([pose.x(), pose.y(), pose.z()])


def _follow_parent() -> None:
    hang_up = select.poll()
    hang_up.register(sys.stdin, 0)
    hang_up.poll()
    os._exit(0)


def _serve() -> None:
    threading.Thread(target=_follow_parent, daemon=True).start()
    pipe, server = Connection(sys.stdin.fileno()), Server(*json.loads(sys.argv[1]))
    while True:
        method, *arguments = json.loads(pipe.recv_bytes())
        pipe.send_bytes(getattr(server, method)(*arguments) or b'')


if __name__ == '__main__':
    try:
        _serve()
    except Exception:
        sys.excepthook(*sys.exc_info())
        os._exit(1)  # Gazebo's destructors can hang.
