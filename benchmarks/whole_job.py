"""Times the whole job, from XML to index, beside other programs' NER on the same text."""

import json
import shutil
import subprocess
import sys
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import click

from beam_xel.collection.discovery import DocumentRef, discover
from beam_xel.index.conditions import EVERYTHING
from beam_xel.index.target import open_target
from benchmarks import reading
from benchmarks.inputs import ROOT
from benchmarks.measuring import Bench, Result, Run, run, run_module, size_of, table
from benchmarks.own_server import OwnServer
from benchmarks.timed_job import STAGES_TOO, START_UP

# In texts. Records are long, so larger batches only cost spaCy memory and time.
SPACY_BATCH_SIZES = (1, 4, 16)
BERT, ACCURATE_BASE = "dslim/bert-base-NER", "FacebookAI/xlm-roberta-base"
# spaCy imports click without depending on it.
_SPACY_PACKAGES = ("python=3.11", "spacy=3.8", "spacy-model-xx_ent_wiki_sm=3.8", "click")
_RATE_HEADER = ("Program", "Words timed", "Words a CPU-second", "Ours is faster by", "Aim")
_WORKER_BYTES = 1.5e9
_SIZINGS = ((10_000, 2), (1_000_000, 8), (100_000_000, 256))  # pages and cores
_LARGEST_ACCURATE_DOCUMENT = 2_000_000  # bytes of OCR; about 15,000 words


@dataclass(frozen=True)
class TimedJob:
    run: Run
    stages: dict[str, float]  # CPU seconds
    report: Result
    target: str

    @property
    def seconds(self) -> float:
        return sum(self.stages.values()) - self.stages[START_UP]

    @property
    def rate(self) -> float:
        return self.report["words"] / self.seconds

    def saved_texts(self, folder: Path) -> Path:
        records = open_target(self.target).scan("records", EVERYTHING)
        (file := folder / "texts.json").write_text(json.dumps([r["text"] for r in records]))
        return file


def time_job(bench: Bench, target: str | None = None, by_stage: bool = False) -> TimedJob:
    """`beam-xel index --workers 1`, into a new target."""
    folder = bench.new_folder()
    target, report = target or str(folder / "index"), folder / "report.json"
    job = ["index", *bench.sources, *bench.options, "--workers=1", "--to", target]
    done = run_module("timed_job", *[STAGES_TOO] * by_stage, *job, "--report", report)
    return TimedJob(done, done.json(), json.loads(report.read_bytes()), target)


def job_tables(bench: Bench) -> Iterator[tuple[str, str]]:
    python = bench.spacy_python or _spacy_environment()
    embedded, served, spacy = [], [], []
    with OwnServer() as server:
        # They take turns, so that a change in the machine's load meets them all.
        for batch_size in SPACY_BATCH_SIZES:
            embedded.append(time_job(bench, by_stage=True))
            served.append(time_job(bench, f"{server.url}/trial-{uuid.uuid4().hex}", by_stage=True))
            texts = embedded[0].saved_texts(bench.scratch)
            peer = run(python, ROOT / "benchmarks/spacy_peer.py", texts, str(batch_size))
            spacy.append(peer.json() | {"words": embedded[0].report["words"]})
    job, on_server = middle(embedded), middle(served)
    best = min(spacy, key=lambda peer: peer["seconds"])
    into_server = {"words": on_server.report["words"], "seconds": on_server.seconds}
    rows = [
        own_row(f"beam-xel `{bench.model}`, whole job, embedded index", job),
        peer_row("The same into OpenSearch, our CPU alone", into_server, job, "1 or less"),
        peer_row(f"{best['name']}, NER alone", best, job, "2"),
        peer_row(f"`{BERT}`, NER alone", _time_pipeline(BERT, texts), job, "100"),
    ]
    yield "job", table(_RATE_HEADER, rows)
    parsing = sum(reading.measure(source, rounds=3)[1] for source in bench.sources)
    yield "stages", stage_table(job, on_server, best, parsing)
    index_bytes = sum(file.stat().st_size for file in Path(job.target).rglob("*"))
    yield (
        "sizing",
        sizing_table(job.seconds / job.report["pages"], index_bytes / job.report["pages"]),
    )


