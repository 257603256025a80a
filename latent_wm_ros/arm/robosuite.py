"""robosuite's pose commands, as an action space that can drive any arm."""

from collections.abc import Mapping
from typing import Any

from latent_wm_ros.core import ActionSpace, Camera, Embodiment

from .arm import CARTESIAN_TWISTS, STATE, Arm

RATE = 20.0
"""Of robosuite's controller, in hertz."""

# A full command puts the controller's goal 5 cm and 0.5 rad away, and the hand follows it on a
# damped spring. These are the speeds that result, which a stiff arm must be given in their place.
_METRES_A_SECOND, _RADIANS_A_SECOND = 0.266, 2.66


def robosuite_panda(cameras: tuple[Camera, ...], rate: float) -> Embodiment:
    """A Panda whose actions are those of robosuite's `OSC_POSE`, each held for a period."""
    arm = Arm.load('panda')
    half = arm.widest_opening / 2
    actions = ActionSpace(
        kind=CARTESIAN_TWISTS,
        channels=STATE,
        scale=(*[_METRES_A_SECOND / rate] * 3, *[_RADIANS_A_SECOND / rate] * 3, -half),
        offset=(*[0.0] * 6, half),
        absolute=(*[False] * 6, True),
    )
    return Embodiment(arm.name, arm.joints, cameras, STATE, actions, rate)


def is_stock_panda(settings: Mapping[str, Any]) -> bool:
    """Whether an environment's settings give it those actions."""
    controller = settings.get('controller_configs', {})
    found = [controller.get(key) for key in ('type', 'output_max', 'kp', 'control_delta')]
    stock = ['OSC_POSE', [0.05] * 3 + [0.5] * 3, 150, True]
    return settings.get('robots') == ['Panda'] and found == stock
