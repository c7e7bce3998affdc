"""The transform that tags and links, in batches sized in words."""

import threading
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import apache_beam as beam

from beam_xel.index.sink import Parcel
from beam_xel.transforms.memory import keep_freed_memory
from beam_xel.transforms.source import AnnotatorSource

_WORDS_A_BATCH = 60_000
_CHARACTERS_A_WORD = 6
_WORDS_A_RECORD = 50  # what a record weighs in memory and in a request, however short its text
# Cluster runners run bundles in several threads, and an Annotator serves one at a time.
_ANNOTATING = threading.Lock()


class LinkEntities(beam.PTransform):
    """Fills in each `Parcel`'s languages and mentions. Other elements pass through."""

    def __init__(self, source: AnnotatorSource) -> None:
        super().__init__()
        self._source = source

    def expand(self, parcels: beam.PCollection) -> beam.PCollection:
        return parcels | in_batches() | "Link" >> beam.ParDo(_LinkFn(self._source))


def in_batches(words: int = _WORDS_A_BATCH) -> beam.PTransform:
    return beam.BatchElements(words, words, element_size_fn=_words_in)


def _words_in(element: Any) -> int:
    articles = element.document.articles if isinstance(element, Parcel) else ()
    return 1 + sum(_WORDS_A_RECORD + len(a.text) // _CHARACTERS_A_WORD for a in articles)


class _LinkFn(beam.DoFn):
    def __init__(self, source: AnnotatorSource) -> None:
        self._source = source

    def setup(self) -> None:
        keep_freed_memory()
        self._annotator = self._source.load()

    def process(self, batch: list[Any]) -> Iterator[Any]:
        parcels = []
        for element in batch:
            if isinstance(element, Parcel) and not element.unchanged:
                parcels.append(element)
            else:
                yield element
        if parcels:
            with _ANNOTATING:
                documents = self._annotator.annotate([parcel.document for parcel in parcels])
            for parcel, document in zip(parcels, documents, strict=True):
                yield replace(parcel, document=document)
