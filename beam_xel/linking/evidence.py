"""Gathers, as arrays, all that the network weighs about a batch's mentions."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch

from beam_xel.arrays import Floats, Integers
from beam_xel.document import ENTITY_TYPES
from beam_xel.kb.pack import NO_TYPE, NO_YEAR, KnowledgeBase
from beam_xel.linking.candidates import FEATURE_SCALE, NAME_FEATURES, Pool, find_candidates
from beam_xel.linking.context import context_of, nearest_sums, wording_vectors
from beam_xel.linking.coreference import resolve_people
from beam_xel.linking.matching import Matcher, forbidden_links
from beam_xel.linking.memory import MEMORY_FEATURES, Link, Memory
from beam_xel.linking.setting import SETTING_FEATURES, Setting, fit_to_setting, on_globe
from beam_xel.linking.states import StatesOfTheDay
from beam_xel.linking.wording import Name
from beam_xel.row_cache import RowCache
from beam_xel.tagging.labels import Spans
from beam_xel.tokens import Tokens
from beam_xel.vectors.lexicon import Lexicon, telling_words

# How many columns of the features tell of each thing.
FEATURES = NAME_FEATURES | SETTING_FEATURES | {"record": 7, "annotations": MEMORY_FEATURES}
CANDIDATES = 7
_PRUNING_WORDS = 25
_KEPT_BY_CONTEXT = 3
_CACHED_NAMES = 20_000
_PERSON = ENTITY_TYPES.index("PER")
_NO_FACTS = (NO_TYPE, NO_YEAR, NO_YEAR, np.nan, np.nan, -1, -1, 0, 0)


class Evidence(NamedTuple):
    """One row for each mention that has candidates; one column for each candidate."""

    mentions: torch.Tensor  # places among all the spans
    texts: torch.Tensor
    entities: torch.Tensor  # rows of the knowledge base, or -1
    plain: torch.Tensor  # the entity that the wording alone suggests
    is_state: torch.Tensor  # It is the state that `plain` was in its day.
    names: torch.Tensor  # the number of the name that matched, or -1
    priors: torch.Tensor
    features: torch.Tensor
    vectors: torch.Tensor
    points: torch.Tensor  # on the globe, or NaN
    countries: torch.Tensor
    parents: torch.Tensor
    context: torch.Tensor  # places in `words`, or -1
    words: torch.Tensor  # the vectors of the batch's vocabulary
    wording: torch.Tensor  # two vectors: of the mention's rare words, and of its common ones
    vouched: torch.Tensor  # A correction gives it this name.
    is_case: torch.Tensor  # The mention is its name, regularly inflected.


class EvidenceGatherer:
    def __init__(self, kb: KnowledgeBase, lexicon: Lexicon) -> None:
        self._kb, self._lexicon, self._states = kb, lexicon, StatesOfTheDay(kb)
        self._matcher = Matcher(kb, lexicon)
        find = partial(find_candidates, kb=kb, matcher=self._matcher)
        self._pools = RowCache[Name](find, _CACHED_NAMES)
        self._memory: Memory | None = None

    def remember(self, links: Sequence[Link]) -> None:
        self._memory = Memory(links, self._kb, self._find) if links else None

    def id_of(self, row: int) -> str:
        if self._memory and row >= len(self._kb):
            return self._memory.outside_ids[row - len(self._kb)]
        return self._kb.id_of(row)

    def name_of(self, number: int) -> str | None:
        return self._kb.names.restore_key(number) if number >= 0 else None

    def facts_of(self, rows: Integers) -> np.ndarray:
        return self._take(self._kb.facts, rows, _NO_FACTS)

    def __call__(
        self, texts: Sequence[str], settings: Sequence[Setting], tokens: Tokens, spans: Spans
    ) -> Evidence:
        owners = tokens.texts[spans.firsts]
        kinds = [spans.kinds[kind] for kind in spans.types.tolist()]
        names = [
            Name(texts[text][start:end], kind.type, settings[text].language)
            for (text, start, end), kind in zip(spans.in_texts(tokens), kinds, strict=True)
        ]
        own_settings = [settings[text] for text in owners.tolist()]
        resolved, are_surnames = resolve_people(names, owners.tolist(), self._matcher.words_of)
        pool = self._find(resolved)
        states = self._add_states(pool, own_settings)
        recalled = self._memory.suggest(pool, resolved, own_settings) if self._memory else []
        self._keep_bans(pool, names, resolved)

        kept = np.flatnonzero((pool.rows >= 0).any(1))
        owners, firsts, stops = owners[kept], spans.firsts[kept], spans.stops[kept]
        words, rarity = self._lexicon(tokens.vocabulary)
        context = context_of(tokens, telling_words(tokens.vocabulary, words, rarity), firsts, stops)
        chosen = kept[:, None], self._prune(pool.rows[kept], pool.priors[kept], words, context)
        entities, plain = pool.rows[chosen], pool.plain[kept]

        facts = self.facts_of(entities)
        points = on_globe(facts["latitude"], facts["longitude"])
        countries = np.where(facts["country"] < 0, entities, facts["country"])
        years = np.array([setting.year for setting in settings], np.float32)[owners]
        homes = np.array([setting.coordinates or (None, None) for setting in settings], np.float32)
        is_state = entities == states[kept, None]
        state_shift = is_state - 1.0 * ((entities == plain[:, None]) & is_state.any(1)[:, None])
        was_resolved = [one is not other for one, other in zip(names, resolved, strict=True)]
        of_record = [
            np.array(was_resolved, bool)[kept, None],
            np.array(are_surnames, bool)[kept, None],
            np.log(_repeats(owners, plain))[:, None],
            is_state,
            pool.names[chosen] < 0,
            *_nested(entities, facts["parent"]),
        ]
        remembered = np.zeros((*entities.shape, MEMORY_FEATURES), np.float32)
        if self._memory:
            own = [(recalled[at], kinds[at].tag or kinds[at].type, own_settings[at]) for at in kept]
            remembered = self._memory.describe(own, entities, countries, state_shift)
        features: list[np.ndarray] = [
            pool.features[chosen] / np.float32(FEATURE_SCALE),
            fit_to_setting(facts, points, years, on_globe(*homes.T)[owners]),
            np.stack(np.broadcast_arrays(*of_record), -1, dtype=np.float32),
            remembered,
        ]
        # A correction overrules the network, so it needs its own check of the date.
        unborn = (facts["type"] == _PERSON) & (facts["start_year"] > years[:, None])
        entities[pool.vouched[chosen] & unborn] = -1
        arrays = (
            *(kept, owners, entities, plain, is_state, pool.names[chosen], pool.priors[chosen]),
            np.concatenate(features, axis=-1),
            self._vectors(entities),
            *(points, countries, facts["parent"].astype(np.intp), context, words),
            wording_vectors(tokens, words, rarity, firsts, stops),
            pool.vouched[chosen] & (entities >= 0),
            pool.is_case[chosen],
        )
        return Evidence(*map(torch.from_numpy, arrays))

    def _find(self, names: list[Name]) -> Pool:
        return Pool(*self._pools(names))

    def _add_states(self, pool: Pool, settings: Sequence[Setting]) -> Integers:
        """Returns each name's state of the day, or a number that is no row."""
        states = np.full(len(settings), -2)
        for at, (row, setting) in enumerate(zip(pool.plain.tolist(), settings, strict=True)):
            if (state := self._states(row, setting.year)) is not None:
                states[at] = state
                pool.promote(at, state, like_first=True)
        return states

    def _keep_bans(self, pool: Pool, names: Sequence[Name], resolved: Sequence[Name]) -> None:
        """A name that is kept from an entity doesn't reach it by a fuller name or from memory."""
        for at, name in enumerate(names if self._kb.overlay.forbidden else ()):
            indirect = (pool.names[at] < 0) | (name is not resolved[at])
            for _, _, row in forbidden_links(name, self._kb):
                pool.rows[at, indirect & (pool.rows[at] == row)] = -1

    def _prune(self, rows: Integers, priors: Floats, words: Floats, context: Integers) -> Integers:
        """The slots to keep: the best few by the nearest words, and the rest by prior."""
        ranks = np.where(rows >= 0, priors, -np.inf)
        many = np.flatnonzero((rows >= 0).sum(1) > CANDIDATES)
        topics = nearest_sums(context[many], words, _PRUNING_WORDS)
        fits = np.einsum("mcd,md->mc", self._vectors(rows[many]).astype(np.float32), topics)
        best = np.argsort(np.where(rows[many] >= 0, -fits, np.inf), kind="stable")
        ranks[many[:, None], best[:, :_KEPT_BY_CONTEXT]] = np.inf
        return np.sort(np.argsort(-ranks, kind="stable")[:, :CANDIDATES])

    def _vectors(self, rows: Integers) -> np.ndarray:
        return self._take(self._kb.vectors, rows, 0)

    def _take(self, table: Any, rows: Integers, blank: object) -> np.ndarray:
        """Blank for no candidate, and for one that is only remembered."""
        known = (rows >= 0) & (rows < len(self._kb))
        taken = table.take(np.where(known, rows, -1))
        taken[~known] = blank
        return taken


def _repeats(texts: Integers, readings: Integers) -> Integers:
    _, groups, counts = np.unique(
        (texts << 32) + readings + 1, return_inverse=True, return_counts=True
    )
    return np.where(readings < 0, 1, counts[groups])


def _nested(entities: Integers, parents: Integers) -> tuple[np.ndarray, np.ndarray]:
    """Which candidates hold a namesake, as a canton its town, and which lie in one."""
    holds = (entities[:, :, None] == parents[:, None]) & (entities >= 0)[..., None]
    return holds.any(2), holds.any(1)
