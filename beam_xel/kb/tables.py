"""The plain tables that lie between a knowledge base's sources and its pack.

A table is a folder of Parquet files, so that several workers can write one. Only `entities` and
`names` must exist.
"""

from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from beam_xel.errors import BeamXelError

_TEXT = pa.string()
SCHEMAS = {
    # One row an entity.
    "entities": pa.schema(
        {
            "id": _TEXT,
            "type": _TEXT,  # PER, LOC, ORG, or null where unknown
            "description": _TEXT,
            "wikipedia": _TEXT,  # the English article's title
            "start_year": pa.int32(),
            "end_year": pa.int32(),
            "latitude": pa.float64(),
            "longitude": pa.float64(),
            "parent": _TEXT,  # the place that directly holds it
            "country": _TEXT,
            "popularity": pa.float64(),  # on the scale of a count of Wikipedia editions
            "gnd": _TEXT,
            "viaf": _TEXT,
            "geonames": _TEXT,
        }
    ),
    # An entity has at most one label a language; its other names are aliases.
    "names": pa.schema({"id": _TEXT, "language": _TEXT, "name": _TEXT, "is_label": pa.bool_()}),
    "anchors": pa.schema({"id": _TEXT, "language": _TEXT, "name": _TEXT, "count": pa.int64()}),
    "texts": pa.schema({"id": _TEXT, "language": _TEXT, "text": _TEXT}),
    # One row a link to the entity: the 10 words on each side of it.
    "contexts": pa.schema({"id": _TEXT, "language": _TEXT, "text": _TEXT}),
    "links": pa.schema({"source": _TEXT, "target": _TEXT}),
}
_ROWS_A_GROUP = 50_000


class EmptyTablesError(BeamXelError):
    """They hold nothing to pack."""


def write_table(
    tables: Path, table: str, rows: Iterable[Mapping[str, Any]], part: str = "0"
) -> None:
    """Stream rows into one part of a table. Absent columns are null."""
    (tables / table).mkdir(parents=True, exist_ok=True)
    remaining = iter(rows)
    with pq.ParquetWriter(tables / table / f"{part}.parquet", SCHEMAS[table]) as writer:
        while group := list(islice(remaining, _ROWS_A_GROUP)):
            writer.write_table(pa.Table.from_pylist(group, SCHEMAS[table]))
