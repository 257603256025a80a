"""Scripted demonstrators for the ten tasks.

Advice depends only on where things are now, so a policy without memory can learn it, and a missed
grasp or a dropped object is simply tried again.
"""

from collections.abc import Callable
from functools import partial

from ..suite import PROBLEMS
from ..world import World
from . import caddy, enclosures, recipes
from .hand import Advice, Hand

__all__ = ['Advice', 'advise']

_RECIPES: tuple[Callable[[Hand], Advice], ...] = (
    partial(recipes.fill_basket, recipes.SOUP, recipes.SAUCE),
    recipes.cheese_and_butter,
    recipes.pot_on_lit_stove,
    enclosures.bowl_in_drawer,
    recipes.mugs_on_plates,
    caddy.book_in_caddy,
    recipes.mug_and_pudding,
    partial(recipes.fill_basket, recipes.CROWDED_SOUP, recipes.CHEESE),
    recipes.pots_on_stove,
    enclosures.mug_in_microwave,
)


def advise(world: World) -> Advice:
    """What the demonstrator of a world's task would do now."""
    return _RECIPES[PROBLEMS.index(world.problem)](Hand(world))
