"""`latent-wm guard`."""

from dataclasses import dataclass
from typing import Literal

from tyro.conf import Positional

from .options import Json, Namespace, Wait
from .output import report

Verb = Literal[
    'status',
    'enable',
    'disable',
    'shadow',
    'pause',
    'resume',
    'home',
    'guide',
    'stop',
    'reset',
    'reconnect',
]


@dataclass(frozen=True)
class Guard:
    """Enable, pause, stop or home the running arm, or ask how its guard stands."""

    verb: Positional[Verb] = 'status'
    """`stop` is latched until `reset`. `home` waits for the arm, and Ctrl-C halts it."""
    namespace: Namespace = ''
    wait: Wait = 30.0
    json: Json = False

    def run(self) -> int:
        from latent_wm_ros.ros import require_ros

        require_ros()
        from latent_wm_ros.ros.guard_client import order_guard

        answer = order_guard(self.verb, self.namespace, self.wait)
        mode, _, reason = answer.partition('. ')
        report(answer, {'mode': mode, 'reason': reason}, self.json)
        return 0
