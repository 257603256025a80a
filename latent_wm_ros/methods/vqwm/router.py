"""From a latent and a goal to a plan, or to the reason why there is none."""

from collections.abc import Mapping

import numpy as np
import torch

from latent_wm_ros.core import Latent, Plan, UnfamiliarGoalError
from latent_wm_ros.encoders.scene import SAME_SCENE, SCENE_DIMS

from .atlas import Atlas
from .codebook import NO_CODE, assign
from .graph import Edge, Graph, Ints
from .passage import FirstPassage
from .refusals import unreachable

_RIVALS = 8  # Codes that compete for the present state.


class Router:
    """Searches an atlas."""

    def __init__(self, atlas: Atlas, passage: FirstPassage, device: torch.device) -> None:
        self.atlas, self._passage = atlas, passage
        self._codes = torch.tensor(atlas.codes, device=device)
        self._graph = Graph(_scenes(atlas), atlas.edges, atlas.durations, atlas.doubted)

    def codes_for(self, picture: Latent) -> Ints:
        """The codes that show a picture's scene with the arm at ease, the most so first.

        The picture does not say where the arm is. These codes are where it has let go of things,
        and where the play has often been.
        """
        matches = np.flatnonzero(scene_gap(self.atlas.codes, picture) <= SAME_SCENE)
        if not len(matches):
            raise UnfamiliarGoalError(
                'The picture is unfamiliar: the play shows its scene too seldom, or never. '
                'Show another scene, or record more play with this one.'
            )
        ease = self.atlas.ease[matches]
        return matches[np.argsort(-ease)][: np.count_nonzero(ease >= ease.max() / 2)]

    def plan(
        self, latent: Latent, goals: Ints, failures: Mapping[Edge, int], via: int | None = None
    ) -> Plan:
        """The way from a latent, through its own code, to the nearest of the goal codes.

        A failure from `NO_CODE` is a first code that the arm did not get to. `via` is a code
        to begin with, if it is within reach.
        """
        routes = self._graph.search(goals, {e: n for e, n in failures.items() if e[0] != NO_CODE})
        leading = np.flatnonzero(np.isfinite(routes.costs))
        untried = np.setdiff1d(leading, [code for source, code in failures if source == NO_CODE])
        choices = (leading[leading == via], untried, leading)
        entrance = next(filter(None, (self._entrance(latent, among) for among in choices)), None)
        if entrance is None:
            raise unreachable()
        code, time = entrance
        route = routes.starting_at(code)
        durations = np.concatenate([[time], self._graph.durations(route)])
        return Plan(self.atlas.codes[route][:, None], durations, np.array(route))

    def time(self, latent: Latent, subgoal: Latent, within: int) -> float:
        """The first-passage time between two latents."""
        z, goal = self._codes.new_tensor(latent), self._codes.new_tensor(subgoal)
        return float(self._passage(z, goal, within))

    def _entrance(self, latent: Latent, among: Ints) -> tuple[int, int] | None:
        """The code that a latent reaches soonest, and when.

        The predictor is weak in rare poses. Where it sees no way, a near code of the same scene
        will do, since the arm has only to move there.
        """
        if not len(among):
            return None
        z, codes = self._codes.new_tensor(latent), self._codes[among]
        code, time = assign(z, codes, self._passage, self.atlas.horizon, _RIVALS)
        if code != NO_CODE:
            return int(among[int(code)]), int(time)
        gaps = np.linalg.norm(self.atlas.codes[among] - latent, axis=1)
        gaps[scene_gap(self.atlas.codes[among], latent) > SAME_SCENE] = np.inf
        near = gaps.min() <= self.atlas.horizon  # One unit is a step of the arm.
        return (int(among[gaps.argmin()]), int(np.ceil(gaps.min()))) if near else None


def _scenes(atlas: Atlas) -> Ints:
    """A label [Q] for each code: the code, of those most at ease, whose scene it shows."""
    labels = np.full(len(atlas.codes), NO_CODE)
    for code in np.argsort(-atlas.ease):
        if labels[code] == NO_CODE:
            near = scene_gap(atlas.codes, atlas.codes[code]) <= SAME_SCENE
            labels[near & (labels == NO_CODE)] = code
    return labels


def scene_gap(a: Latent, b: Latent) -> Latent:
    """The distances [n] between the scenes of latents [n, D], whatever the arm does in them."""
    return np.asarray(np.linalg.norm((a - b)[:, :SCENE_DIMS], axis=1))
