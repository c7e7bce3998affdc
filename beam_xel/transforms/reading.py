"""Transforms that find a delivery's documents and read them.

In all our transforms a `Rejected` travels on beside the other elements, to the pipeline's end.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import apache_beam as beam

from beam_xel.collection.discovery import DocumentRef, discover
from beam_xel.collection.reading import read_document
from beam_xel.collection.storage import as_text
from beam_xel.document import Rejected
from beam_xel.index.sink import Parcel
from beam_xel.transforms.memory import release_freed_memory
from beam_xel.transforms.unchanged import stamp_of

_WORDS_OF_A_TOME = 200_000


class FindDocuments(beam.PTransform):
    """Starts a pipeline with a `DocumentRef` or `Rejected` for each document in the sources."""

    def __init__(self, sources: Sequence[str], collection: str | None = None) -> None:
        super().__init__()
        self._sources = list(sources)
        self._collection = collection

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection:
        return (
            begin
            | beam.Create([self._sources])
            | "Discover" >> beam.FlatMap(discover, self._collection).with_output_types(Any)
            | beam.Reshuffle()  # spreads the work; only file references cross it
        )


class ReadDocuments(beam.PTransform):
    """Turns each `DocumentRef` into a `Parcel`, and a `Rejected` for each unreadable file."""

    def expand(self, refs: beam.PCollection) -> beam.PCollection:
        return refs | "Read" >> beam.FlatMap(_read)


def _read(element: Any) -> Iterator[Any]:
    if not isinstance(element, DocumentRef):
        yield element
        return
    document, rejects = read_document(element)
    yield from rejects
    path = as_text(element.path)
    if document:
        if document.word_count > _WORDS_OF_A_TOME:
            release_freed_memory()
        # A file that was there but unreadable may be readable next time, with no change of stamp.
        stamp = stamp_of(element) if len(rejects) == len(element.missing) else None
        files = [as_text(found.file.name) for page in element.pages for found in page.files]
        yield Parcel.of(document, path, stamp, not rejects, files, loose=not element.is_listed)
    elif not rejects:
        yield Rejected(path, "it holds no text")
