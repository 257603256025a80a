"""`latent-wm train`."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from .options import CountOrDefault, Device, Json, Seed
from .output import report

if TYPE_CHECKING:
    from latent_wm_ros.runtime.train import TrainingReport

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
    encoder: str | None = None
    """`pixels[:WxH]`, `dinov2[@SIZE]`, `vjepa2[@SIZE]` or `timm:NAME[@SIZE]`; or, for scenes that
    change continuously, `keypoints` or `keypoints+motion`; or `pose`, where the robot's own pose
    is the goal. By default the task's, or `pixels`."""
    codebook: Literal['states', 'things'] | None = None
    """What a code is: a state of the arm and the scene, or a place for each thing. By default,
    `things` with keypoints or `pose`, and else `states`."""
    images_only: bool = False
    """With keypoints: use no joint readings, in training or after it."""
    crop: tuple[str, ...] = ()
    """The part of the picture to use, in pixels: `X,Y,WIDTH,HEIGHT`, or `CAMERA=X,Y,W,H`."""
    rate: float | None = None
    """The control rate in hertz, for recorded joint targets. By default, about 5."""
    arm: str | None = None
    """The profile of the arm that they are for. By default, the one that the dataset names."""
    preset: Literal['default', 'tiny', 'large'] = 'default'
    """`tiny` checks a set-up in seconds. `large` is for `things`, on a GPU."""
    device: Device = 'auto'
    json: Json = False

    def run(self) -> int:
        made = self._train()
        fields = {name: value for name, value in vars(made).items() if name != 'judgement'}
        lines = _summary(self.out, fields)
        if made.judgement:
            lines += ['', str(made.judgement), _PAGE]
            fields |= {'check': made.judgement.to_json()}
        report('\n'.join(lines), fields | {'model': self.out}, self.json)
        return 0

    def _train(self) -> 'TrainingReport':
        from latent_wm_ros.data import Dataset
        from latent_wm_ros.runtime.tasks import encoder_for
        from latent_wm_ros.runtime.train import train_vqwm

        encoder = self.encoder or encoder_for(Dataset.open(self.data).task, not self.images_only)
        return train_vqwm(
            *(self.data, self.out, self.seed, encoder, self.preset, self.device),
            arm=self.arm,
            rate=self.rate,
            crops=self.crop,
            codebook=self.codebook,
            proprioception=not self.images_only,
        )


@dataclass(frozen=True)
class TrainPtflow:
    """Learn a video model and a guided policy from demonstrations. It resumes after a kill."""

    data: Path
    """The dataset's folder. Each episode shows one task, and ends at its goal."""
    out: Path
    """A new or empty folder for the model."""
    seed: Seed = 0
    """Seeds the weights and the order of the data."""
    guide: Literal['sequential', 'single', 'velocity', 'none', 'blind'] = 'sequential'
    """What the policy gets from the ODE. `none`, and `blind` with no cameras, are baselines."""
    demonstrations: CountOrDefault = None
    """Learn from only the first so many episodes of each instruction."""
    encoder: str | None = None
    """By default the preset's. `dinov2[@SIZE][/BLOCKS]`, `timm:NAME[@SIZE]` or `pixels:NxN`."""
    rate: float | None = None
    """The control rate in hertz, for recorded joint targets. By default, about 5."""
    arm: str | None = None
    """The profile of the arm that they are for. By default, the one that the dataset names."""
    preset: Literal['default', 'tiny', 'paper'] = 'default'
    """`tiny` checks a set-up in seconds. `paper` is the paper's size, for a GPU."""
    device: Device = 'auto'
    json: Json = False

    def run(self) -> int:
        from latent_wm_ros.runtime.train_ptflow import train_ptflow

        made = train_ptflow(
            *(self.data, self.out, self.seed, self.encoder, self.preset, self.device),
            guide=self.guide,
            most=self.demonstrations,
            arm=self.arm,
            rate=self.rate,
        )
        report(
            '\n'.join(_summary(self.out, vars(made))), vars(made) | {'model': self.out}, self.json
        )
        return 0


def _summary(out: Path, fields: dict[str, object]) -> list[str]:
    lines = [f'  {name}: {_brief(value)}' for name, value in fields.items()]
    return [f'The model is in {out}.', *lines, *[_NO_ARM] * (fields['actions'] == 'joint_steps')]


def _brief(value: object) -> str:
    return f'{value:.4g}' if isinstance(value, float) else str(value)
