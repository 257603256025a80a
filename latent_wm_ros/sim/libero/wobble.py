"""Pushes on a demonstrator's hand, so that its episodes show the way back from a slip."""

from collections.abc import Iterator

import numpy as np

from latent_wm_ros.core import Floats

_SPREAD = np.array([0.2, 0.2, 0.15, 0.05, 0.05, 0.08, 0])  # Of a full action, at the most.
_SECONDS_TO_FADE = 0.3


def wobble(rng: np.random.Generator, rate: float) -> Iterator[Floats]:
    """What is added to each period's action [7]. Some episodes are calm, and some rough."""
    spread, kept = _SPREAD * rng.uniform(0.2, 1), np.exp(-1 / (rate * _SECONDS_TO_FADE))
    push = rng.normal(0, spread)
    while True:
        yield push.astype(np.float32)
        push = kept * push + np.sqrt(1 - kept**2) * rng.normal(0, spread)
