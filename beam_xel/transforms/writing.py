"""The transforms that talk to a target: one skips what it holds, and one writes to it."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from typing import Any

import apache_beam as beam
from apache_beam.metrics import Metrics

from beam_xel.collection.discovery import DocumentRef
from beam_xel.errors import BeamXelError
from beam_xel.index.manifests import Outcome
from beam_xel.index.report import Report
from beam_xel.index.sink import Parcel, Sink
from beam_xel.index.target import engine_for, is_server, remember
from beam_xel.transforms.linking import in_batches
from beam_xel.transforms.source import AnnotatorSource
from beam_xel.transforms.unchanged import REFS_A_BATCH, sift

_WORDS_A_COMMIT = 500_000
_ONE_MACHINE_RUNNERS = ("direct", "switchingdirect", "bundlebaseddirect", "fnapi")


def check_runner_suits(target: str, runner: str) -> None:
    if not is_server(target) and runner.lower().removesuffix("runner") not in _ONE_MACHINE_RUNNERS:
        raise BeamXelError(
            f"The workers of {runner} can't safely share the index in the folder {target}. "
            "Write to Elasticsearch (http(s)://host:port/index), or use the local runner."
        )


class SkipUnchangedFiles(beam.PTransform):
    """Before reading: a `DocumentRef` whose files' sizes and times are known becomes `Stored`."""

    def __init__(self, target: str, source: AnnotatorSource) -> None:
        super().__init__()
        self._fn = _SkipFilesFn(target, source)

    def expand(self, refs: beam.PCollection) -> beam.PCollection:
        return refs | beam.BatchElements(REFS_A_BATCH, REFS_A_BATCH) | beam.ParDo(self._fn)


class SkipUnchangedContent(beam.PTransform):
    """After reading: a `Parcel` that the target holds is marked, so that it isn't linked again."""

    def __init__(self, target: str, source: AnnotatorSource) -> None:
        super().__init__()
        self._fn = _SkipContentFn(target, source)

    def expand(self, parcels: beam.PCollection) -> beam.PCollection:
        return parcels | in_batches() | beam.ParDo(self._fn)


class WriteToIndex(beam.PTransform):
    """Stores each linked `Parcel`, and yields `Stored` or `Rejected` for it.

    Storing a document twice does no harm. The target is made if it is missing. The report's
    counts are Beam counters in the namespace `beam_xel`.
    """

    def __init__(self, target: str, source: AnnotatorSource, replace: bool = False) -> None:
        super().__init__()
        self._target = target
        self._fn = _WriteFn(target, source, replace)

    def expand(self, parcels: beam.PCollection) -> beam.PCollection:
        check_runner_suits(self._target, type(parcels.pipeline.runner).__name__)
        return parcels | in_batches(_WORDS_A_COMMIT) | "Store" >> beam.ParDo(self._fn)


class _SinkFn(beam.DoFn):
    def __init__(self, target: str, source: AnnotatorSource, replace: bool = False) -> None:
        self._target = target
        self._source = source
        self._replace = replace
        source.pin()

    def setup(self) -> None:
        self._engine = engine_for(self._target)
        self._engine.create()
        self._sink = Sink(self._engine, self._source.version_for(self._engine))


class _SkipFilesFn(_SinkFn):
    def process(self, batch: list[Any]) -> Iterator[Any]:
        yield from (element for element in batch if not isinstance(element, DocumentRef))
        _, outcomes, rest = sift(self._sink, [e for e in batch if isinstance(e, DocumentRef)])
        yield from (*outcomes, *rest)


class _SkipContentFn(_SinkFn):
    def process(self, batch: list[Any]) -> Iterator[Any]:
        yield from (element for element in batch if not isinstance(element, Parcel))
        if parcels := [element for element in batch if isinstance(element, Parcel)]:
            for parcel, is_held in zip(parcels, self._sink.holds_content(parcels), strict=True):
                yield replace(parcel, unchanged=True) if is_held else parcel


class _WriteFn(_SinkFn):
    def process(self, batch: list[Any]) -> Iterator[Any]:
        entity = self._source.load().kb.entity
        # Only here is it certain that the model and the knowledge base load, and suit each other.
        remember(self._engine, self._source.model, self._source.kb)
        results = [element for element in batch if not isinstance(element, Parcel)]
        if parcels := [element for element in batch if isinstance(element, Parcel)]:
            version = self._source.version_for(self._engine)
            results += Sink(self._engine, version, entity, self._replace).store(parcels)
        _count(result for result in results if isinstance(result, Outcome))
        yield from results


def _count(outcomes: Iterable[Outcome]) -> None:
    report = Report()
    report.add(outcomes)
    for name, count in (asdict(report) | {"rejected": len(report.rejected)}).items():
        Metrics.counter("beam_xel", name).inc(count)
