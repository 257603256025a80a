"""`latent-wm record`."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from tyro.conf import arg

from .options import Cameras, CountOrDefault, Json, Namespace, Wait
from .output import report


@dataclass(frozen=True)
class Record:
    """Save episodes from the running nodes, until q or Ctrl-C. The same command resumes."""

    out: Path
    """The dataset's folder."""
    episodes: CountOrDefault = None
    """Stop once the dataset holds this many."""
    seconds: float = 60.0
    """The length at which an episode ends by itself, from 1 to 120."""
    arm: Annotated[str, arg(metavar='PROFILE')] = ''
    """With no robot node: the profile of an arm that its own stack has made compliant."""
    cameras: Cameras = ''
    joints: Annotated[str, arg(metavar='TOPIC')] = ''
    """With no robot node: that arm's JointState topic."""
    namespace: Namespace = ''
    wait: Wait = 30.0
    json: Json = False

    def run(self) -> int:
        from latent_wm_ros.core import SetupError
        from latent_wm_ros.ros import require_ros

        if not 1 <= self.seconds <= 120:
            raise SetupError(f'--seconds is {self.seconds:g}. Give a number from 1 to 120.')
        if 0 < sum(map(bool, (self.arm, self.cameras, self.joints))) < 3:
            raise SetupError(
                'With no robot node, give all of --arm, --cameras and --joints. With one, give '
                'none: it names them itself.'
            )
        require_ros()
        from latent_wm_ros.ros.recording.run import Request, record
        from latent_wm_ros.ros.sources import Sources

        sources = Sources.given(self.cameras, self.arm, self.joints) if self.arm else None
        episodes = self.episodes or math.inf
        dataset, rate = record(
            Request(self.out, sources, self.seconds, episodes, self.namespace, self.wait)
        )
        frames = sum(map(len, dataset))
        added = f'The new ones came at {rate:.3g} Hz.' if rate else 'None is new.'
        report(
            f'{self.out} holds {len(dataset):,} episodes, {frames:,} frames in all. {added}',
            {'dataset': self.out, 'episodes': len(dataset), 'frames': frames, 'rate': rate},
            self.json,
        )
        return 0
