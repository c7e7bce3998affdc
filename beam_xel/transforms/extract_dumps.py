"""The pipeline that reads Wikidata's and Wikipedia's dumps, and stages them for the tables."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import apache_beam as beam

from beam_xel.kb.sources.staging import Share, Staged, shares_of, stage
from beam_xel.progress import progress_bar
from beam_xel.transforms.in_memory import pipeline_in_memory
from beam_xel.transforms.processes import in_processes


class StageDumps(beam.PTransform):
    """Writes the chunks of each `Share`. A retry skips those that are there.

    Rows go straight to disk: Beam's local shuffle would hold them all in memory.
    """

    def expand(self, shares: beam.PCollection) -> beam.PCollection:
        return shares | "Stage chunks" >> beam.Map(stage)


def stage_dumps(planned: Sequence[Staged], workers: int, show_progress: bool = False) -> None:
    """Stage whatever isn't staged yet, on this machine."""
    if not all(staged.dump.path.is_file() for staged in planned):
        workers = 1  # only this process can read its pipe
    with _progress(planned, show_progress):
        for _ in in_processes(_run_share, shares_of(planned, workers), workers):
            pass


def _run_share(share: Share) -> None:
    with pipeline_in_memory() as pipeline:
        _ = pipeline | beam.Create([share], reshuffle=False) | StageDumps()


@contextmanager
def _progress(planned: Sequence[Staged], is_shown: bool) -> Iterator[None]:
    def done() -> int:
        return sum(staged.bytes_done() for staged in planned)

    def follow() -> None:
        while not ended.wait(1):
            bar.update(done() - bar.n)

    ended = threading.Event()
    with progress_bar(
        total=sum(staged.size for staged in planned),
        initial=done(),
        bar_format="Reading {percentage:3.0f}% {bar:30} {n_fmt}B of {total_fmt}B, {remaining} left",
        unit_scale=True,
        smoothing=0,
        disable=not is_shown,
    ) as bar:
        follower = threading.Thread(target=follow, daemon=True)
        follower.start()
        try:
            yield
        finally:
            ended.set()
            follower.join()
