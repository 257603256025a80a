"""`latent-wm bench`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from latent_wm_ros.bench import Row

from .options import Count, Device, Json, ModelName
from .output import report


@dataclass(frozen=True)
class BenchSpeed:
    """Time planning and control on Hanoi, on one core."""

    model: ModelName = 'hanoi'
    episodes: Count = 200
    """How many goals to time."""
    json: Json = False

    def run(self) -> int:
        from latent_wm_ros.bench.speed import speed

        return _show(speed(self.model, self.episodes), self.json)


@dataclass(frozen=True)
class BenchImport:
    """Time `import` against bare decoding, on synthetic 640x480 recordings."""

    frames: Count = 300
    """Of each recording."""
    json: Json = False

    def run(self) -> int:
        from latent_wm_ros.bench.importing import importing

        return _show(importing(self.frames), self.json)


@dataclass(frozen=True)
class BenchPtflow:
    """Collect, train and measure PT-Flow on LIBERO-LONG. The same command resumes after a kill."""

    folder: Path = Path('bench-ptflow')
    """Keeps the data, models, results and plots. What is in it is not made again."""
    parts: tuple[Literal['policies', 'few', 'language', 'video', 'latents', 'latency'], ...] = ()
    """By default, all."""
    episodes: Count = 20
    """Of each task. The table of guides and the paraphrases get half as many."""
    preset: Literal['default', 'tiny', 'paper'] = 'default'
    """The size of the models."""
    device: Device = 'auto'
    json: Json = False

    def run(self) -> int:
        from latent_wm_ros.bench.ptflow import Workshop, ptflow

        workshop = Workshop(self.folder, self.episodes, self.preset, self.device)
        return _show(ptflow(workshop, self.parts), self.json)


@dataclass(frozen=True)
class BenchVqwm:
    """Train and measure VQ-WM on Cube, Scene, Walker and Hanoi. It resumes after a kill."""

    folder: Path = Path('bench-vqwm')
    """Keeps the data, models, results and the plot. What is in it is not made again."""
    parts: tuple[
        Literal['cube-easy', 'cube-hard', 'scene', 'walker', 'visual-scene', 'hanoi', 'ablation'],
        ...,
    ] = ()
    """By default, all."""
    episodes: Count = 150
    """For each rate. Each point of the ablation gets a third as many."""
    preset: Literal['default', 'tiny', 'large'] = 'default'
    """The size of the models. `large` is for a GPU."""
    device: Device = 'auto'
    json: Json = False

    def run(self) -> int:
        from latent_wm_ros.bench.vqwm import Workshop, vqwm

        workshop = Workshop(self.folder, self.episodes, self.preset, self.device)
        return _show(vqwm(workshop, self.parts), self.json)


def _show(rows: Sequence[Row], json: bool) -> int:
    lines = (f'{row.name:<38}{row.value:9.3f} {row.unit:<9}{row.note}'.rstrip() for row in rows)
    report('\n'.join(lines), {'rows': [asdict(row) for row in rows]}, json)
    return 0
