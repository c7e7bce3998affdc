"""Makes the stored samples of each format anew: `make samples`.

Do that only together with a new format version, or with a change that old data still suits.
"""

import json
import shutil
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from beam_xel.index.conditions import EVERYTHING
from beam_xel.index.fields import derived_fields
from beam_xel.index.mappings import index_body
from beam_xel.index.sink import Parcel
from beam_xel.index.target import open_target, remember
from beam_xel.index.tombstones import take_down
from beam_xel.kb.correcting import add_corrections
from beam_xel.kb.packing import pack_tables
from beam_xel.kb.sheets import Sheet
from beam_xel.kb.tables import write_table
from beam_xel.linking.memory import Link
from beam_xel.model import Model, model_folder
from beam_xel.tagging.labels import Kind
from tests.index.written_out import article, document, sink_for, tuned_issue

STORED = Path(__file__).parent
DOCUMENTS = [
    document(
        "courier",
        article("a", "Brume sur [Londres|Q84] et les [États-\nUnis|Q30].", language="fr"),
        article("b", "Ein Theil von [Muͤnſter] und [Preußen|Q183|0.4]", page=2, language="de"),
        article("c", "Tulipalo [Helsingissä|Q1757].", page=2, language="fi"),
        publication="The Courier",
        date="1871-05-10",
        rights="Public domain",
    ),
    tuned_issue(),
    document("withdrawn", article("a", "By [Jack London|Q45765]")),
]
_ENTITIES = [
    {"id": "Q33", "type": "LOC", "popularity": 300},
    {"id": "Q38511", "type": "LOC", "popularity": 120, "parent": "Q33", "country": "Q33"}
    | {"latitude": 60.45, "longitude": 22.25, "start_year": 1229, "geonames": "633679"}
    | {"wikipedia": "Turku", "description": "old harbour town"},
    {"id": "captain", "type": "PER", "popularity": 5, "start_year": 1801, "end_year": 1870},
    {"id": "mill", "type": "ORG", "popularity": 2},
    {"id": "untyped"},
]
NAMES = [
    ("Q33", "en", "Finland", True),
    ("Q38511", "fi", "Turku", True),
    ("Q38511", "sv", "Åbo", True),
    ("Q38511", "mul", "Aboa", False),
    ("captain", "mul", "Anna Wiklund", True),
    ("mill", "sv", "Aura Bomullsfabrik", True),
    ("untyped", "fi", "Sampo", True),
]
_CORRECTIONS = [
    {"action": "always", "name": "Rauvola", "type": "place", "parent": "Q38511"},
    {"action": "never", "name": "Aboa", "id": "Q38511"},
]


def make_index(target):
    sink_for(target).store([Parcel.of(one, f"/in/{one.key}") for one in DOCUMENTS])
    engine = open_target(target)
    remember(engine, "fast", None)
    take_down(engine, "document", "withdrawn")
    return engine


def as_on_a_server(engine):
    """For each of the two indices, the request that makes it and its rows' `_source`."""
    records = [record | derived_fields(record) for record in engine.scan("records", EVERYTHING)]
    rows = {"records": records, "companion": list(engine.scan("companion", EVERYTHING))}
    return {table: {"index": index_body(table), "rows": rows[table]} for table in rows}


def make_knowledge_base(folder):
    with TemporaryDirectory() as scratch:
        tables, columns = Path(scratch), ("id", "language", "name", "is_label")
        write_table(tables, "entities", _ENTITIES)
        write_table(tables, "names", (dict(zip(columns, row, strict=True)) for row in NAMES))
        anchor = {"id": "Q38511", "language": "fi", "name": "Turussa", "count": 9}
        write_table(tables, "anchors", [anchor])
        pack_tables(tables, folder)
    add_corrections(folder, {Path("rows.csv"): Sheet(list(enumerate(_CORRECTIONS)), [])})


def make_model(archive):
    """The fast model, coarse enough to compress, with a type and a remembered link of its own."""
    model = Model.load(model_folder("fast"))
    tagger = model.tagger.with_kinds((*model.tagger.kinds, Kind("MISC", "ship")))
    tagger.ngrams.weight.data.zero_()
    for weights in tagger.parameters():
        weights.data = (weights.data * 32).round() / 32
    links = [Link("Gullwick", "LOC", None, "en", "local:gullwick", 1880, n, 3) for n in range(5)]
    with TemporaryDirectory() as scratch:
        replace(model, tagger=tagger, links=links).save(Path(scratch) / "model")
        shutil.make_archive(archive, "xztar", Path(scratch) / "model", owner="root", group="root")


def main():
    for name in ("index", "knowledge-base"):
        shutil.rmtree(STORED / name, ignore_errors=True)
    rows = as_on_a_server(make_index(str(STORED / "index")))
    text = json.dumps(rows, ensure_ascii=False) + "\n"
    (STORED / "server-index.json").write_text(text, encoding="utf-8")
    make_knowledge_base(STORED / "knowledge-base")
    make_model(STORED / "model")
    for lock in STORED.rglob("*.lock"):
        lock.unlink()


if __name__ == "__main__":
    main()
