"""What a target can tell of one entity: who or what it is, and how the collection names it."""

import re
from collections.abc import Mapping
from typing import TypedDict

from beam_xel.document import TYPE_NAMES, Entity, EntityType
from beam_xel.index.conditions import AllOf, Among, AnyOf
from beam_xel.index.engine import Engine
from beam_xel.index.parts import Links
from beam_xel.index.query import ENTITY_FACETS, Query
from beam_xel.index.search import FacetValue, search
from beam_xel.index.understanding import entities_by_id
from beam_xel.kb.citing import links_of, years_of

_MOST_COMPANIONS = 10  # of each type
_MOST_SPELLINGS = 20  # in each language
# An engine counts the spellings of all the entities in this one's records together.
_SPELLINGS_COUNTED = 20_000


class Profile(TypedDict):
    id: str
    label: str
    type: EntityType | None
    about: str
    labels: dict[str, str]  # by language
    coordinates: tuple[float, float] | None
    parents: dict[str, str]  # the places that hold it today, nearest first: labels by id
    links: dict[str, str]  # addresses by the name of their site
    records: int
    uncertain_records: int
    records_within: int  # that name it, or a place in it
    years: dict[int, int]
    spellings: dict[str, dict[str, int]]  # records, by language and spelling
    companions: dict[str, list[FacetValue]]  # people, places and organisations in its records


def profile_of(engine: Engine, id: str, language: str = "en") -> Profile | None:
    """None unless some record leads to the entity: its entry outlives a takedown."""
    entity = entities_by_id(engine, [id]).get(id)
    fields = ("entities", "uncertain_entities", "within")
    if not entity or not engine.find("records", AnyOf([Among(f, [id]) for f in fields])).total:
        return None
    facets = (*ENTITY_FACETS, "language", "year")
    query = Query(entities=[id], limit=0, facets=facets, facet_size=30, label_language=language)
    result = search(engine, query)
    counts = result["facets"]
    parents = entities_by_id(engine, entity.parents)
    languages = [str(facet["value"]) for facet in counts["language"]]
    return {
        "id": id,
        "label": entity.label(language),
        "type": entity.type,
        "about": about(entity, parents, language),
        "labels": entity.labels,
        "coordinates": entity.coordinates,
        "parents": {p: parents[p].label(language) for p in entity.parents if p in parents},
        "links": links_of(entity),
        "records": result["total"],
        "uncertain_records": engine.find("records", Among("uncertain_entities", [id])).total,
        "records_within": engine.find("records", Among("within", [id])).total,
        "years": {int(facet["value"]): facet["count"] for facet in counts["year"]},
        "spellings": {code: _spellings(engine, id, code) for code in languages},
        "companions": {
            field: [facet for facet in counts[field] if facet["value"] != id][:_MOST_COMPANIONS]
            for field in ENTITY_FACETS
        },
    }


def about(entity: Entity, parents: Mapping[str, Entity], language: str) -> str:
    """A line that tells an entity from its namesakes."""
    line = entity.description or TYPE_NAMES.get(entity.type or "", "")
    holders = [parents[id].label(language) for id in entity.parents if id in parents]
    if holders and not entity.description:
        line += f" in {', '.join(holders[:3])}"
    years = years_of(entity)
    if any(years) and entity.type != "LOC" and not re.search(r"\d{3}", line):
        line += f" ({'–'.join(years)})"
    return line.strip() or entity.id


def _spellings(engine: Engine, id: str, language: str) -> dict[str, int]:
    records = AllOf([Links().to(id), Among("language", [language])])
    found = engine.find("records", records, facets={"spellings": _SPELLINGS_COUNTED})
    own = [
        (value.removeprefix(f"{id}|"), count)
        for value, count in found.facets["spellings"]
        if value.startswith(f"{id}|")
    ]
    return dict(sorted(own, key=lambda pair: (-pair[1], pair[0]))[:_MOST_SPELLINGS])
