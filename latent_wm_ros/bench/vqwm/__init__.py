"""VQ-WM on stable-worldmodel's tasks beside four baselines, and its ablation on Hanoi."""

from collections.abc import Sequence
from functools import partial

from latent_wm_ros.bench import Row

from .ablation import ablation
from .hanoi import hanoi
from .tables import CONTESTS, table
from .workshop import Workshop

_PARTS = {name: partial(table, name=name) for name in CONTESTS}
_PARTS |= {'hanoi': partial(hanoi), 'ablation': partial(ablation)}

__all__ = ['Workshop', 'vqwm']


def vqwm(workshop: Workshop, parts: Sequence[str]) -> list[Row]:
    """The rows of some parts, or of all."""
    return [row for name in parts or _PARTS for row in _PARTS[name](workshop)]
