import torch

from latent_wm_ros.nn.mixture import Mixture
from latent_wm_ros.nn.training import fit


def test_two_answers_are_kept_apart_with_their_shares():
    torch.manual_seed(0)
    mixture, question = Mixture(1, 16, 1, 1), torch.ones(128, 1)

    def loss():
        return mixture.loss(question, torch.where(torch.rand(128, 1) < 0.3, -1.0, 1.0))

    fit(mixture, loss, 400, 2e-2, 'Fitting')
    weights, centres, _ = mixture(question[0])
    shares = [weights.exp()[(centres[:, 0] - answer).abs() < 0.1].sum() for answer in (-1, 1)]
    torch.testing.assert_close(torch.stack(shares), torch.tensor([0.3, 0.7]), atol=0.05, rtol=0)
