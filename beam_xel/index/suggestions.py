"""Suggests the entities of a target whose names, in any language, begin as a typed text does."""

import time
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import TypedDict, cast

from beam_xel.document import Entity, EntityType
from beam_xel.index.companion import entity_of, entry_key
from beam_xel.index.conditions import EVERYTHING, AllOf, Among, AnyOf, Prefix
from beam_xel.index.engine import Engine
from beam_xel.index.parts import Links, Name
from beam_xel.index.profiles import about
from beam_xel.index.query import QueryError
from beam_xel.index.terms import typed_key
from beam_xel.index.understanding import entities_by_id, understand

_MOST = 7
_ALIAS_WEIGHT = 0.3  # aliases are noisy
_SHORTEST = 2
_LONGEST_NAME = 4  # words at the end of the text
# An engine finds names by their first word only, and can't rank them by use. So the commonest
# entities are held in memory, where `Bism` also finds Otto von Bismarck.
_COMMONEST = 5000
_REFRESH_SECONDS = 600
_MOST_OTHERS = 50


class Suggestion(TypedDict):
    id: str
    label: str  # in the reader's language
    name: str  # the one that matched
    type: EntityType | None
    about: str  # tells it from its namesakes
    records: int
    query: str  # the typed text, completed so that it finds this entity


def suggest(engine: Engine, text: str, language: str = "en") -> list[Suggestion]:
    """For the longest run of words at the end of the text that begins a name."""
    words = text.split()
    for start in range(max(len(words) - _LONGEST_NAME, 0), len(words)):
        key = typed_key(" ".join(words[start:]))
        is_plain = words[start][0].isalnum()  # else completing it would drop a quote or a minus
        if is_plain and len(key) >= _SHORTEST and (found := _named(engine, key)):
            parents = entities_by_id(engine, [id for e, _ in found for id in e.parents])
            return [
                {
                    "id": entity.id,
                    "label": entity.label(language),
                    "name": (name := _matching_name(entity, key, language)),
                    "type": entity.type,
                    "about": about(entity, parents, language),
                    "records": records,
                    "query": _completed(engine, words[:start], name, entity.id),
                }
                for entity, records in found
            ]
    return []


def _named(engine: Engine, key: str) -> list[tuple[Entity, int]]:
    """Whole names first, then the commonest. Counts are live, so a takedown shows at once."""
    commonest = _commonest(cast(Hashable, engine), int(time.monotonic() // _REFRESH_SECONDS))
    common = islice((entity for entity, labels in commonest if f" {key}" in labels), 2 * _MOST)
    begun = AnyOf([Among("names", [key], score=1), Prefix("names", key)])
    entries = engine.find("companion", AllOf([Among("role", ["entity"]), begun]), _MOST_OTHERS).hits
    whole = {entry["data"]["id"] for entry in entries if key in entry["names"]}
    others = sorted(map(entity_of, entries), key=lambda entity: -entity.popularity)
    distinct = {entity.id: entity for entity in [*common, *others]}.values()
    ranked = sorted(distinct, key=lambda entity: entity.id not in whole)
    counted = ((e, engine.find("records", Links().to(e.id)).total) for e in ranked)

    def rank(found: tuple[Entity, int]) -> tuple[bool, float]:
        entity, records = found
        by_label = f" {key}" in _labels(entity)
        return entity.id not in whole, -records * (1 if by_label else _ALIAS_WEIGHT)

    return sorted(islice((found for found in counted if found[1]), _MOST), key=rank)


@lru_cache(maxsize=1)
def _commonest(engine: Engine, period: int) -> list[tuple[Entity, str]]:
    counts = engine.find("records", EVERYTHING, facets={"entities": _COMMONEST}).facets["entities"]
    keys = [entry_key("entity", id) for id, _ in counts]
    entries = {entry["key"]: entry for entry in engine.scan("companion", Among("key", keys))}
    entities = (entity_of(entries[key]) for key in keys if key in entries)
    return [(entity, _labels(entity)) for entity in entities]


def _labels(entity: Entity) -> str:
    """Without aliases, whose later words mislead: `Little Paris` is Bucharest."""
    return "".join(f"| {typed_key(label)}" for label in set(entity.labels.values()))


def _matching_name(entity: Entity, key: str, language: str) -> str:
    def matching() -> Iterator[str]:
        for name in (entity.label(language), *entity.labels.values(), *entity.aliases):
            if f" {key}" in f" {typed_key(name)}":
                yield name

    return next(matching(), entity.label(language))


def _completed(engine: Engine, before: Sequence[str], name: str, id: str) -> str:
    """By name where a search would read the name as this entity, and otherwise by id."""
    by_name = " ".join([*before, name])
    try:
        match understand(engine, by_name, Links()).wanted:
            case [*_, Name() as last] if last.entity.id == id:
                return by_name
    except QueryError:
        pass  # the name holds an operator
    return " ".join([*before, id])
