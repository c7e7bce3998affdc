"""Ganea and Hofmann's local score: how well a candidate suits the most telling context words."""

import torch

from beam_xel.linking.evidence import Evidence

NEVER = -1e4
_MENTIONS_A_STEP = 32  # Their context's vectors then stay in the processor's cache.


def attend(
    evidence: Evidence,
    vectors: torch.Tensor,
    a: torch.Tensor,
    b: torch.Tensor,
    kept_words: int = 25,
) -> torch.Tensor:
    """Each word's part of each candidate's score, as mentions x candidates x words.

    `a` and `b` are the diagonals of the paper's A and B.
    """
    steps = (own.split(_MENTIONS_A_STEP) for own in (vectors, evidence.context.clamp(min=0)))
    products = [
        torch.cat([own * a, own * b], 1) @ torch.nn.functional.embedding(words, evidence.words).mT
        for own, words in zip(*steps, strict=True)
    ]
    relevance, support = torch.cat(products).chunk(2, dim=1)
    absent, no_word = evidence.entities < 0, evidence.context < 0
    relevance = (relevance + NEVER * absent[..., None]).amax(1).masked_fill(no_word, NEVER)
    weak = relevance < relevance.topk(kept_words, sorted=False).values.amin(1, keepdim=True)
    attention = relevance.masked_fill(weak, NEVER).softmax(1) * ~no_word
    return support * attention[:, None]
