"""The benchmark's data and models, each made once and kept in one folder."""

from dataclasses import dataclass
from pathlib import Path

from latent_wm_ros.runtime.collect import collect
from latent_wm_ros.runtime.tasks import encoder_for, task
from latent_wm_ros.runtime.train import train_vqwm


@dataclass(frozen=True)
class Workshop:
    """A folder, and the size of the runs in it.

    Attributes:
        folder: Where all of it is kept.
        episodes: In an evaluation.
        preset: Of every model that it trains.
        device: Where they train. They are evaluated on the CPU, one to a core.
        play: The share of each task's usual play that is collected.
    """

    folder: Path
    episodes: int = 150
    preset: str = 'default'
    device: str = 'auto'
    play: float = 1.0

    def data(self, name: str) -> Path:
        """What `collect` gives for a task, with variation where it has any."""
        chosen = task(name, variation=not task(name).swm)
        count = max(round(self.play * chosen.episodes), 2)
        return collect(chosen, self.folder / f'{name}-play-{count}', count, seed=0).folder

    def model(self, name: str, proprioception: bool) -> Path:
        """One with a codebook of things. A task's models share their sight."""
        inputs = 'proprio' if proprioception else 'images'
        out = self.folder / f'{name}-{self.preset}-{self.play:g}-{inputs}'
        if not out.exists():
            base: str | Path | None = None
            if proprioception:  # Hanoi's built-in model has the encoder that this play gives.
                base = self.model(name, proprioception=False) if task(name).swm else name
            train_vqwm(
                *(self.data(name), out, 0, encoder_for(name, proprioception)),
                *(self.preset, self.device),
                codebook='things',
                proprioception=proprioception,
                base=base,
            )
        return out
