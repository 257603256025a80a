"""One filmed episode of the whole tower, with its start and goal pictures."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from latent_wm_ros.core import LatentWMError
from latent_wm_ros.core.pictures import write_picture
from latent_wm_ros.core.progress import percentage
from latent_wm_ros.nn.model_files import read_model

from .evaluate import OpenTrials, Outcome
from .tasks import task

_TASK, _PROTOCOL = 'hanoi', 'tower'


@dataclass(frozen=True)
class Showing:
    """How the episode ended, and the files that it left."""

    outcome: Outcome
    video: Path
    start: Path
    goal: Path


def demonstrate(model: str, trials: OpenTrials, seed: int, video: Path, device: str) -> Showing:
    """Play and film the episode, and save its two pictures beside the video."""
    if video.suffix.lower() != '.mp4' or video.is_dir():
        raise LatentWMError(f'The video cannot be saved as {video}. Name a file ending in .mp4.')
    read_model(model)  # Damage is reported once, here, and not by every node.
    with trials(model, task(_TASK), device) as opened:
        start, goal = _save_pictures(seed, video)
        with percentage('Moving the tower') as watch:
            outcome = opened.run(seed, _PROTOCOL, watch, video)
            if outcome.success:
                watch(1)
    return Showing(outcome, video, start, goal)


def _save_pictures(seed: int, video: Path) -> tuple[Path, Path]:
    """What the camera sees in that episode, for the user to try `plan` and `goal` on."""
    start, goal = (video.with_name(f'{video.stem}-{name}.png') for name in ('start', 'goal'))
    with closing(task(_TASK).simulation()) as simulation:
        camera = simulation.embodiment.cameras[0].name
        write_picture(goal, simulation.reset(seed, _PROTOCOL).images[camera])
        write_picture(start, simulation.pictures()[camera])
    return start, goal
