"""VQ-WM on stable-worldmodel's tasks beside four baselines, and its ablation on Hanoi."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from latent_wm_ros.bench import Row

from .ablation import ablation
from .hanoi import hanoi
from .tables import CONTESTS, table
from .workshop import Workshop

_PARTS: dict[str, Callable[[Workshop], Iterator[Row]]] = {
    **{name: partial(table, name=name) for name in CONTESTS},
    'hanoi': hanoi,
    'ablation': ablation,
}

__all__ = ['Workshop', 'vqwm']


def vqwm(workshop: Workshop, parts: Sequence[str]) -> list[Row]:
    """The rows of some parts, or of all."""
    return [row for name in parts or _PARTS for row in _PARTS[name](workshop)]
