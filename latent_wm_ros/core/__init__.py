"""The types, protocols and errors that every layer shares.

Array axes, here and everywhere:

    T  frames of an episode    H, W  picture height and width    S  state channels
    N  frames of a dataset     D     latent width                A  action channels
    B  batch                   F     backbone features           Q  codes
"""

from .embodiment import ActionSpace, Camera, Channel, Embodiment
from .episode import Episode
from .errors import (
    CommandRefusedError,
    DatasetError,
    DriverError,
    GoalError,
    HaltedError,
    LatentWMError,
    MismatchError,
    ModelError,
    NoProgressError,
    PictureError,
    SetupError,
    UnfamiliarGoalError,
    UnreachableGoalError,
)
from .protocols import (
    Benchmark,
    Controller,
    Encoder,
    Imaginer,
    Planner,
    Predictor,
    Robot,
    Simulation,
)
from .types import (
    Floats,
    Goal,
    Guidance,
    Image,
    Joints,
    Latent,
    Observation,
    Plan,
    Reading,
    Status,
    Verdict,
)

__all__ = [
    'ActionSpace',
    'Benchmark',
    'Camera',
    'Channel',
    'CommandRefusedError',
    'Controller',
    'DatasetError',
    'DriverError',
    'Embodiment',
    'Encoder',
    'Episode',
    'Floats',
    'Goal',
    'GoalError',
    'Guidance',
    'HaltedError',
    'Image',
    'Imaginer',
    'Joints',
    'Latent',
    'LatentWMError',
    'MismatchError',
    'ModelError',
    'NoProgressError',
    'Observation',
    'PictureError',
    'Plan',
    'Planner',
    'Predictor',
    'Reading',
    'Robot',
    'SetupError',
    'Simulation',
    'Status',
    'UnfamiliarGoalError',
    'UnreachableGoalError',
    'Verdict',
]
