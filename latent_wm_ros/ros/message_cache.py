"""Builds the messages once, into a cache, for installs that colcon did not make."""

import ctypes
import hashlib
import os
import subprocess
import sys
import sysconfig
import tempfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from filelock import FileLock

import latent_wm_ros
from latent_wm_ros.core.cache import cache_folder

from . import require_ros
from .errors import GraphError
from .share import SHARE

_SOURCES = ('CMakeLists.txt', 'package.xml', 'msg/*.msg', 'srv/*.srv', 'action/*.action')


def provide_messages() -> None:
    """Make `latent_wm_ros.msg`, `.srv` and `.action` importable."""
    require_ros()
    if find_spec('latent_wm_ros.msg'):
        return
    prefix = _prefix()
    if not prefix.exists():
        _build(prefix)
    # ROS opens these by bare name, which finds a loaded library. It is too late to set a path.
    for library in (prefix / 'lib').glob('*.so'):
        ctypes.CDLL(str(library))
    latent_wm_ros.__path__.append(str(prefix / 'python' / 'latent_wm_ros'))


def _prefix() -> Path:
    """A folder whose name changes with everything that the build depends on."""
    import rclpy

    digest = hashlib.sha256(f'{sys.version} {np.__version__} {rclpy.__file__}'.encode())
    for source in sorted(path for pattern in _SOURCES for path in SHARE.glob(pattern)):
        digest.update(source.name.encode() + source.read_bytes())
    return cache_folder('messages') / digest.hexdigest()[:16]


def _build(prefix: Path) -> None:
    """Build beside `prefix` and rename, so that a killed build leaves no half of one."""
    with FileLock(prefix.with_suffix('.lock')):
        if prefix.exists():  # another node built it while this one waited
            return
        print(f'Building the ROS messages, once, into {prefix}', file=sys.stderr)
        with tempfile.TemporaryDirectory(dir=prefix.parent) as scratch:
            build, staged = Path(scratch, 'build'), Path(scratch, 'install')
            log = prefix.with_suffix('.log')
            _cmake(log, '-S', SHARE, '-B', build, *_definitions(staged))
            _cmake(log, '--build', build, '--target', 'install', f'-j{os.cpu_count()}')
            staged.rename(prefix)


def _definitions(prefix: Path) -> list[str]:
    return [
        '-DMESSAGES_ONLY=ON',
        '-DBUILD_TESTING=OFF',
        f'-DCMAKE_INSTALL_PREFIX={prefix}',
        '-DCMAKE_INSTALL_RPATH=$ORIGIN',
        f'-DPython3_EXECUTABLE={sys.executable}',
        '-DPYTHON_INSTALL_DIR=python',
    ]


def _cmake(log: Path, *arguments: str | Path) -> None:
    """Run CMake as if this environment were activated, and sourced where it holds the wheels."""
    environment = {
        'AMENT_PREFIX_PATH': sys.prefix,
        **os.environ,
        'PATH': sysconfig.get_path('scripts') + os.pathsep + os.environ['PATH'],
    }
    try:
        with log.open('w') as output:
            subprocess.run(
                ['cmake', *arguments], env=environment, stdout=output, stderr=output, check=True
            )
    except (OSError, subprocess.CalledProcessError) as error:
        raise GraphError(
            f'The ROS messages did not build; the log is {log}. They need CMake, make, a C++ '
            f"compiler and Python's headers: `sudo apt-get install cmake g++ make python3-dev`."
        ) from error
