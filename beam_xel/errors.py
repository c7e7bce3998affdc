"""The errors that users can mend. Anything else that is raised is a bug."""

import shlex
import sys


class BeamXelError(Exception):
    """A failure whose message names the cause and the remedy; shown without a traceback."""


class UnreadableError(BeamXelError):
    """One input file can't be read. The message is the reason, without the file's name."""


def missing_extra(need: str, extra: str) -> BeamXelError:
    """With this very Python, pip finds beam-xel installed, by whatever way, and adds the rest."""
    install = shlex.join([sys.executable, "-m", "pip", "install", f"beam-xel[{extra}]"])
    return BeamXelError(f"{need}. Install it with: {install}")


class BeamOptionError(BeamXelError):
    """An option for Beam is wrong."""


def check_format_version(what: str, found: object, supported: int) -> None:
    """Refuse stored data in a format that this release doesn't know."""
    if type(found) is not int:
        raise BeamXelError(f"{what} states no format version. Restore it, or make it again.")
    if found != supported:
        is_newer = found > supported
        remedy = "Upgrade beam-xel to open it" if is_newer else "Make it again under a new name"
        raise BeamXelError(
            f"{what} has format version {found}, but this beam-xel reads version {supported}. "
            f"{remedy}."
        )
