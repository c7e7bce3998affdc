"""Packs millions of entities, made by repeating real ones, and measures the result. Linux only.

Usage: python benchmarks/large_pack.py TABLES REFERENCE_KB WORK [ENTITIES]

TABLES and REFERENCE_KB come from `beam-xel kb build --reference DIR --keep-tables TABLES`.
WORK needs 10 GB of disk. A pack that is there already is measured again, not rebuilt.
"""

import os
import resource
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import duckdb

from beam_xel.evaluation.splits import VALIDATION, read_splits
from beam_xel.kb.pack import KnowledgeBase
from beam_xel.linking.candidates import find_candidates
from beam_xel.linking.matching import Matcher
from beam_xel.linking.wording import Name
from beam_xel.vectors.lexicon import open_lexicon

_LETTERS = ("aeiou", "bdgklmnprst", "BDGKLMNPRST", "аеиоуыяэюёй")
_NAMES_A_BATCH = 1000

# People keep their surnames, so that those grow as crowded as in all of Wikidata. Copies are less
# popular than the originals, as a larger knowledge base's further entities are.
_MACROS = """
    CREATE MACRO copy_of(id, copy) AS 'Q' || (id[2:]::BIGINT + copy * 200000000);
    CREATE MACRO renamed(name, type, old, new) AS if(
        type = 'PER' AND contains(name, ' '),
        translate(split_part(name, ' ', 1), old, new) || name[instr(name, ' '):],
        translate(name, old, new)
    );
"""
_OWN = "copy_of(id, copy) AS id"
_RENAMED = f"{_OWN}, renamed(name, type, old, new) AS name"
_TABLES = {
    "entities": f"""
        SELECT entities.* REPLACE (
            {_OWN}, copy_of(parent, copy) AS parent, copy_of(country, copy) AS country,
            popularity / (1 + copy) AS popularity, translate(wikipedia, old, new) AS wikipedia
        ) FROM entities JOIN chosen USING (id)
    """,
    "names": f"SELECT names.* REPLACE ({_RENAMED}) FROM names JOIN chosen USING (id)",
    "anchors": f"SELECT anchors.* REPLACE ({_RENAMED}) FROM anchors JOIN chosen USING (id)",
    "texts": f"SELECT texts.* REPLACE ({_OWN}) FROM texts JOIN chosen USING (id)",
    "links": """
        SELECT copy_of(source, copy) AS source, copy_of(target, copy) AS target
        FROM links JOIN chosen ON id = source
    """,
    # The reference data has no contexts. The start of the linking article stands in for one.
    "contexts": """
        SELECT copy_of(target, copy) AS id, language, left(text, 130) AS text
        FROM links JOIN texts ON id = source JOIN chosen USING (id)
    """,
}


def repeat_tables(tables: Path, out: Path, entities: int) -> None:
    db = duckdb.connect()
    db.execute(f"SET enable_progress_bar = false; {_MACROS}")
    for table in _TABLES.keys() - {"contexts"}:
        db.read_parquet(f"{tables}/{table}/*.parquet").create(table)
    size = len(db.table("entities"))
    for copy, first in enumerate(range(0, entities, size)):
        turned = (letters[(by := copy % len(letters)) :] + letters[:by] for letters in _LETTERS)
        db.execute(
            "CREATE OR REPLACE TABLE chosen AS SELECT id, type, ? AS copy, ? AS old, ? AS new "
            "FROM entities ORDER BY hash(id) LIMIT ?",
            [copy, "".join(_LETTERS), "".join(turned), entities - first],
        )
        for table, query in _TABLES.items():
            (out / table).mkdir(parents=True, exist_ok=True)
            db.sql(query).to_parquet(f"{out}/{table}/{copy}.parquet")


def build(tables: Path, out: Path) -> None:
    started = time.monotonic()
    arguments = ["kb", "build", "--tables", tables, "--out", out]
    subprocess.run([Path(sys.executable).with_name("beam-xel"), *arguments], check=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        f"Build: {used.ru_maxrss * 1024 / 1e9:.1f} GB at most, "
        f"{used.ru_utime + used.ru_stime:.0f} s of CPU, {time.monotonic() - started:.0f} s in all"
    )


def seconds_to_open(folder: Path) -> float:
    """With none of its files in the page cache."""
    for path in folder.iterdir():
        with path.open("rb") as file:
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    started = time.perf_counter()
    kb = KnowledgeBase(folder)
    assert kb.entity(kb.id_of(len(kb) - 1))
    return time.perf_counter() - started


def real_names() -> list[Name]:
    splits = read_splits(Path(os.environ.get("BEAM_XEL_DATA", "../shared")), VALIDATION)
    names = (
        Name(article.text[mention.start : mention.end], mention.type, split.split()[1])
        for split, documents in splits.items()
        for document in documents
        for article in document.articles
        for mention in article.mentions
    )
    return list(dict.fromkeys(names))


def look_up(kb: KnowledgeBase, names: list[Name]) -> float:
    """Microseconds of CPU a name, near matches included. Word vectors are ready beforehand."""
    lexicon, times = open_lexicon(kb.space), []
    for _ in range(4):
        matcher = Matcher(kb, lexicon)  # anew, since it remembers the names that it has met
        started = time.process_time()
        for start in range(0, len(names), _NAMES_A_BATCH):
            find_candidates(names[start : start + _NAMES_A_BATCH], kb, matcher)
        times.append(time.process_time() - started)
    return min(times) / len(names) * 1e6


_held: list[KnowledgeBase] = []


def work_on(folder: Path, names: list[Name]) -> int:
    _held.append(kb := KnowledgeBase(folder))
    rows, *_ = find_candidates(names, kb, Matcher(kb, open_lexicon(kb.space)))
    kb.vectors.take(rows)
    return os.getpid()


def mapped_megabytes(process: int, folder: Path) -> dict[str, float]:
    """The kernel's account of the pack's pages in a process."""
    sums, is_ours = {"Rss:": 0.0, "Shared_Clean:": 0.0}, False
    for line in Path(f"/proc/{process}/smaps").read_text().splitlines():
        field, amount, *_ = line.split()
        if not field.endswith(":"):
            is_ours = str(folder.resolve()) in line
        elif is_ours and field in sums:
            sums[field] += int(amount) * 1024 / 1e6
    return sums


def main(tables: Path, reference: Path, work: Path, entities: int) -> None:
    large = work / "kb"
    if not large.exists():
        repeat_tables(tables, work / "tables", entities)
        build(work / "tables", large)
    names = real_names()
    opening = {folder: seconds_to_open(folder) for folder in (reference, large)}
    spawn = get_context("spawn")
    with ProcessPoolExecutor(1, spawn) as one, ProcessPoolExecutor(1, spawn) as other:
        workers = [pool.submit(work_on, large, names).result() for pool in (one, other)]
        for worker in workers:
            held, shared = mapped_megabytes(worker, large).values()
            print(f"A worker holds {held:.0f} MB of the pack, and shares {shared:.0f} MB of that")
    for folder, seconds in opening.items():
        kb, size = KnowledgeBase(folder), sum(path.stat().st_size for path in folder.iterdir())
        print(
            f"{len(kb):,} entities, {len(kb.pack.names):,} names: {size / len(kb):.0f} bytes an "
            f"entity, opens in {seconds:.3f} s, {look_up(kb, names):.1f} µs to look up each of "
            f"{len(names):,} names"
        )


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:4]), int(sys.argv[4]) if sys.argv[4:] else 5_000_000)
