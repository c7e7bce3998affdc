"""What annotated files say of a name: the priors of a tuned model.

A name is recalled by its spelling, by its stem, and by the entity that it most plainly names.
A remembered entity that the knowledge base lacks takes a row after the knowledge base's own.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from rapidfuzz.fuzz import token_set_ratio

from beam_xel.arrays import Floats, Integers
from beam_xel.document import Document, MentionType
from beam_xel.kb.names import skeleton
from beam_xel.kb.near import near_entries, near_names
from beam_xel.kb.pack import KnowledgeBase
from beam_xel.linking.candidates import Pool
from beam_xel.linking.inflection import word_forms
from beam_xel.linking.setting import Setting, year_of
from beam_xel.linking.states import StatesOfTheDay
from beam_xel.linking.wording import Name, name_words

MEMORY_FEATURES = 19
_NIL = -1
_WAYS = 3  # spelling, stem, plain reading
_MOST_RECALLED = 3
_CACHED_NAMES = 50_000

# By answer, best first: its weight in each way, and how alike its nearest name is.
Recalled = dict[int, np.ndarray]


class Link(NamedTuple):
    """How often one document links one name to one entity."""

    surface: str
    type: MentionType
    tag: str | None
    language: str | None
    entity: str | None
    year: int | None
    document: int
    times: int


def links_in(documents: Sequence[Document]) -> list[Link]:
    counts = Counter(
        (a.text[m.start : m.end], m.type, m.tag, a.language, m.entity, year_of(d.date), number)
        for number, d in enumerate(documents)
        for a in d.articles
        for m in a.mentions
        if m.confidence  # or else the file says nothing of its link
    )
    return [Link(*link, times) for link, times in counts.items()]


def with_links(remembered: Sequence[Link], documents: Sequence[Document]) -> list[Link]:
    """The documents' links, then earlier ones, whose documents are numbered after them."""
    new = links_in(documents)
    # Tuning twice on one file must not let a document recall its own answers.
    again = {link._replace(document=0, times=0) for link in new}
    earlier = (link for link in remembered if link._replace(document=0, times=0) not in again)
    return [*new, *(link._replace(document=link.document + len(documents)) for link in earlier)]


