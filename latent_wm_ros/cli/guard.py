"""`latent-wm guard`."""

from dataclasses import dataclass
from pathlib import Path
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
    anyway: bool = False
    """Enable although a camera has moved since training."""
    overlay: Path = Path('camera-overlay.png')
    """Where a refused `enable` saves training's view against the live one."""
    namespace: Namespace = ''
    wait: Wait = 30.0
    json: Json = False

    def run(self) -> int:
        from latent_wm_ros.core import SetupError
        from latent_wm_ros.ros import require_ros

        if self.anyway and self.verb != 'enable':
            raise SetupError('--anyway goes only with enable. Leave it out.')
        require_ros()
        from latent_wm_ros.ros.guard_client import order_guard
        from latent_wm_ros.ros.topics import ENABLE_ANYWAY

        verb = ENABLE_ANYWAY if self.anyway else self.verb
        answer = order_guard(verb, self.namespace, self.wait, self.overlay)
        mode, _, reason = answer.partition('. ')
        report(answer, {'mode': mode, 'reason': reason}, self.json)
        return 0
