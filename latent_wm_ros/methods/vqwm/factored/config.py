"""Sizes and budgets. Time is counted in beats, so that they serve at any control rate."""

from dataclasses import dataclass

HORIZON = 16
"""R, in beats."""

SETTLING = 2
"""The beats for which a thing must rest before a move is over. The hand lets go in them."""

_BEATS_A_SECOND = 5


def frames_a_beat(rate: float) -> int:
    """At a control rate in hertz."""
    return max(round(rate / _BEATS_A_SECOND), 1)


@dataclass(frozen=True)
class Config:
    """How to train. Each `*_steps` counts one network's optimizer steps.

    Attributes:
        channels: Of the encoder's convolutions.
        depth: How many follow its first.
        clips: In each of its batches.
        width: Of the hidden layers of the controller, the clock and φ.
        batch: Of their examples.
        codes: The most in the roadmap.
        blur: The largest deviation of the noise on a goal.
    """

    channels: int = 32
    depth: int = 1
    clips: int = 48
    width: int = 256
    batch: int = 512
    codes: int = 10_000
    blur: float = 0.2
    encoder_steps: int = 8000
    reader_steps: int = 6000
    things_steps: int = 3000
    dynamics_steps: int = 1000
    controller_steps: int = 40_000
    clock_steps: int = 8000
    predictor_steps: int = 6000


PRESETS = {
    'default': Config(),
    'large': Config(
        channels=64,
        depth=2,
        clips=192,
        width=512,
        batch=4096,
        encoder_steps=15_000,
        controller_steps=15_000,
        clock_steps=10_000,
    ),
    'tiny': Config(
        channels=16,
        depth=0,
        clips=16,
        width=64,
        batch=256,
        codes=400,
        encoder_steps=300,
        reader_steps=800,
        things_steps=300,
        dynamics_steps=200,
        controller_steps=7000,
        clock_steps=500,
        predictor_steps=50,
    ),
}
