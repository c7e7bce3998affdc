"""Data that was stored earlier opens whole, and means what today's code would have written.

A failure here means that a format has changed: raise its FORMAT_VERSION, and run `make samples`.
"""

import json
import shutil
import tarfile
from dataclasses import astuple

import numpy as np
import pytest

from beam_xel.annotator import Annotator
from beam_xel.document import Entity
from beam_xel.errors import BeamXelError
from beam_xel.index.aliases import names_of
from beam_xel.index.conditions import EVERYTHING
from beam_xel.index.connection import Connection
from beam_xel.index.engine import ID_FIELD
from beam_xel.index.query import Query
from beam_xel.index.record import records_of
from beam_xel.index.search import search
from beam_xel.index.sink import Parcel
from beam_xel.index.target import open_target, remembered
from beam_xel.kb.names import key_words, name_key
from beam_xel.kb.pack import MANIFEST, KnowledgeBase
from beam_xel.model import Model
from tests.index.written_out import ENTITIES, parcel, sink_for, texts_in
from tests.stored import samples
from tests.stored.samples import DOCUMENTS, STORED
from tests.web.serving import serving, texts

ON_SERVER = json.loads((STORED / "server-index.json").read_bytes())


@pytest.fixture
def restored(target):
    if not target.startswith("http"):
        return str(shutil.copytree(STORED / "index", target))
    server, _, index = target.rpartition("/")
    connection = Connection(server)
    for table, name in names_of(index).items():
        connection.request("PUT", f"/{name}", ON_SERVER[table]["index"])
        lines = "".join(
            f"{json.dumps({'index': {'_id': row[ID_FIELD[table]]}})}\n{json.dumps(row)}\n"
            for row in ON_SERVER[table]["rows"]
        )
        _, reply = connection.request("POST", f"/{name}/_bulk?refresh=true", lines.encode())
        assert not reply["errors"]
    return target


def test_a_stored_index_is_read_searched_and_shown(restored):
    engine = open_target(restored)
    kept = [record for one in DOCUMENTS[:-1] for record in records_of(one, ENTITIES.get)]
    assert list(engine.scan("records", EVERYTHING)) == kept
    assert remembered(engine) == {"model": "fast", "kb": None}
    for query, id in [
        (Query("Yhdysvallat", since="1871-05"), "courier#a"),
        (Query("Teile munster"), "courier#b"),
        (Query("Njemačka", uncertain=True), "courier#b"),
        (Query("within:Suomi"), "courier#c"),
        (Query(tags=["BUILDING"]), "tuned#a"),
    ]:
        assert [hit["id"] for hit in search(engine, query)["hits"]] == [id]
    with serving(restored) as site:
        page = site.page("/read", id="courier#a", q="Lontoo")
    assert (texts(page, "//mark"), page.xpath("//rect[@class='hit']/@x")) == (
        ["Londres"],
        ["100.0"],
    )


def test_a_stored_index_is_updated_and_keeps_its_takedown(restored):
    again = [parcel("courier", "corrected"), Parcel.of(DOCUMENTS[-1], "/in/withdrawn")]
    assert [outcome.removed for outcome in sink_for(restored).store(again)] == [False, True]
    assert list(texts_in(restored)) == ["courier#a1", "tuned#a", "tuned#b"]


def test_an_index_made_today_has_the_stored_layout(tmp_path):
    today = samples.as_on_a_server(samples.make_index(str(tmp_path)))
    assert today["records"] == ON_SERVER["records"]
    assert today["companion"]["index"] == ON_SERVER["companion"]["index"]
    # Without the versions and fingerprints, which follow the pipeline and not the format.
    ours, theirs = (
        [(row["key"], row["names"], list(row["data"])) for row in made["companion"]["rows"]]
        for made in (today, ON_SERVER)
    )
    assert ours == theirs
    ours, theirs = (next(f.glob("*/meta.json")).read_text() for f in (tmp_path, STORED / "index"))
    assert json.loads(ours)["schema"] == json.loads(theirs)["schema"]


def test_a_stored_knowledge_base_opens_with_its_corrections():
    kb = KnowledgeBase(STORED / "knowledge-base")
    assert kb.named("Turussa") == [
        Entity(
            *("Q38511", "LOC", {"fi": "Turku", "sv": "Åbo"}, (), "old harbour town", "Turku"),
            *(1229, None, (60.45, 22.25), ("Q33",), 120, {"geonames": "633679"}),
        )
    ]
    assert kb.named("Rauvola")[0].parents == ("Q38511", "Q33")
    assert (kb.named("Aboa"), kb.named("A. Wiklund")[0].id) == ([], "captain")
    [(_, near, _)] = kb.names_near([name_key("Finlaud")])
    assert kb.names.restore_key(near) == name_key("Finland")


def test_a_knowledge_base_made_today_answers_as_the_stored_one(tmp_path):
    names = [name for _, _, name, _ in samples.NAMES]
    keys = [name_key(name) for name in names]

    def answers(kb):
        uses, owners = kb.uses_of(np.array([kb.names.get(key) for key in keys]))
        return (
            [astuple(kb.entity(kb.id_of(row))) for row in range(len(kb))],
            (uses.tolist(), owners.tolist(), kb.languages, kb.space.hash),
            kb.names_near([f"{key[:-1]}x" for key in keys]),
            kb.word_roles(key_words(" ".join(names)))[0].tolist(),
        )

    samples.make_knowledge_base(tmp_path / "kb")
    today, stored = KnowledgeBase(tmp_path / "kb"), KnowledgeBase(STORED / "knowledge-base")
    assert answers(today) == answers(stored)
    rows = np.arange(len(stored))
    # Processors round differently.
    np.testing.assert_allclose(today.vectors.take(rows), stored.vectors.take(rows), atol=2)


@pytest.mark.parametrize("name", [MANIFEST, "corrections.json"])
def test_a_newer_knowledge_base_is_refused(tmp_path, name):
    file = shutil.copytree(STORED / "knowledge-base", tmp_path / "kb") / name
    stored = json.loads(file.read_bytes())
    file.write_text(json.dumps(stored | {"format": stored["format"] + 1}))
    with pytest.raises(BeamXelError, match=r"has format version.*Upgrade beam-xel"):
        KnowledgeBase(file.parent)


@pytest.mark.parametrize("manifest", ["", "[]", "null", "{}"])
def test_a_damaged_manifest_names_the_remedy(tmp_path, manifest):
    (tmp_path / MANIFEST).write_text(manifest)
    with pytest.raises(BeamXelError, match="kb build"):
        KnowledgeBase(tmp_path)


def test_a_knowledge_base_from_another_release_of_the_word_space_is_refused(tmp_path):
    file = shutil.copytree(STORED / "knowledge-base", tmp_path / "kb") / MANIFEST
    file.write_text(json.dumps(json.loads(file.read_bytes()) | {"word_space": "older"}))
    with pytest.raises(BeamXelError, match=r"another word space\. Build it again"):
        _ = KnowledgeBase(file.parent).space


def test_a_stored_model_opens_and_links(tmp_path):
    with tarfile.open(STORED / "model.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    assert Model.load(tmp_path).tagger.kinds[-1] == ("MISC", "ship")
    text = "The steamer left Liverpool for Gullwick on Monday last with Mr. Josiah Plumtree."
    (article,) = Annotator.load(tmp_path).annotate_texts([text], date="1880")
    assert [(text[m.start : m.end], m.type, m.entity) for m in article.mentions] == [
        ("Liverpool", "LOC", "Q24826"),
        ("Gullwick", "LOC", "local:gullwick"),
        ("Mr. Josiah Plumtree", "PER", None),
    ]
