"""Which arm a recording is of."""

from dataclasses import replace
from functools import cache

import numpy as np

from latent_wm_ros.arm import STATE, Arm
from latent_wm_ros.arm.profile import BUILT_IN
from latent_wm_ros.core import ActionSpace, Embodiment, Floats, MismatchError

from .source import Job, Source, names, some


@cache
def built_in_arms() -> dict[str, Arm]:
    """By their names."""
    return {path.stem: Arm.load(path.stem) for path in sorted(BUILT_IN.glob('*.yaml'))}


def joint_name(channel: str) -> str:
    """LeRobot calls a joint's position `JOINT.pos`."""
    return channel.removesuffix('.pos')


def with_profile(source: Source, chosen: Arm | None, job: Job) -> Embodiment:
    """The source's embodiment, cut down to the driven joints of its arm if that is known."""
    embodiment = source.embodiment
    if embodiment.state == STATE:  # Its reader has recognised the arm.
        return embodiment
    found = [joint_name(name) for name in names(embodiment.state)]
    arm = chosen or next((a for a in built_in_arms().values() if {*a.limits} <= {*found}), None)
    if arm is None:
        # A profile's name promises that profile's joints.
        taken = embodiment.arm in built_in_arms()
        return replace(embodiment, arm=f'{source.format}:' * taken + embodiment.arm)
    if missing := [name for name in arm.limits if name not in found]:
        raise MismatchError(
            f'{source.path} lacks the joints {some(missing)} of {arm.name}; it has '
            f'{some(found) or "none"}. Give the profile of the arm that was recorded.'
        )
    if extra := [name for name in found if name not in arm.limits]:
        job.warn(f'{arm.name} does not drive {some(extra)}, so they are left out of the state.')
    space = embodiment.actions
    if space and space.kind == 'targets':
        space = ActionSpace.targets(arm.joints)
    return replace(embodiment, arm=arm.name, joints=arm.joints, state=arm.joints, actions=space)


def check_units(arm: Arm, state: Floats, job: Job) -> None:
    """Warn of positions [T, driven] that are a whole range beyond their joints' limits."""
    low, high = np.array([*arm.limits.values()]).T
    beyond = (abs(state - state.clip(low, high)) > high - low).any(axis=0)
    for name in np.array([*arm.limits])[beyond]:
        job.warn(f'{name} goes far beyond its range on {arm.name}. Is it in radians or metres?')
