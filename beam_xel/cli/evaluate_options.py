"""The arguments and options that several `evaluate` commands share."""

from pathlib import Path

import click

from beam_xel.cli.options import data_folder_option

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

files_argument = click.argument("files", metavar="[FILE]...", nargs=-1, type=FILE)
# Unlike `data_option`, the folder need not exist: who gives files needs none.
fallback_data_option = data_folder_option(
    must_exist=False, help="The folder of annotated data sets, for when no FILE is given."
)
part_option = click.option(
    "--part",
    type=click.Choice(["test", "train", "testa", "testb", "all"]),
    default="test",
    show_default=True,
    help="Which part of an AIDA or WikiANN file. AIDA's test is testb.",
)


def data_folder(data: Path, name: str) -> Path:
    if not (folder := data / "data" / name).is_dir():
        raise click.UsageError(f"{data} has no data/{name}. Give a FILE, or --data.")
    return folder
