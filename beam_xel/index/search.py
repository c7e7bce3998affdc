"""Answers a query from either engine, as the JSON-ready result that `search --json` prints."""

from collections.abc import Callable, Sequence
from typing import Any, TypedDict

from beam_xel.index.companion import entry_key, inside
from beam_xel.index.conditions import AllOf, Among, Between, Condition
from beam_xel.index.engine import Engine
from beam_xel.index.fields import day_number
from beam_xel.index.parts import Links, Name, Part, Reading, Within
from beam_xel.index.query import ENTITY_FACETS, TIMELINES, Query, cursor_at, place_of
from beam_xel.index.record import PRECISE_CONFIDENCE, Record, lacks_link
from beam_xel.index.snippets import FoldedText, Snippet, Span, merged, snippet_of
from beam_xel.index.understanding import entities_by_id, place_named, understand

_LONGEST_TIMELINE = 12_000

Allows = Callable[[str | None], bool]  # whether a rights statement allows more than snippets


class Hit(TypedDict):
    id: str
    document: str
    title: str | None
    publication: str | None
    date: str | None
    language: str | None
    kind: str
    collection: str
    source: str
    rights: str | None
    pages: list[int]
    linked: bool  # False if it spells a name that was asked for, but doesn't link it
    snippet: Snippet
    marks: list[Span]  # code points in the record's whole text; none if only snippets are allowed


class FacetValue(TypedDict):
    value: str | int
    label: str
    count: int


class Result(TypedDict):
    total: int
    entities: list[dict[str, Any]]  # the names asked for
    within: dict[str, Any] | None  # the place of the filter
    words: list[str]  # the words and phrases asked for
    parts: list[dict[str, Any]]  # all that the text holds, with what it rules out
    offset: int  # of the first hit
    hits: list[Hit]
    next: str | None  # the cursor of the next page
    facets: dict[str, list[FacetValue]]


def search(engine: Engine, query: Query, allows: Allows | None = None) -> Result:
    return Search(engine, query, allows).result()


