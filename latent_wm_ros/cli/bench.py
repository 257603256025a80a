"""`latent-wm bench`."""

from dataclasses import asdict, dataclass

from .options import Count, Json, ModelName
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

        rows = speed(self.model, self.episodes)
        text = '\n'.join(f'{row.name:<22}{row.value:6.2f} {row.unit}' for row in rows)
        report(text, {'rows': [asdict(row) for row in rows]}, self.json)
        return 0


@dataclass(frozen=True)
class BenchImport:
    """Time `import` against bare decoding, on synthetic 640x480 recordings."""

    frames: Count = 300
    """Of each recording."""
    json: Json = False

    def run(self) -> int:
        from latent_wm_ros.bench.importing import importing

        rows = importing(self.frames)
        text = '\n'.join(f'{row.name:<22}{row.value:8.2f} {row.unit}' for row in rows)
        report(text, {'rows': [asdict(row) for row in rows]}, self.json)
        return 0
