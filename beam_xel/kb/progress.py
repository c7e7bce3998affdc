"""Shows how far packing has come."""

import sys
from typing import Self

from beam_xel.progress import progress_bar


class Steps:
    """One progress bar at a time, for a known number of steps."""

    def __init__(self, count: int = 0, show: bool = False) -> None:
        self._count, self._begun, self._show = count, 0, show
        self._bar = progress_bar(disable=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.close()

    def begin(self, title: str, total: int | None = None) -> None:
        self._bar.close()
        self._begun += 1
        title = f"Packing, step {self._begun} of {self._count}: {title}"
        if sys.stderr.isatty():
            layout = None if total else "{desc}..."
            self._bar = progress_bar(
                desc=title, total=total, disable=not self._show, unit="", bar_format=layout
            )
        elif self._show:  # In a log, a line a step is enough.
            print(title, file=sys.stderr)

    def advance(self, amount: int) -> None:
        self._bar.update(amount)
