"""What annotated files say of a name: the priors of a tuned model.

A name is recalled in three ways: by its spelling, by its stem, and by the entity that it most
plainly names. An answer is a row of the knowledge base, or NIL. A remembered entity that the
knowledge base lacks takes a row after its own.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from rapidfuzz.fuzz import token_set_ratio

from beam_xel.arrays import Floats, Integers
from beam_xel.document import Document, MentionType
from beam_xel.kb.names import skeleton
from beam_xel.kb.near import find_near, near_entries
from beam_xel.kb.pack import KnowledgeBase
from beam_xel.linking.candidates import Pool
from beam_xel.linking.habits import Habits
from beam_xel.linking.inflection import word_forms
from beam_xel.linking.setting import Setting, year_of
from beam_xel.linking.states import StatesOfTheDay
from beam_xel.linking.wording import Name, name_words

# The columns of a candidate's features. A slice has a column for each way of recalling.
_SHARE = slice(0, 3)  # of the name's links that go to it
_WEIGHT = slice(3, 6)  # of those links
_LIKENESS = 6  # of the nearest name that is linked to it
_LINKED = 7  # how often, under any name
_COUNTRY = 8  # the share of the linked places that lie in its country
_NIL_SHARE = slice(9, 12)  # of the name's links
_SEEN = slice(12, 15)  # the weight of all the name's links
_NIL_RATE = 15  # among names of this kind
_STATE = 16  # how far the annotators prefer a state of the day to its country
_OUTSIDE = 17  # The knowledge base lacks it.
_TUNED = 18  # always 1, where an untuned model has zeros
MEMORY_FEATURES = 19

_NIL = -1
_WORTH_OF_WAYS = (4, 2, 1)  # spelling, stem, plain reading
_MOST_RECALLED = 3
_FADING_YEARS = 20
_CACHED_NAMES = 50_000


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


class Support(NamedTuple):
    """What the remembered links say for one answer to one name."""

    weights: np.ndarray  # of its links, in each way of recalling
    likeness: float  # of its nearest name, 0 to 1


Recalled = dict[int, Support]  # by answer, the best first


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

        names = [Name(link.surface, link.type, link.language) for link in links]
        readings = find(names).plain.tolist()
        self._spellings = list(map(self._spelling, names))
        self._by_spelling = _Filing([spelling] for spelling in self._spellings)
        self._by_stem = _Filing(map(self._stems, names))
        self._by_reading = _Filing([reading] if reading >= 0 else [] for reading in readings)
        self._distinct = list(dict.fromkeys(self._spellings))
        self._near_index = near_entries(self._distinct, 0, with_edits=True)
        self._recall = lru_cache(_CACHED_NAMES)(self._recall_anew)

        self._habits, states = Habits(kb), StatesOfTheDay(kb)
        for link, answer, reading in zip(links, self._answers, readings, strict=True):
            state = states(reading, link.year)
            self._habits.note(link.document, link.type, link.tag, answer, state)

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
        state_shifts: Floats,
    ) -> Floats:
        """The candidates' features. A mention comes with its tag or type.

        A shift is 1 for a state of the day, -1 for the country that it would replace, else 0.
        """
        features = np.zeros((*rows.shape, MEMORY_FEATURES), np.float32)
        nothing = np.zeros(len(_WORTH_OF_WAYS))
        for at, (recalled, kind, setting) in enumerate(mentions):
            own, habits = features[at], self._habits.without(setting.forgotten)
            seen = sum((support.weights for support in recalled.values()), nothing)
            if _NIL in recalled:
                own[:, _NIL_SHARE] = recalled[_NIL].weights / (seen + 0.5)
            own[:, _SEEN] = np.log1p(seen) / 2
            own[:, _NIL_RATE] = habits.nil_rate(kind)
            own[:, _STATE] = 4 * state_shifts[at] * habits.state_rate()
            for slot, row in enumerate(rows[at].tolist()):
                # An empty slot is -1 too, and the network masks it.
                if support := recalled.get(row):
                    own[slot, _SHARE] = support.weights / (seen + 0.5)
                    own[slot, _WEIGHT] = np.log1p(support.weights)
                    own[slot, _LIKENESS] = support.likeness
                if row >= 0:
                    own[slot, _LINKED] = math.log1p(habits.links_to(row)) / 2
                    own[slot, _COUNTRY] = math.sqrt(habits.share_in(countries.item(at, slot)))
        features[..., _OUTSIDE] = rows >= len(self._kb)
        features[..., _TUNED] = 1
        return features

    def _spelling(self, name: Name) -> str:
        return " ".join(name_words(name, self._kb))

    def _stems(self, name: Name) -> Iterator[tuple[bool, str]]:
        """A person goes by their surname, apart from other names."""
        *lead, last = name_words(name, self._kb)
        is_person = name.type == "PER"
        for form in word_forms(last, name.language):
            yield is_person, skeleton(form if is_person else " ".join([*lead, form]))

    def _recall_anew(
        self, name: Name, reading: int, year: int | None, forgotten: int | None
    ) -> Recalled:
        def usable(numbers: list[int]) -> list[int]:
            return [number for number in numbers if self._links[number].document != forgotten]

        spelling = self._spelling(name)
        by_stem = usable(self._by_stem.under(self._stems(name)))
        if not by_stem and name.type != "PER":
            by_stem = usable(self._by_spelling.under(self._spellings_near(spelling)))
        ways = (
            usable(self._by_spelling.under([spelling])),
            by_stem,
            usable(self._by_reading.under([reading])),
        )
        weights: dict[int, np.ndarray] = defaultdict(lambda: np.zeros(len(ways)))
        likeness: dict[int, float] = defaultdict(float)
        for way, numbers in enumerate(ways):
            for number in numbers:
                answer = self._answers[number]
                weights[answer][way] += _weight(self._links[number], year)
                alike = token_set_ratio(spelling, self._spellings[number]) / 100
                likeness[answer] = max(likeness[answer], alike)
        best_first = sorted(weights, key=lambda answer: -weights[answer] @ _WORTH_OF_WAYS)
        return {answer: Support(weights[answer], likeness[answer]) for answer in best_first}

    def _spellings_near(self, spelling: str) -> list[str]:
        _, numbers, _ = find_near(self._near_index, [spelling])
        return [self._distinct[number] for number in numbers.tolist()]


class _Filing:
    """The links' numbers, each filed under its keys."""

    def __init__(self, keys_of_links: Iterable[Iterable[Hashable]]) -> None:
        self._numbers: dict[Hashable, list[int]] = defaultdict(list)
        for number, keys in enumerate(keys_of_links):
            for key in set(keys):
                self._numbers[key].append(number)

    def under(self, keys: Iterable[Hashable]) -> list[int]:
        return sorted({number for key in keys for number in self._numbers.get(key, ())})


def _weight(link: Link, year: int | None) -> float:
    """What a name meant in the same years counts most, and a repeat in one document little."""
    apart = abs(year - link.year) if year and link.year else _FADING_YEARS
    return (1 + math.log(link.times) / 2) * (0.25 + 0.75 * math.exp(-apart / _FADING_YEARS))
