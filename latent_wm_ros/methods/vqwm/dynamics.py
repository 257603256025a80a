"""Discrete dynamics: an action encoder E(q, q'), its codebook U, and P_Q(q' | q, u)."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from latent_wm_ros.nn.blocks import mlp
from latent_wm_ros.nn.training import fit

from .codebook import NO_CODE
from .config import Config
from .play import Play

_BATCH = 256
_WIDTH, _ACTION_WIDTH = 96, 32
_COMMITMENT = 0.25
_APART = 3
_REVIEW = 25  # Steps between looks at which actions are in use.


class DiscreteDynamics(nn.Module):
    """P_Q has a class for each code, and a last one that rejects an action never seen at q."""

    codes: Tensor

    def __init__(self, codes: Tensor, action_codes: int) -> None:
        super().__init__()
        self.register_buffer('codes', codes)
        self.action_encoder = mlp(codes.shape[1], _WIDTH, 1, _ACTION_WIDTH)
        # Left alone, E gives most steps the same action, and P_Q can keep only one of them.
        self.spread = nn.BatchNorm1d(_ACTION_WIDTH, affine=False)
        self.action_codebook = nn.Parameter(torch.randn(action_codes, _ACTION_WIDTH))
        self.embedding = nn.Embedding(len(codes), _WIDTH)
        self.predictor = mlp(_WIDTH + _ACTION_WIDTH, 2 * _WIDTH, 1, _WIDTH)
        self.classes = nn.Linear(_WIDTH, len(codes) + 1)

    @property
    def rejection(self) -> int:
        """The class of what cannot be done."""
        return len(self.codes)

    def actions(self) -> Tensor:
        """U, as unit vectors."""
        return F.normalize(self.action_codebook)

    def encode_action(self, edges: Tensor) -> tuple[Tensor, Tensor]:
        """E: a unit vector for each pair of codes [B, 2], and the nearest action code [B]."""
        step = self.codes[edges].diff(dim=1)[:, 0]
        action = F.normalize(self.spread(self.action_encoder(step)))
        return action, (action @ self.actions().T).argmax(dim=1)

    def forward(self, q: Tensor, action: Tensor) -> Tensor:
        """P_Q: logits [B, Q + 1]."""
        inputs = torch.cat([self.embedding(q), _WIDTH**0.5 * action], dim=1)
        logits: Tensor = self.classes(self.predictor(inputs))
        return logits

    @torch.no_grad()
    def revive_idle_actions(self, edges: Tensor) -> None:
        """Move the action codes that E gives to none of the edges [E, 2] onto random ones."""
        actions, u = self.encode_action(edges)
        idle = u.bincount(minlength=len(self.action_codebook)) == 0
        self.action_codebook[idle] = actions[torch.randint(len(edges), (int(idle.sum()),))]

    @torch.no_grad()
    def successors(self) -> Tensor:
        """Pairs [E, 2] of a code and its likeliest successor under each action not rejected."""
        q = torch.arange(len(self.codes), device=self.codes.device)
        likeliest = [self(q, action.expand(len(q), -1)).argmax(dim=1) for action in self.actions()]
        edges = torch.stack([q.repeat(len(likeliest)), torch.cat(likeliest)], dim=1)
        kept: Tensor = edges[(edges[:, 1] != self.rejection) & (edges[:, 0] != edges[:, 1])]
        return kept.unique(dim=0)


def transitions(play: Play, assigned: Tensor, within: int) -> tuple[Tensor, Tensor]:
    """Pairs [M, 2] of codes that come `within` a few frames, and the frame [M] where each begins.

    `assigned` is each frame's code [N].
    """
    frames = play.timeline.frames
    starts = frames.repeat(within)
    ends = torch.cat([play.timeline.shift(frames, gap) for gap in range(1, within + 1)])
    pairs = torch.stack([assigned[starts], assigned[ends]], dim=1)
    real = (pairs != NO_CODE).all(dim=1) & (pairs[:, 0] != pairs[:, 1])
    return pairs[real], starts[real]


def train_dynamics(codes: Tensor, seen: Tensor, config: Config) -> DiscreteDynamics:
    """Train E, U and P_Q together on the transitions [M, 2] that were seen."""
    dynamics = DiscreteDynamics(codes, config.action_codes).to(codes.device)
    edges, counts = seen.unique(dim=0, return_counts=True)
    batches: list[tuple[Tensor, Tensor]] = []

    def loss() -> Tensor:
        if not batches:
            dynamics.revive_idle_actions(edges)
            batches.extend(_batches(dynamics, edges, counts))
        taken, unseen = batches.pop()
        action, u = dynamics.encode_action(taken)
        book = dynamics.actions()
        logits = dynamics(
            torch.cat([taken[:, 0], unseen[:, 0]]),
            torch.cat([action + (book[u] - action).detach(), book[unseen[:, 1]].detach()]),
        )
        labels = F.pad(taken[:, 1], (0, len(unseen)), value=dynamics.rejection)
        vq = F.mse_loss(book[u], action.detach())
        vq = vq + _COMMITMENT * F.mse_loss(action, book[u].detach())
        return F.cross_entropy(logits, labels) + vq + _APART * _confusion(dynamics, edges)

    fit(dynamics, loss, config.dynamics_steps, 1e-2, 'Training the discrete dynamics')
    return dynamics


def _confusion(dynamics: DiscreteDynamics, edges: Tensor) -> Tensor:
    """How alike E makes different steps out of one code. P_Q can keep only one for each action.

    The edges are sorted, so those of a code stand together.
    """
    first = int(torch.randint(max(1, len(edges) - _BATCH), ()))
    some = edges[first : first + _BATCH]
    actions = dynamics.encode_action(some)[0]
    siblings = (some[:, 0, None] == some[:, 0]).triu(1)
    return ((actions @ actions.T).relu().square() * siblings).sum() / len(some)


@torch.no_grad()
def _batches(
    dynamics: DiscreteDynamics, edges: Tensor, counts: Tensor
) -> list[tuple[Tensor, Tensor]]:
    """Seen pairs of codes, with pairs of a code and an action that E never gives it at present."""
    used = edges.new_zeros(len(dynamics.codes), len(dynamics.action_codebook))
    used[edges[:, 0], dynamics.encode_action(edges)[1]] = 1
    unused = (used == 0).nonzero()
    taken = edges[counts.sqrt().multinomial(_REVIEW * _BATCH, replacement=True)]
    unseen = unused[torch.randint(len(unused), (_REVIEW * _BATCH,))]
    return list(zip(taken.split(_BATCH), unseen.split(_BATCH), strict=True))
