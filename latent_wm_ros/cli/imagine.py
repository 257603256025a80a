"""`latent-wm imagine`."""

from dataclasses import dataclass
from pathlib import Path

from tyro.conf import Positional

from .options import Device, Json, ModelName
from .output import report


@dataclass(frozen=True)
class Imagine:
    """Make a video of the way from a picture to a goal picture, or to an instruction's end."""

    model: Positional[ModelName]
    start: Path
    """A picture of the scene as it is, from the model's first camera."""
    goal: Path | None = None
    """The same, of the scene as it should be."""
    text: str = ''
    """An instruction, in place of that or with it."""
    out: Path = Path('imagined.mp4')
    """Where to save the video."""
    fps: float = 30.0
    """Frames a second."""
    seconds: float | None = None
    """The length. By default, what the model expects. A negative one looks into the past."""
    device: Device = 'auto'
    json: Json = False

    def run(self) -> int:
        from latent_wm_ros.runtime.imagine import imagine

        frames = imagine(
            *(self.model, self.start, self.goal, self.text, self.out),
            fps=self.fps,
            seconds=self.seconds,
            device=self.device,
        )
        seconds = frames / self.fps
        fields = {'frames': frames, 'seconds': seconds, 'video': self.out}
        report(f'{frames} frames, {seconds:.1f} s. The video is {self.out}.', fields, self.json)
        return 0
