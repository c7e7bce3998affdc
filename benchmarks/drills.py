"""Puts the job through kills, a restart, a bad proxy and a full disk, and checks the index."""

import os
import random
import re
import signal
import subprocess
import sys
import tempfile
import time
import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from beam_xel.index.search import Query, search
from beam_xel.index.target import engine_for, open_target
from beam_xel.kb.starter import starter_folder
from benchmarks.drill_jobs import IndexJob, contents, wait_until
from benchmarks.inputs import newspapers
from benchmarks.own_server import DEFAULT_FOLDER, OwnServer
from benchmarks.proxy import proxied

DRILLS = ("rerun", "kills", "restart", "proxy", "two-jobs", "rebuild", "full-disk", "ports")
_BEAM_XEL = [sys.executable, "-c", "from beam_xel.cli.main import main; main()"]


class Drills:
    def __init__(self, sources: Sequence[str], scratch: Path, server: OwnServer) -> None:
        self._sources, self._scratch, self._server = sources, scratch, server
        self._random = random.Random(0)

    def clean_run(self) -> str:
        self._seconds = {}
        digests = set()
        for engine, target in self._targets():
            self._clean = self._job(target).finish()
            self._seconds[engine] = self._clean["wall"]
            digests.add(contents(target))
        assert self._clean["documents"] and len(digests) == 1
        [self._expected] = digests
        documents, words = self._clean["documents"], self._clean["words"]
        return f"{documents} documents, {words:,} words; equal records and facets on both engines"

    def rerun(self) -> Iterator[str]:
        for engine, target in self._targets():
            first, again = (self._job(target, size=sys.maxsize).finish() for _ in range(2))
            assert again["unchanged"] == first["documents"]
            before, after = first["cpu"] - first["loading"], again["cpu"] - again["loading"]
            yield f"{engine}: {after:.2f} of {before:.2f} CPU-seconds, {after / before:.1%}"

    def kills(self) -> Iterator[str]:
        for engine in self._seconds:
            redone = []
            while len(redone) < 20:
                job = self._job(target := self._target(engine))
                job.process.join(self._random.uniform(0, self._seconds[engine]))
                job.kill()
                if job.process.exitcode < 0:  # else it was done already
                    report, begun = self._job(target).finish(), job.slices_linked()
                    self._check(target)
                    redone.append(sum(begun) - report["unchanged"])
                    assert redone[-1] <= sum(begun[-1:]), "more was lost than the slice under way"
            yield (
                f"{engine}: 20 of 20 re-runs gave the clean result, and redid "
                f"{sum(redone) / 20:.1f} documents on average, never more than the slice under way"
            )

    def restart(self) -> Iterator[str]:
        job = self._job(target := self._target("server"))
        wait_until(lambda: len(job.slices_linked()) > 2 or not job.process.is_alive())
        began = time.monotonic()
        server = int((self._server.folder / "pid").read_text())
        os.kill(server, signal.SIGKILL)
        wait_until(lambda: len(list(Path(f"/proc/{server}/task").glob("*"))) <= 1)
        assert job.process.is_alive(), job.messages()
        self._server.start()
        away = time.monotonic() - began
        assert job.finish()["documents"] == self._clean["documents"]
        self._check(target)
        yield f"the server was killed and away for {away:.0f} s; the same run gave the clean result"

    def proxy(self) -> Iterator[str]:
        faults: Counter[object] = Counter()

        def meddle(request, body, forward):
            kinds = [None] * 16 + [429, 503, "request dropped", "answer dropped"]
            fault = 413 if len(body) > 600_000 else self._random.choice(kinds)
            faults[fault] += 1
            if isinstance(fault, int):
                return fault, b"<html>No</html>"
            reply = None if fault == "request dropped" else forward(body)
            return None if fault else reply

        with proxied(target := self._target("server"), meddle) as address:
            assert self._job(address).finish()["documents"] == self._clean["documents"]
        self._check(target)
        met = ", ".join(f"{count} x {fault}" for fault, count in faults.items() if fault)
        yield f"the clean result, through {met} in {faults.total()} requests"

    def two_jobs(self) -> Iterator[str]:
        for engine, target in self._targets():
            jobs = [self._job(target, sources=s) for s in (self._sources, self._sources[::-1])]
            wait_until(lambda t=target: engine_for(t).exists())
            totals = self._search_during(target, jobs)
            assert totals == sorted(totals)
            self._check(target)
            yield f"{engine}: the clean result; {len(totals)} searches meanwhile, none failed"

    def rebuild(self) -> Iterator[str]:
        for engine, target in self._targets():
            self._job(target).finish()
            totals = self._search_during(target, [self._job(target, "--rebuild")])
            assert len(set(totals)) == 1
            self._check(target)
            yield f"{engine}: {len(totals)} searches meanwhile, each over all {totals[0]} records"

    def full_disk(self) -> Iterator[str]:
        whole = self._target("embedded")
        self._job(whole).finish()
        size = sum(file.stat().st_size for file in Path(whole).rglob("*")) // 2
        disk, copy = tempfile.mkdtemp(dir=self._scratch), self._target("embedded")
        # The first source fits on a small disk of our own; all of them don't.
        script = (
            'mount -t tmpfs -o size="$SIZE" none "$DISK" && "$@" "$FIRST" 2>/dev/null; '
            '"$@" $ALL; echo $?; cp -r "$DISK" "$COPY"'
        )
        index = [*_BEAM_XEL, "index", "--workers=1", "--to", disk]
        env = {"SIZE": str(size), "DISK": disk, "COPY": copy, "FIRST": self._sources[0]}
        done = subprocess.run(
            ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh", *index],
            env=os.environ | env | {"ALL": " ".join(self._sources)},
            capture_output=True,
            text=True,
        )
        assert done.stdout.strip() == "1" and "Traceback" not in done.stderr, done.stderr
        kept = search(open_target(copy), Query())["total"]
        self._job(copy).finish()
        self._check(copy)
        message = done.stderr.strip().splitlines()[-1]
        yield f"status 1, {kept} records searchable, then the clean result. {message}"

    def ports(self) -> Iterator[str]:
        log, target = self._scratch / "calls", self._target("embedded")
        trace = ["strace", "-f", "--seccomp-bpf", "-e", "trace=listen,execve", "-o", str(log)]
        job = [*_BEAM_XEL, "index", *self._sources, "--to", target, "--workers=2"]
        subprocess.run([*trace, *job], capture_output=True)
        self._check(target)
        calls = Counter(re.findall(r" (listen|execve)\(", log.read_text()))
        assert calls["execve"] >= 3 and not calls["listen"], calls
        yield f"--workers 2 gave the clean result; {calls['execve']} programs, no call of listen()"

    def _search_during(self, target: str, jobs: Sequence[IndexJob]) -> list[int]:
        engine, totals = open_target(target), []
        while any(job.process.is_alive() for job in jobs):
            totals.append(search(engine, Query())["total"])
            time.sleep(0.05)
        for job in jobs:
            assert job.finish()["rejected"] == self._clean["rejected"]
        return totals

    def _job(self, target: str, *options: str, sources: Sequence[str] = (), **how: int) -> IndexJob:
        return IndexJob(self._scratch, sources or self._sources, target, *options, **how)

    def _check(self, target: str) -> None:
        assert contents(target) == self._expected, f"{target} differs from a clean run"

    def _target(self, engine: str) -> str:
        return (
            f"{self._server.url if engine == 'server' else self._scratch}/trial-{uuid.uuid4().hex}"
        )

    def _targets(self) -> list[tuple[str, str]]:
        return [(engine, self._target(engine)) for engine in ("embedded", "server")]


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("sources", metavar="[SRC...]", nargs=-1, type=click.Path(exists=True))
@click.option("--only", type=click.Choice(DRILLS), multiple=True, help="Default: every drill.")
@click.option(
    "--server-folder",
    type=click.Path(file_okay=False, path_type=Path),
    default=DEFAULT_FOLDER,
    show_default=True,
    help="Where to install and run the drills' own OpenSearch.",
)
def main(sources: Sequence[str], only: Sequence[str], server_folder: Path) -> None:
    """Check that faults leave the index that a clean run gives. Linux; needs strace, micromamba.

    Without SRC, it takes five newspaper collections from the folder BEAM_XEL_DATA.

    \b
    Example:
      python -m benchmarks.drills --only kills
    """
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    starter_folder()
    with tempfile.TemporaryDirectory() as scratch, OwnServer(server_folder) as server:
        drills = Drills(sources or newspapers(), Path(scratch), server)
        click.echo(f"clean run  {drills.clean_run()}")
        for name in only or DRILLS:
            for line in getattr(drills, name.replace("-", "_"))():
                click.echo(f"{name:<11}{line}")


if __name__ == "__main__":
    main()
