"""An arm as a model knows it: a tip pose and a finger opening."""

from pathlib import Path

import numpy as np

from latent_wm_ros.core import ActionSpace, Channel, Floats, Joints, MismatchError, SetupError
from latent_wm_ros.core.settings import require_known

from .body import Body
from .kinematics import Chain, path_to, rotation, rotation_vector
from .profile import Profile
from .urdf import Array, Joint, pose, read_urdf

_POSITION = tuple(Channel(name, 'm') for name in 'xyz')
_OPENING = Channel('opening', 'm')
_DOWN = np.array([[0.0, 0, 1], [0, 1, 0], [-1, 0, 0]])  # The fingers close along the base's y.

CARTESIAN_STEPS = 'cartesian_steps'
CARTESIAN_TWISTS = 'cartesian_twists'
"""The same, but a turn is about the base's axes, and is not added to the rotation vector."""
STATE = (*_POSITION, *(Channel(f'turn_{name}', 'rad') for name in 'xyz'), _OPENING)
"""The tip's position, its rotation vector away from pointing down, and the finger opening."""


class Arm:
    """A URDF and its profile.

    Attributes:
        chain: From the base to the tip.
        finger: The driven finger's joint.
        driven: The joints that take commands: the chain's, then the finger's.
        body: Every link and shape.
    """

    def __init__(self, profile: Profile) -> None:
        self.profile, self.name, self.urdf = profile, profile.name, Path(profile.urdf)
        joints, shapes = read_urdf(self.urdf)
        require_known('tip link', profile.tip, [joint.child for joint in joints.values()])
        movers = [name for name, joint in joints.items() if joint.kind != 'fixed']
        require_known('finger joint', profile.finger, movers)
        offset = pose(profile.tip_xyz, profile.tip_rpy)
        every = [*joints.values(), Joint('', 'fixed', profile.tip, '', offset, np.zeros(3))]
        path = path_to('', every)
        self.finger = joints[profile.finger]
        self.driven = [*(joint for joint in path if joint.kind != 'fixed'), self.finger]
        self._check()
        self.chain, self.body = Chain(path), Body(every, shapes, self.driven)
        self._check_home()
        self._shut = self.finger.low if profile.opening_per_finger > 0 else self.finger.high

    @classmethod
    def load(cls, name: str | Path) -> 'Arm':
        """The arm of a profile's file, or a built-in one by its name."""
        return cls(Profile.load(name))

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
        return (self.finger.high - self.finger.low) * abs(self.profile.opening_per_finger)

    def vector(self, joints: Joints) -> Array:
        """The positions [driven] of the driven joints. Others are ignored."""
        if missing := [joint.name for joint in self.driven if joint.name not in joints]:
            raise MismatchError(
                f'The joints {", ".join(joints)} lack {", ".join(missing)}, which {self.name} '
                f'has. Check the names in its URDF and in what publishes them.'
            )
        return np.array([joints[joint.name] for joint in self.driven], dtype=float)

    def named(self, positions: Array) -> Joints:
        """The reverse of `vector`."""
        return dict(zip(self.limits, positions.tolist(), strict=True))

    def state(self, joints: Joints) -> Floats:
        """The channels of `STATE`."""
        return self._state(self.vector(joints)).astype(np.float32)

    def cartesian_steps(self, step: float) -> ActionSpace:
        """Steps of the downward tip, at most `step` metres on each axis, and an opening."""
        half = self.widest_opening / 2
        return ActionSpace(
            kind=CARTESIAN_STEPS,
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
        if space.kind not in (CARTESIAN_STEPS, CARTESIAN_TWISTS):
            raise MismatchError(f'Actions of kind {space.kind!r} cannot drive {self.name}.')
        if not np.isfinite(action).all():
            return dict.fromkeys(self.limits, float('nan'))  # For the guard to refuse.
        command = np.clip(action, -1, 1) * np.array(space.scale) + space.offset
        steps = ~np.array(space.absolute)
        joints = joints if last is None or command[steps].any() else last
        where = [STATE.index(channel) for channel in space.channels]
        aim = np.zeros(len(STATE))  # A turn that the actions leave out is none.
        now = self._state(self.vector(joints))
        aim[where] = command + steps * now[where]
        if space.kind == CARTESIAN_TWISTS:
            aim[3:6] = rotation_vector(rotation(command[3:6]) @ rotation(now[3:6]))
        return self.reach(aim[:3], aim[6], joints, aim[3:6])

    def twist(self, space: ActionSpace, joints: Joints, targets: Joints) -> Floats:
        """The reverse of `targets`, for twists. A far target gives numbers beyond 1."""
        now, aim = (self._state(self.vector(each)) for each in (joints, targets))
        turn = rotation_vector(rotation(aim[3:6]) @ rotation(now[3:6]).T)
        command = np.array([*(aim - now)[:3], *turn, aim[6]])
        return np.asarray((command - space.offset) / space.scale, np.float32)

    def reach(
        self, position: Array, opening: float, near: Joints, turn: Array | None = None
    ) -> Joints:
        """The joints, near the given ones, that put the tip at a position [3].

        It points down, or is turned from there by a rotation vector [3].
        """
        tip = np.eye(4)
        tip[:3, :3], tip[:3, 3] = _DOWN if turn is None else rotation(turn) @ _DOWN, position
        angles = self.chain.inverse(tip, self.vector(near)[:-1])
        finger = self._shut + float(opening) / self.profile.opening_per_finger
        return self.named(np.append(angles, finger))

    def _state(self, positions: Array) -> Array:
        tip = self.chain.forward(positions[:-1])
        opening = (positions[-1] - self._shut) * self.profile.opening_per_finger
        return np.array([*tip[:3, 3], *rotation_vector(tip[:3, :3] @ _DOWN.T), opening])

    def _check(self) -> None:
        *joints, finger = self.driven
        if len(joints) < 2 or finger in joints:
            raise SetupError(f'Give {self.name} a tip below its joints and above its finger.')
        if len(self.profile.home) != len(joints):
            names = ', '.join(joint.name for joint in joints)
            raise SetupError(f'Give {self.name} a home with one angle for each of {names}.')
        for joint in self.driven:
            if not (joint.low < joint.high and 0 < joint.speed < np.inf):
                raise SetupError(f'In {self.urdf}, give {joint.name} a range and a velocity.')

    def _check_home(self) -> None:
        profile = self.profile
        for joint, angle in zip(self.chain.joints, profile.home, strict=True):
            if not joint.low <= angle <= joint.high:
                raise SetupError(
                    f'The home of {self.name} has {joint.name} at {angle:g}. Give a position from '
                    f'{joint.low:g} to {joint.high:g}, in radians or metres.'
                )
        tip = self.chain.forward(np.array(profile.home))[:3, 3]
        if (tip != np.clip(tip, profile.workspace_low, profile.workspace_high)).any():
            raise SetupError(
                f'The home of {self.name} puts its tip at {tip.round(3).tolist()}, outside the '
                f'workspace. Give another home, or a larger workspace.'
            )
