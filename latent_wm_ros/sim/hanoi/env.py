"""The puzzle as a Gymnasium environment."""

from collections.abc import Sequence

from latent_wm_ros.core import Goal
from latent_wm_ros.sim.env import Entries, SimulationEnv

from .referee import pegs_of
from .simulation import HanoiSimulation


class HanoiEnv(SimulationEnv):
    """`reset` also takes the boards `start` and `goal`: the peg of each disk, smallest first.

    `info['pegs']` is the present board, with -1 for a disk on no peg. It is for judging only.
    """

    simulation: HanoiSimulation

    def __init__(self, render_mode: str | None = None, variation: bool = False) -> None:
        super().__init__(HanoiSimulation(variation=variation), render_mode)

    def _begin(
        self,
        seed: int,
        protocol: str = 'random',
        start: Sequence[int] | None = None,
        goal: Sequence[int] | None = None,
    ) -> Goal:
        return self.simulation.reset(seed, protocol, start, goal)

    def _info(self) -> Entries:
        return {**super()._info(), 'pegs': list(pegs_of(self.simulation.world.disks))}
