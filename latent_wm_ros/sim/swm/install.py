"""Imports stable-worldmodel without its notices."""

import warnings
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Any

from latent_wm_ros.core import LatentWMError


@cache
def swm() -> Any:
    """The package, with its own and OGBench's environments registered."""
    warnings.filterwarnings('ignore', module='gymnasium|stable_worldmodel')
    with suppress(ImportError):  # Torch loads it late, and after Mesa it crashes.
        import_module('triton')
    try:
        import_module('ogbench')
        return import_module('stable_worldmodel')
    except ModuleNotFoundError as error:
        raise LatentWMError(
            f"{error.name} is not installed. Run `make setup-all`, or `pip install '.[swm]'`."
        ) from error
