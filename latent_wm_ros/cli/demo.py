"""`latent-wm demo`."""

import sys
from dataclasses import dataclass
from pathlib import Path

from . import routes
from .options import Device, Json, ModelName, Seed
from .output import report


@dataclass(frozen=True)
class Demo:
    """Solve the four-disk Tower of Hanoi from a goal picture, in simulation, and film it."""

    video: Path = Path('hanoi-demo.mp4')
    """Where to save the video. The start and goal pictures go beside it."""
    model: ModelName = 'hanoi'
    seed: Seed = 0
    """Draws the pegs and the arm's first pose."""
    via: routes.Via | None = None
    """By default, through the ROS 2 nodes where ROS 2 is installed."""
    device: Device = 'auto'
    json: Json = False

    def run(self) -> int:
        from latent_wm_ros.ros import ros_available
        from latent_wm_ros.runtime.demo import demonstrate

        via = self.via or ('ros' if ros_available() else 'direct')
        why = '' if self.via or via == 'ros' else ', since ROS 2 is not installed'
        print(f'Solving the Tower of Hanoi {routes.WORDS[via]}{why}.', file=sys.stderr)
        showing = demonstrate(self.model, routes.trials(via), self.seed, self.video, self.device)
        outcome, verdict = showing.outcome, showing.outcome.verdict
        result = (
            f'Solved {routes.WORDS[via]} in {verdict.moves} moves; '
            f'the fewest possible is {verdict.fewest_moves}.'
            if outcome.success
            else f'Not solved. {outcome.reason}'
        )
        files = {'video': showing.video, 'start': showing.start, 'goal': showing.goal}
        fields = {'solved': outcome.success, 'via': via, 'reason': outcome.reason}
        report(
            '\n'.join([result, *(f'  {name:5}  {path}' for name, path in files.items())]),
            fields | {'moves': verdict.moves, 'frames': outcome.frames} | files,
            self.json,
        )
        return 0 if outcome.success else 1
