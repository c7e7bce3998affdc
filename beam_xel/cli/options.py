"""Options and exit statuses that several commands share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from beam_xel.errors import BeamXelError, missing_extra

SOME_REJECTED = 3


def _language(name: str) -> str | None:
    from beam_xel.language import chosen_language

    try:
        return chosen_language(name)
    except BeamXelError as error:
        raise ValueError(error) from error


language_option = click.option(
    "--language",
    type=_language,
    metavar="L",
    help="The text's language, such as fi. Default: detected.",
)

kb_option = click.option(
    "--kb",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="A knowledge base made by `beam-xel kb build`. Default: the starter.",
)
model_option = click.option(
    "--model", metavar="M", help="`fast` (the default), `accurate`, or a tuned model's folder."
)
device_option = click.option(
    "--device", metavar="D", help="Where `accurate` runs: `cpu` (the default), or a GPU: `cuda`."
)
work_option = click.option(
    "--work",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Keep the transformer's states (4 kB a word) here, not in memory. Later runs reuse them.",
)


def data_folder_option(must_exist: bool, help: str) -> Callable[[Any], Any]:
    return click.option(
        "--data",
        envvar="BEAM_XEL_DATA",
        default="../shared",
        show_default=True,
        show_envvar=True,
        type=click.Path(exists=must_exist, file_okay=False, path_type=Path),
        help=help,
    )


data_option = data_folder_option(
    must_exist=True, help="The folder of training and evaluation data."
)


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    """Around imports that only an optional set of dependencies satisfies."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise missing_extra(f"This needs {error.name}", extra) from error


class ManyFilesAFlag(click.Command):
    """Reads `--wikidata a b`, as a shell glob gives it, as `--wikidata a --wikidata b`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        file_flags = {
            flag
            for option in self.params
            if option.multiple and isinstance(option.type, click.Path)
            for flag in option.opts
        }
        repeated: list[str] = []
        flag = None
        for argument in args:
            if argument.startswith("-"):
                flag = argument.partition("=")[0]
            elif flag in file_flags and repeated[-1] != flag:
                repeated.append(flag)
            repeated.append(argument)
        return super().parse_args(ctx, repeated)
