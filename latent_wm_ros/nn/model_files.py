"""A model on disk: `model.json`, and one safetensors file for each part."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from latent_wm_ros.core import Embodiment, ModelError
from latent_wm_ros.core.atomic import atomic_folder, is_vacant

from .model_names import MANIFEST, locate_model

_R = TypeVar('_R')


@dataclass(frozen=True, eq=False)
class Part:
    """One part of a model: the kind that rebuilds it, its plain settings, and its weights."""

    kind: str
    config: dict[str, Any] = field(default_factory=dict)
    tensors: dict[str, NDArray[Any]] = field(default_factory=dict)

    @property
    def digest(self) -> str:
        """A short hash of its weights."""
        weights = b''.join(x.tobytes() for _, x in sorted(self.tensors.items()))
        return hashlib.sha256(weights).hexdigest()[:12]

    def within(self, name: str) -> 'Part':
        """One that is kept inside it: its settings under a name, and its weights as `name/...`."""
        inner = (key for key in self.tensors if key.startswith(f'{name}/'))
        return Part(name, self.config[name], {k[len(name) + 1 :]: self.tensors[k] for k in inner})


class Record:
    """Makes a part of a dataclass of arrays and plain values. It stays on the CPU."""

    kind: str

    def to_part(self) -> Part:
        """What a model file holds."""
        values = vars(self)
        tensors = {name: x for name, x in values.items() if isinstance(x, np.ndarray)}
        return Part(self.kind, {k: x for k, x in values.items() if k not in tensors}, tensors)

    @classmethod
    def from_part(cls: type[_R], part: Part, device: object) -> _R:
        """Rebuild it."""
        return cls(**{**part.config, **part.tensors})


@dataclass(frozen=True, eq=False)
class StoredModel:
    """Parts by role, the robot that they were trained for, and how they were made."""

    embodiment: Embodiment
    parts: dict[str, Part]
    provenance: dict[str, Any] = field(default_factory=dict)


def refuse_overwrite(folder: Path) -> None:
    """Raise what `write_model` would, before the training rather than after it."""
    if not is_vacant(folder):
        raise ModelError(f'{folder} already holds something. Choose a new or empty folder.')


def write_model(folder: str | Path, stored: StoredModel) -> None:
    """Store a model in a new or empty folder, whole or not at all."""
    refuse_overwrite(Path(folder))
    with atomic_folder(Path(folder)) as draft:
        parts = {role: _write_part(draft, role, part) for role, part in stored.parts.items()}
        embodiment = stored.embodiment.to_json()
        MANIFEST.write(
            draft, {'provenance': stored.provenance, 'embodiment': embodiment, 'parts': parts}
        )


def read_model(name: str | Path) -> StoredModel:
    """Read and verify a folder, a built-in model or a Hugging Face repository."""
    folder = locate_model(name)
    with MANIFEST.read(folder) as fields:
        parts = {role: _read_part(folder, role, entry) for role, entry in fields['parts'].items()}
        return StoredModel(Embodiment.from_json(fields['embodiment']), parts, fields['provenance'])


def read_embodiment(name: str | Path) -> Embodiment:
    """The robot that a model is for, without reading its weights."""
    with MANIFEST.read(locate_model(name)) as fields:
        return Embodiment.from_json(fields['embodiment'])


def model_fingerprint(name: str | Path) -> str:
    """A hash of a model's settings and, through their checksums, of its weights."""
    with MANIFEST.read(locate_model(name)) as fields:
        return hashlib.sha256(repr(fields).encode()).hexdigest()


def _write_part(folder: Path, role: str, part: Part) -> dict[str, Any]:
    tensors = {name: np.asarray(tensor, order='C') for name, tensor in part.tensors.items()}
    content = safetensors.numpy.save(tensors)
    _weights_path(folder, role).write_bytes(content)
    sha256 = hashlib.sha256(content).hexdigest()
    return {'kind': part.kind, 'config': part.config, 'sha256': sha256}


def _read_part(folder: Path, role: str, entry: dict[str, Any]) -> Part:
    path = _weights_path(folder, role)
    if not path.is_file():
        raise ModelError(f'{path} is missing. Copy the whole model folder again.')
    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() != entry['sha256']:
        raise ModelError(
            f'{path} is cut short, damaged or from another model. '
            f'Copy the whole model folder again.'
        )
    return Part(entry['kind'], entry['config'], safetensors.numpy.load(content))


def _weights_path(folder: Path, role: str) -> Path:
    if not role.isidentifier():
        raise ValueError(f'the role {role!r} is not a plain word')
    return folder / f'{role}.safetensors'
