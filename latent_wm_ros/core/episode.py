"""One unbroken recording."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from .types import Floats, Image


class Frames(Protocol):
    """uint8 [T, H, W, 3]: an array, or stored frames that decode as they are sliced."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __len__(self) -> int: ...

    def __getitem__(self, index: Any, /) -> Image: ...


@dataclass(frozen=True, eq=False)
class Episode:
    """Frames, states and the actions between them.

    Attributes:
        images: Frames by camera name.
        state: [T, S].
        stamps: [T], in nanoseconds.
        actions: [T - 1, A]; `actions[t]` takes frame t to frame t + 1.
        instruction: What the episode does, in words.
        truth: Simulator state by name, each [T, ...]. For judges only.
    """

    images: Mapping[str, Frames]
    state: Floats
    stamps: NDArray[np.int64]
    actions: Floats | None = None
    instruction: str = ''
    truth: Mapping[str, NDArray[Any]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.state)
