"""What may crash or hang, and so runs in a child. Each probe says what it found, or raises."""

import json
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module, metadata

PATIENCE = 60.0

_ANSWER = 'The probe answers: '
_CHILD = f'import sys, {__name__} as probes; probes.answer(*sys.argv[1:])'
_BALL = """<mujoco><worldbody>
  <camera name="above" pos="0 0 3"/><geom size="1" group="1"/>
</worldbody></mujoco>"""


def probe(function: Callable[..., str], *arguments: str) -> tuple[bool, str]:
    """Whether a function of this module returned, and its answer or what went wrong."""
    command = [sys.executable, '-c', _CHILD, function.__name__, *arguments]
    try:
        child = subprocess.run(
            command, capture_output=True, errors='replace', timeout=PATIENCE, check=False
        )
    except subprocess.TimeoutExpired:
        return False, f'It gave no answer in {PATIENCE:g} s.'
    if _ANSWER in child.stdout:
        worked, text = json.loads(child.stdout.partition(_ANSWER)[2].splitlines()[0])
        return worked, text
    if child.returncode < 0:
        return False, f'It crashed: {signal.strsignal(-child.returncode)}.'
    return False, _sentence(child.stderr[-400:] or f'It exited with status {child.returncode}')


def answer(name: str, *arguments: str) -> None:
    """The child's side. Libraries print too, so the answer is marked."""
    try:
        result = True, globals()[name](*arguments)
    except Exception as error:
        result = False, _sentence(str(error) or type(error).__name__)
    print(_ANSWER + json.dumps(result), flush=True)


def render() -> str:
    """Draw a ball as the simulator would."""
    from latent_wm_ros.sim.rendering import View, mujoco

    model = mujoco.MjModel.from_xml_string(_BALL)
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    view = View(model, 'above', 16, 16)
    if not view.render(data).any():
        raise RuntimeError('MuJoCo renders only black')
    from OpenGL import GL

    return f'MuJoCo {mujoco.__version__} renders on {GL.glGetString(GL.GL_RENDERER).decode()}.'


def gazebo() -> str:
    """Look for Gazebo."""
    from latent_wm_ros.sim.hanoi.gazebo import find_gazebo

    if prefix := find_gazebo():
        return f'It is in {prefix}.'
    raise RuntimeError('It is not installed')


def compute(*devices: str) -> str:
    """Multiply on each device, since torch also lists GPUs for which it has no kernels."""
    import torch

    from latent_wm_ros.nn.devices import choose_device

    names = set()
    for device in map(choose_device, devices):
        ones = torch.ones(2, 2, device=device)
        (ones @ ones).cpu()
        gpu = device.type == 'cuda'
        names.add(torch.cuda.get_device_name(device) if gpu else f'the {device.type.upper()}')
    build = f'for CUDA {torch.version.cuda}' if torch.version.cuda else 'without CUDA'
    return f'torch {torch.__version__}, built {build}, runs on {" and ".join(sorted(names))}.'


def start_ros() -> str:
    """Load the middleware. With no node, nothing goes on the network."""
    import rclpy

    rclpy.init()
    domain, middleware = (
        rclpy.get_default_context().get_domain_id(),
        rclpy.get_rmw_implementation_identifier(),
    )
    rclpy.shutdown()
    return f'{find("rclpy")} runs on {middleware}, in domain {domain}.'


def pass_array() -> str:
    """Take an array through a message's C code, which was built against some NumPy."""
    import numpy as np
    from rclpy.serialization import deserialize_message, serialize_message
    from unique_identifier_msgs.msg import UUID

    message = UUID(uuid=np.arange(16, dtype=np.uint8))
    if deserialize_message(serialize_message(message), UUID) != message:
        raise RuntimeError(f'NumPy {np.__version__} garbles the arrays in messages')
    return f"NumPy {np.__version__} works with ROS's messages."


def find(module: str) -> str:
    """Import a module, and give its name and version."""
    import_module(module)
    with suppress(metadata.PackageNotFoundError):
        return f'{module} {metadata.version(module)}'
    return module


def _sentence(text: str) -> str:
    return ' '.join(text.split()).rstrip('.') + '.'
