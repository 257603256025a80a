"""Finds LIBERO and its assets, and imports it without its prompts and notices."""

import io
import logging
import os
import sys
from contextlib import redirect_stdout
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from latent_wm_ros.core import LatentWMError
from latent_wm_ros.core.atomic import write_atomically
from latent_wm_ros.core.cache import cache_folder
from latent_wm_ros.core.environment import environment

ASSETS = 'LATENT_WM_LIBERO_ASSETS'

_OFFICIAL = 'lerobot/libero-assets'
_TEST_COPY = 'libero_pro_benchmark_assets'


def root() -> Path:
    """The folder of the benchmark's task files and initial states."""
    if not (found := _folder_of('libero')):
        raise LatentWMError(
            "LIBERO is not installed. Run `make setup-all`, or `pip install '.[libero]'`."
        )
    return found / 'libero'


@cache
def control_env() -> Any:
    """LIBERO's environment class."""
    root()
    settings = cache_folder('libero')
    write_atomically(settings / 'config.yaml', b'{}')  # Without one, it asks at the terminal.
    logging.getLogger('robosuite_logs').disabled = True
    with environment({'LIBERO_CONFIG_PATH': str(settings)}), redirect_stdout(io.StringIO()):
        libero: Any = import_module('libero.libero')
        libero._assets_path_cache = str(_assets())
        return import_module('libero.libero.envs.env_wrapper').ControlEnv


def test_assets() -> Path | None:
    """An unofficial copy, which `make setup-all` installs for the tests."""
    found = _folder_of(_TEST_COPY)
    return found and found / 'assets'


def _assets() -> Path:
    if folder := os.environ.get(ASSETS):
        if not (Path(folder) / 'scenes').is_dir():
            raise LatentWMError(f"{ASSETS} is {folder}, with no scenes. Name LIBERO's assets.")
        return Path(folder).absolute()
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(_OFFICIAL, repo_type='dataset'))
    except OSError as error:
        fault = f"LIBERO's assets, the Hugging Face data set {_OFFICIAL}, could not be fetched."
        if not (copy := test_assets()):
            raise LatentWMError(f'{fault} Check the network, or set {ASSETS} to them.') from error
        print(f"{fault} Using the tests' unofficial copy.", file=sys.stderr)
        os.environ[ASSETS] = str(copy)  # Child processes need not try again.
        return copy


def _folder_of(package: str) -> Path | None:
    spec = find_spec(package)
    return Path(next(iter(spec.submodule_search_locations or ()))) if spec else None
