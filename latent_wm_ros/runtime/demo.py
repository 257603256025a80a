"""One filmed episode of a task, with its start and goal pictures."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from latent_wm_ros.core import LatentWMError
from latent_wm_ros.core.pictures import write_picture
from latent_wm_ros.core.progress import percentage

from .evaluate import OpenTrials, Outcome
from .examples import examples_of
from .tasks import Task
from .video import require_mp4


@dataclass(frozen=True)
class Showing:
    """How the episode ended, and the files that it left."""

    outcome: Outcome
    video: Path
    start: Path
    goal: Path


def demonstrate(
    model: str, task: Task, protocol: str, trials: OpenTrials, seed: int, video: Path, device: str
) -> Showing:
    """Play and film the episode, and save its two pictures beside the video."""
    require_mp4(video)
    examples = examples_of(model)  # Damage is reported once, here, and not by every node.
    start, goal = (video.with_name(f'{video.stem}-{name}.png') for name in ('start', 'goal'))
    with trials(model, task, device) as opened:
        with closing(task.simulation()) as simulation:  # For the user to try other commands on.
            camera = simulation.embodiment.cameras[0].name
            wanted = examples.illustrated(simulation.reset(seed, protocol))
            if camera not in wanted.images:
                raise LatentWMError(
                    f'{model} was never shown how to {wanted.text}. Try another seed.'
                )
            write_picture(goal, wanted.images[camera])
            write_picture(start, simulation.pictures()[camera])
        with percentage('Heading for the goal') as watch:
            outcome = opened.run(seed, protocol, watch, video)
            if outcome.success:
                watch(1)
    return Showing(outcome, video, start, goal)
