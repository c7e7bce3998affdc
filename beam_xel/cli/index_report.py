"""What `beam-xel index` tells when it ends: on the terminal, and in the `--report` file."""

import dataclasses
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import click
from tqdm import tqdm

from beam_xel.cli.terminal import command, counted, harmless
from beam_xel.document import Rejected
from beam_xel.index.engine import Engine
from beam_xel.index.report import Report
from beam_xel.index.search import Query, search

_REJECTS_SHOWN = 10


@contextmanager
def reporting(file: Path | None) -> Iterator[Report]:
    """A report to add to. A job that fails writes it too, with an `error`."""

    def write(**more: str) -> None:
        if file:
            report.rejected.sort(key=_by_path)
            file.write_text(json.dumps(dataclasses.asdict(report) | more, indent=2) + "\n")

    report = Report()
    try:
        yield report
    except Exception as error:
        with suppress(OSError):  # a full disk must not hide the first error
            write(error=str(error) or repr(error))
        raise
    write()


def _by_path(reject: Rejected) -> tuple[str, str]:
    return reject.path, reject.reason


def summary(report: Report, target: str, seconds: float) -> list[str]:
    took = f"{seconds:.0f} s" if seconds < 60 else tqdm.format_interval(seconds)
    lines = []
    if report.documents:
        documents = click.style(counted(report.documents, "document"), bold=True)
        lines += [
            f"Indexed {documents} into {harmless(target)} in {took}.",
            f"  {counted(report.pages, 'page')}, {counted(report.words, 'word')}, "
            f"{counted(report.mentions, 'name')} found, {report.linked:,} of them linked.",
        ]
    if report.unchanged:
        lines.append(f"Skipped {counted(report.unchanged, 'unchanged document')}.")
    if report.removed:
        lines.append(f"Left out {counted(report.removed, 'removed document')}.")
    return lines or ["Indexed nothing."]


def rejects(rejected: Sequence[Rejected], report_file: Path | None) -> list[str]:
    if not rejected:
        return []
    lines = ["", click.style(f"Rejected {counted(len(rejected), 'file')}:", fg="red", bold=True)]
    for one in sorted(rejected, key=_by_path)[:_REJECTS_SHOWN]:
        path = one.path.removeprefix(f"{Path.cwd()}{os.sep}")
        lines += [f"  {harmless(path)}", f"    {click.style(harmless(one.reason), dim=True)}"]
    if more := rejected[_REJECTS_SHOWN:]:
        where = f"{report_file} lists all" if report_file else "--report FILE lists all"
        lines.append(f"  and {len(more):,} more; {where}.")
    return lines


def next_command(engine: Engine, target: str) -> str:
    """A search for the place that the collection names most."""
    places = search(engine, Query(limit=0))["facets"]["places"]
    return command("search", target, *(place["label"] for place in places[:1]))
