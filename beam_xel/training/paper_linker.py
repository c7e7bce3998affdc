"""Ganea and Hofmann's model as published, and its simpler forms: the steps of the ablation."""

import random
from collections.abc import Sequence
from typing import Literal

import torch
from torch import nn

from beam_xel.linking.attention import NEVER, attend
from beam_xel.linking.coherence import joint_scores, pair_products, pair_weights
from beam_xel.linking.evidence import Evidence
from beam_xel.linking.network import Scores, log_priors, unit_vectors
from beam_xel.training.link_examples import Examples
from beam_xel.training.linker import descend

Step = Literal["prior", "local", "coherence"]

_MARGIN = 0.01
# The paper takes a document a step for hundreds of epochs, at 1e-4.
_RATE, _EPOCHS = 3e-3, 5


class PaperNetwork(nn.Module):
    def __init__(self, dimensions: int, step: Step) -> None:
        super().__init__()
        self.step = step
        self.diagonals = nn.Parameter(torch.ones(3, dimensions))
        self.combine = nn.Sequential(nn.Linear(2, 100), nn.ReLU(), nn.Linear(100, 1))

    def forward(self, evidence: Evidence) -> Scores:
        """It has no NIL and no confidence: the best candidate gets all the probability."""
        best = nn.functional.one_hot(self.rank(evidence).argmax(1), evidence.entities.shape[1] + 1)
        return Scores(*[best.log()] * 4)

    def rank(self, evidence: Evidence) -> torch.Tensor:
        absent, priors = evidence.entities < 0, log_priors(evidence)
        if self.step == "prior":
            return priors.masked_fill(absent, NEVER)
        vectors, (a, b, c) = unit_vectors(evidence), self.diagonals
        attended = 50 if self.step == "local" else 25
        fit = attend(evidence, vectors, a, b, attended).sum(-1)

        def potentials(members: torch.Tensor, present: torch.Tensor) -> torch.Tensor:
            own = vectors[members]
            return pair_products(own * c, own) * pair_weights(present)[:, None, None]

        if self.step == "coherence":
            fit = joint_scores(fit.masked_fill(absent, NEVER), evidence.texts.numpy(), potentials)
        inputs = torch.stack([fit.masked_fill(absent, 0), priors], -1)
        return self.combine(inputs)[..., 0].masked_fill(absent, NEVER)


def train_paper_linker(examples: Sequence[Examples], step: Step) -> PaperNetwork:
    torch.manual_seed(0)
    rng, network = random.Random(0), PaperNetwork(examples[0].evidence.vectors.shape[-1], step)
    optimiser = torch.optim.Adam(network.parameters(), _RATE)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, _EPOCHS * len(examples))
    for _ in range(0 if step == "prior" else _EPOCHS):
        for batch in rng.sample(examples, len(examples)):
            ranks = network.rank(batch.evidence)
            gold = ranks.masked_fill(~batch.right, NEVER).amax(1, keepdim=True)
            losses = (_MARGIN - gold + ranks).relu() * ~batch.right
            descend(optimiser, losses[batch.right.any(1)].sum() / losses.numel())
            schedule.step()
            with torch.no_grad():
                for weights in network.combine.parameters():
                    weights.div_(weights.norm().clamp(min=1))
    return network.eval()
