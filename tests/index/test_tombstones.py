"""Takedowns and rebuilds, against both engines."""

import pytest

from beam_xel.errors import BeamXelError
from beam_xel.index import sink as sink_module
from beam_xel.index.manifests import Stored
from beam_xel.index.rebuilding import begin_rebuild, finish_rebuild
from beam_xel.index.sink import Parcel
from beam_xel.index.target import engine_for
from beam_xel.index.tombstones import lift, take_down, takedowns
from tests.index.written_out import article, document, parcel, sink_for, texts_in

LONG = "A libel, at length. " * 40


def issue(key, text, title=None, files=(), loose=False):
    made = document(key, article("a1", text), publication=title)
    return Parcel.of(made, f"/in/{key}", key, files=files, loose=loose)


def test_a_takedown_outlasts_any_way_back_until_it_is_lifted(target):
    sink, engine = sink_for(target), engine_for(target)
    first, other = issue("a", LONG, "Courier", ["/1.xml"]), issue("b", "short", "Courier")
    sink.store([first, other, issue("c", "stays", "Herald")])
    assert take_down(engine, "publication", "Courier") == 2
    assert sink.holds_content([first]) == [True]
    outcomes = sink.store(
        [
            first,
            issue("next month", "new", "Courier"),
            issue("moved", LONG),
            issue("without its METS", "cut otherwise", files=["/1.xml"], loose=True),
            issue("another in its place", "short", files=["/1.xml"]),
        ]
    )
    assert [outcome.removed for outcome in outcomes] == [True, True, True, True, False]
    assert list(texts_in(target)) == ["another in its place#a1", "c#a1"]

    take_down(engine, "document", "a")
    lift(engine, "publication", "Courier")
    assert takedowns(engine) == [("document", "a")]
    assert sink.holds_files(["b"]) == [False]
    assert sink.store([first, other]) == [Stored("/in/a", removed=True), Stored("/in/b", pages=2)]


def test_a_takedown_in_the_midst_of_a_write_wins(target, monkeypatch):
    sink, records_of = sink_for(target), sink_module.records_of

    def interrupted(*arguments):
        take_down(engine_for(target), "document", "a")
        return records_of(*arguments)

    monkeypatch.setattr(sink_module, "records_of", interrupted)
    assert sink.store([parcel("a", "text")]) == [Stored("/in/a", removed=True)]
    assert texts_in(target) == {}


def test_a_rebuild_goes_live_whole_and_loses_nothing_unasked(target):
    def rebuild(*parcels, meanwhile=lambda: None, replace=False):
        draft = begin_rebuild(live)
        outcomes = sink_for(draft).store(parcels)
        meanwhile()
        finish_rebuild(live, draft, outcomes, replace)

    live, writer = engine_for(target), sink_for(target)
    writer.store([parcel("a", "old", "second page"), parcel("b", "old b"), parcel("c", "old c")])
    before = texts_in(target)
    a, b, c = parcel("a", "new", "page"), parcel("b", "new b"), parcel("c", "new c")
    with pytest.raises(BeamXelError, match="2 of the target's documents, such as /in/a"):
        rebuild(parcel("a", "new", whole=False), b, parcel("abandoned", "x"))
    assert texts_in(target) == before

    rebuild(a, b, c, meanwhile=lambda: take_down(live, "document", "c"))
    assert texts_in(target) == {"a#a1": "new", "a#a2": "page", "b#a1": "new b"}
    writer.store([c, parcel("d", "from a job that began earlier")])
    assert list(texts_in(target)) == ["a#a1", "a#a2", "b#a1", "d#a1"]

    rebuild(b, c, replace=True)
    assert texts_in(target) == {"b#a1": "new b"}
    assert takedowns(live) == [("document", "c")]
