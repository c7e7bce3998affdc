"""Finds the names that corrections added, where the tagger misses or mistypes them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from beam_xel.document import ENTITY_TYPES, MENTION_TYPES
from beam_xel.kb.names import name_key
from beam_xel.kb.pack import KnowledgeBase
from beam_xel.linking.inflection import word_forms
from beam_xel.tagging.labels import Spans
from beam_xel.tokens import Tokens
from beam_xel.vectors.lexicon import CACHED_WORDS, Lexicon

_INSIDE_NAMES = frozenset(".-'’&")


class _Spot(NamedTuple):
    first: int
    stop: int
    types: list[int]


class NameSpotter:
    def __init__(self, kb: KnowledgeBase, lexicon: Lexicon) -> None:
        self._kb, self._lexicon, self._added = kb, lexicon, kb.overlay.added
        # Each name's first word, its first two, and so on, with the space that follows.
        self._leads = {key[: at + 1] for key in self._added for at, c in enumerate(key) if c == " "}
        self._key = lru_cache(CACHED_WORDS)(name_key)
        self._opens = lru_cache(CACHED_WORDS)(self._may_open)

    def __call__(self, tokens: Tokens, languages: Sequence[str | None], tagged: Spans) -> Spans:
        """The tagger's spans, with the added names in and any that they overlap out."""
        if not self._added:
            return tagged
        kept, confidence, spots = np.ones(len(tagged), bool), tagged.confidence.copy(), []
        for spot in self._spots(tokens, languages):
            low = np.searchsorted(tagged.stops, spot.first, "right")
            high = np.searchsorted(tagged.firsts, spot.stop)
            if high - low == 1:
                first, stop = tagged.firsts[low], tagged.stops[low]
                kind = MENTION_TYPES.index(tagged.kinds[tagged.types[low]].type)
                # The tagger may know better: of a title before the name, or of a longer name.
                if first <= spot.first and stop == spot.stop and kind in spot.types:
                    confidence[low] = 1
                    continue
                if spot.stop - spot.first == 1 < stop - first:
                    continue
            kept[low:high] = False
            spots.append((spot.first, spot.stop, spot.types[0]))
        firsts, stops, types = np.array(spots, np.intp).reshape(-1, 3).T
        added = Spans(firsts, stops, types, np.ones(len(spots), np.float32))
        return replace(tagged, confidence=confidence)[kept].joined(added)

    def _spots(self, tokens: Tokens, languages: Sequence[str | None]) -> Iterator[_Spot]:
        """From left to right, the longest name that begins with each capital."""
        words, done = tokens.vocabulary, 0
        places = np.flatnonzero(np.array([word[0].isupper() for word in words])[tokens.forms])
        capitals = places.tolist(), tokens.forms[places].tolist(), tokens.texts[places].tolist()
        for first, form, text in zip(*capitals, strict=True):
            if first < done or not self._opens(words[form], languages[text]):
                continue
            lead, spot = "", None
            for at in range(first, np.searchsorted(tokens.texts, text, "right")):
                if (word := words[tokens.forms[at]]) in _INSIDE_NAMES:
                    continue
                for form_key in word_forms(self._key(word), languages[text]):
                    if types := self._types(lead + form_key, word):
                        spot = _Spot(first, at + 1, types)
                        break
                if (lead := f"{lead}{self._key(word)} ") not in self._leads:
                    break
            if spot:
                done = spot.stop
                yield spot

    def _may_open(self, word: str, language: str | None) -> bool:
        key = self._key(word)
        return f"{key} " in self._leads or any(map(self._added.get, word_forms(key, language)))

    def _types(self, key: str, last_word: str) -> list[int]:
        overlay = self._kb.overlay
        if key not in self._added:
            return []
        # A lone word that means something else too, such as Koski, is left to the tagger.
        may_mislead = " " not in key and key not in overlay.exclusive
        if may_mislead and (
            key in self._kb.pack.names or min(self._lexicon([key, last_word])[1]) < 1
        ):
            return []
        kinds = map(overlay.type_of, overlay.exclusive.get(key) or self._added[key])
        return [ENTITY_TYPES.index(kind) for kind in kinds if kind]
