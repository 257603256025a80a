"""The scripted player as if it held a leader arm: joint targets in a stream, with pauses."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from latent_wm_ros.core import Joints
from latent_wm_ros.sim.stepper import Stepper

from .play import Player, set_board
from .simulation import STEP, HanoiSimulation

MOVES = 12

_MOST_STEPS = 70 * MOVES
_PACE = (0.17, 0.27)  # The seconds that it takes over one of the player's steps.
_PAUSE_CHANCE, _PAUSE = 0.02, (0.5, 5.0)


def teleoperate(simulation: HanoiSimulation, seed: int) -> Iterator[Joints]:
    """One sitting. It yields the targets that were sent, each time a period has passed."""
    rng = np.random.default_rng(seed)
    set_board(simulation, rng)
    arm, rate = simulation.arm, simulation.embodiment.rate
    stepper, space = Stepper(simulation, arm), arm.cartesian_steps(STEP)
    leader = arm.vector(simulation.read().joints)
    for action in islice(Player(simulation, rng).actions(MOVES), _MOST_STEPS):
        aim = arm.vector(arm.targets(space, action, simulation.read().joints))
        way = np.linspace(leader, aim, 1 + round(rng.uniform(*_PACE) * rate))[1:]
        pause = round(rng.uniform(*_PAUSE) * rate) * (rng.uniform() < _PAUSE_CHANCE)
        for leader in [*way, *[aim] * pause]:
            yield stepper.step(arm.named(leader))
            if stepper.faulted:
                return
