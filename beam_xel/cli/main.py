"""The `beam-xel` command. Each subcommand imports its heavy libraries only when it runs."""

import importlib
from typing import Any

import click

from beam_xel.errors import BeamXelError

# Each is a module of this package that holds a command of the same name.
_COMMANDS = (
    "index",
    "search",
    "serve",
    "export",
    "remove",
    "inspect",
    "link",
    "kb",
    "tune",
    "train",
    "evaluate",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name not in _COMMANDS:
            return None
        return getattr(importlib.import_module(f"beam_xel.cli.{name}"), name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader, such as `head`, has left
        except (BeamXelError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="beam-xel")
def main() -> None:
    """Index OCRed collections by the people, places and organisations that they name.

    \b
    Example:
      beam-xel index delivery/ --to my-index
      beam-xel search my-index Yhdysvallat
    """
