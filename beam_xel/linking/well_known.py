"""Searches the best-known places' names for abbreviations and for badly misread words.

Among all names these searches would be slow, and would nearly always find a wrong one.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import takewhile

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from beam_xel.document import ENTITY_TYPES
from beam_xel.kb.names import LABEL, name_key, skeletons
from beam_xel.kb.pack import KnowledgeBase

_NAMES_SEARCHED = 150_000
_PLACES = 6000  # for each language
_ABBREVIATED = 1000
_FOUND = 3
# Schw., H:fors, P'burg
_ABBREVIATION = re.compile(r"(\w{2,9})\.|(\w{1,4})[:'’](\w{2,6})")


class WellKnownPlaces:
    def __init__(self, kb: KnowledgeBase) -> None:
        self._pack = kb.pack
        self._in_language = lru_cache(20)(self._read)

    def abbreviated(self, surface: str, language: str | None) -> list[int]:
        """The numbers of the names that `surface` may be short for."""
        if not (parts := _ABBREVIATION.fullmatch(surface)):
            return []
        begin, end = name_key(parts[1] or parts[2]), name_key(parts[3] or "")
        ordered = self._in_language(language)[2]
        after = (ordered[at] for at in range(bisect_left(ordered, (begin + "a",)), len(ordered)))
        longer = takewhile(lambda entry: entry[0].startswith(begin), after)
        found = sorted((rank, number) for key, rank, number in longer if key.endswith(end))
        return [number for _, number in found[:_FOUND]]

    def misread(self, keys: Sequence[str], language: str | None) -> Iterator[tuple[int, int, int]]:
        """Triples of a key's place, a name's number, and the edits between their skeletons."""
        shapes, numbers, _ = self._in_language(language)
        for start in range(0, len(keys) if shapes else 0, 1000):
            asked = skeletons(keys[start : start + 1000])
            edits = cdist(asked, shapes, scorer=Levenshtein.distance, dtype=np.uint8)
            for at, (shape, least) in enumerate(zip(asked, edits.min(1).tolist(), strict=True)):
                if least <= min(len(shape) // 3, 3):
                    for found in np.flatnonzero(edits[at] == least)[:_FOUND].tolist():
                        yield start + at, numbers[found], least

    @cached_property
    def _labels(self) -> tuple[np.ndarray, np.ndarray]:
        """The places' labels, the best-known first: each one's number and language."""
        names = self._pack.names_by_rank[:_NAMES_SEARCHED].astype(np.intp)
        uses, owners = self._pack.uses_of(names)
        labels = np.flatnonzero(uses["role"] == LABEL)
        entities = uses["entity"][labels]
        is_place = self._pack.facts["type"][entities] == ENTITY_TYPES.index("LOC")
        labels = labels[is_place][np.argsort(entities[is_place], kind="stable")]
        return names[owners[labels]], uses["language"][labels]

    def _read(
        self, language: str | None
    ) -> tuple[list[str], list[int], list[tuple[str, int, int]]]:
        """Skeletons and numbers, the best-known first; and the very best in alphabetical order."""
        pack, (names, languages) = self._pack, self._labels
        wanted = np.isin(pack.languages, (language or "en", "en"))[languages]
        numbers = list(dict.fromkeys(names[wanted][: 3 * _PLACES].tolist()))[:_PLACES]
        keys = list(map(pack.names.restore_key, numbers))
        ordered = sorted(zip(keys, range(_ABBREVIATED), numbers, strict=False))
        return skeletons(keys), numbers, ordered
