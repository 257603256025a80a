"""What a model keeps of its demonstrations: how each task ended, and how long the longest took."""

from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from latent_wm_ros.core import Goal, Image
from latent_wm_ros.nn.model_files import Part, read_model

from .takes import Takes

_MOST_PICTURES = 200


@dataclass(frozen=True, eq=False)
class Examples:
    """A last picture by the first camera for each instruction, and a count of frames."""

    kind = 'examples'

    camera: str
    endings: dict[str, Image]
    longest: int

    @classmethod
    def of(cls, takes: Takes) -> 'Examples':
        """Those of the first take with each instruction."""
        camera, episodes = takes.embodiment.cameras[0].name, list(takes.episodes.values())
        firsts = {take.instruction: take for take in reversed(episodes) if take.instruction}
        kept = islice(sorted(firsts.items()), _MOST_PICTURES)
        endings = {text: take.images[camera][-1] for text, take in kept}
        return cls(camera, endings, max(map(len, episodes)))

    def illustrated(self, goal: Goal) -> Goal:
        """A goal that is only a demonstration's instruction gains that one's last picture."""
        if goal.images or goal.text not in self.endings:
            return goal
        return replace(goal, images={self.camera: self.endings[goal.text]})

    def to_part(self) -> Part:
        """What a model file holds."""
        config = {'camera': self.camera, 'longest': self.longest, 'instructions': [*self.endings]}
        return Part(self.kind, config, {'endings': np.array([*self.endings.values()], np.uint8)})

    @classmethod
    def from_part(cls, part: Part, device: Any = None) -> 'Examples':
        """Rebuild it."""
        endings = dict(zip(part.config['instructions'], part.tensors['endings'], strict=True))
        return cls(part.config['camera'], endings, part.config['longest'])


def examples_of(model: str) -> Examples:
    """A stored model's. One that learned from play has none."""
    part = read_model(model).parts.get('examples')
    return Examples.from_part(part) if part else Examples('', {}, 0)
