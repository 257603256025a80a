"""Finds conda-forge's Gazebo, and says how to start its programs."""

import os
import secrets
import sys
from pathlib import Path

from latent_wm_ros.core import SetupError

_VARIABLE = 'LATENT_WM_GAZEBO'
_BINDINGS = ('sim9*', 'transport14', 'msgs11', 'math8*')

# These would bring in another install's libraries, a window, or other hosts.
_FOREIGN = ('LD_', 'PYTHON', 'GZ_', 'IGN_', 'OGRE', 'SDF_', 'DISPLAY', '_ROS_WHEELS')


def find_gazebo() -> Path | None:
    """The conda prefix with Gazebo's bindings: `$LATENT_WM_GAZEBO`, or `gazebo` in this venv."""
    prefix = _prefix()
    found = (any(prefix.glob(f'lib/python3*/site-packages/gz/{name}')) for name in _BINDINGS)
    return prefix if all(found) and (prefix / 'bin' / 'python').exists() else None


def require_gazebo() -> Path:
    """The same, or an error."""
    if prefix := find_gazebo():
        return prefix
    raise SetupError(
        f'Gazebo is not in {_prefix()}: run `make setup-all`, or set {_VARIABLE} to a conda '
        f'prefix made by tools/install-gazebo.'
    )


def private_environment(prefix: Path) -> dict[str, str]:
    """Variables for a headless Gazebo that talks on loopback, in a partition of its own."""
    return {
        **{name: value for name, value in os.environ.items() if not name.startswith(_FOREIGN)},
        'OGRE2_RESOURCE_PATH': str(prefix / 'lib' / 'OGRE-Next'),
        'GZ_IP': '127.0.0.1',
        'GZ_PARTITION': f'private_{secrets.token_hex(8)}',
    }


def _prefix() -> Path:
    return Path(os.environ.get(_VARIABLE) or Path(sys.prefix, 'gazebo')).expanduser().absolute()
