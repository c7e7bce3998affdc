"""What a process of the local job does: it builds the pipeline once, and runs it for each slice."""

import copy
import shutil
from collections.abc import Sequence

import apache_beam as beam
import torch
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.transforms.environments import EmbeddedPythonEnvironment
from threadpoolctl import threadpool_limits

from beam_xel.collection.discovery import DocumentRef
from beam_xel.index.manifests import Outcome
from beam_xel.transforms.in_memory import in_memory_options, plain_errors
from beam_xel.transforms.job import IndexDocuments
from beam_xel.transforms.source import Job

# The pipeline runs between these two lists.
_waiting: list[DocumentRef] = []
_collected: list[Outcome] = []


class Worker:
    def __init__(self, job: Job, beam_options: Sequence[str]) -> None:
        torch.set_num_threads(1)
        job.source.load()
        self._options = in_memory_options(beam_options)
        # Building one costs as much as linking 6,000 words.
        pipeline = beam.Pipeline(options=self._options)
        refs = pipeline | beam.Impulse() | beam.FlatMap(_feed)
        _ = refs | IndexDocuments(job) | beam.Map(_collect)
        self._graph = pipeline.to_runner_api(default_environment=EmbeddedPythonEnvironment())
        shutil.rmtree(pipeline.local_tempdir)

    def index(self, refs: Sequence[DocumentRef]) -> list[Outcome]:
        _waiting[:], _collected[:] = refs, []
        with threadpool_limits(1), plain_errors():
            graph = copy.deepcopy(self._graph)
            FnApiRunner().run_via_runner_api(graph, self._options).wait_until_finish()
        return list(_collected)


def _feed(impulse: bytes) -> list[DocumentRef]:
    return _waiting


def _collect(outcome: Outcome) -> None:
    _collected.append(outcome)
