"""Each node's parameters, with their defaults. A node reads them when it is configured."""

import re
from dataclasses import dataclass

from latent_wm_ros.arm import Arm
from latent_wm_ros.core import Embodiment, MismatchError, SetupError
from latent_wm_ros.core.settings import field_types, require_known

from .drivers import DRIVERS

SIMULATORS = ('mujoco', 'gazebo')
"""What `driver` names for a task that runs inside the robot node."""

_TOPIC = re.compile(r'/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*', re.ASCII)


@dataclass(frozen=True)
class NodeParameters:
    """What every node takes.

    Attributes:
        model: A folder, a Hugging Face repository or a built-in name.
        arm: A profile's file or a built-in name. By default, the one that the model names.
        cameras: The topic of each of the model's cameras, with commas between.
        joints: The topic on which the robot node publishes the arm's joints.
        autostart: Configure and activate at once. Nothing moves until there is a goal.
        use_sim_time: Take the time from `/clock`. Watchdogs never do.
    """

    model: str = 'hanoi'
    arm: str = ''
    cameras: str = ''
    joints: str = 'joint_states'
    autostart: bool = True
    use_sim_time: bool = False

    def __post_init__(self) -> None:
        for topic in (self.joints, *self._given_cameras):
            if not _TOPIC.fullmatch(topic):
                raise SetupError(f'{topic!r} is no topic. Give one like front/image_raw.')

    @property
    def _given_cameras(self) -> list[str]:
        return self.cameras.replace(',', ' ').split()

    def arm_for(self, body: Embodiment) -> Arm:
        """The arm, unless the model was made for another."""
        arm = Arm.load(self.arm or body.arm)
        ours, theirs = ([joint.name for joint in each.joints] for each in (body, arm))
        if (body.arm, body.joints) != (arm.name, arm.joints):
            raise MismatchError(
                f'The model is for the arm {body.arm}, with {", ".join(ours)}, but this is '
                f'{arm.name}, with {", ".join(theirs)}. Use a model trained on this arm.'
            )
        return arm

    def camera_topics(self, body: Embodiment) -> dict[str, str]:
        """The topic of each of a model's cameras, by the camera's name."""
        names = [camera.name for camera in body.cameras]
        given = self._given_cameras or [f'{name}/image_raw' for name in names]
        if len(given) != len(names):
            raise MismatchError(
                f'The model has the cameras {names}, but the parameter cameras has the topics '
                f'{given}. Give one topic for each, in that order.'
            )
        return dict(zip(names, given, strict=True))


@dataclass(frozen=True)
class ModelParameters(NodeParameters):
    """What the nodes that run a part of the model take.

    Attributes:
        device: A torch device, or `auto` for CUDA where there is one.
        threads: torch's CPU threads.
    """

    device: str = 'auto'
    threads: int = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        _require(self.threads > 0, 'threads', self.threads, 'above 0')


@dataclass(frozen=True)
class PlannerParameters(ModelParameters):
    """What the planner takes.

    Attributes:
        timeout: The seconds without a new frame after which a goal is given up.
    """

    timeout: float = 30.0

    def __post_init__(self) -> None:
        super().__post_init__()
        _require(self.timeout > 0, 'timeout', self.timeout, 'above 0')


@dataclass(frozen=True)
class RobotParameters(NodeParameters):
    """What the robot takes.

    Attributes:
        driver: A simulator, a driver, or `profile` for the one that the arm's profile names.
        address: Where that driver finds the arm.
        shadow: Start in shadow mode.
        task: A simulator's task.
        protocol: The evaluation protocol that lays out its scene.
        seed: The scene's seed.
        lockstep: Simulate a period for each command, however long that takes to come.
    """

    driver: str = 'mujoco'
    address: str = ''
    shadow: bool = False
    task: str = 'hanoi'
    protocol: str = 'tower'
    seed: int = 0
    lockstep: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        require_known('driver', self.driver, [*SIMULATORS, 'profile', *DRIVERS])
        _require(self.seed >= 0, 'seed', self.seed, 'of at least 0')
        if self.lockstep and self.driver not in SIMULATORS:
            raise SetupError('Only a simulator can run in lockstep. Set lockstep to false.')


def _require(good: bool, name: str, value: float, wanted: str) -> None:
    if not good:
        raise SetupError(f'The parameter {name} is {value}. Give a number {wanted}.')


PARAMETERS: dict[str, type[NodeParameters]] = {
    'robot': RobotParameters,
    'encoder': ModelParameters,
    'predictor': ModelParameters,
    'planner': PlannerParameters,
    'controller': ModelParameters,
    'viewer': ModelParameters,
}
PARAMETER_NAMES = sorted({name for kind in PARAMETERS.values() for name in field_types(kind)})
