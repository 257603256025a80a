"""The checks of a machine. What is missing fails only if the set-up needs it."""

import os
import platform
import re
import shutil
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from latent_wm_ros.arm import Profile
from latent_wm_ros.core import LatentWMError
from latent_wm_ros.nn.model_files import read_embodiment

from .. import ros_available
from ..parameters import ModelParameters, RobotParameters
from ..setups import Setup
from . import probes
from .finding import Finding, Level
from .probes import probe

GPU_FILES = Path('/dev')

_GET_ROS = "Source an install of ROS 2, or run `pip install '.[ros]'` in a checkout."
_GET_EGL = (
    'Run `sudo apt-get install libegl1 libegl-mesa0 libgl1-mesa-dri libgl1`, and leave MUJOCO_GL '
    'unset or at egl.'
)
_GET_TORCH = (
    "Install a torch built for the CUDA that `nvidia-smi` shows, or mend the GPU's driver."
)
_LIBRARIES = {
    'trossen': (
        'trossen_arm',
        "Run `pip install 'trossen-arm==X.Y.*'`, where X.Y is the version of the arm's firmware.",
    ),
    'interbotix': (
        'interbotix_xs_modules',
        'Build Interbotix/interbotix_ros_manipulators, and source its workspace.',
    ),
    'ros2_control': (
        'control_msgs',
        'For a gripper action, run `sudo apt install ros-$ROS_DISTRO-control-msgs`.',
    ),
}


def examine_machine(setup: Setup | None) -> list[Finding]:
    """Without a set-up, what is needed is what `latent-wm demo` needs."""
    driver = _driver(setup)
    nodes = setup.nodes.values() if setup else [ModelParameters()]
    devices = {node.device for node in nodes if isinstance(node, ModelParameters)}
    checks = [
        check_python,
        check_numpy,
        check_compiler,
        partial(check_ros, needed=setup is not None),
        partial(check_rendering, needed=driver.startswith('mujoco')),
        partial(check_gazebo, needed=driver == 'gazebo'),
        partial(check_torch, sorted(devices)),
        *(partial(check_driver, name, needed=name == driver) for name in _LIBRARIES),
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(lambda check: check(), checks))


def check_python() -> Finding:
    """Whether this is the Python that rclpy was built for."""
    found = f'Python {platform.python_version()} is {sys.executable}'
    spec = find_spec('rclpy')
    files = Path(spec.origin).parent.glob('_rclpy*') if spec and spec.origin else ()
    minors = [int(minor) for file in files for minor in re.findall(r'cpython-3(\d+)', file.name)]
    if not minors:
        return Finding('Python', Level.OK, f'{found}.')
    if sys.version_info.minor in minors:
        return Finding('Python', Level.OK, f'{found}, and rclpy was built for it.')
    theirs = f'3.{minors[0]}'
    fix = f'Delete .venv and run `make PYTHON=python{theirs} setup`.'
    return Finding('Python', Level.FAIL, f'{found}, but rclpy was built for {theirs}.', fix)


def check_numpy() -> Finding:
    """Whether ROS's messages work with this NumPy."""
    if not probe(probes.find, 'rclpy')[0]:
        return Finding('NumPy', Level.OK, f'NumPy {np.__version__} is installed.')
    fix = "Install the NumPy that ROS was built with. For apt's Jazzy: `pip install 'numpy<2'`."
    return _verdict('NumPy', probe(probes.pass_array), Level.FAIL, fix)


def check_compiler() -> Finding:
    """Whether the messages can be built on first use."""
    if not ros_available() or find_spec('latent_wm_ros.msg'):
        return Finding('compiler', Level.SKIPPED, 'There are no messages to build.')
    path = os.pathsep.join([sysconfig.get_path('scripts'), *os.get_exec_path()])
    tools = ('cmake', 'make', os.environ.get('CXX') or 'c++')
    missing = [tool for tool in tools if not shutil.which(tool.split()[0], path=path)]
    missing += ['Python.h'] * (not Path(sysconfig.get_path('include'), 'Python.h').is_file())
    if not missing:
        return Finding('compiler', Level.OK, f'{", ".join(tools)} and Python.h are there.')
    found = f'The messages cannot be built without {", ".join(missing)}.'
    fix = 'Run `sudo apt-get install cmake g++ make python3-dev`.'
    return Finding('compiler', Level.WARN, found, fix)


def check_ros(needed: bool) -> Finding:
    """Whether rclpy starts."""
    if not ros_available():
        level = Level.FAIL if needed else Level.WARN
        return Finding('ROS', level, 'There is no ROS 2, so the nodes cannot run.', _GET_ROS)
    fix = f'Check RMW_IMPLEMENTATION and ROS_DOMAIN_ID. {_GET_ROS}'
    return _verdict('ROS', probe(probes.start_ros), Level.FAIL, fix)


def check_rendering(needed: bool) -> Finding:
    """Whether MuJoCo renders with no display."""
    level = Level.FAIL if needed else Level.WARN
    return _verdict('rendering', probe(probes.render), level, _GET_EGL)


def check_gazebo(needed: bool) -> Finding:
    """Whether the Gazebo that runs inside the robot node is there."""
    level = Level.FAIL if needed else Level.SKIPPED
    return _verdict('Gazebo', probe(probes.gazebo), level, 'Run `make setup-all`.')


def check_torch(devices: list[str]) -> Finding:
    """Whether torch computes on some devices, and does not overlook a GPU."""
    if not devices:
        return Finding('GPU', Level.SKIPPED, 'The robot node needs no torch.')
    worked, found = probe(probes.compute, *devices)
    if not worked:
        return Finding('GPU', Level.FAIL, found, f'{_GET_TORCH} Without a GPU, any torch will do.')
    if 'auto' in devices and found.endswith('the CPU.') and any(GPU_FILES.glob('nvidia[0-9]*')):
        found += ' There is an NVIDIA GPU that it cannot use.'
        return Finding('GPU', Level.WARN, found, f'Check CUDA_VISIBLE_DEVICES. {_GET_TORCH}')
    return Finding('GPU', Level.OK, found)


def check_driver(name: str, needed: bool) -> Finding:
    """A driver's library and its version. The firmware's cannot be had without connecting."""
    module, fix = _LIBRARIES[name]
    worked, found = probe(probes.find, module)
    if not worked:
        level = Level.WARN if module == 'control_msgs' else Level.FAIL
        return Finding(name, level if needed else Level.SKIPPED, found, fix)
    if series := name == 'trossen' and re.search(r'\d+\.\d+', found):
        return Finding(name, Level.OK, f'{found} drives only firmware {series[0]}.x.', fix)
    return Finding(name, Level.OK, f'{found} is installed.')


def _verdict(check: str, probed: tuple[bool, str], otherwise: Level, fix: str) -> Finding:
    worked, found = probed
    return Finding(check, Level.OK, found) if worked else Finding(check, otherwise, found, fix)


def _driver(setup: Setup | None) -> str:
    robot = setup.nodes.get('robot') if setup else RobotParameters()
    if not isinstance(robot, RobotParameters):
        return ''
    if robot.driver != 'profile':
        return robot.driver
    try:
        return Profile.load(robot.arm or read_embodiment(robot.model).arm).driver
    except LatentWMError:  # The graph's checks meet it too, and report it.
        return ''
