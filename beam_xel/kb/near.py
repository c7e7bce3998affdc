"""Finds names that are nearly a given one.

Two strings within one edit of each other are equal once each has lost at most one letter. The
index holds the hash of each name's skeleton and, for the best-known names, of those deletions.
An entry is 32 bits of hash, 31 of the name's rank, and one that marks a deletion; so when sorted,
the best-known names come first under each hash.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from beam_xel.arrays import Integers, code_points, lengths_of, spread, starts_of
from beam_xel.kb.names import skeletons, without_endings

_SHORTEST_EDITED = 5  # Shorter names are one edit from too many others.
_LONGEST = 40
_MOST_HITS = 8
_TAIL = np.uint64(0xFFFFFFFF)
_POWERS = np.cumprod(np.full(_LONGEST + 1, 0x9E3779B97F4A7C15, np.uint64))


def near_entries(keys: Sequence[str], first_rank: int, with_edits: bool) -> NDArray[np.uint64]:
    phrases = [number for number, key in enumerate(keys) if " " in key]
    forms = [*keys, *(without_endings(keys[number]) for number in phrases)]
    key_of = np.array([*range(len(keys)), *phrases], np.intp)
    shapes = [shape[:_LONGEST] or " " for shape in skeletons(forms)]
    lengths = lengths_of(shapes)
    places, owners = spread(np.zeros_like(lengths), lengths)
    codes = code_points("".join(shapes)).astype(np.uint64)
    starts = starts_of(lengths)

    def sums_before(terms: np.ndarray) -> NDArray[np.uint64]:
        return np.append(np.uint64(0), np.cumsum(terms))

    in_place, moved_left = (
        sums_before(codes * _POWERS[places + 1]),
        sums_before(codes * _POWERS[places]),
    )
    hashes = in_place[starts + lengths] - in_place[starts]
    tails = (key_of + first_rank) << 1
    if with_edits:
        cut = np.flatnonzero((lengths[owners] >= _SHORTEST_EDITED) & (owners < len(keys)))
        first, stop = starts[owners[cut]], (starts + lengths)[owners[cut]]
        deletions = in_place[cut] - in_place[first] + moved_left[stop] - moved_left[cut + 1]
        hashes, tails = np.append(hashes, deletions), np.append(tails, tails[owners[cut]] | 1)
    return np.sort((hashes & ~_TAIL) | tails.astype(np.uint64))


def find_near(index: NDArray[np.uint64], keys: Sequence[str]) -> tuple[Integers, ...]:
    """For each near pair: the key's number, the name's rank, and the letters deleted (0 to 2)."""
    probes = near_entries(keys, 0, with_edits=True)
    firsts = np.searchsorted(index, probes & ~_TAIL)
    counts = np.searchsorted(index, probes | _TAIL, "right") - firsts
    hits, asked = spread(firsts, np.minimum(counts, _MOST_HITS))
    ours, theirs = ((entries & _TAIL).astype(np.intp) for entries in (probes[asked], index[hits]))
    deleted = (ours & 1) + (theirs & 1)
    fewest_first = np.argsort(deleted, kind="stable")
    pairs, kept = np.unique(((ours >> 1 << 32) + (theirs >> 1))[fewest_first], return_index=True)
    return pairs >> 32, pairs & 0xFFFFFFFF, deleted[fewest_first][kept]


def near_names(
    index: NDArray[np.uint64], names_by_rank: NDArray[np.integer], keys: Sequence[str]
) -> list[tuple[int, int, int]]:
    """The pairs of `find_near` one by one, with each name's number for its rank."""
    askers, ranks, deleted = find_near(index, keys)
    return list(zip(askers.tolist(), names_by_rank[ranks].tolist(), deleted.tolist(), strict=True))
