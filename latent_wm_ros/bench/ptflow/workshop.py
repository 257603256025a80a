"""The benchmark's data, models and results, each made once and kept in one folder."""

from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from latent_wm_ros.arm.robosuite import RATE
from latent_wm_ros.bench.results import kept
from latent_wm_ros.data import Dataset
from latent_wm_ros.methods.ptflow.config import PRESETS
from latent_wm_ros.methods.ptflow.guides import Guide
from latent_wm_ros.nn.model_files import model_fingerprint
from latent_wm_ros.runtime.collect import collect
from latent_wm_ros.runtime.evaluate import evaluate
from latent_wm_ros.runtime.tasks import task
from latent_wm_ros.runtime.train_ptflow import train_ptflow

TASK = 'libero-10'
LIGHT = 'mujoco-light'
PROBLEMS = 10

_HELD_OUT = 20


@dataclass(frozen=True)
class Workshop:
    """A folder, and the size of the runs in it.

    Attributes:
        folder: Where all of it is kept.
        episodes: Of each task, in an evaluation.
        preset: Of every model.
        device: Where they train and run.
    """

    folder: Path
    episodes: int = 20
    preset: str = 'default'
    device: str = 'auto'

    @property
    def seeds(self) -> range:
        """Of an evaluation: the first initial states of each task."""
        return range(PROBLEMS * self.episodes)

    @property
    def halved(self) -> 'Workshop':
        """The same, with half of the episodes."""
        return replace(self, episodes=max(self.episodes // 2, 1))

    def demonstrations(self) -> Dataset:
        """What `collect` gives by default."""
        chosen = task(TASK, LIGHT)
        return collect(chosen, self.folder / 'demonstrations', chosen.episodes, seed=0)

    def held_out(self) -> Dataset:
        """Other demonstrations, by the first camera, at the benchmark's own frame rate."""
        chosen = task(TASK, LIGHT)
        with closing(chosen.simulation()) as simulation:
            body = simulation.embodiment
        like = replace(body, cameras=body.cameras[:1], rate=RATE)
        chosen = replace(chosen, simulation=partial(chosen.simulation, like=like))
        return collect(chosen, self.folder / 'held-out', _HELD_OUT, seed=1)

    def model(self, guide: Guide = 'sequential', most: int | None = None) -> Path:
        """One with all of the demonstrations, or `most` of each task. Guides share their flow.

        With `most` it trains half as long, and neither polishes v nor learns to paint.
        """
        out = self.folder / f'{self.preset}-{most or "all"}-{guide}'
        if not out.exists():
            base = None if guide == 'sequential' else self.model(most=most)
            data, config = self.demonstrations().folder, PRESETS[self.preset]
            if most:
                flow, policy = config.flow_steps // 2, config.policy_steps // 2
                config = replace(config, flow_steps=flow, policy_steps=policy)
                config = replace(config, field_steps=0, painter_steps=20)
            train_ptflow(
                data, out, 0, None, config, self.device, guide=guide, most=most, base=base
            )
        return out

    def successes(self, model: Path, protocol: str = 'official', sim: str = LIGHT) -> list[bool]:
        """For each seed, whether a model succeeds."""

        def run() -> list[bool]:
            trial = (str(model), task(TASK, sim), protocol, self.seeds)
            return [outcome.success for outcome in evaluate(*trial, device=self.device)]

        name = f'{model.name}-{model_fingerprint(model)[:8]}-{protocol}-{sim}-{self.episodes}'
        return list(kept(self.folder, name, run))
