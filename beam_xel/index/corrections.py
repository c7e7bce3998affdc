"""Finds the documents that a correction of the knowledge base touches, so that only they re-link.

A target notes the corrections that it is in step with. While a job has those same corrections,
its manifests name the uncorrected knowledge base, and so outlast the next correction.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import islice

from beam_xel.document import Entity
from beam_xel.index.companion import Entry, entity_entry, entity_of, entry, entry_key
from beam_xel.index.conditions import EVERYTHING, Among, AnyOf, Condition, Near, Prefix
from beam_xel.index.engine import Engine
from beam_xel.index.manifests import OUTDATED, Update
from beam_xel.index.record import Record
from beam_xel.index.tombstones import manifests_marked
from beam_xel.kb.names import key_words, skeleton, without_endings
from beam_xel.kb.pack import KnowledgeBase
from beam_xel.linking.inflection import word_forms

_NOTE = Among("key", [entry_key("corrections", "known")])
_MOST_KEYS_SOUGHT = 100  # for more, it is quicker to read every record
_SHORTEST_MISREAD = 5
_DOCUMENTS_A_COMMIT = 2000


def is_in_step(engine: Engine, kb_hash: str, pack_hash: str) -> bool:
    noted = engine.find("companion", _NOTE, facets={"version": 1}).facets["version"]
    return kb_hash == (noted[0][0] if noted else pack_hash)


def bring_in_step(engine: Engine, kb: KnowledgeBase) -> None:
    """Marks as outdated each document that the corrections since the last run may change."""
    [note] = list(engine.scan("companion", _NOTE)) or [_note(kb, {}, kb.pack_hash)]
    if note["version"] == kb.hash:
        return
    engine.put([note | {"version": "changing"}])  # a job that writes meanwhile is out of step
    keys = {key for key, _ in note["data"]["keys"].items() ^ kb.corrected_keys.items()}
    # With another pack everything is linked again anyway.
    changed = list(_changed_entities(engine, kb)) if note["data"]["pack"] == kb.pack_hash else []
    ids = [old.id for old, new, _ in changed if not new or _in_records(old) != _in_records(new)]
    linking = AnyOf([Among(field, ids) for field in ("entities", "uncertain_entities", "within")])
    documents = {record["document"] for record in engine.scan("records", linking)}
    documents.update(_documents_naming(engine, keys))
    marks = (f"document:{document}" for document in sorted(documents))
    while batch := list(islice(marks, _DOCUMENTS_A_COMMIT)):
        engine.store(list(map(Update.outdating, manifests_marked(engine, batch))), [])
    # A dropped entity's entry gives way to a stand-in, should a tuned model still link its id.
    engine.put([entity_entry(new or old, own if new else "dropped") for old, new, own in changed])
    engine.put([_note(kb, kb.corrected_keys, kb.hash)])


def count_outdated(engine: Engine) -> int:
    return engine.find("companion", Among("version", [OUTDATED])).total


def _note(kb: KnowledgeBase, keys: dict[str, str], version: str) -> Entry:
    return entry("corrections", "known", {"pack": kb.pack_hash, "keys": keys}, version)


def _changed_entities(
    engine: Engine, kb: KnowledgeBase
) -> Iterator[tuple[Entity, Entity | None, str]]:
    for stored in engine.scan("companion", Among("role", ["entity"])):
        old = entity_of(stored)
        new = kb.entity(old.id)
        is_stand_in = not old.labels and not (new and new.labels)
        if new != old and not is_stand_in:
            yield old, new, stored["version"]


def _in_records(entity: Entity) -> object:
    return entity.type, entity.labels, entity.parents, entity.wikipedia


def _documents_naming(engine: Engine, keys: Collection[str]) -> set[str]:
    # Initials say little, and a paper may print them otherwise.
    names = [[word for word in key.split() if len(word) > 1] or key.split() for key in keys]
    longest = [max(words, key=len) for words in names]
    by_shape: dict[str, list[Sequence[str]]] = defaultdict(list)
    for words, word in zip(names, longest, strict=True):
        for shape in _shapes(word):
            by_shape[shape].append(words)
    rough = AnyOf(list(map(_like, longest))) if len(keys) <= _MOST_KEYS_SOUGHT else EVERYTHING
    documents: set[str] = set()
    for record in engine.scan("records", rough):
        if record["document"] not in documents:
            held = _shapes_in(record)
            likely = (words for shape in held & by_shape.keys() for words in by_shape[shape])
            if any(all(held & _shapes(word) for word in words) for words in likely):
                documents.add(record["document"])
    return documents


def _like(word: str) -> Condition:
    """Takes in the word's inflections and misreadings, and much else."""
    start = word[: max(3, len(word) - 3)]
    starts = [Prefix("folded", s) for s in sorted({start, start.replace("v", "w")})]
    return AnyOf([*starts, Near("folded", word, 2 if len(word) >= _SHORTEST_MISREAD else 1)])


def _shapes_in(record: Record) -> set[str]:
    """Those of its names' words, and of any others that begin with a capital."""
    surfaces = {mention["surface"] for mention in record["mentions"]}
    capitals = {word for word in record["text"].split() if not word.islower()}
    words = set(key_words(" ".join(surfaces | capitals)))
    words.update("".join(key_words(surface)) for surface in surfaces)  # Pe-tersburg
    forms = {form for word in words if word for form in word_forms(word, record["language"])}
    return set().union(*map(_shapes, forms))


@lru_cache(100_000)
def _shapes(word: str) -> frozenset[str]:
    """Two words that the linker may take for one have a shape in common."""
    shape = skeleton(word)
    cuts = range(len(shape) if len(shape) >= _SHORTEST_MISREAD else 0)
    return frozenset(
        {shape, skeleton(without_endings(word)), *(shape[:i] + shape[i + 1 :] for i in cuts)}
    )
