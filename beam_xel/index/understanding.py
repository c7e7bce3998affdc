"""Reads a typed query as entities, phrases and words, by the names that the target holds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice

from beam_xel.document import Entity
from beam_xel.index.companion import entity_of, entry_key
from beam_xel.index.conditions import EVERYTHING, NOTHING, Among, AnyOf, Condition
from beam_xel.index.engine import Engine
from beam_xel.index.parts import Exact, Links, Name, Part, Reading, Within, Word
from beam_xel.index.query import QueryError
from beam_xel.index.syntax import Place, combine, tokens_of
from beam_xel.index.terms import terms_of, typed_key

_LONGEST_NAME = 8  # in words
_MOST_NAMESAKES = 2000
_MOST_READINGS = 6


@dataclass(frozen=True)
class Understanding:
    condition: Condition
    wanted: Sequence[Part] = ()
    excluded: Sequence[Part] = ()


def entities_by_id(engine: Engine, ids: Sequence[str]) -> dict[str, Entity]:
    if not ids:
        return {}
    keys = Among("key", [entry_key("entity", id) for id in ids])
    return {e.id: e for e in map(entity_of, engine.find("companion", keys, len(ids)).hits)}


def understand(engine: Engine, text: str, links: Links) -> Understanding:
    """An entity counts only if some record links it. Quotes keep words words."""
    tokens: list[str | Part] = []
    for are_words, run in groupby(tokens_of(text), key=lambda token: isinstance(token, Word)):
        if are_words:
            tokens += _read_words(engine, [t.typed for t in run if isinstance(t, Word)], links)
        else:
            tokens += [place_named(engine, t.typed) if isinstance(t, Place) else t for t in run]
    if not tokens:  # punctuation alone finds nothing
        return Understanding(NOTHING if text.strip() else EVERYTHING)
    return Understanding(*combine(tokens))


def place_named(engine: Engine, typed: str) -> Within:
    names = _Names(engine, [typed], lambda id: Among("within", [id]))
    if readings := names.readings_of(typed, alone=True):
        return Within(typed, Name(typed, readings, Links()))
    raise QueryError(f"No record names a place within {typed!r}. Try another name, or its id.")


def _read_words(engine: Engine, words: list[str], links: Links) -> Iterator[Part]:
    """From left to right, take the longest name."""
    spans = {
        (start, end): " ".join(words[start:end])
        for start in range(len(words))
        for end in range(start + 1, min(start + _LONGEST_NAME, len(words)) + 1)
    }
    # A name stays a name when none of its links is as sure as was asked.
    known = links if links.least < Links().least else Links()
    names = _Names(engine, list(spans.values()), known.to)
    start = 0
    while start < len(words):
        for end in range(min(start + _LONGEST_NAME, len(words)), start, -1):
            if readings := names.readings_of(spans[start, end], alone=end - start == len(words)):
                yield Name(spans[start, end], readings, links)
                break
        else:
            yield Word(words[start]) if len(terms_of(words[start])) == 1 else Exact(words[start])
        start = end


class _Names:
    """The entities that some typed texts may stand for, fetched in one request."""

    def __init__(
        self, engine: Engine, texts: Sequence[str], naming: Callable[[str], Condition]
    ) -> None:
        self._engine, self._naming = engine, naming
        ids = Among("key", [entry_key("entity", text) for text in texts], score=1)
        names = Among("names", [typed_key(text) for text in texts])
        self._entries = engine.find("companion", AnyOf([ids, names]), _MOST_NAMESAKES).hits

    def readings_of(self, typed: str, alone: bool) -> list[Reading]:
        """Labels before aliases; then by popularity times the records that name the entity."""
        for entry in self._entries:
            if entry["key"] == entry_key("entity", typed):
                return [self._reading(entity_of(entry))]
        key = typed_key(typed)
        bearers = [entity_of(entry) for entry in self._entries if key in entry["names"]]
        labelled = {e.id for e in bearers if key in map(typed_key, set(e.labels.values()))}
        if typed.islower() and not alone:
            # Among other words, `in` and `war` are no call for India or a town named War.
            bearers = [entity for entity in bearers if len(key) > 3 and entity.id in labelled]
        bearers.sort(key=lambda entity: (entity.id not in labelled, -entity.popularity, entity.id))
        named = (reading for reading in map(self._reading, bearers) if reading.records)
        return sorted(
            islice(named, _MOST_READINGS),
            key=lambda r: (r.entity.id not in labelled, -(1 + r.entity.popularity) * r.records),
        )

    def _reading(self, entity: Entity) -> Reading:
        return Reading(entity, self._engine.find("records", self._naming(entity.id)).total)
