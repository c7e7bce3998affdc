"""Runs the job on another Beam runner. Its workers leave their outcomes in the target."""

import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import apache_beam as beam
from apache_beam.options.pipeline_options import GoogleCloudOptions, PipelineOptions

from beam_xel.collection.discovery import DocumentRef
from beam_xel.document import Rejected
from beam_xel.errors import BeamXelError
from beam_xel.index.companion import entry
from beam_xel.index.conditions import Among
from beam_xel.index.manifests import Outcome, Stored
from beam_xel.index.sink import digest_of
from beam_xel.index.target import engine_for
from beam_xel.transforms.job import IndexDocuments
from beam_xel.transforms.local import slices_of
from beam_xel.transforms.source import Job

_OUTCOMES_A_BATCH = 1000
_LIKELY_WORKERS = 32  # the true number is the runner's secret; it only sizes the last slices


def run_on_cluster(
    job: Job, refs: Sequence[DocumentRef], options: PipelineOptions
) -> list[Outcome]:
    """The target is the one place that workers and caller all reach: some runners lack metrics."""
    if location := options.view_as(GoogleCloudOptions).temp_location:
        job = replace(job, source=job.source.staged(location))
    run, engine = uuid.uuid4().hex, engine_for(job.target)
    try:
        submit(job, refs, options, run)
    finally:
        entries = list(engine.scan("companion", Among("version", [run])))
        engine.put([], drop=[stored["key"] for stored in entries])
    rows = [stored["data"] for stored in entries]
    outcomes = [Rejected(**row) if "reason" in row else Stored(**row) for row in rows]
    # A slice that is retried finds its own documents unchanged.
    new = {o.path for o in outcomes if isinstance(o, Stored) and not o.unchanged}
    return [o for o in outcomes if not (isinstance(o, Stored) and o.unchanged and o.path in new)]


def submit(job: Job, refs: Sequence[DocumentRef], options: PipelineOptions, run: str) -> None:
    """Build the pipeline, hand it to the runner, and wait for its end."""
    result = None
    try:
        pipeline = beam.Pipeline(options=options)
        _ = (
            pipeline
            | "Slices" >> beam.Create(slices_of(refs, _LIKELY_WORKERS))
            | "Documents" >> beam.FlatMap()
            | IndexDocuments(job)
            | beam.BatchElements(_OUTCOMES_A_BATCH, _OUTCOMES_A_BATCH)
            | "LeaveOutcomes" >> beam.Map(_leave, job.target, run)
        )
        result = pipeline.run()
        result.wait_until_finish()
    except KeyboardInterrupt:
        with suppress(Exception):  # not every runner can, and the user is leaving anyway
            result and result.cancel()
        raise
    except Exception as error:  # each runner has its own
        raise BeamXelError(f"The Beam job failed. What it stored is kept.\n{error}") from error
    finally:
        if dask_client := getattr(result, "client", None):
            dask_client.close()


def _leave(outcomes: list[Outcome], target: str, run: str) -> None:
    # A key made of the content counts a retried bundle once.
    entries = [entry("outcome", digest_of(run, repr(o)), vars(o), run) for o in outcomes]
    engine_for(target).put(entries)
