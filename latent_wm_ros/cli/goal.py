"""`latent-wm goal`."""

from dataclasses import dataclass
from pathlib import Path

from tyro.conf import Positional

from .options import Json, Namespace, Wait
from .output import report


@dataclass(frozen=True)
class Goal:
    """Send a goal picture to the running nodes, and follow it. Ctrl-C cancels it."""

    picture: Positional[Path]
    """The scene as it should be, from the model's camera."""
    preview: bool = False
    """Only plan. Nothing moves, and rviz shows the plan."""
    namespace: Namespace = ''
    wait: Wait = 30.0
    json: Json = False

    def run(self) -> int:
        from latent_wm_ros.core.pictures import read_picture
        from latent_wm_ros.ros import require_ros

        picture = read_picture(self.picture)
        require_ros()
        from latent_wm_ros.ros.client import preview_picture, reach_picture

        if self.preview:
            count, seconds = preview_picture(picture, self.namespace, self.wait)
            text = f'The plan has {count} subgoals, and should take {seconds:.0f} s.'
            report(text, {'subgoals': count, 'seconds': seconds}, self.json)
            return 0
        reach_picture(picture, self.namespace, self.wait)
        report('The goal is reached.', {'reached': True}, self.json)
        return 0
