"""Runs the job on this machine: the pipeline in memory, a slice at a time, in worker processes."""

import copy
import gc
import shutil
import uuid
from collections.abc import Generator, Iterator, Sequence
from functools import partial
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.transforms.environments import EmbeddedPythonEnvironment
from threadpoolctl import threadpool_limits

from beam_xel.collection.discovery import DocumentRef
from beam_xel.index.manifests import Outcome
from beam_xel.transforms.job import IndexDocuments, Job
from beam_xel.transforms.memory import keep_freed_memory, long_lived
from beam_xel.transforms.processes import in_memory_options, in_processes, plain_errors

# In bytes of OCR. A slice costs a pipeline and a commit, and is what an interruption loses.
_SMALLEST_SLICE = 8_000_000
_LARGEST_SLICE = 64_000_000
_SLICES_A_WORKER = 4
_BYTES_A_PAGE = 8_000  # what opening and storing a page costs, however small it is

Slice = list[DocumentRef]
# A process builds its pipeline once, and runs it for each slice, between these two lists.
_graphs: dict[str, Any] = {}
_waiting: Slice = []
_collected: list[Outcome] = []


def run_locally(
    job: Job, refs: Sequence[DocumentRef], workers: int, beam_options: Sequence[str] = ()
) -> Generator[tuple[Slice, list[Outcome]], None, None]:
    """Yields each slice with its outcomes as soon as it is stored. Closing it ends the workers."""
    work = partial(_run_slice, uuid.uuid4().hex, job, beam_options)
    try:
        yield from in_processes(work, list(slices_of(refs, workers)), workers)
    finally:
        gc.unfreeze()  # a single worker is the caller's own process


def slices_of(refs: Sequence[DocumentRef], workers: int) -> Iterator[Slice]:
    """Runs of neighbours, so that an archive is read in order. They shrink towards the end."""
    left = sum(map(work_in, refs))
    some: Slice = []
    size = 0
    for ref in refs:
        some.append(ref)
        size += work_in(ref)
        if size >= min(max(left / (workers * _SLICES_A_WORKER), _SMALLEST_SLICE), _LARGEST_SLICE):
            yield some
            some, size, left = [], 0, left - size
    if some:
        yield some


def work_in(ref: DocumentRef) -> int:
    """What a document costs, in bytes of OCR."""
    return ref.size + _BYTES_A_PAGE * len(ref.pages)


def _run_slice(run: str, job: Job, beam_options: Sequence[str], refs: Slice) -> list[Outcome]:
    options = in_memory_options(beam_options)
    if run not in _graphs:
        _graphs.clear()
        with long_lived():
            _set_up(job)
            _graphs[run] = _graph_of(job, options)
    _waiting[:], _collected[:] = refs, []
    with threadpool_limits(1), plain_errors():
        FnApiRunner().run_via_runner_api(copy.deepcopy(_graphs[run]), options).wait_until_finish()
    return list(_collected)


def _set_up(job: Job) -> None:
    import torch

    torch.set_num_threads(1)
    keep_freed_memory()
    job.source.load()


def _graph_of(job: Job, options: PipelineOptions) -> Any:
    """Building one costs as much as linking 6,000 words."""
    pipeline = beam.Pipeline(options=options)
    _ = pipeline | beam.Impulse() | beam.FlatMap(_feed) | IndexDocuments(job) | beam.Map(_collect)
    graph = pipeline.to_runner_api(default_environment=EmbeddedPythonEnvironment())
    shutil.rmtree(pipeline.local_tempdir)
    return graph


def _feed(impulse: bytes) -> Slice:
    return _waiting


def _collect(outcome: Outcome) -> None:
    _collected.append(outcome)
