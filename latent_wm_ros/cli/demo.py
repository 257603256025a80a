"""`latent-wm demo`."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from . import routes
from .options import Device, Json, Seed
from .output import report

_SHOWS = {
    'hanoi': ('the Tower of Hanoi', 'hanoi', 'tower'),
    'libero-10': ('a LIBERO-LONG task', 'libero', 'official'),
}


@dataclass(frozen=True)
class Demo:
    """Solve the four-disk Tower of Hanoi, or a LIBERO task, in simulation, and film it."""

    task: Literal['hanoi', 'libero-10'] = 'hanoi'
    """The simulated task."""
    video: Path | None = None
    """Where to save the video, by default TASK-demo.mp4. The start and goal pictures go beside."""
    model: str | None = None
    """A folder, a Hugging Face repository or a built-in name. By default, the task's built-in."""
    seed: Seed = 0
    """Draws the scene. Its last digit picks the LIBERO task."""
    via: routes.Via | None = None
    """By default, through the ROS 2 nodes where ROS 2 is installed."""
    device: Device = 'auto'
    json: Json = False

    def run(self) -> int:
        from latent_wm_ros.ros import ros_available
        from latent_wm_ros.runtime.demo import demonstrate
        from latent_wm_ros.runtime.tasks import task

        title, built_in, protocol = _SHOWS[self.task]
        model, video = self.model or built_in, self.video or Path(f'{self.task}-demo.mp4')
        via = self.via or ('ros' if ros_available() else 'direct')
        why = '' if self.via or via == 'ros' else ', since ROS 2 is not installed'
        print(f'Solving {title} {routes.WORDS[via]}{why}.', file=sys.stderr)
        showing = demonstrate(
            model, task(self.task), protocol, routes.trials(via), self.seed, video, self.device
        )
        outcome, verdict = showing.outcome, showing.outcome.verdict
        effort = (
            f'{verdict.moves} moves; the fewest possible is {verdict.fewest_moves}'
            if verdict.moves
            else f'{outcome.frames} control periods'
        )
        solved = f'Solved {routes.WORDS[via]} in {effort}.'
        result = solved if outcome.success else f'Not solved. {outcome.reason}'
        files = {'video': showing.video, 'start': showing.start, 'goal': showing.goal}
        fields = {'solved': outcome.success, 'via': via, 'reason': outcome.reason}
        report(
            '\n'.join([result, *(f'  {name:5}  {path}' for name, path in files.items())]),
            fields | {'moves': verdict.moves, 'frames': outcome.frames} | files,
            self.json,
        )
        return 0 if outcome.success else 1
