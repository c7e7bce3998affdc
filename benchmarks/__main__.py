"""`make bench`: runs the benchmarks' parts, and prints the tables of docs/speed.md."""

import re
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import click

from benchmarks.inputs import ROOT, newspapers
from benchmarks.interfaces import interface_tables
from benchmarks.measuring import Bench
from benchmarks.scale import scale_tables, small_files_tables
from benchmarks.whole_job import accurate_tables, job_tables

PARTS = {
    "job": job_tables,
    "accurate": accurate_tables,
    "interfaces": interface_tables,
    "scale": scale_tables,
    "small-files": small_files_tables,
}
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("sources", metavar="[SRC...]", nargs=-1, type=click.Path(exists=True))
@click.option("--only", type=click.Choice(PARTS), multiple=True, help="Default: every part.")
@click.option(
    "--kb",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default=ROOT / "build/kb",
    help="Default: the reference knowledge base, which `make kb` builds.",
)
@click.option("--model", metavar="M", default="fast", show_default=True)
@click.option(
    "--spacy-python",
    type=_FILE,
    help="A Python with spaCy and xx_ent_wiki_sm. Default: build/spacy, made with micromamba.",
)
@click.option("--update", type=_FILE, help="Also put the tables into this page, after their marks.")
def main(
    sources: Sequence[str],
    only: Sequence[str],
    kb: Path,
    model: str,
    spacy_python: Path | None,
    update: Path | None,
) -> None:
    """Time beam-xel and its peers. Wall times need two idle cores.

    Without SRC, the real deliveries are five newspaper collections from the folder BEAM_XEL_DATA.

    \b
    Example:
      python -m benchmarks --only job --only scale --update docs/speed.md
    """
    sources, failed = sources or newspapers(), []
    for part in only or PARTS:
        started = time.monotonic()
        click.echo(f"Measuring: {part}", err=True)
        try:
            with tempfile.TemporaryDirectory() as scratch:
                bench = Bench(sources, kb, model, Path(scratch), spacy_python)
                for name, table in PARTS[part](bench):
                    click.echo(f"{_mark(name)}{table}")
                    if update:
                        update.write_text(
                            with_table(update.read_text("utf-8"), name, table), "utf-8"
                        )
        except click.ClickException as error:  # the other parts are still worth their time
            error.show()
            failed.append(part)
        click.echo(f"That took {time.monotonic() - started:.0f} s.", err=True)
    if failed:
        raise click.ClickException(f"Not measured: {', '.join(failed)}. The causes are above.")


def with_table(page: str, name: str, table: str) -> str:
    old = re.compile(rf"{re.escape(_mark(name))}(\|.*\n)*")
    return old.sub(lambda _: _mark(name) + table, page)


def _mark(name: str) -> str:
    return f"<!-- bench: {name} -->\n"


if __name__ == "__main__":
    main()
