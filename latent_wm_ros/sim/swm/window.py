"""A stretch of a held-out episode, as stable-worldmodel's evaluator reads it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from latent_wm_ros.core import Floats, Image

from .camera import Look


@dataclass(frozen=True, eq=False)
class Moment:
    """A frame of play: its look, the robot's own readings, and what restores or judges it."""

    look: Look
    proprio: Floats
    truth: Mapping[str, Any]


class Window:
    """A dataset of one episode, of which only the first and the last frame are ever read."""

    def __init__(self, ends: Sequence[Moment], pictures: Sequence[Image]) -> None:
        self._columns = {
            'pixels': torch.from_numpy(np.stack(pictures)).permute(0, 3, 1, 2),
            'proprio': np.stack([end.proprio for end in ends]),
            **{name: np.stack([end.truth[name] for end in ends]) for name in ends[0].truth},
        }
        self.column_names = list(self._columns)

    def load_chunk(self, *_: object) -> list[dict[str, Any]]:
        """The episode's columns."""
        return [dict(self._columns)]


def call(method: str, constants: Mapping[str, int] | None = None, **columns: str) -> Any:
    """Have the evaluator call a method. A column after `goal_` is read at the last frame."""
    fixed = {name: {'value': x, 'in_dataset': False} for name, x in (constants or {}).items()}
    return {'method': method, 'args': fixed | {name: {'value': x} for name, x in columns.items()}}
