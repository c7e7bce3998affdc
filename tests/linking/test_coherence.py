"""Belief propagation, against brute force."""

from itertools import combinations, product

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from beam_xel.linking.coherence import WINDOW, pair_products, propagate, windows

STATES = 3


def random_graph(seed, size, edges, strength=1.0):
    generator = torch.Generator().manual_seed(seed)
    unary = torch.randn(size, STATES, generator=generator)
    pairwise = torch.zeros(STATES, STATES, size, size)
    for one, other in edges:
        table = strength * torch.randn(STATES, STATES, generator=generator)
        pairwise[:, :, one, other], pairwise[:, :, other, one] = table, table.T
    return unary, pairwise


def max_marginals(unary, pairwise):
    """For each mention and state, the score of the best assignment that has it."""
    size, best = len(unary), torch.full(unary.shape, -torch.inf)
    for states in product(range(STATES), repeat=size):
        score = sum(unary[at, state] for at, state in enumerate(states))
        score += sum(pairwise[states[i], states[j], i, j] for i, j in combinations(range(size), 2))
        best[range(size), states] = best[range(size), states].clamp(min=score)
    return best.log_softmax(1)


@pytest.mark.parametrize("seed", range(10))
def test_on_a_tree_it_is_exact(seed):
    size = 1 + seed % 5
    parents = np.random.default_rng(seed)
    unary, pairwise = random_graph(seed, size, [(parents.integers(i), i) for i in range(1, size)])
    beliefs = propagate(unary[None], pairwise[None], iterations=60)[0]
    torch.testing.assert_close(beliefs, max_marginals(unary, pairwise), atol=1e-3, rtol=0)


def test_on_a_full_graph_it_nearly_always_finds_the_best_assignment():
    joint = alone = 0
    for seed in range(40):
        unary, pairwise = random_graph(seed, 4, combinations(range(4), 2), strength=0.6)
        best = max_marginals(unary, pairwise).argmax(1)
        joint += (propagate(unary[None], pairwise[None])[0].argmax(1) == best).sum()
        alone += (unary.argmax(1) == best).sum()
    assert joint / 160 > 0.93 > 0.8 > alone / 160


def test_products_are_laid_out_by_states_then_mentions():
    left, right = torch.randn(2, 2, 5, STATES, 4)
    expected = torch.einsum("wiad,wjbd->wabij", left, right)
    torch.testing.assert_close(pair_products(left, right), expected)


@given(st.lists(st.integers(0, 150), min_size=1, max_size=6).filter(any))
def test_each_mention_is_in_one_window_of_its_own_text(counts):
    texts = np.repeat(np.arange(len(counts)), counts)
    found = [row[row >= 0] for batch in windows(texts) for row in batch]
    assert sorted(np.concatenate(found)) == list(range(len(texts)))
    assert all(len(row) <= WINDOW and len(set(texts[row])) == 1 for row in found)
    assert len(found) == sum(-(-count // WINDOW) for count in counts)
