"""The arguments and options that several `evaluate` commands share."""

from pathlib import Path

import click

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

files_argument = click.argument("files", metavar="[FILE]...", nargs=-1, type=FILE)
# Unlike `data_option`, the folder need not exist: who gives files needs none.
fallback_data_option = click.option(
    "--data",
    envvar="BEAM_XEL_DATA",
    default="../shared",
    show_default=True,
    show_envvar=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder of annotated data sets, for when no FILE is given.",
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
