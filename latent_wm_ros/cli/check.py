"""`latent-wm check`."""

from dataclasses import dataclass
from pathlib import Path

from tyro.conf import Positional

from .options import Device, Json, ModelName
from .output import report


@dataclass(frozen=True)
class Check:
    """Judge a model on play that it has not seen, before the arm moves. A failure exits with 1."""

    model: Positional[ModelName]
    data: Path
    """A dataset. The episodes that the model trained on are left out."""
    out: Path = Path('check.html')
    """Where to save the page. Only an earlier one is replaced."""
    arm: str | None = None
    """The arm's profile, for recorded joint targets. By default, the one the dataset names."""
    device: Device = 'auto'
    json: Json = False

    def run(self) -> int:
        from latent_wm_ros.data import Dataset

        dataset = Dataset.open(self.data)  # First, so that a slip here does not wait for torch.
        from latent_wm_ros.runtime.check import Level, judge
        from latent_wm_ros.runtime.check.page import SIGNATURE, write_page
        from latent_wm_ros.runtime.signed_files import refuse_foreign
        from latent_wm_ros.runtime.takes import held_out

        refuse_foreign(self.out, SIGNATURE)
        judgement = judge(self.model, held_out(self.model, dataset, self.arm), self.device)
        write_page(self.out, judgement, self.model, str(self.data))
        text = f'The page is {self.out}.\n\n{judgement}'
        report(text, {**judgement.to_json(), 'page': self.out}, self.json)
        return 1 if judgement.level is Level.FAIL else 0
