"""Turns the reference data, a stand-in for the Wikimedia dumps, into tables.

Its items have the dump's shape but few statements. Texts, anchors, links and measures of
popularity come in files of their own.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import duckdb
import msgspec
import numpy as np
import pyarrow as pa
from pyarrow import csv

from beam_xel.errors import BeamXelError
from beam_xel.kb.sources.dumps import json_lines, parse_line
from beam_xel.kb.sources.head_nouns import Category, category_of_definition, category_of_phrase
from beam_xel.kb.sources.items import ITEM, export_table, staged_entities
from beam_xel.kb.sources.popularity import estimate_editions
from beam_xel.kb.sources.staging import write_chunk
from beam_xel.kb.sources.wikidata import DEFAULT_LANGUAGES, Item, item_of
from beam_xel.progress import progress_bar

T = TypeVar("T")


class _Provenance(msgspec.Struct):
    x_sources: frozenset[str] = frozenset()


_TSV_TABLES = ("anchors", "links", "popularity")
_FIRST_SENTENCE = 300  # characters, at most
# Bajo Nuevo Bank, an uninhabited reef, which a gazetteer gives the names of the United States.
_MISNAMED = {"Q1257783"}

# The extracts that supply the true counts. Being in one must not count as evidence for them.
_COUNTING_EXTRACTS = {"trivia", "wof", "newspapers", "wdjson"}
_EVIDENCE = {
    "labels": "ln(greatest(1, len(list_filter(names, lambda name: name.is_label))))",
    "anchors": "ln(1 + coalesce(anchor_count, 0))",
    "in_links": "ln(1 + coalesce(in_links, 0))",
    "inhabitants": "ln(1 + coalesce(population, 0))",
    "is_large": "ln(1 + coalesce(population, 0) / 20000)",
    "extracts": "ln(greatest(1, extracts))",
    # Wikidata began with the subjects that most Wikipedias had.
    "is_early": "ln(1 + 1e6 / id[2:]::BIGINT)",
    "has_text": "id IN (SELECT id FROM abstracts)",
}

_ABSTRACT = pa.schema({"id": pa.string(), "lang": pa.string(), "text": pa.string()})
_TABLES = {
    "entities": """
        SELECT entities.* REPLACE (editions AS popularity) FROM entities JOIN estimates USING (id)
    """,
    "names": "FROM names",
    "anchors": """
        SELECT id, lang AS language, surface AS name, count::BIGINT AS count
        FROM given_anchors JOIN chosen ON id = qid SEMI JOIN languages USING (lang)
    """,
    "texts": "SELECT id, lang AS language, text FROM abstracts SEMI JOIN chosen USING (id)",
    "links": """
        FROM links UNION SELECT source, target FROM given_links WHERE source != target
        AND source IN (SELECT id FROM chosen) AND target IN (SELECT id FROM chosen)
    """,
}


def extract_reference(
    folder: Path,
    tables: Path,
    languages: Sequence[str] = DEFAULT_LANGUAGES,
    show_progress: bool = False,
) -> None:
    """Write every table but `contexts`."""
    _check_files(folder)
    abstracts = [
        abstract
        for path in sorted(folder.glob("abstracts-*.jsonl.gz"))
        for abstract in _read(path, msgspec.json.decode)
        if abstract["lang"] in languages
    ]
    english = {abstract["id"]: abstract for abstract in abstracts if abstract["lang"] == "en"}
    extracts: dict[str, int] = {}

    def convert(line: bytes) -> Item | None:
        item = item_of(line, languages)
        if not item or item["id"] in _MISNAMED:
            return None
        sources = msgspec.json.decode(line, type=_Provenance).x_sources
        extracts[item["id"]] = len(sources - _COUNTING_EXTRACTS)
        if not item["guess"] and item["id"] in english:
            item["guess"] = _guess_from_abstract(item["label"], english[item["id"]])
        return item

    tables.mkdir(parents=True, exist_ok=True)
    dumps = sorted(folder.glob("entities-*.jsonl.gz"))
    with TemporaryDirectory(dir=tables) as staging:
        chunks = {path: Path(staging, f"{n}.parquet") for n, path in enumerate(dumps)}
        for path, chunk in chunks.items():
            items = progress_bar(
                _read(path, convert), desc=path.name, unit=" items", disable=not show_progress
            )
            write_chunk(chunk, items, ITEM)
        with staged_entities(list(chunks.values()), tables) as db:
            for table in _TSV_TABLES:
                _load_tsv(db, folder / _tsv_name(table), f"given_{table}")
            db.register("extracts", pa.table({"id": [*extracts], "extracts": [*extracts.values()]}))
            db.register("abstracts", pa.Table.from_pylist(abstracts, _ABSTRACT))
            db.register("languages", pa.table({"lang": languages}))
            db.register("estimates", _popularity(db))
            for table, query in _TABLES.items():
                export_table(db, query, tables, table)


def _read(path: Path, parse: Callable[[bytes], T]) -> Iterator[T]:
    with path.open("rb") as raw:
        yield from (parse_line(str(path), parse, line) for line in json_lines(raw))


def _check_files(folder: Path) -> None:
    for pattern in ("entities-*.jsonl.gz", "abstracts-*.jsonl.gz", *map(_tsv_name, _TSV_TABLES)):
        if not any(folder.glob(pattern)):
            raise BeamXelError(
                f"{folder} has no {pattern}. Give --reference the `kb` folder of the evaluation "
                "data, or build from a Wikidata dump with --wikidata."
            )


def _tsv_name(table: str) -> str:
    return f"{table}.tsv.gz"


def _load_tsv(db: duckdb.DuckDBPyConnection, path: Path, table: str) -> None:
    options = csv.ParseOptions(delimiter="\t", quote_char=False)
    try:
        db.register(table, csv.read_csv(path, parse_options=options))
    except (OSError, pa.ArrowInvalid) as error:
        raise BeamXelError(f"{path} is damaged: {error}. Copy it again.") from error


def _guess_from_abstract(label: str | None, abstract: dict[str, str]) -> Category | None:
    text = abstract["text"][:_FIRST_SENTENCE]
    if label and re.search(rf"\b{re.escape(label.lower())}s?\b", text) and label != label.lower():
        return "OTHER"  # a common noun, whose label is its page's capitalised title
    if abstract["kind"] == "wordnet_gloss":
        return category_of_phrase(re.sub(r"^\(.*?\) ", "", text))
    return category_of_definition(text)


def _popularity(db: duckdb.DuckDBPyConnection) -> pa.Table:
    """A gazetteer's count of name languages stands in for a place's count of editions."""
    rows = db.sql(f"""
        WITH measures AS (
            PIVOT given_popularity ON measure IN (
                'sitelinks', 'wof_name_languages', 'anchor_count', 'in_links', 'population'
            ) USING max(value) GROUP BY qid
        )
        SELECT id, type IS NOT DISTINCT FROM 'LOC' AS is_place, popularity AS at_least,
            coalesce(sitelinks::DOUBLE, wof_name_languages, 'NaN'::DOUBLE) AS editions,
            {", ".join(f"({sql})::DOUBLE AS {name}_evidence" for name, sql in _EVIDENCE.items())}
        FROM entities JOIN extracts USING (id) LEFT JOIN measures ON id = qid
    """).fetchnumpy()
    evidence = np.column_stack([rows[f"{name}_evidence"] for name in _EVIDENCE])
    editions = np.array(rows["editions"])
    for group in (rows["is_place"], ~rows["is_place"]):
        editions[group] = estimate_editions(evidence[group], editions[group])
    return pa.table({"id": rows["id"], "editions": np.maximum(editions, rows["at_least"])})
