"""`latent-wm goal`."""

from dataclasses import dataclass
from pathlib import Path

from tyro.conf import Positional

from .options import Json
from .output import report


@dataclass(frozen=True)
class Goal:
    """Send a goal picture to the running nodes, and follow it. Ctrl-C cancels it."""

    picture: Positional[Path]
    """The scene as it should be, from the model's camera."""
    namespace: str = ''
    """The nodes' namespace."""
    wait: float = 30.0
    """The seconds to wait for the nodes to come up."""
    json: Json = False

    def run(self) -> int:
        from latent_wm_ros.core.pictures import read_picture
        from latent_wm_ros.ros import require_ros

        picture = read_picture(self.picture)
        require_ros()
        from latent_wm_ros.ros.client import reach_picture

        reach_picture(picture, self.namespace, self.wait)
        report('The goal is reached.', {'reached': True}, self.json)
        return 0
