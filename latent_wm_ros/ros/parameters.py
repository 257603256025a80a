"""Each node's parameters, with their defaults. A node reads them when it is configured."""

from dataclasses import dataclass
from math import inf

from .errors import SetupError


@dataclass(frozen=True)
class NodeParameters:
    """What every node takes.

    Attributes:
        model: A folder, a Hugging Face repository or a built-in name.
        autostart: Configure and activate at once. Nothing moves until there is a goal.
    """

    model: str = 'hanoi'
    autostart: bool = True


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
        _require(self.threads > 0, 'threads', self.threads, 'above 0')


@dataclass(frozen=True)
class PlannerParameters(ModelParameters):
    """What the planner takes.

    Attributes:
        timeout: The seconds without a new frame after which a goal is given up.
    """

    timeout: float = 10.0

    def __post_init__(self) -> None:
        super().__post_init__()
        _require(0 < self.timeout < inf, 'timeout', self.timeout, 'above 0')


@dataclass(frozen=True)
class RobotParameters(NodeParameters):
    """What the robot takes.

    Attributes:
        task: The simulated task.
        protocol: The evaluation protocol that lays out its scene.
        seed: The scene's seed.
        lockstep: Advance once for each command, however long that takes, and not in real time.
    """

    task: str = 'hanoi'
    protocol: str = 'tower'
    seed: int = 0
    lockstep: bool = False

    def __post_init__(self) -> None:
        _require(self.seed >= 0, 'seed', self.seed, 'of at least 0')


def _require(good: bool, name: str, value: float, wanted: str) -> None:
    if not good:
        raise SetupError(f'The parameter {name} is {value}. Give a number {wanted}.')


PARAMETERS: dict[str, type[NodeParameters]] = {
    'robot': RobotParameters,
    'encoder': ModelParameters,
    'predictor': ModelParameters,
    'planner': PlannerParameters,
    'controller': ModelParameters,
}
