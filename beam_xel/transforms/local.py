"""Runs the job on this machine: the pipeline in memory, a slice at a time, in worker processes.

Only workers import Beam and torch, so that they start at once.
"""

import gc
import uuid
from collections.abc import Generator, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from beam_xel.collection.discovery import DocumentRef
from beam_xel.index.manifests import Outcome
from beam_xel.transforms.memory import long_lived
from beam_xel.transforms.processes import in_processes
from beam_xel.transforms.source import Job

if TYPE_CHECKING:
    from beam_xel.transforms.worker import Worker

# In bytes of OCR. A slice costs a pipeline and a commit, and is what an interruption loses.
_SMALLEST_SLICE = 3_000_000
_LARGEST_SLICE = 64_000_000
_SLICES_A_WORKER = 2
_BYTES_A_PAGE = 8_000  # what opening and storing a page costs, however small it is

Slice = list[DocumentRef]
_workers: dict[str, "Worker"] = {}  # this process's, by its run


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
    if run not in _workers:
        _workers.clear()
        with long_lived():
            from beam_xel.transforms.worker import Worker

            _workers[run] = Worker(job, beam_options)
    return _workers[run].index(refs)
