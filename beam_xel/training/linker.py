"""Trains the linker from nothing."""

import logging
import random
from collections.abc import Sequence

import numpy as np
import torch

from beam_xel.linking.network import LinkerNetwork
from beam_xel.training.link_examples import Examples

_HIDDEN_SHARE = 0.05
_RATE = 5e-3
# Decay keeps the flexible parts near the linear model: there are only thousands of examples.
_DECAYS = {"diagonals": 2.0, "gists": 2.0, "correction": 0.3, "linear": 0.01, "geography": 0.0}
log = logging.getLogger(__name__)


def train_linker(examples: Sequence[Examples], epochs: int = 3) -> LinkerNetwork:
    torch.manual_seed(0)
    rng = random.Random(0)
    network = LinkerNetwork(examples[0].evidence.vectors.shape[-1])
    groups = [
        {
            "params": [p for name, p in network.named_parameters() if part in name],
            "weight_decay": decay,
        }
        for part, decay in _DECAYS.items()
    ]
    optimiser = torch.optim.AdamW(groups, _RATE, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, epochs * len(examples))
    for epoch in range(epochs):
        losses = []
        for batch in rng.sample(examples, len(examples)):
            losses.append(descend(optimiser, linking_loss(network, batch, _HIDDEN_SHARE)))
            schedule.step()
        log.info("Linker epoch %d of %d: loss %.4f", epoch + 1, epochs, np.mean(losses))
    with torch.no_grad():
        sample = [batch.evidence for batch in rng.choices(examples, k=30)]
        inputs = [network(evidence).inputs[evidence.entities >= 0] for evidence in sample]
        network.typical[:] = torch.cat(inputs).mean(0)
    return network.eval()


def descend(optimiser: torch.optim.Optimizer, loss: torch.Tensor) -> float:
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
    return loss.item()


def linking_loss(network: LinkerNetwork, batch: Examples, hidden_share: float = 0) -> torch.Tensor:
    """Cross-entropy, which makes the confidence a probability."""
    # Users' knowledge bases have gaps of their own. A hidden gold entity is a NIL.
    entities = batch.evidence.entities
    hidden = torch.rand(1024)[entities % 1024] < hidden_share
    right = batch.right & ~hidden
    wrong = ~torch.cat([right, ~right.any(1, keepdim=True)], 1)
    local, joint, *_ = network(batch.evidence._replace(entities=entities.masked_fill(hidden, -1)))
    scores = torch.stack([local, joint])
    likelihoods = scores.masked_fill(wrong, -torch.inf).logsumexp(-1)
    if not batch.teaches_nil:
        likelihoods = (likelihoods - scores[..., :-1].logsumexp(-1)) * right.any(1)
    return -(likelihoods * batch.weights).sum() / 100
