"""f, g and v together, with a goal from words and the time left to a goal."""

from collections.abc import Iterator

import torch
from torch import Tensor

from latent_wm_ros.nn.blocks import Network, mlp

from .clips import Demonstrations
from .config import Config
from .field import Field, integrate
from .reader import Reader
from .rebuilder import Rebuilder

LEG = 1.4
"""The τ that one integration covers. Training has few moments beyond it."""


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

    def forecast(
        self, s0: Tensor, goal: Tensor, words: Tensor, taus: Tensor, batch: int = 256
    ) -> Iterator[Tensor]:
        """Batches of the patches [n, P, D] at any times [n], on one way as `ends` takes it.

        Each leg of the way begins again from the last one's forecast.
        """
        legs = (taus / LEG).long().clamp(min=0)
        tokens, firsts = taus.new_empty(len(taus), self.config['latent']), [s0]
        for leg in range(max(legs.tolist(), default=0) + 1):
            z0, aim = self.ends(firsts[leg], goal, words)
            times = torch.cat([taus[legs == leg] - leg * LEG, taus.new_tensor([LEG])])
            path = integrate(self.field.towards(z0, aim), z0, times)[:, 0]
            tokens[legs == leg] = path[:-1]
            firsts.append(self.rebuild(path[-1:], firsts[leg]))
        anchors = torch.cat(firsts)
        for z, which in zip(tokens.split(batch), legs.split(batch), strict=True):
            yield self.rebuild(z, anchors[which])

    def seconds_left(self, z0: Tensor, goal: Tensor) -> Tensor:
        """[B], until the goal."""
        return self.log_time(z0, goal).expm1().clamp(min=0)

    def log_time(self, z0: Tensor, goal: Tensor) -> Tensor:
        """The logarithm of one more than that, which is what is learned."""
        return torch.as_tensor(self.clock(torch.cat([z0, goal - z0], dim=1))[:, 0].float())
