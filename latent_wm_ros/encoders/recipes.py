"""How hard to work at telling scenes apart. The values were measured on Hanoi."""

from typing import NamedTuple

from .backbones import Backbone, Pixels


class Recipe(NamedTuple):
    """What differs between backbones.

    Attributes:
        walks: After each pass, the hops of a walk, and the share of the mean step that ends a
            stretch. Short walks stay among frames that are lit alike.
        push: Between any two frames, against a pull of 1.
        parting: The same, across a change of scene.
    """

    walks: tuple[tuple[int, float], ...]
    push: float
    parting: float


def recipe_for(backbone: Backbone) -> Recipe:
    """More passes or more push would split a scene by where the hand is. Less would merge two."""
    if not isinstance(backbone, Pixels):  # A network's features are noisier.
        return Recipe(walks=((3, 0.9), (10, 0.9), (30, 0.9)), push=0.32, parting=0.6)
    return Recipe(walks=((3, 0.9), (40, 0.7)), push=0.15, parting=1.3)
