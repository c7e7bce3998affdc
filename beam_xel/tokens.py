"""Splits many texts into tokens at once, as arrays."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from beam_xel.arrays import Integers, code_points, lengths_of, starts_of

# Character classes. Those from LOWER on make up words.
SPACE, SYMBOL, LOWER, UPPER, DIGIT = range(5)


@dataclass(frozen=True)
class Tokens:
    """The tokens of a batch of texts, end to end."""

    vocabulary: list[str]  # each distinct form once
    forms: Integers  # places in the vocabulary
    texts: Integers  # which text each token is from
    starts: Integers  # code points in that text
    ends: Integers

    def __len__(self) -> int:
        return len(self.forms)

    @property
    def attached(self) -> NDArray[np.bool_]:
        """Which tokens follow the one before with no space."""
        return np.append(False, (self.starts[1:] == self.ends[:-1]) & (np.diff(self.texts) == 0))[
            : len(self)
        ]

    def covering(self, texts: Integers, starts: Integers, ends: Integers) -> tuple[Integers, ...]:
        """The first token of each span of code points, and the token after its last."""
        firsts = np.searchsorted((self.texts << 32) + self.ends, (texts << 32) + starts, "right")
        return firsts, np.searchsorted((self.texts << 32) + self.starts, (texts << 32) + ends)


def tokenize(texts: Sequence[str]) -> Tokens:
    """A token is a run of letters and digits, one other character, or a paragraph break."""
    joined = " ".join(texts)
    classes = character_classes(code_points(f" {joined} "))
    letter, symbol = classes >= LOWER, classes[1:-1] == SYMBOL
    starts = np.flatnonzero(symbol | (letter[1:-1] & ~letter[:-2]))
    ends = np.flatnonzero(symbol | (letter[1:-1] & ~letter[2:])) + 1
    words = [joined[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
    vocabulary = list(dict.fromkeys(words))
    place = dict(zip(vocabulary, range(len(vocabulary)), strict=True))
    forms = np.fromiter(map(place.__getitem__, words), np.intp, len(words))
    text_starts = starts_of(lengths_of(texts) + 1)
    owners = np.searchsorted(text_starts, starts, "right") - 1
    shift = text_starts[owners]
    return Tokens(vocabulary, forms, owners, starts - shift, ends - shift)


def character_classes(codes: NDArray[np.uint32]) -> NDArray[np.uint8]:
    # All beyond the basic plane takes the table's last entry, a symbol.
    return _class_table().take(codes, mode="clip")


@cache
def _class_table() -> NDArray[np.uint8]:
    def class_of(character: str) -> int:
        category = unicodedata.category(character)
        if category in ("Lu", "Lt"):
            return UPPER
        # Old ligatures have private-use codes.
        if category[0] in "LM" or category == "Co" or character == "\N{SOFT HYPHEN}":
            return LOWER
        if category[0] == "N":
            return DIGIT
        return SPACE if character.isspace() and character != "\n" else SYMBOL

    return np.array([class_of(chr(code)) for code in range(0x10000)], np.uint8)
