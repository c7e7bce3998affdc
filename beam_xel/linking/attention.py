"""Ganea and Hofmann's local score: how well a candidate suits the most telling context words."""

import torch

NEVER = -1e4


def attend(
    vectors: torch.Tensor,
    absent: torch.Tensor,
    words: torch.Tensor,
    no_word: torch.Tensor,
    a: torch.Tensor,
    b: torch.Tensor,
    attended_words: int = 25,
) -> torch.Tensor:
    """Each word's part of each candidate's score, as mentions x candidates x words.

    `a` and `b` are the diagonals of the paper's A and B.
    """
    relevance, support = (torch.cat([vectors * a, vectors * b], 1) @ words.mT).chunk(2, dim=1)
    relevance = (relevance + NEVER * absent[..., None]).amax(1).masked_fill(no_word, NEVER)
    weak = relevance < relevance.topk(attended_words, sorted=False).values.amin(1, keepdim=True)
    attention = relevance.masked_fill(weak, NEVER).softmax(1) * ~no_word
    return support * attention[:, None]
