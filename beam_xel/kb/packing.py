"""Packs the plain tables into a knowledge base. DuckDB does the joins, on disk where it must."""

import hashlib
import logging
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import duckdb
import marisa_trie
import numpy as np
import orjson

from beam_xel.document import ENTITY_TYPES
from beam_xel.errors import BeamXelError
from beam_xel.folders import replacing, scratch_beside
from beam_xel.kb.corrections import Corrections
from beam_xel.kb.entity_vectors import write_vectors
from beam_xel.kb.name_index import write_name_index
from beam_xel.kb.pack import KnowledgeBase
from beam_xel.kb.pack_files import (
    DETAILS_A_BLOCK,
    FACTS,
    FORMAT_VERSION,
    MANIFEST,
    NO_TYPE,
    NO_YEAR,
)
from beam_xel.kb.progress import Steps
from beam_xel.kb.queries import batches, by_rows, count_entities, to_array
from beam_xel.kb.tables import SCHEMAS, EmptyTablesError
from beam_xel.vectors.aligned import SPACE_FILES, write_aligned_space
from beam_xel.vectors.space import bundled_space

# Each thread needs a share of the memory that it can't move to disk.
_MEMORY, _MOST_THREADS = "3GB", 4
_STEPS = 8

logger = logging.getLogger(__name__)


def pack_tables(
    tables: Path, out: Path, vectors: Sequence[Path] = (), show_progress: bool = False
) -> None:
    """`vectors` are aligned .vec files to use for the bundled space. Corrections in `out` stay."""
    Corrections.load(out)  # If they are damaged, say so before the long work.
    with replacing(out, MANIFEST, SPACE_FILES) as folder, Steps(_STEPS, show_progress) as steps:
        steps.begin("reading")
        space = write_aligned_space(vectors, folder) if vectors else bundled_space()
        with open_tables(tables, out) as db:
            _write_facts(db, folder)
            _write_details(db, folder, steps)
            languages = write_name_index(db, folder, steps)
            write_vectors(db, folder, space, steps)
        manifest = {
            "format": FORMAT_VERSION,
            "word_space": space.hash,
            "holds_word_space": bool(vectors),
            "languages": languages,
            "hash": _hash_files(folder),
        }
        (folder / MANIFEST).write_bytes(orjson.dumps(manifest, option=orjson.OPT_INDENT_2))
    if lost := KnowledgeBase(out).overlay.unknown_ids:
        logger.warning(
            "Corrections name %d ids that this build lacks, such as %r. They are kept, but idle.",
            *(len(lost), lost[0]),
        )


