"""`beam-xel index`: the main job, with its progress bar, summary and report."""

import dataclasses
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from beam_xel.cli.options import (
    SOME_REJECTED,
    device_option,
    kb_option,
    language_option,
    model_option,
)
from beam_xel.cli.terminal import counted, utf8
from beam_xel.document import Rejected
from beam_xel.errors import BeamOptionError, BeamXelError
from beam_xel.progress import progress_bar

if TYPE_CHECKING:
    from beam_xel.collection.discovery import DocumentRef
    from beam_xel.index.engine import Engine
    from beam_xel.index.manifests import Outcome
    from beam_xel.index.report import Report
    from beam_xel.transforms.runners import Runner
    from beam_xel.transforms.source import Job


class _TakesBeamOptions(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        ctx.meta["beam_options"] = beam_options = args[end + 1 :]
        if beam_options and not beam_options[0].startswith("--"):
            ctx.fail("Only Beam's options, such as --runner, follow the `--`.")
        return super().parse_args(ctx, args[:end])


@click.command(cls=_TakesBeamOptions)
@click.argument("sources", metavar="SRC... [-- BEAM OPTIONS]", nargs=-1, required=True)
@click.option(
    "--to",
    "target",
    required=True,
    metavar="TARGET",
    help="A folder, or http(s)://host:port/index.",
)
@kb_option
@model_option
@device_option
@language_option
@click.option("--collection", type=utf8, metavar="NAME", help="Default: the delivery's name.")
@click.option(
    "--replace", is_flag=True, help="Let this run drop what a clash or rebuild would lose."
)
@click.option("--rebuild", is_flag=True, help="Index all afresh, then go live in one step.")
@click.option(
    "--workers", type=click.IntRange(1), metavar="N", help="Default: one a core, as memory allows."
)
@click.option(
    "--report",
    "report_file",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Write the counts and every rejected file as JSON.",
)
@click.pass_context
def index(
    context: click.Context,
    sources: tuple[str, ...],
    target: str,
    kb: Path | None,
    model: str | None,
    device: str | None,
    language: str | None,
    collection: str | None,
    replace: bool,
    rebuild: bool,
    workers: int | None,
    report_file: Path | None,
) -> None:
    """Link the names in each SRC (a folder, file, glob or archive) and index it into TARGET.

    A re-run skips what is unchanged, and uses the model and knowledge base that TARGET
    remembers. The exit status is 3 if some input was rejected. A server's credentials come from
    BEAM_XEL_API_KEY, or BEAM_XEL_USER and BEAM_XEL_PASSWORD.

    \b
    Examples:
      beam-xel index delivery/ --to my-index
      beam-xel index 1871/ 1872.zip --to https://search.example.org:9200/papers --kb my-kb
    """
    started = time.monotonic()
    if report_file and not os.access(report_file.parent, os.W_OK):
        raise click.BadParameter("its folder is missing or read-only.", param_hint="--report")

    from beam_xel.cli.index_report import next_command, rejects, reporting, summary
    from beam_xel.index.corrections import count_outdated
    from beam_xel.index.rebuilding import begin_rebuild, finish_rebuild
    from beam_xel.index.target import engine_for
    from beam_xel.transforms.source import AnnotatorSource, Job

    with reporting(report_file) as report, _explaining_interruption():
        engine = engine_for(target)
        model, kb_folder = _model_and_kb(engine, model, str(kb) if kb else None)
        runner = _runner(target, workers, context.meta["beam_options"])
        job = Job(target, AnnotatorSource(model, kb_folder, language, device), replace)
        refs = _find(sources, collection, report)
        if runner.is_dry:
            runner.dry_run(job, refs)
            found = counted(len(refs), "document")
            click.echo(f"Dry run: the job for {found} is valid. Nothing was stored.", err=True)
            return
        if rebuild and engine.exists():
            job = dataclasses.replace(job, target=begin_rebuild(engine))
        outcomes = _run(runner, job, refs, report)
        place = target if job.target == target else f"a draft of {target}"
        lines = summary(report, place, time.monotonic() - started)
        click.echo("\n".join(lines + rejects(report.rejected, report_file)), err=True)
        if job.target != target:
            finish_rebuild(engine, job.target, outcomes, replace)
            click.echo("The rebuild is live.", err=True)
    if engine.exists():
        if outdated := count_outdated(engine):
            waiting = f"{counted(outdated, 'document')} that a correction touches"
            click.echo(f"The old links remain in {waiting}: index their sources too.", err=True)
        click.echo(f"\nTry: {click.style(next_command(engine, target), bold=True)}", err=True)
    context.exit(SOME_REJECTED if report.rejected else 0)


@contextmanager
def _explaining_interruption() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        raise BeamXelError(
            "Interrupted. What was stored is kept: run the command again to go on."
        ) from None


def _runner(target: str, workers: int | None, beam_options: Sequence[str]) -> "Runner":
    from beam_xel.transforms.runners import Runner

    try:
        return Runner(target, workers, beam_options)
    except BeamOptionError as error:
        raise click.UsageError(str(error)) from error


def _model_and_kb(
    engine: "Engine", model: str | None, kb: str | None
) -> tuple[str | None, str | None]:
    """Those given, else those that the target remembers. Fails early if either is missing."""
    from beam_xel.index.target import remembered
    from beam_xel.kb.pack import KnowledgeBase
    from beam_xel.model import model_folder

    earlier = remembered(engine) if engine.exists() else {}
    chosen_model, chosen_kb = model or earlier.get("model"), kb or earlier.get("kb")
    for option, given, check in (("model", model, model_folder), ("kb", kb, KnowledgeBase)):
        try:
            if value := given or earlier.get(option):
                check(value)
        except BeamXelError as error:
            if given:
                raise
            raise BeamXelError(
                f"The target was made with --{option} {value}, which is missing or unusable now. "
                f"Give its new place with --{option}."
            ) from error
    return chosen_model, chosen_kb


def _find(sources: Sequence[str], collection: str | None, report: "Report") -> list["DocumentRef"]:
    from beam_xel.collection.discovery import discover

    with progress_bar(bar_format="Looking at the files: {n:,}") as bar:
        inputs = list(discover(sources, collection, on_file=bar.update))
    report.add(reject for reject in inputs if isinstance(reject, Rejected))
    return [ref for ref in inputs if not isinstance(ref, Rejected)]


def _run(
    runner: "Runner", job: "Job", refs: Sequence["DocumentRef"], report: "Report"
) -> list["Outcome"]:
    from beam_xel.transforms.local import work_in

    layout = "Indexing {percentage:3.0f}% {bar:30} {desc}{remaining} left"
    outcomes, done = [], 0
    with (
        progress_bar(total=sum(map(work_in, refs)), bar_format=layout, smoothing=0.1) as bar,
        closing(runner.run(job, refs)) as slices,
    ):
        for number, (some, results) in enumerate(slices):
            outcomes += results
            report.add(results)
            done += len(some)
            bar.set_description_str(f"{done:,} of {len(refs):,} documents, ", refresh=False)
            if number:
                bar.update(sum(map(work_in, some)))
            else:  # the unchanged ones, which would spoil the estimate
                bar.total -= sum(map(work_in, some))
    return outcomes
