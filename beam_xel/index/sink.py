"""Stores whole documents in a target, and tells which ones it already holds."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from beam_xel.document import Document, Rejected
from beam_xel.index.companion import Entry, entity_entry, entry_key, named_as_printed
from beam_xel.index.conditions import AllOf, Among
from beam_xel.index.engine import Engine
from beam_xel.index.manifests import Manifest, Outcome, Stored, Update
from beam_xel.index.record import EntityLookup, Record, records_of
from beam_xel.index.tombstones import barred, barring, enforce, manifests_marked, withdraw

# Raise it when the same files, model and knowledge base would give other records.
PIPELINE_VERSION = 4


@dataclass(frozen=True)
class Parcel:
    """A document, with what the sink must know of its origin. Make one with `Parcel.of`."""

    document: Document
    path: str
    digest: str  # of the document as read
    stamp: str | None  # changes whenever its files do; None to have it read in every run
    whole: bool  # False if some of its files were rejected
    files: Sequence[str]  # those of its pages
    loose: bool  # no METS file lists them
    unchanged: bool = False  # the target holds it as it is, so it needs no linking

    @classmethod
    def of(
        cls,
        document: Document,
        path: str,
        stamp: str | None = None,
        whole: bool = True,
        files: Sequence[str] = (),
        loose: bool = False,
    ) -> "Parcel":
        parts: list[str | bytes] = [repr((whole, replace(document, articles=())))]
        for article in document.articles:
            about = (article.id, article.kind, article.title, article.language, article.mentions)
            parts += [repr(about), article.text, article.words.tobytes()]
        return cls(document, path, digest_of(*parts), stamp, whole, files, loose)

    def holding(self, document: Document) -> "Parcel":
        """This parcel with an edited document, which its files no longer vouch for."""
        return Parcel.of(document, self.path, None, self.whole, self.files, self.loose)


def digest_of(*parts: str | bytes) -> str:
    digest = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        digest.update(b"%d:" % len(data) + data)
    return digest.hexdigest()[:32]


class Sink:
    """`annotator_fingerprint` stands for the model and the knowledge base behind `entity`."""

    def __init__(
        self,
        engine: Engine,
        annotator_fingerprint: str,
        entity: EntityLookup = lambda id: None,  # only `store` needs it
        replace: bool = False,
    ) -> None:
        self._engine = engine
        self._version = digest_of(annotator_fingerprint, str(PIPELINE_VERSION))
        self._entity = entity
        self._replace = replace

    def holds_files(self, stamps: Sequence[str]) -> list[bool]:
        """The quick test, before reading: were files with this stamp stored in full?"""
        receipts = [self._versioned(stamp) for stamp in stamps]
        held = self._held("version", receipts, Among("role", ["manifest"]))
        return [receipt in held for receipt in receipts]

    def holds_content(self, parcels: Sequence[Parcel]) -> list[bool]:
        """The test after reading, which knows a document that was moved, zipped or touched.

        One that was taken down needs no linking either.
        """
        manifests = list(map(self._manifest, parcels))
        keys = Among("key", [entry_key("manifest", new.document) for new in manifests])
        held = {found["data"]["fingerprint"] for found in self._engine.scan("companion", keys)}
        taken_down = barred(barring(self._engine, manifests), manifests)
        return [
            new.fingerprint in held or is_out
            for new, is_out in zip(manifests, taken_down, strict=True)
        ]

    def store(self, parcels: Sequence[Parcel]) -> list[Outcome]:
        """Each parcel's outcome, in order."""
        manifests = list(map(self._manifest, parcels))
        outcomes = self._taken_down(manifests)
        superseded = []
        for i, old in self._under_other_keys(manifests):
            new = manifests[i]
            is_part = set(new.files).issubset(old.files)
            unlisted = None if new.listed else old.loss_if_unlisted(new.files)
            loss = unlisted or old.loss_if_cut_to(new.files)
            if not loss or (self._replace and (unlisted or is_part)):
                superseded.append((i, old))
                # So a run that dies before the old one is withdrawn is completed by the next.
                manifests[i] = replace(new, receipt=None)
            elif unlisted or is_part:
                outcomes.setdefault(i, Rejected(new.path, loss))
        rest = [i for i in range(len(parcels)) if i not in outcomes]
        updates = [self._update(parcels[i], manifests[i]) for i in rest]
        records = [record for update in updates for record in update.records or ()]
        stored = self._engine.store(updates, self._new_entities(records))
        outcomes.update(zip(rest, stored, strict=True))
        done = {i for i in rest if isinstance(outcomes[i], Stored)}
        withdraw(self._engine, [old for i, old in superseded if i in done])
        outcomes |= self._taken_down(manifests)  # again: a takedown may have come meanwhile
        return [outcomes[i] for i in range(len(parcels))]

    def _taken_down(self, manifests: Sequence[Manifest]) -> dict[int, Outcome]:
        tombstones = barring(self._engine, manifests)
        enforce(self._engine, tombstones)
        out = [i for i, is_out in enumerate(barred(tombstones, manifests)) if is_out]
        return {i: Stored(manifests[i].path, removed=True) for i in out}

    def _under_other_keys(self, manifests: Sequence[Manifest]) -> Iterator[tuple[int, Manifest]]:
        """Pages get another key when they move, or a page or METS file joins or leaves them."""
        owners = {file: i for i, new in enumerate(manifests) for file in new.files}
        keys = {new.document for new in manifests}
        probes = [
            {p for p in new.probes() if not p.startswith("publication:")} for new in manifests
        ]
        by_text = {new.text_digest: i for i, new in enumerate(manifests)}
        for old in manifests_marked(self._engine, sorted(set().union(*probes))):
            if old.document in keys:
                continue
            marks = old.as_entry()["names"]
            for i in {owners[file] for file in old.files if file in owners}:
                if not probes[i].isdisjoint(marks):
                    yield i, old
            twin = by_text.get(old.text_digest)
            if twin is not None and old.could_become(manifests[twin]) and old.is_gone():
                yield twin, old

    def _manifest(self, parcel: Parcel) -> Manifest:
        """As yet without records."""
        document = parcel.document
        texts = [article.text for article in document.articles]
        printed = sorted({page.digest for page in document.pages} - {""})
        return Manifest(
            document.key,
            document.collection,
            document.publication,
            parcel.path,
            list(parcel.files),
            listed=not parcel.loose,
            whole=parcel.whole,
            text_digest=digest_of(*printed or texts),
            characters=sum(map(len, texts)),
            fingerprint=self._versioned(parcel.digest),
            receipt=self._versioned(parcel.stamp) if parcel.stamp else None,
            records={},
        )

    def _update(self, parcel: Parcel, manifest: Manifest) -> Update:
        document = parcel.document
        records = None if parcel.unchanged else records_of(document, self._entity)
        pages = {r["id"]: [page["number"] for page in r["pages"]] for r in records or ()}
        mentions = [mention for article in document.articles for mention in article.mentions]
        outcome = Stored(
            parcel.path,
            pages=len(document.pages),
            words=document.word_count,
            mentions=len(mentions),
            linked=sum(mention.entity is not None for mention in mentions),
        )
        return Update(replace(manifest, records=pages), records, outcome, self._replace)

    def _new_entities(self, records: Sequence[Record]) -> list[Entry]:
        ids = {
            id for r in records for id in (*r["entities"], *r["uncertain_entities"], *r["within"])
        }
        keys = {entry_key("entity", id): id for id in sorted(ids)}
        held = self._held("key", list(keys), Among("version", [self._version]))
        entities = {id: self._entity(id) for key, id in keys.items() if key not in held}
        nameless = {id: own for id, own in entities.items() if not (own and own.labels)}
        entities.update(named_as_printed(nameless, records))
        return [entity_entry(entity, self._version) for entity in entities.values() if entity]

    def _held(self, field: str, values: Sequence[str], condition: Among) -> set[str]:
        """Those values that some entry of the companion has. Counting them fetches no entry."""
        wanted = AllOf([condition, Among(field, values)])
        found = self._engine.find("companion", wanted, facets={field: len(values) + 1})
        return {value for value, _ in found.facets[field]}

    def _versioned(self, digest: str) -> str:
        return digest_of(digest, self._version)
