"""Training in stages, each kept on disk so that a killed run goes on from the last."""

import shutil
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Protocol, TypeVar

import torch

from latent_wm_ros.core import Embodiment, ModelError
from latent_wm_ros.nn.model_files import Part, StoredModel, read_model, write_model

from .model import build_part


class Storable(Protocol):
    """What a stage makes."""

    def to_part(self) -> Part: ...


_S = TypeVar('_S', bound=Storable)


class Stages:
    """The parts of a model in the making, in `OUT.unfinished`. The provenance names the run."""

    def __init__(
        self, out: Path, embodiment: Embodiment, provenance: dict[str, Any], device: torch.device
    ) -> None:
        self._out, self._device = out, device
        self._folder = out.resolve().with_name(f'{out.resolve().name}.unfinished')
        self._model = StoredModel(embodiment, {}, provenance)

    def seed(self, purpose: str) -> None:
        """Seed torch for one purpose, so that a resumed run draws what an unbroken one does."""
        torch.manual_seed(zlib.crc32(f'{self._model.provenance["seed"]} {purpose}'.encode()))

    def borrow(self, parts: Mapping[str, Part]) -> None:
        """Take another model's parts, by role, in place of making them."""
        self._model.parts.update(parts)

    def run(self, role: str, make: Callable[[], _S]) -> _S:
        """Make a part, unless an earlier run has."""
        if role not in self._model.parts:
            self._model.parts[role] = self._stage(role, make)
        built: _S = build_part(self._model.parts[role], self._device)
        return built

    def _stage(self, role: str, make: Callable[[], Storable]) -> Part:
        folder, model = self._folder / role, self._model
        if not folder.exists():
            self.seed(role)
            stage = StoredModel(model.embodiment, {role: make().to_part()}, model.provenance)
            write_model(folder, stage)
        stored = read_model(folder)
        if (stored.provenance, stored.embodiment) != (model.provenance, model.embodiment):
            raise ModelError(
                f'{self._folder} is from a run with other data or settings. '
                f'Repeat that command to finish it, delete it, or choose another folder.'
            )
        return stored.parts[role]

    def finish(self, **others: Part) -> None:
        """Write the model, with any parts that took no work, and remove the stages."""
        self._model.parts.update(others)
        write_model(self._out, self._model)
        shutil.rmtree(self._folder)
