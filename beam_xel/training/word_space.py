"""Distils the teacher's word vectors into the static, quantised word space."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from beam_xel.arrays import Floats, spread, unit_rows
from beam_xel.progress import progress_bar
from beam_xel.spelling import fold
from beam_xel.vectors.ngrams import hash_ngrams
from beam_xel.vectors.space import DIMENSIONS, NGRAM_BITS, NGRAM_SIZES, QuantisedTable, save_space

_PARTS = 32
_RAREST = 0.9  # Leaves a gap up to the 1 of an unknown word.


def distil_space(
    vocabulary: Sequence[tuple[str, str]], teacher_vectors: NDArray[np.float16], out: Path
) -> None:
    """`vocabulary` holds (word, language) pairs, commonest first."""
    torch.manual_seed(0)
    words = [fold(word) for word, _ in vocabulary]
    languages = np.array([language for _, language in vocabulary])
    vectors = teacher_vectors.astype(np.float32)
    rarity = np.empty(len(words), np.float32)
    for language in np.unique(languages):
        rows = np.flatnonzero(languages == language)
        # A language's mean tells which language a word is in, not what it means.
        vectors[rows] -= vectors[rows].mean(0)
        rarity[rows] = np.log1p(np.arange(len(rows)))
    vectors = _principal_components(vectors)
    ngrams = _fit_ngrams(words, vectors)
    save_space(out, words, rarity * _RAREST / rarity.max(), quantise(vectors), quantise(ngrams))


def _principal_components(vectors: Floats) -> Floats:
    _, axes = np.linalg.eigh(vectors.T @ vectors)
    # Deal the axes out in turn, so that each quantised part gets an equal share of the variance.
    dealt = np.arange(DIMENSIONS).reshape(-1, _PARTS)
    dealt[1::2] = dealt[1::2, ::-1]
    return unit_rows(vectors @ axes[:, ::-1][:, dealt.T.ravel()])


def _fit_ngrams(words: Sequence[str], targets: Floats, epochs: int = 4) -> Floats:
    """N-gram vectors whose mean comes near each word's own vector."""
    buckets, starts = hash_ngrams(words, NGRAM_SIZES, NGRAM_BITS)
    counts = np.diff(starts, append=len(buckets))
    table = torch.nn.EmbeddingBag.from_pretrained(
        torch.zeros(1 << NGRAM_BITS, DIMENSIONS), freeze=False, mode="mean"
    )
    optimiser = torch.optim.Adagrad(table.parameters(), lr=0.05, initial_accumulator_value=1e-4)
    for _ in progress_bar(range(epochs), desc="Fitting n-grams", unit="epoch"):
        for batch in torch.randperm(len(words)).split(8192):
            rows = batch.numpy()
            positions, owners = spread(starts[rows], counts[rows])
            offsets = np.searchsorted(owners, np.arange(len(rows)))
            composed = table(torch.from_numpy(buckets[positions]), torch.from_numpy(offsets))
            optimiser.zero_grad()
            (composed - torch.from_numpy(targets[rows])).square().sum().backward()
            optimiser.step()
    return table.weight.detach().numpy()


def quantise(vectors: Floats, rounds: int = 15) -> QuantisedTable:
    """Product quantisation: k-means with 256 centres on each part of the dimensions."""
    codes, codebook = [], []
    for part in torch.from_numpy(vectors).chunk(_PARTS, dim=1):
        sample = part[torch.randperm(len(part))[:30_000]]
        centres = sample[:256].clone()
        for _ in range(rounds):
            nearest = _nearest(sample, centres)[:, None].expand_as(sample)
            centres.scatter_reduce_(0, nearest, sample, "mean", include_self=False)
        codes.append(_nearest(part, centres).to(torch.uint8))
        codebook.append(centres)
    return QuantisedTable(torch.stack(codes, 1).numpy(), torch.stack(codebook).numpy())


def _nearest(points: torch.Tensor, centres: torch.Tensor) -> torch.Tensor:
    sizes = centres.square().sum(1)
    distances = (torch.addmm(sizes, rows, centres.T, alpha=-2) for rows in points.split(2048))
    return torch.from_numpy(np.concatenate([rows.numpy().argmin(1) for rows in distances]))
