"""The ten tasks, in the benchmark's order, and their initial states."""

import io
import pickle
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from latent_wm_ros.arm import Array

from .install import root

_ARRAY_PARTS = {
    ('numpy.core.multiarray', '_reconstruct'),
    ('numpy', 'ndarray'),
    ('numpy', 'dtype'),
    ('_codecs', 'encode'),
}


@dataclass(frozen=True)
class Problem:
    """A scene, the benchmark's instruction, and other words for it that no model is trained on."""

    scene: str
    instruction: str
    paraphrase: str

    @property
    def definition(self) -> Path:
        """Its BDDL file."""
        return self._file('bddl_files', 'bddl')

    def initial_states(self) -> Array:
        """The benchmark's fifty, each a flattened simulator state."""
        with zipfile.ZipFile(self._file('init_files', 'pruned_init')) as archive:
            (name,) = (name for name in archive.namelist() if name.endswith('data.pkl'))
            states: Array = _ArrayReader(io.BytesIO(archive.read(name))).load()
        return states

    def _file(self, folder: str, suffix: str) -> Path:
        name = f'{self.scene} {self.instruction}'.replace(' ', '_')
        return root() / folder / 'libero_10' / f'{name}.{suffix}'


class _ArrayReader(pickle.Unpickler):
    """The states come pickled. This builds an array, and runs nothing else."""

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in _ARRAY_PARTS:
            raise pickle.UnpicklingError(f'{module}.{name} is no part of an array')
        return super().find_class(module, name)


PROBLEMS = (
    Problem(
        'LIVING_ROOM_SCENE2',
        'put both the alphabet soup and the tomato sauce in the basket',
        'Drop the can of tomato sauce and the can of alphabet soup into the basket.',
    ),
    Problem(
        'LIVING_ROOM_SCENE2',
        'put both the cream cheese box and the butter in the basket',
        'The butter and the cream cheese belong in the basket.',
    ),
    Problem(
        'KITCHEN_SCENE3',
        'turn on the stove and put the moka pot on it',
        'Switch the burner on, then set the coffee pot on top.',
    ),
    Problem(
        'KITCHEN_SCENE4',
        'put the black bowl in the bottom drawer of the cabinet and close it',
        'Stow the dark bowl in the lowest drawer, and shut the drawer.',
    ),
    Problem(
        'LIVING_ROOM_SCENE5',
        'put the white mug on the left plate and put the yellow and white mug on the right plate',
        'Set the white cup on the left dish, and the yellow and white cup on the right dish.',
    ),
    Problem(
        'STUDY_SCENE1',
        'pick up the book and place it in the back compartment of the caddy',
        'Take the book and slot it into the rear section of the desk organiser.',
    ),
    Problem(
        'LIVING_ROOM_SCENE6',
        'put the white mug on the plate and put the chocolate pudding to the right of the plate',
        'Set the white cup on the dish, and leave the chocolate pudding on its right side.',
    ),
    Problem(
        'LIVING_ROOM_SCENE1',
        'put both the alphabet soup and the cream cheese box in the basket',
        'Move the can of soup and the pack of cream cheese into the basket.',
    ),
    Problem(
        'KITCHEN_SCENE8',
        'put both moka pots on the stove',
        'Place the two coffee pots on the burner.',
    ),
    Problem(
        'KITCHEN_SCENE6',
        'put the yellow and white mug in the microwave and close it',
        'Place the yellow and white cup inside the microwave oven, and shut its door.',
    ),
)
