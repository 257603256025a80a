"""Sizes and budgets. Lengths in latent space are not here: they are measured on the data."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Config:
    """How to train VQ-WM. Each `*_steps` counts one network's optimizer steps.

    Attributes:
        horizon: R, the most frames between a state and its goal.
        tolerance: ε, as a share of the median step between frames.
        region: The controller calls within which a code attracts a state.
        neighbours: Of a code, among which its region is sought.
        action_codes: The size of the action codebook.
        width: Of the controller's and the predictor's hidden layers.
    """

    horizon: int = 12
    tolerance: float = 0.5
    region: int = 2
    neighbours: int = 96
    action_codes: int = 96
    width: int = 256
    encoder_steps: int = 2000
    controller_steps: int = 12_000
    predictor_steps: int = 7000
    dynamics_steps: int = 3000


PRESETS = {
    'default': Config(),
    'tiny': Config(
        width=64, encoder_steps=400, controller_steps=2500, predictor_steps=900, dynamics_steps=200
    ),
}
