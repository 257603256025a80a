"""`latent-wm train`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from .options import Device, Json, Seed
from .output import report

_NO_ARM = 'It cannot drive an arm, since the dataset names no profile. Train with --arm for that.'
_PAGE = '`latent-wm check` draws these findings, and shows what to record more of.'


@dataclass(frozen=True)
class TrainVqwm:
    """Learn a planner and a controller from play. The same command resumes after a kill."""

    data: Path
    """The dataset's folder."""
    out: Path
    """A new or empty folder for the model."""
    seed: Seed = 0
    """Seeds the weights and the order of the data."""
    encoder: str = 'pixels'
    """`pixels[:WxH]`, `dinov2[@SIZE]`, `vjepa2[@SIZE]` or `timm:NAME[@SIZE]`."""
    crop: tuple[str, ...] = ()
    """The part of the picture to use, in pixels: `X,Y,WIDTH,HEIGHT`, or `CAMERA=X,Y,W,H`."""
    rate: float | None = None
    """The control rate in hertz, for recorded joint targets. By default, about 5."""
    arm: str | None = None
    """The profile of the arm that they are for. By default, the one that the dataset names."""
    preset: Literal['default', 'tiny'] = 'default'
    """`tiny` checks a set-up in seconds, and learns too little to use."""
    device: Device = 'auto'
    json: Json = False

    def run(self) -> int:
        from latent_wm_ros.runtime.train import train_vqwm

        settings = (self.seed, self.encoder, self.preset, self.device)
        made = train_vqwm(
            self.data, self.out, *settings, arm=self.arm, rate=self.rate, crops=self.crop
        )
        fields = {name: value for name, value in vars(made).items() if name != 'judgement'}
        lines = [f'The model is in {self.out}.']
        lines += [f'  {name}: {_brief(value)}' for name, value in fields.items()]
        lines += [_NO_ARM] * (made.actions == 'joint_steps')
        lines += ['', str(made.judgement), _PAGE]
        fields |= {'model': self.out, 'check': made.judgement.to_json()}
        report('\n'.join(lines), fields, self.json)
        return 0


def _brief(value: object) -> str:
    return f'{value:.4g}' if isinstance(value, float) else str(value)
