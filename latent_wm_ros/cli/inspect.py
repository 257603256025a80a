"""`latent-wm inspect`."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from tyro.conf import Positional, arg

from .options import Json
from .output import report

if TYPE_CHECKING:
    from latent_wm_ros.data.inspection import Inspection, Timing


@dataclass(frozen=True)
class Inspect:
    """Count a dataset, measure its rate, gaps and lag, and draw a contact sheet."""

    data: Positional[Annotated[Path, arg(metavar='DATA')]]
    """The dataset's folder."""
    out: Path = Path('contact-sheet.png')
    """Where to save the contact sheet. Only an earlier one is replaced."""
    json: Json = False

    def run(self) -> int:
        from latent_wm_ros.data import Dataset
        from latent_wm_ros.data.inspection import Inspection
        from latent_wm_ros.runtime.contact_sheet import write_contact_sheet

        dataset = Dataset.open(self.data)
        write_contact_sheet(dataset, self.out)
        found = Inspection.of(dataset)
        rows = [*_rows(found), ('Sheet', self.out), *(('Warning', w) for w in found.warnings())]
        fields = asdict(found)
        fields |= {**fields.pop('timing'), 'warnings': found.warnings(), 'sheet': self.out}
        report('\n'.join(f'{name:9} {text}' for name, text in rows), fields, self.json)
        return 0


def _rows(found: 'Inspection') -> list[tuple[str, str]]:
    minutes, seconds = divmod(round(found.timing.seconds), 60)
    cameras = [f'{view.name} {view.width}x{view.height}' for view in found.cameras]
    return [
        ('Episodes', f'{found.episodes:,}'),
        ('Frames', f'{found.frames:,}, in {minutes} min {seconds} s'),
        ('Arm', found.arm),
        ('Cameras', ', '.join(cameras) or 'none'),
        ('State', ', '.join(found.state) or 'none'),
        ('Actions', found.actions or 'none'),
        ('Rate', f'{_rate(found.timing)}; stated as {found.stated_rate:.3g} Hz'),
        ('Gaps', _gaps(found.timing)),
        ('Idle', 'unknown' if found.idle_share is None else f'{found.idle_share:.0%} of frames'),
        ('Constant', ', '.join(found.constant_joints) or 'none'),
        ('Lag', 'unknown' if found.lag is None else f'{found.lag:.2f} s from action to motion'),
    ]


def _rate(timing: 'Timing') -> str:
    if timing.rate is None:
        return 'unknown'
    spread = f'{timing.slowest_rate:.3g} to {timing.fastest_rate:.3g}'
    return f'{timing.rate:.3g} Hz by the stamps ({spread} in single episodes)'


def _gaps(timing: 'Timing') -> str:
    if (gap := timing.longest_gap) is None:
        return 'none'
    return (
        f'{timing.gaps:,}, of {timing.gap_seconds:.1f} s in all; the longest is '
        f'{gap.seconds:.2f} s, {gap.at:.1f} s into episode {gap.episode}'
    )
