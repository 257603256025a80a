"""`latent-wm collect`."""

from dataclasses import dataclass
from pathlib import Path

from .options import CountOrDefault, Engine, Json, Seed, Variation
from .output import report


@dataclass(frozen=True)
class Collect:
    """Record scripted play in a simulated task. The same command resumes after a kill."""

    out: Path
    """The dataset's folder."""
    task: str = 'hanoi'
    """The simulated task: hanoi, hanoi-move, libero-10, cube, scene, visual-scene or walker."""
    sim: Engine | None = None
    """The simulator. By default mujoco, or for LIBERO mujoco-light, with coarser meshes."""
    variation: Variation = False
    bags: bool = False
    """Write MCAP bags, as of a leader arm: 640x480 at 30 Hz, joint targets, and pauses."""
    episodes: CountOrDefault = None
    """How many episodes, or bags, the folder should hold. By default, what the task needs."""
    seed: Seed = 0
    """The same seed gives the same episodes."""
    workers: CountOrDefault = None
    """Processes. By default, one per core."""
    json: Json = False

    def run(self) -> int:
        from latent_wm_ros.runtime.collect import collect
        from latent_wm_ros.runtime.tasks import task

        chosen = task(self.task, self.sim, self.variation)
        if self.bags:
            from latent_wm_ros.runtime.collect_bags import collect_bags

            count = self.episodes or chosen.sittings
            collect_bags(chosen, self.out, count, self.seed, self.workers)
            text = f'{self.out} holds {count:,} bags. `latent-wm import` makes a dataset of them.'
            report(text, {'folder': self.out, 'bags': count}, self.json)
            return 0
        episodes = self.episodes or chosen.episodes
        dataset = collect(chosen, self.out, episodes, self.seed, self.workers)
        frames = sum(map(len, dataset))
        report(
            f'{self.out} holds {len(dataset):,} episodes, {frames:,} frames in all.',
            {'dataset': self.out, 'episodes': len(dataset), 'frames': frames},
            self.json,
        )
        return 0
