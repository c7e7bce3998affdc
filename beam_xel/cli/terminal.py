"""Small helpers for what the commands print."""

import logging
import re
import shlex

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def utf8(text: str) -> str:
    """The type of an argument that a target stores or looks up."""
    if any("\ud800" <= character <= "\udfff" for character in text):
        raise ValueError("it is not valid UTF-8. Set the terminal to UTF-8.")
    return text


def harmless(text: str) -> str:
    """Text from a collection, on one line and unable to steer the terminal. Its length stays."""
    return _CONTROLS.sub(" ", text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def command(*arguments: str) -> str:
    """A command that the user can paste."""
    return harmless(shlex.join(["beam-xel", *arguments]))


def show_training() -> None:
    """A line for each epoch, on standard error."""
    progress = logging.getLogger("beam_xel.training")
    progress.setLevel(logging.INFO)
    progress.handlers, progress.propagate = [logging.StreamHandler()], False
