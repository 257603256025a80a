"""Each node's parameters, with their defaults. A node reads them when it is configured."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from latent_wm_ros.arm import Arm
from latent_wm_ros.core import ActionSpace, Camera, Embodiment, MismatchError, SetupError
from latent_wm_ros.core.camera_names import short_names
from latent_wm_ros.core.settings import field_types, require_known
from latent_wm_ros.nn.model_files import read_embodiment

from .drivers import DRIVERS
from .teleop.layout import Layout

SIMULATORS = ('mujoco', 'mujoco-light', 'gazebo')
"""What `driver` names for a task that runs inside the robot node."""

_TOPIC = re.compile(r'/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*', re.ASCII)
_FASTEST = 200


@dataclass(frozen=True)
class NodeParameters:
    """What every node takes.

    Attributes:
        model: A folder, a Hugging Face repository or a built-in name. Empty for none.
        arm: A profile's file or a built-in name. By default, the one that the model names.
        cameras: The topic of each of the model's cameras, with commas between.
        joints: The topic on which the robot node publishes the arm's joints.
        rate: The hertz of teleoperation, and of the robot node where there is no model.
        autostart: Configure and activate at once. Nothing moves until there is a goal.
        use_sim_time: Take the time from `/clock`. Watchdogs never do.
    """

    model: str = 'hanoi'
    arm: str = ''
    cameras: str = ''
    joints: str = 'joint_states'
    rate: float = 30.0
    autostart: bool = True
    use_sim_time: bool = False

    def __post_init__(self) -> None:
        _require_topics(self.joints, *self.given_cameras)
        _require(1 <= self.rate <= _FASTEST, 'rate', self.rate, f'from 1 to {_FASTEST}')

    @property
    def given_cameras(self) -> list[str]:
        """The topics in `cameras`."""
        return self.cameras.replace(',', ' ').split()

    def body(self) -> Embodiment:
        """The model's robot. With no model, the arm and cameras given, in any size, as 0x0."""
        if self.model:
            return read_embodiment(self.model)
        if not self.arm:
            raise SetupError('There is no model to name the arm. Give one, or arm:=PROFILE.')
        arm, names = Arm.load(self.arm), camera_names(self.given_cameras) or ['front']
        cameras, actions = tuple(Camera(n, 0, 0) for n in names), ActionSpace.targets(arm.joints)
        return Embodiment(arm.name, arm.joints, cameras, arm.joints, actions, self.rate)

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
        given = self.given_cameras or [f'{name}/image_raw' for name in names]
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


@dataclass(frozen=True)
class TeleopParameters(NodeParameters):
    """What teleoperation takes.

    Attributes:
        leader: The `JointState` topic of a leader arm. The gamepad then moves nothing.
        gamepad: The `Joy` topic.
        layout: Changes to the gamepad's layout, like `deadman=4,z=-4`.
        speed: The tip's metres a second at a full stick.
    """

    leader: str = ''
    gamepad: str = 'joy'
    layout: str = ''
    speed: float = 0.1

    def __post_init__(self) -> None:
        super().__post_init__()
        _require_topics(self.gamepad, *filter(None, [self.leader]))
        _require(self.speed > 0, 'speed', self.speed, 'above 0')
        Layout.parse(self.layout)


def camera_names(topics: Sequence[str]) -> list[str]:
    """What cameras are called where no model names them: `wrist` for /wrist/color/image_raw."""
    _require_topics(*topics)
    names = short_names(topics)
    if len(set(names)) < len(names):
        raise SetupError(f'Two of {", ".join(topics)} look like one camera. Give each just once.')
    return names


def _require_topics(*topics: str) -> None:
    for topic in topics:
        if not _TOPIC.fullmatch(topic):
            raise SetupError(f'{topic!r} is no topic. Give one like front/image_raw.')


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
    'teleop': TeleopParameters,
}
PARAMETER_NAMES = sorted({name for kind in PARAMETERS.values() for name in field_types(kind)})
