"""Which of a gamepad's axes and buttons does what."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from latent_wm_ros.core import MismatchError, SetupError
from latent_wm_ros.core.settings import require_known

# As joy's game_controller_node numbers every gamepad.
_AXES = {'x': '1', 'y': '0', 'z': '3'}
_BUTTONS = {'deadman': '9', 'close': '0', 'open': '1', 'next': '6', 'discard': '4'}
_DEAD_ZONE = 0.05


@dataclass(frozen=True)
class Controls:
    """The sticks along x, y and z, each from -1 to 1, and the names of the buttons held."""

    sticks: tuple[float, ...] = (0.0, 0.0, 0.0)
    held: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Layout:
    """The index of each axis and button, and the sign of each axis."""

    indices: Mapping[str, int]
    signs: Mapping[str, int]

    @classmethod
    def parse(cls, changes: str) -> 'Layout':
        """The usual layout, with changes like `deadman=4,z=-4`. A minus reverses an axis."""
        words = _AXES | _BUTTONS
        for change in changes.replace(',', ' ').split():
            name, _, index = change.partition('=')
            require_known('gamepad control', name, words)
            if not re.fullmatch(r'-?[0-9]{1,3}' if name in _AXES else r'[0-9]{1,3}', index):
                raise SetupError(f'The layout has {change!r}. Give an index, like {name}=4.')
            words[name] = index
        indices = {name: abs(int(word)) for name, word in words.items()}
        for group in (_AXES, _BUTTONS):
            if len({indices[name] for name in group}) < len(group):
                found = ', '.join(f'{name}={words[name]}' for name in group)
                raise SetupError(f'The layout would be {found}. Give each its own index.')
        return cls(indices, {name: -1 if '-' in words[name] else 1 for name in _AXES})

    def read(self, axes: Sequence[float], buttons: Sequence[int]) -> Controls:
        """What the two lists of a `Joy` message mean."""
        counts = dict.fromkeys(_AXES, len(axes)) | dict.fromkeys(_BUTTONS, len(buttons))
        if lacking := [f'{n}={i}' for n, i in self.indices.items() if i >= counts[n]]:
            raise MismatchError(
                f'The gamepad has {len(axes)} axes and {len(buttons)} buttons, so no '
                f'{", ".join(lacking)}. Use game_controller_node, or give another layout.'
            )
        sticks = tuple(self.signs[name] * _deflection(axes[self.indices[name]]) for name in _AXES)
        return Controls(sticks, frozenset(n for n in _BUTTONS if buttons[self.indices[n]]))


def _deflection(axis: float) -> float:
    return max(-1.0, min(axis, 1.0)) if _DEAD_ZONE < abs(axis) < math.inf else 0.0
