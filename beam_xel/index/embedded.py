"""The embedded engine: records and companion in one tantivy index, so one commit holds both."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import orjson
import tantivy

from beam_xel.document import Rejected
from beam_xel.errors import BeamXelError
from beam_xel.index import embedded_queries
from beam_xel.index.companion import Entry
from beam_xel.index.conditions import Among, Condition
from beam_xel.index.embedded_queries import FIELDS, SCHEMA
from beam_xel.index.engine import Found, Table
from beam_xel.index.fields import derived_fields
from beam_xel.index.folder import IndexFolder
from beam_xel.index.manifests import Outcome, Update

_WRITER_BYTES = 48_000_000


class EmbeddedEngine:
    def __init__(self, folder: Path) -> None:
        self._folder = IndexFolder(folder)
        self._opened: tuple[Path, tantivy.Index] | None = None
        self._loaded_commit = b""

    def exists(self) -> bool:
        with self._explained():
            return self._folder.is_ours() and (self._folder.segments() / "meta.json").exists()

    def create(self) -> None:
        if not self.exists():
            with self._explained(), self._folder.making() as segments:
                tantivy.Index(SCHEMA, str(segments), reuse=True)
        self._folder.check_writable()

    def draft(self) -> str:
        return str(self._folder.draft)

    def frozen(self) -> AbstractContextManager[object]:
        return self._folder.lock

    def adopt_draft(self) -> None:
        self._folder.adopt_draft()

    def find(
        self,
        table: Table,
        condition: Condition,
        limit: int = 0,
        offset: int = 0,
        facets: Mapping[str, int] | None = None,
        order: str | None = None,
        after: Sequence[Any] = (),
    ) -> Found:
        return embedded_queries.find(
            self._searcher(), table, condition, limit, offset, facets or {}, order, after
        )

    def scan(self, table: Table, condition: Condition) -> Iterator[Any]:
        return embedded_queries.scan(self._searcher(), table, condition)

    def put(self, entries: Sequence[Entry], drop: Sequence[str] = ()) -> None:
        with self._writing() as writer:
            for key in drop:
                writer.delete_documents_by_term("key", key)
            for entry in entries:
                _write(writer, "key", entry)

    def store(self, updates: Sequence[Update], entries: Sequence[Entry]) -> list[Outcome]:
        outcomes: list[Outcome] = []
        keys = [update.manifest.as_entry()["key"] for update in updates]
        with self._writing() as writer:
            stored = {entry["key"]: entry for entry in self.scan("companion", Among("key", keys))}
            for entry in entries:
                _write(writer, "key", entry)
            for key, update in zip(keys, updates, strict=True):
                plan = update.plan(stored.get(key))
                if isinstance(plan, Rejected):
                    outcomes.append(plan)
                    continue
                for id in plan.delete:
                    writer.delete_documents_by_term("id", id)
                for record in plan.write:
                    _write(writer, "id", record, role="record", **derived_fields(record))
                stored[key] = plan.manifest.as_entry()
                _write(writer, "key", stored[key])
                outcomes.append(plan.outcome)
        return outcomes

    def _index(self, segments: Path) -> tantivy.Index:
        if not self._opened or self._opened[0] != segments:
            index = tantivy.Index.open(str(segments))
            index.config_reader("manual")
            self._opened = segments, index
        return self._opened[1]

    def _searcher(self) -> tantivy.Searcher:
        with self._explained():
            segments = self._folder.segments()
            try:
                # Reloading opens every segment anew, so it waits for a new commit.
                commit, index = (segments / "meta.json").read_bytes(), self._index(segments)
                if commit != self._loaded_commit:
                    index.reload()
                    self._loaded_commit = commit
                return index.searcher()
            except (OSError, ValueError):
                if segments == self._folder.segments():
                    raise
        return self._searcher()  # a rebuild went live just now

    @contextmanager
    def _writing(self) -> Iterator[tantivy.IndexWriter]:
        """One writer at a time, among all processes. All that it writes is committed, or none."""
        with self._folder.lock, self._explained():
            writer = self._index(self._folder.segments()).writer(_WRITER_BYTES, num_threads=1)
            try:
                yield writer
                writer.commit()
            finally:
                writer.wait_merging_threads()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except ValueError as error:  # tantivy raises nothing else
            raise BeamXelError(
                f"The index {self._folder.path} can't be used: {error}. Check the free space and "
                "permissions there; if it is damaged, index into a new folder."
            ) from error


def _write(writer: tantivy.IndexWriter, id_field: str, row: Mapping[str, Any], **more: Any) -> None:
    values = {k: v for k, v in {**row, **more}.items() if k in FIELDS and v is not None}
    document = tantivy.Document.from_dict(values, SCHEMA)
    document.add_bytes("json", orjson.dumps(row))
    writer.delete_documents_by_term(id_field, row[id_field])
    writer.add_document(document)
