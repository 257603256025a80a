"""`latent-wm goal`."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from tyro.conf import Positional, arg

from .options import Cameras, Json, Namespace, Wait
from .output import report

if TYPE_CHECKING:
    from latent_wm_ros.core import Image
    from latent_wm_ros.ros.goals import Goals


@dataclass(frozen=True)
class Goal:
    """Send the running nodes a goal and follow it, or capture one. Ctrl-C cancels a goal."""

    pictures: Positional[Annotated[tuple[str, ...], arg(metavar='PICTURE|NAME')]] = ()
    """The scene as it should be: files in the order of the cameras, or a captured goal."""
    text: Annotated[str, arg(metavar='INSTRUCTION')] = ''
    """What to do, in words, with or without a picture. For a model trained on instructions."""
    preview: bool = False
    """Only plan. Nothing moves, and rviz shows the plan."""
    capture: Annotated[str | None, arg(metavar='NAME')] = None
    """Keep what the cameras see now under a name. Nothing moves."""
    overwrite: bool = False
    """Let --capture replace a goal of that name."""
    list: bool = False
    """Name the captured goals."""
    goals: Path = Path('goals')
    """The folder that keeps them."""
    cameras: Cameras = ''
    namespace: Namespace = ''
    wait: Wait = 30.0
    json: Json = False

    def run(self) -> int:
        from latent_wm_ros.core import SetupError
        from latent_wm_ros.ros.goals import Goals

        if bool(self.pictures or self.text) + (self.capture is not None) + self.list != 1:
            raise SetupError(
                'Give one of these: a goal (a picture or a name, --text, or both), '
                '--capture NAME, or --list.'
            )
        goals = Goals(self.goals)
        if self.list:
            names = goals.names()
            report(
                '\n'.join(names) or f'{self.goals} holds no goals.', {'goals': names}, self.json
            )
        elif self.capture is not None:
            self._capture(goals, self.capture)
        else:
            self._send(self._read(goals) if self.pictures else {})
        return 0

    def _capture(self, goals: 'Goals', name: str) -> None:
        from latent_wm_ros.ros import require_ros

        folder = goals.require_free(name, self.overwrite)
        require_ros()
        from latent_wm_ros.ros.capture import capture

        pictures = capture(self.cameras, self.namespace, self.wait)
        goals.write(name, pictures, self.overwrite)
        fields = {'name': name, 'folder': folder, 'cameras': [*pictures]}
        report(f'The goal {name!r} is kept in {folder}.', fields, self.json)

    def _read(self, goals: 'Goals') -> 'dict[str, Image]':
        from os.path import isfile  # Unlike Path's, it takes a name of any length.

        from latent_wm_ros.core import PictureError
        from latent_wm_ros.core.pictures import read_picture

        first, *others = self.pictures
        if others or isfile(first):  # noqa: PTH113
            return {str(index): read_picture(file) for index, file in enumerate(self.pictures)}
        if first not in goals:
            raise PictureError(
                f'There is no picture {first}, and no goal of that name in {self.goals}. Check '
                f'the path, or see `latent-wm goal --list`.'
            )
        return goals.read(first)

    def _send(self, pictures: 'dict[str, Image]') -> None:
        from latent_wm_ros import core
        from latent_wm_ros.ros import require_ros

        require_ros()
        from latent_wm_ros.ros.client import preview_goal, reach_goal

        goal = core.Goal(pictures, self.text)
        if self.preview:
            count, seconds = preview_goal(goal, self.namespace, self.wait)
            text = f'The plan has {count} subgoals, and should take {seconds:.0f} s.'
            report(text, {'subgoals': count, 'seconds': seconds}, self.json)
        else:
            reach_goal(goal, self.namespace, self.wait)
            report('The goal is reached.', {'reached': True}, self.json)
