"""An arm as a model knows it: a tip pose and a finger opening."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import yaml

from latent_wm_ros.core import (
    ActionSpace,
    Channel,
    Floats,
    Joints,
    MismatchError,
    Observation,
    Reading,
)

from .kinematics import Array, Chain, rotation_vector
from .urdf import Joint, read_joints

_PROFILES = Path(__file__).parent / 'profiles'
_CARTESIAN_STEPS = 'cartesian_steps'
_POSITION = tuple(Channel(name, 'm') for name in 'xyz')
_OPENING = Channel('opening', 'm')
_DOWN = np.array([[0.0, 0, 1], [0, 1, 0], [-1, 0, 0]])  # The fingers close along the base's y.

STATE = (*_POSITION, *(Channel(f'turn_{name}', 'rad') for name in 'xyz'), _OPENING)
"""The tip's position, its rotation vector away from pointing down, and the finger opening."""


@dataclass(frozen=True, eq=False)
class Arm:
    """A URDF, and a profile that names its tip and its driven finger."""

    name: str
    urdf: Path
    chain: Chain
    finger: Joint
    opening_per_finger: float

    @classmethod
    def load(cls, name: str) -> 'Arm':
        """A built-in arm."""
        known = {path.stem: path for path in sorted(_PROFILES.glob('*.yaml'))}
        if name not in known:
            raise MismatchError(f'There is no arm named {name!r}. Choose {", ".join(known)}.')
        profile = yaml.safe_load(known[name].read_text())
        urdf = _PROFILES / profile['urdf']
        joints = read_joints(urdf)
        chain = Chain(joints.values(), profile['tip'])
        return cls(name, urdf, chain, joints[profile['finger']], profile['opening_per_finger'])

    @property
    def driven(self) -> list[Joint]:
        """The joints that take commands: the chain's, then the finger's."""
        return [*self.chain.joints, self.finger]

    @property
    def joints(self) -> tuple[Channel, ...]:
        """The names and units of the driven joints."""
        return tuple(Channel(j.name, 'm' if j.kind == 'prismatic' else 'rad') for j in self.driven)

    @property
    def limits(self) -> dict[str, tuple[float, float]]:
        """Each driven joint's range."""
        return {joint.name: (joint.low, joint.high) for joint in self.driven}

    @property
    def widest_opening(self) -> float:
        """In metres."""
        return self.finger.high * self.opening_per_finger

    def state(self, joints: Joints) -> Floats:
        """The channels of `STATE`."""
        pose = self.chain.forward(self._angles(joints))
        opening = joints[self.finger.name] * self.opening_per_finger
        turn = rotation_vector(pose[:3, :3] @ _DOWN.T)
        return np.array([*pose[:3, 3], *turn, opening], dtype=np.float32)

    def observe(self, reading: Reading) -> Observation:
        """A reading, with its joints turned into the state."""
        return Observation(reading.images, self.state(reading.joints), reading.stamp)

    def cartesian_steps(self, step: float) -> ActionSpace:
        """Steps of the downward tip, at most `step` metres on each axis, and an opening."""
        half = self.widest_opening / 2
        return ActionSpace(
            kind=_CARTESIAN_STEPS,
            channels=(*_POSITION, _OPENING),
            scale=(step, step, step, half),
            offset=(0.0, 0.0, 0.0, half),
            absolute=(False, False, False, True),
        )

    def targets(
        self, space: ActionSpace, action: Floats, joints: Joints, last: Joints | None = None
    ) -> Joints:
        """The joint targets that an action [A] stands for, from the measured joints.

        A step of nothing keeps the `last` targets: a loaded arm would sink by its sag each time.
        """
        if space.kind != _CARTESIAN_STEPS:
            raise MismatchError(f'Actions of kind {space.kind!r} cannot drive {self.name}.')
        if not np.isfinite(action).all():
            return dict.fromkeys(self.limits, float('nan'))  # For the guard to refuse.
        command = np.clip(action, -1, 1) * np.array(space.scale) + space.offset
        joints = joints if last is None or command[:3].any() else last
        position = self.chain.forward(self._angles(joints))[:3, 3] + command[:3]
        return self.reach(position, command[3], joints)

    def reach(self, position: Array, opening: float, near: Joints) -> Joints:
        """The joints, near the given ones, that point the tip down at a position [3]."""
        pose = np.eye(4)
        pose[:3, :3], pose[:3, 3] = _DOWN, position
        angles = self.chain.inverse(pose, self._angles(near))
        values = [*angles.tolist(), float(opening) / self.opening_per_finger]
        return dict(zip(self.limits, values, strict=True))

    def _angles(self, joints: Joints) -> Array:
        return np.array([joints[joint.name] for joint in self.chain.joints])
