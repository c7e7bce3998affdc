"""Runs `beam-xel` with the given arguments, and prints each stage's CPU seconds as JSON.

The command is the real one. Its stages' functions are wrapped in clocks, and nothing is replaced.
Unless the first argument is `--stages`, only start-up is told from the rest.
"""

import functools
import json
import pkgutil
import sys
import time
from collections import Counter
from collections.abc import Callable
from inspect import isgeneratorfunction
from typing import Any
from unittest.mock import patch

STAGES_TOO = "--stages"
START_UP = "start-up"
REST = "Beam and the rest"
# Each function is named where its caller looks it up.
STAGES = {
    START_UP: ["beam_xel.annotator.Annotator.load"],
    "discover": ["beam_xel.collection.discovery.discover"],
    "read": ["beam_xel.transforms.reading.read_document"],
    "language": ["beam_xel.annotator.detect_languages"],
    "tag": [
        "beam_xel.annotator.tokenize",
        "beam_xel.tagging.tagger.Tagger.score",
        "beam_xel.tagging.tagger.Tagger.decode",
        "beam_xel.linking.spotting.NameSpotter.__call__",
    ],
    "link": ["beam_xel.linking.linker.Linker.link"],
    "record": ["beam_xel.index.sink.records_of"],
    "index": [
        "beam_xel.index.sink.Sink.holds_files",
        "beam_xel.index.sink.Sink.holds_content",
        "beam_xel.index.sink.Sink.store",
    ],
}
# Imported only once a job runs, but like any import paid for once a process.
_LATE_IMPORTS = (
    "beam_xel.cli.index_report",
    "beam_xel.index.elastic",
    "beam_xel.transforms.runners",
    "beam_xel.transforms.worker",
)


class StageClock:
    """Charges all of the process's CPU time, from its very start, each moment to one stage."""

    def __init__(self, now: Callable[[], float] = time.process_time) -> None:
        self.seconds = dict.fromkeys([*STAGES, REST], 0.0)
        self.calls: Counter[str] = Counter()
        self._now = now
        self._stage, self._since = START_UP, 0.0

    def switch_to(self, stage: str) -> str:
        """Gives the stage that was running."""
        before, now = self._stage, self._now()
        self.seconds[before] += now - self._since
        self._stage, self._since = stage, now
        return before

    def timing(self, stage: str, function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def timed(*args: Any, **options: Any) -> Any:
            self.calls[stage] += 1
            outer = self.switch_to(stage)
            try:
                result = function(*args, **options)
                return iter(list(result)) if isgeneratorfunction(function) else result
            finally:
                self.switch_to(outer)

        return timed


def main(arguments: list[str]) -> None:
    clock = StageClock()
    stages = STAGES if arguments[0] == STAGES_TOO else {START_UP: STAGES[START_UP]}
    for module in _LATE_IMPORTS:
        pkgutil.resolve_name(module)
    for stage, names in stages.items():
        for name in names:
            patch(name, clock.timing(stage, pkgutil.resolve_name(name))).start()
    command = pkgutil.resolve_name("beam_xel.cli.main:main")

    clock.switch_to(REST)
    status = command([a for a in arguments if a != STAGES_TOO], standalone_mode=False)
    clock.switch_to(REST)

    if missed := [stage for stage in stages if not clock.calls[stage]]:
        sys.exit(f"The job (status {status}) never ran {missed}. Check the input, then STAGES.")
    if clock.calls[START_UP] > 1:
        sys.exit("The job loaded its model more than once, which is no start-up cost. Mend that.")
    print(json.dumps(clock.seconds))


if __name__ == "__main__":
    main(sys.argv[1:])
