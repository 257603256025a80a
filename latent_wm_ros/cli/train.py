"""`latent-wm train`."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from .options import Device, Json, Seed
from .output import report


@dataclass(frozen=True)
class TrainVqwm:
    """Learn a planner and a controller from play. The same command resumes after a kill."""

    data: Path
    """The dataset's folder."""
    out: Path
    """A new or empty folder for the model."""
    seed: Seed = 0
    """Seeds the weights and the order of the data."""
    encoder: str | None = None
    """`pixels[:WxH]`, `dinov2[@SIZE]` or `timm:NAME[@SIZE]`. By default, the task's own."""
    preset: Literal['default', 'tiny'] = 'default'
    """`tiny` checks a set-up in seconds, and learns too little to use."""
    device: Device = 'auto'
    json: Json = False

    def run(self) -> int:
        from latent_wm_ros.runtime.train import train_vqwm

        fields = asdict(
            train_vqwm(self.data, self.out, self.seed, self.encoder, self.preset, self.device)
        )
        lines = [f'  {name.replace("_", " ")}: {_brief(value)}' for name, value in fields.items()]
        text = '\n'.join([f'The model is in {self.out}.', *lines])
        report(text, {'model': self.out, **fields}, self.json)
        return 0


def _brief(value: object) -> str:
    return f'{value:.4g}' if isinstance(value, float) else str(value)
