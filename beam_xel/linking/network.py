"""Scores candidates: each mention alone, then jointly with the others in its window.

This is Ganea and Hofmann's model (2017) with three additions. Features join the local score and
the final one; geography joins the pairwise score; and NIL is one more answer, scoring 0.
"""

from functools import partial
from typing import NamedTuple

import torch
from torch import nn

from beam_xel.linking.attention import NEVER, attend
from beam_xel.linking.coherence import joint_scores, pair_products, pair_weights, paired
from beam_xel.linking.evidence import FEATURES, Evidence
from beam_xel.vectors.averages import byte_scale

_GISTS = 3
# How many of the scorers' inputs tell of each thing.
INPUTS = FEATURES | {"prior": 2, "title": 2 + _GISTS, "context": 1 + _GISTS, "neighbours": 3}
_HIDDEN = 64
_ITERATIONS = 4  # The paper's ten score the same, and take longer.
_FAR_KM = 20_000


class Scores(NamedTuple):
    """Log probabilities have NIL last."""

    local: torch.Tensor
    joint: torch.Tensor
    inputs: torch.Tensor  # of the final scorer
    word_parts: torch.Tensor  # of each candidate's context score


class Scorer(nn.Module):
    """A linear model with a small correction, which copes with rarely seen features."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.linear = nn.Linear(features, 1)
        self.correction = nn.Sequential(
            nn.Linear(features, _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, 1)
        )

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return (self.linear(features) + self.correction(features))[..., 0]

    def chances(self, features: torch.Tensor, absent: torch.Tensor) -> torch.Tensor:
        scores = features.new_full(absent.shape, NEVER).masked_scatter(
            ~absent, self(features[~absent])
        )
        return with_nil(scores).log_softmax(1)


def with_nil(scores: torch.Tensor) -> torch.Tensor:
    return nn.functional.pad(scores, (0, 1))


def unit_vectors(evidence: Evidence) -> torch.Tensor:
    scale = (evidence.entities >= 0)[..., None] / byte_scale(evidence.vectors.shape[-1])
    return evidence.vectors.float().mul_(scale)


def _topics(evidence: Evidence) -> torch.Tensor:
    """The mean of each mention's context words, which is shorter where they are few."""
    present = (evidence.context >= 0).float()
    weights = present / (present.sum(1, keepdim=True) + 5)
    return nn.functional.embedding_bag(
        evidence.context.clamp(min=0), evidence.words, mode="sum", per_sample_weights=weights
    )


def log_priors(evidence: Evidence) -> torch.Tensor:
    """The paper's p(e|m), which is at least 0.001."""
    return evidence.priors.masked_fill(evidence.entities < 0, NEVER).log_softmax(1).clamp(min=-6.9)


class LinkerNetwork(nn.Module):
    def __init__(self, dimensions: int) -> None:
        super().__init__()
        # The diagonals of the paper's A, B and C, less the identity.
        self.diagonals = nn.Parameter(torch.zeros(3, dimensions))
        # What a title, and what a topic, say of any candidate.
        self.gists = nn.Parameter(torch.randn(2, dimensions, _GISTS) / 20)
        # For any pair and for near neighbours: one entity, parent and child, one country, near.
        self.geography = nn.Parameter(torch.full((2, 4), 0.5))
        self.local = Scorer(sum(INPUTS.values()) - INPUTS["neighbours"])
        self.joint = Scorer(sum(INPUTS.values()))
        self.typical = nn.Buffer(torch.zeros(sum(INPUTS.values())))  # inputs, for explanations

    def alone(self, evidence: Evidence) -> Scores:
        """Each mention without its neighbours."""
        absent, vectors = evidence.entities < 0, unit_vectors(evidence)
        # Unit vectors' products are small: bring them to the scale of the other inputs.
        a, b, _ = 4 * (1 + self.diagonals)
        word_parts = attend(evidence, vectors, a, b)
        priors = log_priors(evidence)[..., None]
        inputs = [
            evidence.features,
            priors.exp(),
            priors / 4,
            2 * vectors @ evidence.wording.mT,
            (evidence.wording[:, 1] @ self.gists[0])[:, None].expand(*absent.shape, -1),
            word_parts.sum(-1, keepdim=True),
            (4 * _topics(evidence) @ self.gists[1])[:, None].expand(*absent.shape, -1),
        ]
        features = torch.cat(inputs, -1)
        local = self.local.chances(features, absent)
        return Scores(local, local, features, word_parts)

    def forward(self, evidence: Evidence) -> Scores:
        local, _, features, word_parts = self.alone(evidence)
        absent, vectors = (
            evidence.entities < 0,
            nn.functional.pad(unit_vectors(evidence), (0, 0, 0, 1)),
        )
        potentials = partial(self._potentials, evidence, vectors)
        beliefs = joint_scores(local, evidence.texts.numpy(), potentials, _ITERATIONS)
        odds, before = (scores[:, :-1] - scores[:, -1:] for scores in (beliefs, local))
        shift = (odds - before).masked_fill(absent, 0)
        neighbours = [
            shift,
            shift - (shift * local[:, :-1].exp()).sum(1, keepdim=True),
            beliefs[:, :-1].exp(),
        ]
        features = torch.cat([features, torch.stack(neighbours, -1)], -1)
        return Scores(local, self.joint.chances(features, absent), features, word_parts)

    def _potentials(
        self,
        evidence: Evidence,
        vectors: torch.Tensor,
        members: torch.Tensor,
        present: torch.Tensor,
    ) -> torch.Tensor:
        def both(values: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
            """NIL and what is unknown become NaN, which equals nothing."""
            own = values[members].float()
            return paired(
                nn.functional.pad(own.masked_fill(own < 0, torch.nan), (0, 1), value=torch.nan)
            )

        # A repeated name is no second witness for its own likeliest reading.
        plain = evidence.plain[members]
        everywhere = pair_weights(present) * (
            (plain[:, :, None] != plain[:, None]) | (plain < 0)[:, None]
        )
        steps = torch.arange(members.shape[1])
        nearby = (everywhere > 0) / (steps[:, None] - steps).abs().clamp(min=1)
        weights = torch.einsum("rk,rwij->kwij", self.geography, torch.stack([everywhere, nearby]))[
            :, :, None, None
        ]

        (entity, other), (parent, other_parent) = both(evidence.entities), both(evidence.parents)
        points = nn.functional.pad(evidence.points[members], (0, 0, 0, 1), value=torch.nan)
        related = (
            entity == other,
            (parent == other) | (entity == other_parent),
            torch.eq(*both(evidence.countries)),
            _nearness(points),
        )
        own = vectors[members]
        scores = (
            pair_products(own * (4 * (1 + self.diagonals[2])), own).contiguous()
            * everywhere[:, None, None]
        )
        for relation, weight in zip(related, weights, strict=True):
            scores = torch.addcmul(scores, relation.float(), weight)
        return scores


def _nearness(points: torch.Tensor) -> torch.Tensor:
    """For each pair, 1 / sqrt(1 + (distance / 200 km)²). Near 0 if a point is unknown."""
    known = ~points[..., :1].isnan()
    points = points.nan_to_num() / 200
    squares = torch.where(known, (points**2).sum(-1, keepdim=True), _FAR_KM**2) + 0.5
    ones = torch.ones_like(squares)
    left, right = (
        torch.cat([points, squares, ones], -1),
        torch.cat([-2 * points, ones, squares], -1),
    )
    return pair_products(left, right).contiguous().rsqrt_()
