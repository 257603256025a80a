"""`latent-wm plan`."""

from dataclasses import dataclass
from pathlib import Path

from tyro.conf import Positional

from .options import Count, Device, Json, ModelName
from .output import report


@dataclass(frozen=True)
class Plan:
    """Draw the way from one picture to another, and say how long it should take."""

    model: Positional[ModelName]
    start: tuple[Path, ...]
    """A picture of the scene as it is, from each of the model's cameras."""
    goal: tuple[Path, ...]
    """The same, of the scene as it should be."""
    out: Path = Path('plan.png')
    """Where to save the strip of subgoals."""
    most: Count = 46
    """The most subgoals to draw. Those of a longer plan are picked evenly."""
    device: Device = 'auto'
    json: Json = False

    def run(self) -> int:
        from latent_wm_ros.runtime.preview import preview

        seconds = preview(self.model, self.start, self.goal, self.out, self.most, self.device)
        total = seconds[-1] if seconds else 0.0
        summary = f'{len(seconds)} subgoals, about {total:.0f} s.'
        report(
            f'{summary if seconds else "The start is already the goal."} The strip is {self.out}.',
            {'subgoals': len(seconds), 'seconds': total, 'strip': self.out},
            self.json,
        )
        return 0
