"""Puts the layers to work: collection, training, the agent and its evaluation."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .agent import Agent
    from .model import Model

__all__ = ['Agent', 'Model']


def __getattr__(name: str) -> Any:
    """Import torch only for those who ask for a model. The robot's process never does."""
    if name not in __all__:
        raise AttributeError(f'module {__name__!r} has no attribute {name!r}')
    return getattr(import_module(f'{__name__}.{name.lower()}'), name)
