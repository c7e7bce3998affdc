"""Ganea and Hofmann's CRF over the mentions of a text, solved by loopy belief propagation.

Mentions are fully connected within windows of one text. So the cost is linear, and a result
doesn't depend on what else is in the batch.
"""

from collections.abc import Callable, Iterator

import numpy as np
import torch

from beam_xel.arrays import Integers, places_in_runs
from beam_xel.linking.attention import NEVER

WINDOW = 32
ITERATIONS = 10
DAMPING = 0.5
_SIZES = (4, 8, 16, 24, WINDOW)  # Windows are padded to these, and solved together.
_PAIRS_A_BATCH = 4 * WINDOW**2  # More would overflow the processor's cache.

# Given windows x members of mentions and where they are padding, the pairwise scores.
Potentials = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]


def joint_scores(
    unary: torch.Tensor, texts: Integers, potentials: Potentials, iterations: int = ITERATIONS
) -> torch.Tensor:
    """The log beliefs in each mention's states, after messages from the rest of its window."""
    places, beliefs = [], []
    for members in map(torch.from_numpy, windows(texts)):
        present = members >= 0
        own = propagate(unary[members], potentials(members, present), iterations)
        places.append(members[present])
        beliefs.append(own[present])
    return torch.cat(beliefs)[torch.cat(places).argsort()]


def windows(texts: Integers) -> Iterator[Integers]:
    """Batches of windows, as rows of mentions' numbers padded with -1. A text's are of one size."""
    counts = np.bincount(texts)[texts]
    parts = places_in_runs(texts) * -(-counts // WINDOW) // counts
    _, firsts, sizes = np.unique((texts << 32) + parts, return_index=True, return_counts=True)
    padded = np.array(_SIZES)[np.searchsorted(_SIZES, sizes)]
    for size in np.unique(padded).tolist():
        own, steps = padded == size, np.arange(size)
        members = np.where(steps < sizes[own, None], firsts[own, None] + steps, -1)
        step = _PAIRS_A_BATCH // size**2
        yield from np.split(members, range(step, len(members), step))


def propagate(
    unary: torch.Tensor, pairwise: torch.Tensor, iterations: int = ITERATIONS
) -> torch.Tensor:
    """Max-product messages, damped, in parallel.

    `unary` is windows x mentions x states, and so is the result. `pairwise` is windows x the
    sender's state x the receiver's state x sender x receiver: mentions last, because the
    processor works fastest along the longest axis. A pair whose scores are all 0 is unconnected.
    """
    own = unary.mT
    size = own.shape[-1]
    chances = own.new_ones(*own.shape, size)  # windows x state x sender x receiver
    messages = torch.zeros_like(chances)
    for _ in range(iterations):
        # What a sender believes without the receiver's own message.
        beliefs = (own + messages.sum(2))[..., None] - messages.mT
        offers = (pairwise + beliefs[:, :, None]).amax(1)
        chances = torch.lerp(chances, offers.softmax(1), DAMPING)
        messages = chances.log()
    return (own + messages.sum(2)).mT.clamp(min=NEVER).log_softmax(-1)


def pair_products(left: torch.Tensor, right: torch.Tensor) -> torch.Tensor:
    """From windows x mentions x states x dimensions, dot products laid out for `propagate`."""
    count, size, states, _ = left.shape
    senders, receivers = (side.transpose(1, 2).flatten(1, 2) for side in (left, right))
    return (senders @ receivers.mT).view(count, states, size, states, size).transpose(2, 3)


def paired(values: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """From windows x mentions x states, the senders' and receivers' values in that layout."""
    values = values.mT.contiguous()
    return values[:, :, None, :, None], values[:, None, :, None, :]


def pair_weights(present: torch.Tensor) -> torch.Tensor:
    """The paper's 2 / (n - 1) for two distinct mentions, as windows x sender x receiver."""
    real = present[:, :, None] & present[:, None] & ~torch.eye(present.shape[1], dtype=torch.bool)
    return real * (2 / (present.sum(1) - 1).clamp(min=1))[:, None, None]
