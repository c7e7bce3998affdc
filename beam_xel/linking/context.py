"""The words in and around each mention, as places in a batch's vocabulary or as vectors."""

import numpy as np
import torch

from beam_xel.arrays import Floats, Integers, spread, starts_of, unit_rows
from beam_xel.tokens import Tokens

CONTEXT_WORDS = 50  # on each side


def nearest_sums(context: Integers, words: Floats, count: int) -> Floats:
    """The sum of the vectors of so many context words on each side."""
    nearest = context.reshape(-1, 2, CONTEXT_WORDS)[..., :count].ravel()
    return _sums(words, nearest.clip(0), np.full(len(context), 2 * count), nearest >= 0)


def wording_vectors(
    tokens: Tokens, words: Floats, rarity: Floats, firsts: Integers, stops: Integers
) -> Floats:
    """A name's common words, such as a title or `river`, say what sort of thing it is."""
    lengths = stops - firsts
    positions, owners = spread(firsts, lengths)
    forms, is_word = tokens.forms[positions], (tokens.ends - tokens.starts)[positions] > 1
    rare, common = rarity[forms] ** 2, (1 - rarity[forms]) * (lengths > 1)[owners]
    return np.stack(
        [unit_rows(_sums(words, forms, lengths, w * is_word)) for w in (rare, common)], 1
    )


def _sums(words: Floats, forms: Integers, lengths: Integers, weights: np.ndarray) -> Floats:
    """The weighted sum of the vectors in each run of forms."""
    return torch.nn.functional.embedding_bag(
        torch.from_numpy(forms),
        torch.from_numpy(words),
        torch.from_numpy(starts_of(lengths)),
        mode="sum",
        per_sample_weights=torch.from_numpy(weights.astype(np.float32)),
    ).numpy()


def context_of(
    tokens: Tokens, is_telling: np.ndarray, firsts: Integers, stops: Integers
) -> Integers:
    """The nearest words around each mention that are no stop words."""
    telling = np.flatnonzero(is_telling[tokens.forms])
    around = _window(
        np.searchsorted(telling, firsts),
        np.searchsorted(telling, stops),
        tokens.texts[firsts],
        tokens.texts[telling],
        CONTEXT_WORDS,
    )
    return np.append(tokens.forms[telling], -1)[around]


def _window(
    firsts: Integers, stops: Integers, texts: Integers, item_texts: Integers, reach: int
) -> Integers:
    """The items before and after each range, or -1 past the ends of its text."""
    steps = np.arange(reach)
    places = np.hstack([firsts[:, None] - 1 - steps, stops[:, None] + steps])
    places[(places < 0) | (places >= len(item_texts))] = -1
    return np.where(np.append(item_texts, -1)[places] == texts[:, None], places, -1)