class Search:
    """A query as a target understands it. `condition` serves the engine's `find` and `scan`."""

    def __init__(self, engine: Engine, query: Query, allows: Allows | None = None) -> None:
        self._engine, self._query, self._allows = engine, query, allows
        if query.confidence is None:
            self._links = Links(0 if query.uncertain else PRECISE_CONFIDENCE)
        else:
            self._links = Links(query.confidence, spelled=False)
        self._text = understand(engine, query.text, self._links)
        self._place = place_named(engine, query.within) if query.within else None
        self.condition: Condition = AllOf([self._text.condition, *self._filters()])

    def result(self) -> Result:
        query, wanted = self._query, self._text.wanted
        ranked = query.sort == "relevance" and any(not isinstance(p, Within) for p in wanted)
        order = None if ranked else "newest" if query.sort == "newest" else "oldest"
        offset, after = place_of(query.cursor, ranked) if query.cursor else (query.offset, [])
        sizes = {f: _LONGEST_TIMELINE if f in TIMELINES else query.facet_size for f in query.facets}
        found = self._engine.find(
            "records", self.condition, query.limit, offset, sizes, order, after
        )
        end = offset + len(found.hits)
        return {
            "total": found.total,
            "entities": [self._name_json(part) for part in wanted if isinstance(part, Name)],
            "within": self._name_json(self._place.place) if self._place else None,
            "words": [part.typed for part in wanted if not isinstance(part, Name | Within)],
            "parts": [
                *(self._part_json(part, excluded=False) for part in wanted),
                *(self._part_json(part, excluded=True) for part in self._text.excluded),
            ],
            "offset": offset,
            "hits": self.hits(found.hits),
            "next": cursor_at(end, found.last) if found.hits and end < found.total else None,
            "facets": self._facets(found.facets),
        }

    def hits(self, records: Sequence[Record]) -> list[Hit]:
        """Marks what the query asks for in any records, whether they match all of it or not."""
        areas = [p for p in (*self._text.wanted, self._place) if isinstance(p, Within)]
        places = [self._places_in(area.place.entity.id, records) for area in areas]
        return [self._hit(record, places) for record in records]

    def marks(self, record: Record) -> list[Span]:
        return self.hits([record])[0]["marks"]

    def _filters(self) -> list[Condition]:
        query = self._query
        chosen = {
            "language": query.languages,
            "publication": query.publications,
            "kind": query.kinds,
            "collection": query.collections,
            "document": query.documents,
            "id": query.ids,
        }
        filters: list[Condition] = [Among(f, values) for f, values in chosen.items() if values]
        filters += [self._links.to(id) for id in query.entities]
        filters += [Among("unlinked", [name]) for name in query.unlinked]
        filters += [Among("tag", [tag]) for tag in query.tags]
        if self._place:
            filters.append(self._place.condition())
        if query.since or query.until:
            first, last = query.since or "0000", query.until or "9999"
            filters.append(Between("day", day_number(first), day_number(last, last=True)))
        return filters

    def _places_in(self, area: str, records: Sequence[Record]) -> set[str]:
        """Those of the records' places that lie in an area. Counting them fetches no entry."""
        ids = {entry_key("entity", id): id for record in records for id in record["places"]}
        held = AllOf([Among("key", list(ids)), Among("names", [inside(area)])])
        found = self._engine.find("companion", held, facets={"key": len(ids) + 1})
        return {area, *(ids[key] for key, _ in found.facets["key"])}

    def _hit(self, record: Record, places: Sequence[set[str]]) -> Hit:
        text, linked, matches = FoldedText(record["text"]), True, []
        for part in self._text.wanted:
            if not isinstance(part, Within):
                matches.append(part.spans(record, text))
            if isinstance(part, Name) and matches[-1]:
                linked = linked and bool(self._links.spans(record, part.entity.id))
        matches += [self._links.spans(record, id) for id in self._query.entities]
        for ids in places:
            named = ids.intersection(record["places"])
            matches.append([span for id in named for span in Links().spans(record, id)])
        unlinked = [mention for mention in record["mentions"] if lacks_link(mention)]
        matches += [
            [(m["start"], m["end"]) for m in unlinked if m["surface"].split() == name.split()]
            for name in self._query.unlinked
        ]
        matches += [
            [(m["start"], m["end"]) for m in record["mentions"] if m.get("tag") == tag]
            for tag in self._query.tags
        ]
        guarded = self._allows is not None and not self._allows(record["rights"])
        return {
            "id": record["id"],
            "document": record["document"],
            "title": record["title"],
            "publication": record["publication"],
            "date": record["date"],
            "language": record["language"],
            "kind": record["kind"],
            "collection": record["collection"],
            "source": record["source"],
            "rights": record["rights"],
            "pages": [page["number"] for page in record["pages"]],
            "linked": linked,
            "snippet": snippet_of(record["text"], matches, guarded),
            "marks": [] if guarded else merged(matches),
        }

    def _part_json(self, part: Part, excluded: bool) -> dict[str, Any]:
        name = part.place if isinstance(part, Within) else part
        entity = self._name_json(name) if isinstance(name, Name) else None
        return {"typed": part.typed, "kind": part.kind, "excluded": excluded, "entity": entity}

    def _name_json(self, name: Name) -> dict[str, Any]:
        chosen, *others = map(self._reading_json, name.readings)
        return {**chosen, "typed": name.typed, "other_readings": others}

    def _reading_json(self, reading: Reading) -> dict[str, Any]:
        entity = reading.entity
        return {
            "id": entity.id,
            "label": entity.label(self._query.label_language),
            "type": entity.type,
            "description": entity.description,
            "wikipedia": entity.wikipedia,
            "records": reading.records,
        }

    def _facets(self, counts: dict[str, list[tuple[Any, int]]]) -> dict[str, list[FacetValue]]:
        ids = [id for field in ENTITY_FACETS for id, _ in counts.get(field, ())]
        entities = entities_by_id(self._engine, ids)

        def label(field: str, value: Any) -> str:
            if field in ENTITY_FACETS and value in entities:
                return entities[value].label(self._query.label_language)
            return f"{value // 100}-{value % 100:02}" if field == "month" else str(value)

        return {
            field: [
                {"value": value, "label": label(field, value), "count": count}
                for value, count in (sorted(counts[field]) if field in TIMELINES else counts[field])
            ]
            for field in self._query.facets
        }
