"""Word vectors for words as they are printed, each worked out once."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from beam_xel.arrays import Floats
from beam_xel.row_cache import RowCache
from beam_xel.spelling import fold

CACHED_WORDS = 120_000
_STOP_WORD_RARITY = 0.42  # The commonest 200 or so words of a language lie below.
Lexicon = RowCache[str]


class Space(Protocol):
    hash: str
    dimensions: int

    def embed(self, folded_words: Sequence[str]) -> tuple[Floats, Floats]: ...


def open_lexicon(space: Space) -> Lexicon:
    """Called with words, it gives their vectors and their rarities."""
    return RowCache(lambda words: space.embed([fold(word) for word in words]), CACHED_WORDS)


def telling_words(words: Sequence[str], vectors: Floats, rarity: Floats) -> NDArray[np.bool_]:
    """Which words say something of a topic: they have a vector, and are no stop words."""
    is_word = np.array([len(word) > 2 and word.isalpha() for word in words], bool)
    return is_word & (rarity > _STOP_WORD_RARITY) & vectors.any(1)