def accurate_tables(bench: Bench) -> Iterator[tuple[str, str]]:
    refs = [ref for ref in discover(bench.sources) if isinstance(ref, DocumentRef)]
    small = [ref for ref in refs if ref.is_listed and ref.size <= _LARGEST_ACCURATE_DOCUMENT]
    sources = [max(small, key=lambda ref: ref.size).path] if small else bench.sources
    job = time_job(replace(bench, sources=sources, model="accurate"))
    peer = _time_pipeline(ACCURATE_BASE, job.saved_texts(bench.scratch))
    rows = [
        own_row(f"beam-xel `accurate`, whole job, in {size_of(job.run.peak_bytes)}", job),
        peer_row(f"`{ACCURATE_BASE}`, NER alone", peer, job, "2.5"),
    ]
    yield "accurate", table(_RATE_HEADER, rows)


def middle(jobs: Sequence[TimedJob]) -> TimedJob:
    return sorted(jobs, key=lambda job: job.seconds)[len(jobs) // 2]


def own_row(name: str, job: TimedJob) -> list[str]:
    return [name, f"{job.report['words']:,}", f"{job.rate:,.0f}", "", ""]


def peer_row(name: str, peer: Result, ours: TimedJob, aim: str) -> list[str]:
    rate = peer["words"] / peer["seconds"]
    return [name, f"{peer['words']:,}", f"{rate:,.0f}", f"{ours.rate / rate:.3g}", aim]


def stage_table(job: TimedJob, on_server: TimedJob, spacy: Result, parsing: float) -> str:
    def row(name: str, *seconds: float) -> list[str]:
        each = [f"{spent / job.report['words'] * 1e6:.1f}" for spent in seconds]
        return [name, *each, *[""] * (2 - len(each)), f"{seconds[0] / parsing:.1f}"]

    stages = [stage for stage in job.stages if stage != START_UP]
    rows = [
        *(row(stage, job.stages[stage], on_server.stages[stage]) for stage in stages),
        row("**Whole job**", job.seconds, on_server.seconds),
        row("lxml's bare parse", parsing),
        row("spaCy, NER alone", spacy["seconds"]),
    ]
    return table(("Stage", "Embedded, µs a word", "OpenSearch, µs a word", "Times lxml"), rows)


def sizing_table(seconds_a_page: float, bytes_a_page: float) -> str:
    def row(pages: int, cores: int) -> list[object]:
        hours = pages * seconds_a_page / 3600
        sizes = map(size_of, (cores * _WORKER_BYTES, pages * bytes_a_page))
        return [f"{pages:,}", _rounded(hours), cores, *sizes, _rounded(hours / cores)]

    header = ("Pages", "Core-hours", "Cores", "Memory", "Index", "Hours")
    return table(header, (row(*sizing) for sizing in _SIZINGS))


def _rounded(number: float) -> str:
    return f"{float(f'{number:.2g}'):,g}"


def _time_pipeline(model: str, texts: Path) -> Result:
    return run_module("transformers_peer", model, texts).json()


def _spacy_environment() -> Path:
    folder = ROOT / "build/spacy"
    if not (folder / "bin/python").exists():
        if not shutil.which("micromamba"):
            raise click.UsageError("Install micromamba, or give --spacy-python.")
        click.echo(f"Installing spaCy from conda-forge into {folder}", err=True)
        create = ["micromamba", "create", "-qy", "-p", str(folder), "-c", "conda-forge"]
        if subprocess.run([*create, *_SPACY_PACKAGES], stdout=sys.stderr).returncode:
            raise click.ClickException("micromamba could not install spaCy. Give --spacy-python.")
    return folder / "bin/python"
