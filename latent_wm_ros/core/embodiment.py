"""What a robot senses and accepts. Datasets and models both carry this description."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np

from .errors import MismatchError
from .types import Floats


@dataclass(frozen=True)
class Channel:
    """One named number and its unit."""

    name: str
    unit: str


@dataclass(frozen=True)
class Camera:
    """A camera, and the size in pixels of its stored frames."""

    name: str
    height: int
    width: int


@dataclass(frozen=True)
class ActionSpace:
    """An action stands for `offset + scale * action` in each channel's unit.

    An absolute channel is a target for the state channel of its name. The others are steps.
    A model's actions run from -1 to 1. A recording keeps the numbers that it came with.
    """

    kind: str
    channels: tuple[Channel, ...]
    scale: tuple[float, ...]
    offset: tuple[float, ...]
    absolute: tuple[bool, ...]

    @classmethod
    def targets(cls, channels: tuple[Channel, ...]) -> 'ActionSpace':
        """Absolute targets, in their own units, for the state channels of the same names."""
        count = len(channels)
        return cls('targets', channels, (1.0,) * count, (0.0,) * count, (True,) * count)

    @classmethod
    def opaque(cls, channels: tuple[Channel, ...]) -> 'ActionSpace':
        """Numbers that only the robot or benchmark that took them can make sense of."""
        count = len(channels)
        return cls('opaque', channels, (1.0,) * count, (0.0,) * count, (False,) * count)

    def hold(self, previous: Floats) -> Floats:
        """The actions [..., A] that keep the arm, and its grip, where `previous` sent them."""
        return np.where(self.absolute, previous, 0).astype(np.float32)


@dataclass(frozen=True)
class Embodiment:
    """An arm with its cameras, state, actions and control rate in hertz."""

    arm: str
    joints: tuple[Channel, ...]
    cameras: tuple[Camera, ...]
    state: tuple[Channel, ...]
    actions: ActionSpace | None
    rate: float

    def stay(self, state: Floats) -> Floats:
        """The action [A] that keeps a measured state [S], for an arm not yet commanded."""
        space = self.action_space()
        measured = {channel.name: value for channel, value in zip(self.state, state, strict=True)}
        targets = np.array([measured.get(channel.name, 0) for channel in space.channels])
        return space.hold(np.clip((targets - space.offset) / space.scale, -1, 1))

    def action_space(self) -> ActionSpace:
        """The action space, for work that cannot do without one."""
        if self.actions is None:
            raise MismatchError('This recording has no actions. Use one made with commands.')
        return self.actions

    def require(self, other: 'Embodiment', ours: str, theirs: str) -> None:
        """Refuse another embodiment, naming the first difference and both owners."""
        for name in (f.name for f in fields(self)):
            expected, found = getattr(self, name), getattr(other, name)
            if expected != found:
                raise MismatchError(
                    f'{ours.capitalize()} has {name} {expected!r}, but {theirs} has {found!r}. '
                    f'Use ones that were made for each other.'
                )

    def to_json(self) -> dict[str, Any]:
        """Plain values, which `from_json` reads back."""
        return asdict(self)

    @classmethod
    def from_json(cls, json: Mapping[str, Any]) -> 'Embodiment':
        """Read what `to_json` gave."""
        space = json['actions']
        actions = space and ActionSpace(
            kind=space['kind'],
            channels=tuple(Channel(**channel) for channel in space['channels']),
            scale=tuple(space['scale']),
            offset=tuple(space['offset']),
            absolute=tuple(space['absolute']),
        )
        return cls(
            arm=json['arm'],
            joints=tuple(Channel(**channel) for channel in json['joints']),
            cameras=tuple(Camera(**camera) for camera in json['cameras']),
            state=tuple(Channel(**channel) for channel in json['state']),
            actions=actions,
            rate=json['rate'],
        )
