"""Chooses between the local job and another Beam runner, by the options after `--`."""

from collections.abc import Generator, Sequence
from contextlib import closing
from importlib.util import find_spec
from itertools import starmap

from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import PipelineOptions, StandardOptions, TestOptions
from apache_beam.runners import create_runner

from beam_xel.collection.discovery import DocumentRef
from beam_xel.collection.storage import as_text
from beam_xel.errors import BeamXelError, missing_extra
from beam_xel.index.corrections import bring_in_step
from beam_xel.index.manifests import Outcome
from beam_xel.index.sink import Sink
from beam_xel.index.target import engine_for, remember
from beam_xel.transforms.cluster import run_on_cluster, submit
from beam_xel.transforms.job import Job
from beam_xel.transforms.local import run_locally
from beam_xel.transforms.processes import cores
from beam_xel.transforms.writing import check_runner_suits, sift

Progress = Generator[tuple[Sequence[DocumentRef], list[Outcome]], None, None]

_DASK = "apache_beam.runners.dask.dask_runner.DaskRunner"


class BeamOptionError(BeamXelError):
    """The options after `--` are wrong."""


class Runner:
    """Checks the options when it is made, before any work."""

    def __init__(self, target: str, workers: int | None, beam_options: Sequence[str]) -> None:
        self._beam_options = list(beam_options)
        self._options = options = PipelineOptions(self._beam_options)
        runner = options.view_as(StandardOptions).runner or "DirectRunner"
        name = runner.lower().removesuffix("runner")
        check_runner_suits(target, runner)
        if name == "dask":  # Beam knows this one only by its whole name
            if not find_spec("distributed"):
                raise missing_extra("This needs Dask", "dask")
            options.view_as(StandardOptions).runner = _DASK
        FileSystems.set_options(options)  # they may say how to reach the sources
        self._is_local = name in ("direct", "fnapi")
        if not self._is_local:
            try:
                create_runner(options.view_as(StandardOptions).runner)
            except ValueError as error:
                raise BeamOptionError(str(error)) from error
            except ImportError as error:
                raise BeamXelError(str(error)) from error
        asked = options.get_all_options(drop_default=True, retain_unknown_options=True)
        # Other runners have options that only their own servers know.
        if self._is_local and (unknown := asked.keys() - PipelineOptions([]).get_all_options()):
            raise BeamOptionError(f"Beam has no option --{min(unknown)}. Ours go before the `--`.")
        self.is_dry = bool(options.view_as(TestOptions).dry_run)
        if self.is_dry and name != "dataflow":
            raise BeamOptionError(f"{runner} would ignore --dry_run, which is Dataflow's. Drop it.")
        self._processes = workers or asked.get("direct_num_workers") or cores()

    def dry_run(self, job: Job, refs: Sequence[DocumentRef]) -> None:
        """Builds and checks the job's graph. Nothing is staged, submitted or stored."""
        submit(job, refs, self._options, "dry run")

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
        if self._is_local:
            with closing(run_locally(job, rest, self._processes, self._beam_options)) as slices:
                yield from starmap(_accounted_for, slices)
        elif rest:
            yield _accounted_for(rest, run_on_cluster(job, rest, self._options))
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
