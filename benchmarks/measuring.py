"""What the benchmarks share: their settings, timing a new process, and Markdown tables."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from benchmarks.inputs import ROOT

BEAM_XEL = Path(sys.executable).with_name("beam-xel")
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS")
# These hold OpenBLAS to an older kernel, which would slow both sides by unequal amounts.
_KERNEL_OVERRIDES = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
_FINISHED = (0, 3)  # a real delivery may hold a file to reject

Result = dict[str, Any]


@dataclass(frozen=True)
class Bench:
    sources: Sequence[str]  # real deliveries
    kb: Path
    model: str
    scratch: Path
    spacy_python: Path | None = None

    @property
    def options(self) -> list[str]:
        return ["--kb", str(self.kb), "--model", self.model]

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))


@dataclass(frozen=True)
class Run:
    wall: float
    cpu: float  # of all its processes
    peak_bytes: int  # resident, in its largest process
    output: bytes

    def json(self) -> Result:
        return json.loads(self.output)


def environment() -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if name not in _KERNEL_OVERRIDES}
    return kept | dict.fromkeys(_THREAD_LIMITS, "1") | {"PYTHONPATH": str(ROOT)}


def run(*command: str | Path) -> Run:
    """In a new process, whose caches are cold, with one thread for each numeric library."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as messages:
        started = time.perf_counter()
        process = subprocess.Popen(command, env=environment(), stdout=output, stderr=messages)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        messages.seek(0)
        if process.returncode not in _FINISHED:
            told = messages.read().decode(errors="replace")
            raise click.ClickException(f"`{' '.join(map(str, command))}` failed:\n{told}")
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Run(wall, usage.ru_utime + usage.ru_stime, peak, output.read())


def run_module(module: str, *arguments: str | Path) -> Run:
    return run(sys.executable, "-m", f"benchmarks.{module}", *arguments)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    rule = ["---", *["--:"] * (len(header) - 1)]
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in (header, rule, *rows))


def size_of(byte_count: float) -> str:
    return re.sub("(?=[A-Za-z])", " ", tqdm.format_sizeof(byte_count, "B"), count=1)