@contextmanager
def open_tables(tables: Path, out: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    """A database of the tables, kept beside `out`."""
    with (
        scratch_beside(out) as scratch,
        duckdb.connect(scratch / "join.duckdb", config={"memory_limit": _MEMORY}) as db,
    ):
        try:
            db.execute(f"""
                SET enable_progress_bar = false;
                SET threads = least(current_setting('threads'), {_MOST_THREADS});
            """)
            _load(db, tables)
            yield db
        except (duckdb.IOException, duckdb.InvalidInputException, duckdb.DataError) as error:
            raise BeamXelError(
                f"Can't pack {tables}: {error}. Check the tables, and the disk's free space."
            ) from error


def _load(db: duckdb.DuckDBPyConnection, tables: Path) -> None:
    """Make a view of each table, number the entities in `ranked`, and sort `named` by that."""
    for table, schema in SCHEMAS.items():
        # The empty table supplies any column that the files lack, and each column's type.
        db.from_arrow(schema.empty_table()).create(f"no_{table}")
        empty = db.table(f"no_{table}")
        casts = ", ".join(map("{0}::{1} AS {0}".format, empty.columns, empty.types))
        query = f"FROM no_{table}"
        if parts := sorted(map(str, (tables / table).glob("*.parquet"))):
            try:
                given = db.read_parquet(parts, union_by_name=True, hive_partitioning=False)
                given.create_view(f"given_{table}")
            except duckdb.Error as error:
                raise BeamXelError(f"Can't read the table {tables / table}: {error}") from error
            query += f" UNION ALL BY NAME FROM given_{table}"
        db.execute(f"CREATE VIEW {table} AS SELECT {casts} FROM ({query})")
    for (kind,) in db.sql("SELECT DISTINCT type FROM entities").fetchall():
        if kind not in (*ENTITY_TYPES, None):
            raise BeamXelError(f"{tables} has the type {kind!r}. Write PER, LOC, ORG or null.")
    db.execute("""
        CREATE TABLE ranked AS
        SELECT row_number() OVER (ORDER BY popularity DESC NULLS LAST, length(id), id) - 1 AS row, *
        FROM (
            FROM (SELECT * REPLACE (nullif(popularity, 'NaN') AS popularity) FROM entities)
            SEMI JOIN (SELECT DISTINCT id FROM names WHERE name NOT NULL) USING (id)
            QUALIFY row_number() OVER (PARTITION BY id ORDER BY popularity DESC NULLS LAST) = 1
        ) ORDER BY row;
        CREATE TABLE named AS
        SELECT row, language, name, is_label FROM names JOIN ranked USING (id)
        WHERE name IS NOT NULL ORDER BY row;
    """)
    if not count_entities(db):
        raise EmptyTablesError(
            "Found no person, place or organisation with a name. Check the input and its languages."
        )


def _write_facts(db: duckdb.DuckDBPyConnection, folder: Path) -> None:
    ids = "SELECT id FROM ranked ORDER BY row"
    trie = marisa_trie.Trie(row["id"] for batch in batches(db, ids) for row in batch.to_pylist())
    trie.save(str(folder / "ids.marisa"))
    facts = to_array(
        db,
        f"""
        SELECT coalesce(list_position({list(ENTITY_TYPES)}, e.type) - 1, {NO_TYPE}) AS type,
            coalesce(try_cast(e.start_year AS SMALLINT), {NO_YEAR}) AS start_year,
            coalesce(try_cast(e.end_year AS SMALLINT), {NO_YEAR}) AS end_year,
            if(e.latitude + e.longitude IS NULL, 'NaN'::DOUBLE, e.latitude) AS latitude,
            if(e.latitude + e.longitude IS NULL, 'NaN'::DOUBLE, e.longitude) AS longitude,
            coalesce(parent.row, -1) AS parent, coalesce(country.row, -1) AS country,
            greatest(e.popularity, 0) AS popularity, 0 AS id
        FROM ranked e
        LEFT JOIN ranked parent ON e.parent = parent.id
        LEFT JOIN ranked country ON e.country = country.id
        ORDER BY e.row
        """,
        FACTS,
    )
    facts["id"] = [trie[row["id"]] for batch in batches(db, ids) for row in batch.to_pylist()]
    np.save(folder / "facts.npy", facts)
    np.save(folder / "id-rows.npy", np.argsort(facts["id"]).astype(np.uint32))


def _write_details(db: duckdb.DuckDBPyConnection, folder: Path, steps: Steps) -> None:
    query = """
        SELECT json_array(wikipedia, description, gnd, viaf, geonames, labels, aliases) AS line
        FROM ranked JOIN (
            SELECT row,
                list_sort(list([coalesce(language, 'mul'), name]) FILTER (is_label)) AS labels,
                list_sort(list(DISTINCT name) FILTER (NOT is_label)) AS aliases
            FROM named WHERE row BETWEEN $first AND $last GROUP BY row
        ) USING (row) WHERE row BETWEEN $first AND $last ORDER BY row
    """
    steps.begin("describing entities", count_entities(db))
    sizes = [0]
    with (folder / "details.bin").open("wb") as file:
        for _, table in by_rows(db, query, 2000 * DETAILS_A_BLOCK):
            lines = table["line"].to_pylist()
            for start in range(0, len(lines), DETAILS_A_BLOCK):
                block = "\n".join(lines[start : start + DETAILS_A_BLOCK])
                sizes.append(file.write(zlib.compress(block.encode())))
            steps.advance(len(lines))
    np.save(folder / "detail-starts.npy", np.cumsum(sizes))


def _hash_files(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]
