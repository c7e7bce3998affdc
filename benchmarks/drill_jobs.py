"""Runs `beam-xel index` for the drills, in processes that are forked with the imports done.

So a kill falls in the work, not among the imports, and a time leaves the imports out.
"""

import hashlib
import json
import multiprocessing
import os
import signal
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson

from beam_xel.index.conditions import EVERYTHING
from beam_xel.index.search import Query, search
from beam_xel.index.target import open_target

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    ["beam_xel.annotator", "beam_xel.transforms.worker", "beam_xel.index.elastic", __name__]
)
SLICE = 1_000_000  # bytes; small, so that a small collection has many commits to be cut between


class IndexJob:
    def __init__(
        self, scratch: Path, sources: Sequence[str], target: str, *options: str, size: int = SLICE
    ) -> None:
        self._notes = Path(tempfile.mkdtemp(dir=scratch))
        report = str(self._notes / "report.json")
        arguments = ["index", *sources, "--to", target, "--report", report, "--workers=1", *options]
        self.process = _FORKS.Process(target=_work, args=(arguments, self._notes, size))
        self.process.start()
        self._started = time.monotonic()

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid or 0, signal.SIGKILL)
        self.process.kill()  # in case it has no group yet
        self.process.join()

    def finish(self) -> dict[str, Any]:
        """The report, with the `wall` time, the `cpu` time and the model's `loading` time."""
        self.process.join()
        if self.process.exitcode not in (0, 3):
            raise RuntimeError(f"A job failed: {self.messages()}")
        report, times = (json.loads(self._read(name)) for name in ("report.json", "times"))
        return report | times | {"wall": time.monotonic() - self._started}

    def messages(self) -> str:
        return self._read("messages")

    def slices_linked(self) -> list[int]:
        """The number of documents in each slice that this process began."""
        return list(map(int, self._read("slices").split()))

    def _read(self, name: str) -> str:
        return (self._notes / name).read_text() if (self._notes / name).exists() else ""


def contents(target: str) -> str:
    """A digest of every record, and of what a search counts."""
    engine = open_target(target)
    found = search(engine, Query(limit=0))
    rows = [*engine.scan("records", EVERYTHING), found["total"], found["facets"]]
    return hashlib.sha256(orjson.dumps(rows, option=orjson.OPT_SORT_KEYS)).hexdigest()


def wait_until(condition: Callable[[], object]) -> None:
    while not condition():
        time.sleep(0.1)


def _work(arguments: list[str], notes: Path, size: int) -> None:
    from beam_xel.annotator import Annotator
    from beam_xel.cli.main import main
    from beam_xel.transforms import local

    os.setsid()
    os.dup2(os.open(notes / "messages", os.O_CREAT | os.O_WRONLY), 2)
    load, run_slice, loading = Annotator.load, local._run_slice, 0.0

    def timed_load(*given: Any, **named: Any) -> Annotator:
        nonlocal loading
        before = time.process_time()
        annotator = load(*given, **named)
        loading += time.process_time() - before
        return annotator

    def noted_slice(run: str, job: Any, options: Any, refs: list[Any]) -> Any:
        with (notes / "slices").open("a") as file:
            print(len(refs), file=file)
        return run_slice(run, job, options, refs)

    Annotator.load, local._run_slice = timed_load, noted_slice
    local._LARGEST_SLICE = min(size, local._LARGEST_SLICE)
    try:
        main(arguments)
    finally:
        (notes / "times").write_text(json.dumps({"cpu": time.process_time(), "loading": loading}))
