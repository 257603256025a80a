"""`latent-wm import`."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from tyro.conf import Positional, arg

from .options import Json
from .output import report

_MOST_WARNINGS = 30
_Topics = Annotated[tuple[str, ...], arg(metavar='TOPIC [TOPIC ...]')]


@dataclass(frozen=True)
class Import:
    """Make a dataset of ROS 2 bags, or of LeRobot, LIBERO, robomimic and other recordings."""

    sources: Positional[Annotated[tuple[Path, ...], arg(metavar='SOURCE [SOURCE ...]')]]
    """Files or folders. The format is told from the source."""
    out: Path
    """A new or empty folder for the dataset."""
    cameras: Annotated[tuple[str, ...], arg(metavar='CAMERA [CAMERA ...]')] = ()
    """Names, or in a bag topics or NAME=TOPIC. The first one's pictures make the rows."""
    joints: _Topics = ()
    """A bag's JointState topics."""
    commands: _Topics = ()
    """A bag's command topics, or `none`. TOPIC=JOINT,JOINT,... names a bare list of numbers."""
    arm: Annotated[str | None, arg(metavar='PROFILE')] = None
    """A built-in name or a YAML file. By default, the built-in arm whose joints are there."""
    rate: float | None = None
    """Frames a second, for a source that records no time."""
    instruction: str = ''
    """For episodes that have none."""
    json: Json = False

    def run(self) -> int:
        from latent_wm_ros.data.importers import Options, import_dataset

        choices = self.cameras, self.joints, self.commands, self.arm, self.rate, self.instruction
        made = import_dataset(self.sources, self.out, Options(*choices))
        _warn(made.warnings)
        body = made.embodiment
        cameras = ', '.join(f'{each.name} {each.width}x{each.height}' for each in body.cameras)
        actions = body.actions.kind if body.actions else None
        text = (
            f'{self.out} holds {made.episodes:,} episodes, {made.frames:,} frames in all, at '
            f'{body.rate:g} Hz.\n  cameras: {cameras}\n  arm: {body.arm}\n'
            f'  state: {len(body.state)} channels\n  actions: {actions or "none"}'
        )
        fields = {
            'dataset': self.out,
            **{name: value for name, value in vars(made).items() if name != 'embodiment'},
            'rate': body.rate,
            'arm': body.arm,
            'cameras': [each.name for each in body.cameras],
            'actions': actions,
        }
        report(text, fields, self.json)
        return 0


def _warn(warnings: list[str]) -> None:
    """The last ones sum up what was left out."""
    half = _MOST_WARNINGS // 2
    if (hidden := len(warnings) - _MOST_WARNINGS) > 1:
        warnings = [*warnings[:half], f'{hidden} more are in dataset.json.', *warnings[-half:]]
    for warning in warnings:
        print(f'latent-wm: warning: {warning}', file=sys.stderr)
