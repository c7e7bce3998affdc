"""The companion's entries: what a target holds beside records, so that it stands alone."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, TypedDict

from beam_xel.document import Entity
from beam_xel.index.record import Record
from beam_xel.index.terms import typed_key

Role = Literal["entity", "manifest", "settings", "outcome", "tombstone", "corrections"]


class Entry(TypedDict):
    """A row of the companion, which holds all that is not a record."""

    key: str
    role: Role
    version: str | None  # what it was made from
    names: list[str]
    data: dict[str, Any]  # stored, but not searchable


def entry_key(role: Role, name: str) -> str:
    return f"{role}:{name}"


def entry(
    role: Role, name: str, data: dict[str, Any], version: str | None, names: Iterable[str] = ()
) -> Entry:
    key = entry_key(role, name)
    return {"key": key, "role": role, "version": version, "names": sorted(names), "data": data}


def entity_entry(entity: Entity, version: str) -> Entry:
    names = {typed_key(name) for name in {*entity.labels.values(), *entity.aliases}}
    names.update(map(inside, entity.parents))
    return entry("entity", entity.id, vars(entity), version, names - {""})


def named_as_printed(
    nameless: Mapping[str, Entity | None], records: Sequence[Record]
) -> dict[str, Entity]:
    """Stand-ins for the ids that a tuned model links, and the knowledge base has no label for.

    The printed names, the commonest first, are aliases, so they outrank no known entity's label.
    """
    mentions = (m for record in records for m in record["mentions"])
    printed = Counter(
        (id, m["type"], " ".join(m["surface"].split()))
        for m in mentions
        if (id := m["entity"]) and id in nameless
    )
    named: dict[str, Entity] = {}
    for (id, type, name), _ in printed.most_common():
        entity = named.get(id) or nameless[id] or Entity(id, None if type == "MISC" else type, {})
        named[id] = replace(entity, aliases=tuple(dict.fromkeys((*entity.aliases, name))))
    return named


def inside(place: str) -> str:
    """Stands among the names of each entity that lies in a place. No typed name looks like it."""
    return f"<{place}"


def entity_of(stored: Entry) -> Entity:
    data = stored["data"]
    tuples: dict[str, Any] = {k: tuple(v) for k, v in data.items() if isinstance(v, list)}
    return Entity(**data | tuples)
