"""The benchmark's data and models, each made once and kept in one folder."""

from dataclasses import dataclass
from pathlib import Path

from latent_wm_ros.runtime.collect import collect
from latent_wm_ros.runtime.tasks import task
from latent_wm_ros.runtime.train_keypoints import train_on_keypoints


@dataclass(frozen=True)
class Workshop:
    """A folder, and the size of the runs in it.

    Attributes:
        folder: Where all of it is kept.
        episodes: In an evaluation.
        preset: Of every model over keypoints.
        device: Where they train. They are evaluated on the CPU, one to a core.
        play: The share of each task's usual play that is collected.
    """

    folder: Path
    episodes: int = 150
    preset: str = 'default'
    device: str = 'auto'
    play: float = 1.0

    def data(self, name: str, variation: bool = False) -> Path:
        """What `collect` gives for a task."""
        chosen = task(name, variation=variation)
        count = max(round(self.play * chosen.episodes), 2)
        return collect(chosen, self.folder / f'{name}-play-{count}', count, seed=0).folder

    def model(self, name: str, proprioception: bool) -> Path:
        """A task's two models share their keypoints and their roadmap."""
        inputs = 'proprio' if proprioception else 'images'
        out = self.folder / f'{name}-{self.preset}-{self.play:g}-{inputs}'
        if not out.exists():
            base = self.model(name, proprioception=False) if proprioception else None
            settings = (0, task(name).encoder, self.preset, self.device)
            data = self.data(name)
            train_on_keypoints(data, out, *settings, proprioception=proprioception, base=base)
        return out
