"""Chooses between the local job and another Beam runner, by the options after `--`."""

from collections.abc import Generator, Sequence
from contextlib import closing
from itertools import starmap
from typing import TYPE_CHECKING

from beam_xel.collection.discovery import DocumentRef
from beam_xel.collection.storage import as_text
from beam_xel.errors import BeamXelError
from beam_xel.index.corrections import bring_in_step
from beam_xel.index.manifests import Outcome
from beam_xel.index.sink import Sink
from beam_xel.index.target import engine_for, remember
from beam_xel.transforms.local import run_locally
from beam_xel.transforms.processes import default_workers
from beam_xel.transforms.source import Job
from beam_xel.transforms.unchanged import sift

if TYPE_CHECKING:
    from apache_beam.options.pipeline_options import PipelineOptions

Progress = Generator[tuple[Sequence[DocumentRef], list[Outcome]], None, None]


class Runner:
    """Checks the options when it is made, before any work."""

    def __init__(self, target: str, workers: int | None, beam_options: Sequence[str]) -> None:
        self._beam_options = list(beam_options)
        self._cluster: PipelineOptions | None = None
        self.is_dry = False
        if beam_options:  # without any, this process need not import Beam
            from beam_xel.transforms.beam_options import checked

            self._cluster, self.is_dry, asked_workers = checked(target, beam_options)
            workers = workers or asked_workers
        self._processes = workers or default_workers()

    def dry_run(self, job: Job, refs: Sequence[DocumentRef]) -> None:
        """Builds and checks the job's graph. Nothing is staged, submitted or stored."""
        from beam_xel.transforms.cluster import submit

        assert self._cluster is not None
        submit(job, refs, self._cluster, "dry run")

    def run(self, job: Job, refs: Sequence[DocumentRef]) -> Progress:
        """Yields documents with their outcomes as they come, the unchanged ones first."""
        if not refs:
            return
        engine = engine_for(job.target)
        engine.create()
        bring_in_step(engine, job.source.open_kb())
        # Here, so that what is unchanged costs no pipeline, no worker and no model.
        held, outcomes, rest = sift(Sink(engine, job.source.version_for(engine)), refs)
        yield held, outcomes
        if self._cluster is None:
            with closing(run_locally(job, rest, self._processes, self._beam_options)) as slices:
                yield from starmap(_accounted_for, slices)
        elif rest:
            from beam_xel.transforms.cluster import run_on_cluster

            yield _accounted_for(rest, run_on_cluster(job, rest, self._cluster))
        remember(engine, job.source.model, job.source.kb)  # they may only have moved


def _accounted_for(
    refs: Sequence[DocumentRef], outcomes: list[Outcome]
) -> tuple[Sequence[DocumentRef], list[Outcome]]:
    """A runner that drops a document must not make the job look like a success."""
    heard = {outcome.path for outcome in outcomes}
    if lost := [ref.path for ref in refs if heard.isdisjoint(as_text(f.name) for f in ref.files)]:
        raise BeamXelError(
            f"The Beam job ended without a word on {len(lost)} documents, such as {min(lost)}. "
            "Check the runner's log, and run the command again."
        )
    return refs, outcomes
