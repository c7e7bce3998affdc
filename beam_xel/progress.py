"""Progress bars on standard error."""

import sys
import time
from typing import Any

from tqdm import tqdm

_SECONDS_TO_FIRST_LINE = 2
_SECONDS_BETWEEN_LINES = 30


def progress_bar(*iterable: Any, **options: Any) -> tqdm:
    """A tqdm bar that leaves nothing behind. In a log, a line now and then is enough."""
    if sys.stderr.isatty():
        return tqdm(*iterable, leave=False, **options)
    return _Lines(*iterable, leave=False, delay=_SECONDS_TO_FIRST_LINE, **options)


class _Lines(tqdm):
    _next_line = 0.0

    def display(self, msg: str | None = None, pos: int | None = None) -> bool:
        if msg is None and time.monotonic() >= self._next_line:
            self._next_line = time.monotonic() + _SECONDS_BETWEEN_LINES
            print(self, file=sys.stderr, flush=True)
        return False  # there is nothing to rub out
