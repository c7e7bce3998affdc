"""Checks that time and memory keep in proportion, and that a second worker earns its core."""

import os
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import click

from benchmarks.inputs import Pages, list_of_names, real_pages, write_documents, write_small_files
from benchmarks.measuring import BEAM_XEL, Bench, Run, environment, run, size_of, table
from benchmarks.whole_job import time_job

_ISSUES, _PAGES_AN_ISSUE, _WORDS_A_NEWSPAPER_PAGE = 120, 4, 4000
_BOOK_PAGES, _WORDS_A_BOOK_PAGE = 2000, 500
_NAMES = 5000
_SMALL_FILES = 200_000


def scale_tables(bench: Bench) -> Iterator[tuple[str, str]]:
    rows = []

    def pair(name: str, count: int, *inputs: Sequence[Pages]) -> tuple[Path, Run]:
        """A tenth of the input, then all. Gives the latter's folder and run."""
        folders = [write_documents(bench.new_folder(), documents) for documents in inputs]
        tenth, whole = (time_job(replace(bench, sources=[str(folder)])) for folder in folders)
        for job, size in ((tenth, count // 10), (whole, count)):
            growth = f"{job.seconds / tenth.seconds:.1f}" if job is whole else ""
            figures = f"{job.report['words']:,}", f"{job.seconds:.1f}", growth
            rows.append([name.format(size), *figures, size_of(job.run.peak_bytes)])
        return folders[1], whole.run

    pages = real_pages(_ISSUES * _PAGES_AN_ISSUE, _WORDS_A_NEWSPAPER_PAGE)
    issues = [pages[at : at + _PAGES_AN_ISSUE] for at in range(0, len(pages), _PAGES_AN_ISSUE)]
    folder, one = pair("{:,} newspaper pages", len(pages), issues[::10], issues)
    target = bench.new_folder()
    two = run(BEAM_XEL, "index", folder, *bench.options, "--workers=2", "--to", target)
    book = real_pages(_BOOK_PAGES, _WORDS_A_BOOK_PAGE)
    pair("One document of {:,} pages", _BOOK_PAGES, [book[::10]], [book])
    pair("One page of {:,} names", _NAMES, *([[list_of_names(n)]] for n in (_NAMES // 10, _NAMES)))

    yield "scale", table(("Input", "Words", "CPU seconds", "Times the tenth", "Peak memory"), rows)
    workers = [
        [1, f"{one.cpu:.1f}", f"{one.wall:.1f}", "", ""],
        [2, f"{two.cpu:.1f}", f"{two.wall:.1f}", f"{one.wall / two.wall:.2f}", 1.8],
    ]
    yield "workers", table(("Workers", "CPU seconds", "Wall seconds", "Faster by", "Aim"), workers)


def small_files_tables(bench: Bench) -> Iterator[tuple[str, str]]:
    deliveries = write_small_files(bench.new_folder(), _SMALL_FILES)
    rows = [
        [f"{_SMALL_FILES:,} files in {layout}", f"{seconds_to_progress(bench, delivery):.1f}", 5]
        for layout, delivery in deliveries.items()
    ]
    yield "small-files", table(("Delivery", "Seconds to the first progress", "Aim"), rows)


def seconds_to_progress(bench: Bench, delivery: Path) -> float:
    """In a log, where it comes later than on a terminal. The job is then ended."""
    command = [BEAM_XEL, "index", delivery, *bench.options, "--to", bench.new_folder()]
    started = time.perf_counter()
    with subprocess.Popen(
        command, env=environment(), stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as job:
        try:
            line = job.stderr.readline()
            seconds = time.perf_counter() - started
        finally:
            os.killpg(job.pid, signal.SIGKILL)
    if not line.startswith(("Looking at the files", "Indexing")):
        raise click.ClickException(f"The job's first line shows no progress: {line}")
    return seconds