class Memory:
    def __init__(
        self, links: Sequence[Link], kb: KnowledgeBase, find: Callable[[list[Name]], Pool]
    ) -> None:
        self._links, self._kb = links, kb
        linked = dict.fromkeys(link.entity for link in links if link.entity)
        rows = {id: row for id in linked if (row := kb.row_of(id)) is not None}
        self.outside_ids = [id for id in linked if id not in rows]
        rows.update((id, row) for row, id in enumerate(self.outside_ids, len(kb)))
        self._answers = [_NIL if link.entity is None else rows[link.entity] for link in links]
        self._recall = lru_cache(_CACHED_NAMES)(self._recall_anew)
        self._by_key: dict[object, list[int]] = defaultdict(list)
        # Tallies over all documents (under None), and over each.
        self._tallies: dict[int | None, Counter[object]] = defaultdict(Counter)
        names = [Name(link.surface, link.type, link.language) for link in links]
        self._spellings = [" ".join(name_words(name, kb)) for name in names]
        states, readings = StatesOfTheDay(kb), find(names).rows[:, 0].tolist()
        for at, (link, name, reading) in enumerate(zip(links, names, readings, strict=True)):
            for key in {self._spellings[at], *self._stems(name), reading} - {-1}:
                self._by_key[key].append(at)
            tallied = self._tallied(link, self._answers[at], states(reading, link.year))
            for tally in self._tallies[None], self._tallies[link.document]:
                tally.update(tallied)
        self._keys = [key for key in self._by_key if isinstance(key, str)]
        self._near = near_entries(self._keys, 0, with_edits=True), np.arange(len(self._keys))

    def suggest(
        self, pool: Pool, names: Sequence[Name], settings: Sequence[Setting]
    ) -> list[Recalled]:
        """Puts the remembered entities into the pool. Returns what `describe` needs."""
        recalled = []
        for at, (name, setting) in enumerate(zip(names, settings, strict=True)):
            own = self._recall(name, int(pool.plain[at]), setting.year, setting.forgotten)
            for row in [row for row in own if row != _NIL][:_MOST_RECALLED]:
                pool.promote(at, row)
            recalled.append(own)
        return recalled

    def describe(
        self,
        mentions: Sequence[tuple[Recalled, str, Setting]],
        rows: Integers,
        countries: Integers,
        state_shift: Floats,
    ) -> Floats:
        features = np.zeros((*rows.shape, MEMORY_FEATURES), np.float32)
        for at, (own, kind, setting) in enumerate(mentions):
            tally = self._tally_without(setting.forgotten)
            totals = np.sum([np.zeros(_WAYS + 1), *own.values()], 0)[:_WAYS]
            for slot, (row, country) in enumerate(
                zip(rows[at].tolist(), countries[at].tolist(), strict=True)
            ):
                if row in own:
                    *weights, likeness = own[row]
                    features[at, slot, :7] = (
                        *(weights / (totals + 0.5)),
                        *np.log1p(weights),
                        likeness,
                    )
                if row >= 0:
                    features[at, slot, 7:9] = (
                        math.log1p(tally(row)) / 2,
                        math.sqrt(tally(("in", country)) / (tally("places") + 5)),
                    )
            nil = own.get(_NIL, np.zeros(_WAYS))[:_WAYS]
            features[at, :, 9:15] = *(nil / (totals + 0.5)), *np.log1p(totals) / 2
            features[at, :, 15] = tally((kind, _NIL)) / (tally(kind) + 2)
            features[at, :, 16] = 4 * state_shift[at] * tally("states") / (tally("countries") + 2)
        features[..., 17], features[..., 18] = rows >= len(self._kb), 1
        return features

    def _tally_without(self, document: int | None) -> Callable[[object], int]:
        whole, own = self._tallies[None], self._tallies[-1 if document is None else document]
        return lambda key: whole[key] - own[key]

    def _tallied(self, link: Link, answer: int, state: int | None) -> list[object]:
        kind = link.tag or link.type
        keys: list[object] = [kind, (kind, _NIL) if answer == _NIL else answer]
        if 0 <= answer < len(self._kb) and link.type == "LOC":
            country = int(self._kb.facts.take(np.array([answer]))["country"][0])
            keys += ["places", ("in", answer if country < 0 else country)]
        if state is not None:
            keys += ["countries", *["states"] * (answer == state)]
        return keys

    def _stems(self, name: Name) -> Iterator[tuple[bool, str]]:
        *lead, last = name_words(name, self._kb)
        is_person = name.type == "PER"
        for form in word_forms(last, name.language):
            yield is_person, skeleton(form if is_person else " ".join([*lead, form]))

    def _recall_anew(
        self, name: Name, reading: int, year: int | None, forgotten: int | None
    ) -> Recalled:
        def under(*keys: object) -> set[int]:
            found = {at for key in keys for at in self._by_key.get(key, ())}
            return {at for at in found if self._links[at].document != forgotten}

        spelling = " ".join(name_words(name, self._kb))
        stemmed = under(*self._stems(name))
        if not stemmed and name.type != "PER":
            stemmed = under(*(self._keys[key] for _, key, _ in near_names(*self._near, [spelling])))
        answers: dict[int, np.ndarray] = defaultdict(lambda: np.zeros(_WAYS + 1))
        for way, found in enumerate((under(spelling), stemmed, under(reading))):
            for at in sorted(found):
                link, own = self._links[at], answers[self._answers[at]]
                apart = abs(year - link.year) if year and link.year else 20
                # What a name meant in the same years counts most.
                own[way] += (1 + math.log(link.times) / 2) * (0.25 + 0.75 * math.exp(-apart / 20))
                own[-1] = max(own[-1], token_set_ratio(spelling, self._spellings[at]) / 100)
        return dict(sorted(answers.items(), key=lambda answer: -answer[1] @ (4, 2, 1, 0)))
