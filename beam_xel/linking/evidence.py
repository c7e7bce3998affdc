"""Gathers, as arrays, all that the network weighs about a batch's mentions."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
import torch

from beam_xel.arrays import Floats, Integers
from beam_xel.document import ENTITY_TYPES
from beam_xel.kb.pack import NO_TYPE, NO_YEAR, KnowledgeBase
from beam_xel.linking.candidates import FEATURE_SCALE, NAME_FEATURES, Pool, find_candidates
from beam_xel.linking.context import context_of, nearest_sums, wording_vectors
from beam_xel.linking.coreference import resolve_people
from beam_xel.linking.matching import Matcher
from beam_xel.linking.memory import MEMORY_FEATURES, Link, Memory, Recalled
from beam_xel.linking.rules import forbidden_rows, only_rows
from beam_xel.linking.setting import SETTING_FEATURES, Setting, fit_to_setting, on_globe
from beam_xel.linking.states import StatesOfTheDay
from beam_xel.linking.wording import Name
from beam_xel.row_cache import RowCache
from beam_xel.tagging.labels import Spans
from beam_xel.tokens import Tokens
from beam_xel.vectors.lexicon import Lexicon, telling_words

# How many columns of the features tell of each thing.
FEATURES = NAME_FEATURES | SETTING_FEATURES | {"record": 6, "annotations": MEMORY_FEATURES}
CANDIDATES = 7
_PRUNING_WORDS = 25
_KEPT_BY_CONTEXT = 3
_CACHED_NAMES = 20_000
_NO_STATE = -2  # Neither a row nor an empty slot.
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


class _Shortlists(NamedTuple):
    """One row for each span, before its context is read."""

    pool: Pool
    states: Integers  # the row of the state that the name stood for in its day
    is_resolved: np.ndarray  # It was read as a fuller name in its text.
    is_surname: np.ndarray  # It is tagged as no person, but its text has one of that name.
    recalled: list[Recalled]  # empty for an untuned model


class EvidenceGatherer:
    def __init__(self, kb: KnowledgeBase, lexicon: Lexicon) -> None:
        self._kb, self._lexicon, self._states = kb, lexicon, StatesOfTheDay(kb)
        self._matcher = Matcher(kb, lexicon)
        find = partial(find_candidates, kb=kb, matcher=self._matcher)
        self._pools = RowCache[Name](find, _CACHED_NAMES)
        self._only_rows = lru_cache(_CACHED_NAMES)(partial(only_rows, kb=kb))
        self._forbidden_rows = lru_cache(_CACHED_NAMES)(partial(forbidden_rows, kb=kb))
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
        lists = self._shortlists(names, owners.tolist(), settings)
        pool = lists.pool

        # From here on, only the mentions with candidates, and only their best candidates.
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
        is_state = entities == lists.states[kept, None]

        of_name = pool.features[chosen] / np.float32(FEATURE_SCALE)
        of_setting = fit_to_setting(facts, points, years, on_globe(*homes.T)[owners])
        of_record = _as_features(
            lists.is_resolved[kept, None],
            lists.is_surname[kept, None],
            is_state,
            pool.names[chosen] < 0,
            *_nested(entities, facts["parent"]),
        )
        of_annotations = np.zeros((*entities.shape, MEMORY_FEATURES), np.float32)
        if self._memory:
            mentions = [
                (lists.recalled[at], kinds[at].tag or kinds[at].type, settings[text])
                for at, text in zip(kept.tolist(), owners.tolist(), strict=True)
            ]
            has_state = (entities == plain[:, None]) & is_state.any(1, keepdims=True)
            shifts = is_state - has_state.astype(float)
            of_annotations = self._memory.describe(mentions, entities, countries, shifts)

        # A correction overrules the network, so it needs its own check of the date.
        unborn = (facts["type"] == _PERSON) & (facts["start_year"] > years[:, None])
        entities[pool.vouched[chosen] & unborn] = -1
        arrays = {
            "mentions": kept,
            "texts": owners,
            "entities": entities,
            "plain": plain,
            "is_state": is_state,
            "names": pool.names[chosen],
            "priors": pool.priors[chosen],
            "features": np.concatenate([of_name, of_setting, of_record, of_annotations], -1),
            "vectors": self._vectors(entities),
            "points": points,
            "countries": countries,
            "parents": facts["parent"].astype(np.intp),
            "context": context,
            "words": words,
            "wording": wording_vectors(tokens, words, rarity, firsts, stops),
            "vouched": pool.vouched[chosen] & (entities >= 0),
            "is_case": pool.is_case[chosen],
        }
        return Evidence(**{field: torch.from_numpy(array) for field, array in arrays.items()})

    def _shortlists(
        self, names: list[Name], owners: list[int], settings: Sequence[Setting]
    ) -> _Shortlists:
        """Candidates by name, by date and from memory, less those that corrections rule out."""
        own_settings = [settings[text] for text in owners]
        fuller, are_surnames = resolve_people(names, owners, self._matcher.words_of)
        resolved = [
            name if self._only_rows(name) else other
            for name, other in zip(names, fuller, strict=True)
        ]
        is_resolved = np.array([a is not b for a, b in zip(names, resolved, strict=True)], bool)
        pool = self._find(resolved)
        found = pool.rows.copy()
        states = self._add_states(pool, own_settings)
        recalled = self._memory.suggest(pool, resolved, own_settings) if self._memory else []
        if self._kb.overlay.forbidden or self._kb.overlay.exclusive:
            for at, rows in enumerate(pool.rows):
                self._apply_rules(rows, found[at], names[at], resolved[at])
        return _Shortlists(pool, states, is_resolved, np.array(are_surnames, bool), recalled)

    def _find(self, names: list[Name]) -> Pool:
        return Pool(*self._pools(names))

    def _add_states(self, pool: Pool, settings: Sequence[Setting]) -> Integers:
        states = np.full(len(settings), _NO_STATE)
        for at, (row, setting) in enumerate(zip(pool.plain.tolist(), settings, strict=True)):
            if (state := self._states(row, setting.year)) is not None:
                states[at] = state
                pool.promote(at, state, like_first=True)
        return states

    def _apply_rules(self, rows: Integers, found: Integers, name: Name, resolved: Name) -> None:
        """Empties the slots that a correction rules out, however their entities got there.

        `found` are the resolved name's own candidates, which `never` has been applied to.
        """
        if only := self._only_rows(resolved):
            rows[[row not in only for row in rows.tolist()]] = -1
        for row in self._forbidden_rows(resolved):
            if row not in found:
                rows[rows == row] = -1
        for row in self._forbidden_rows(name) if name is not resolved else ():
            rows[rows == row] = -1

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


def _as_features(*columns: np.ndarray) -> Floats:
    """A column has a value for each candidate, or one for all of a mention's."""
    return np.stack(np.broadcast_arrays(*columns), -1, dtype=np.float32)


def _nested(entities: Integers, parents: Integers) -> tuple[np.ndarray, np.ndarray]:
    """Which candidates hold a namesake, as a canton its town, and which lie in one."""
    holds = (entities[:, :, None] == parents[:, None]) & (entities >= 0)[..., None]
    return holds.any(2), holds.any(1)
