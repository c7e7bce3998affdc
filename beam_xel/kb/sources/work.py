"""The folder that holds a build's working files until the build has succeeded."""

import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from beam_xel.errors import BeamXelError
from beam_xel.folders import check_replaceable
from beam_xel.kb.tables import EmptyTablesError

_MARKER = "beam-xel-build"

logger = logging.getLogger(__name__)


@contextmanager
def work_folder(out: Path) -> Iterator[Path]:
    """Beside the result, because the temporary folder is often too small, or emptied on restart."""
    work = Path(f"{out.resolve()}.unfinished")
    check_replaceable(work, _MARKER)
    work.mkdir(parents=True, exist_ok=True)
    (work / _MARKER).touch()
    try:
        held = FileLock(work / "lock").acquire(timeout=0)
    except Timeout:
        raise BeamXelError(f"Another build is writing {out}. Wait for it to end.") from None
    with held:
        try:
            yield work
        except BaseException as error:
            if any(work.glob("*/progress")) and not isinstance(error, EmptyTablesError):
                logger.warning("What was read is kept in %s for the next run.", work)
            else:
                shutil.rmtree(work)
            raise
        shutil.rmtree(work)
