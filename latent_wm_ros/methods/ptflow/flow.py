"""f, g and v together, with a goal from words and the time left to a goal."""

import torch
from torch import Tensor

from latent_wm_ros.nn.blocks import Network, mlp

from .clips import Demonstrations
from .config import Config
from .field import Field
from .reader import Reader
from .rebuilder import Rebuilder


class Flow(Network):
    """The world model. Without `anchored`, which is for an ablation, it never sees s₀."""

    kind = 'ptflow.flow'
    stored_as = torch.float16

    def __init__(
        self,
        patches: int,
        dims: int,
        gist: int,
        latent: int,
        width: int,
        layers: int,
        hidden: int,
        anchored: bool = True,
    ) -> None:
        sizes = {'patches': patches, 'dims': dims, 'latent': latent, 'width': width}
        super().__init__(**sizes, gist=gist, layers=layers, hidden=hidden, anchored=anchored)
        self.anchored = anchored
        self.reader = Reader(**sizes, layers=layers)
        self.rebuilder = Rebuilder(**sizes, layers=layers)
        self.field = Field(latent, hidden)
        self.interpreter = mlp(latent + gist, hidden, 1, latent)
        self.clock = mlp(2 * latent, hidden // 2, 2, 1)

    @classmethod
    def sized_for(cls, shown: Demonstrations, config: Config, anchored: bool = True) -> 'Flow':
        """An untrained one."""
        patches, dims = shown.features.shape[2:]
        sizes = (config.gist, config.latent, config.width, config.layers, config.hidden)
        return cls(patches, dims, *sizes, anchored).to(shown.state.device)

    def read(self, s: Tensor, s0: Tensor) -> Tensor:
        """Tokens z [B, Z] of patches [B, P, D]."""
        return torch.as_tensor(self.reader(s, s0 * self.anchored))

    def rebuild(self, z: Tensor, s0: Tensor, which: Tensor | slice = slice(None)) -> Tensor:
        """Patches [B, P, D] of tokens [B, Z]."""
        return torch.as_tensor(self.rebuilder(z, s0 * self.anchored, which))

    def interpret(self, words: Tensor, z0: Tensor) -> Tensor:
        """The token [B, Z] of the goal that an instruction's gist [B, K] asks for."""
        return torch.as_tensor(z0 + self.interpreter(torch.cat([z0, words], dim=1)))

    def ends(self, s0: Tensor, goal: Tensor, words: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """z₀ and z_goal [B, Z]. Where a goal's patches are NaN, its words stand in."""
        z0, pictured = self.read(torch.cat([s0, goal.nan_to_num()]), s0.repeat(2, 1, 1)).chunk(2)
        if words is None:
            return z0, pictured
        return z0, torch.where(goal[:, 0, :1].isnan(), self.interpret(words, z0), pictured)

    def seconds_left(self, z0: Tensor, goal: Tensor) -> Tensor:
        """[B], until the goal."""
        return self.log_time(z0, goal).expm1().clamp(min=0)

    def log_time(self, z0: Tensor, goal: Tensor) -> Tensor:
        """The logarithm of one more than that, which is what is learned."""
        return torch.as_tensor(self.clock(torch.cat([z0, goal - z0], dim=1))[:, 0].float())
