"""The manifest protocol, against both engines."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beam_xel.document import Rejected
from beam_xel.index import sink as sink_module
from beam_xel.index.manifests import Stored
from beam_xel.index.search import Query, search
from beam_xel.index.sink import Parcel
from beam_xel.index.target import open_target
from tests.index.written_out import ENTITIES, article, document, parcel, sink_for, texts_in


def test_a_changed_document_leaves_no_stale_record_or_count(target):
    sink = sink_for(target)
    first = sink.store([parcel("a", "one [Oz]", "[London|Q84]"), parcel("b", "other")])
    assert first[0] == Stored("/in/a", pages=2, mentions=2, linked=1)
    sink.store([parcel("a", "[Helsinki|Q1757]")])
    assert texts_in(target) == {"a#a1": "Helsinki", "b#a1": "other"}
    engine = open_target(target)
    assert [v["value"] for v in search(engine, Query())["facets"]["places"]] == ["Q1757"]
    assert search(engine, Query("Lontoo"))["entities"] == []


def test_unchanged_is_known_by_stamp_then_by_content_and_ends_with_the_model(target):
    sink = sink_for(target)
    sink.store([parcel("a", "text", stamp="monday")])
    assert sink.holds_files(["monday", "tuesday"]) == [True, False]
    assert sink.holds_content([parcel("a", "other text")]) == [False]
    moved = parcel("a", "text", path="/moved/a", stamp="tuesday")
    assert sink.holds_content([parcel("b", "text"), moved]) == [False, True]
    assert sink.store([replace(moved, unchanged=True)]) == [Stored("/moved/a", unchanged=True)]
    assert sink.holds_files(["monday", "tuesday"]) == [False, True]
    assert texts_in(target) == {"a#a1": "text"}
    retrained = sink_for(target, "another model")
    assert retrained.holds_files(["tuesday"]) == [False]
    assert retrained.holds_content([moved]) == [False]


def test_a_release_that_gives_other_records_skips_nothing(target, monkeypatch):
    sink_for(target).store([same := parcel("a", "text", stamp="monday")])
    monkeypatch.setattr(sink_module, "PIPELINE_VERSION", sink_module.PIPELINE_VERSION + 1)
    upgraded = sink_for(target)
    assert (upgraded.holds_files(["monday"]), upgraded.holds_content([same])) == ([False], [False])


def test_a_new_knowledge_base_renews_the_entities(target):
    sink_for(target).store([parcel("a", "[London|Q84]")])
    renamed = {"Q84": replace(ENTITIES["Q84"], labels={"it": "Londra"})}
    sink_for(target, "another knowledge base", renamed).store([parcel("a", "[London|Q84]")])
    totals = [search(open_target(target), Query(name))["total"] for name in ("Londra", "Lontoo")]
    assert totals == [1, 0]


def test_an_id_clash_is_rejected_unless_told_to_replace(target):
    first, second = parcel("a", "first", "more"), parcel("a", "second", path="/elsewhere/a")
    stored, rejected = sink_for(target).store([first, second])
    assert isinstance(stored, Stored)
    assert rejected.path == "/elsewhere/a"
    assert "/in/a" in rejected.reason and "--replace" in rejected.reason
    assert texts_in(target) == {"a#a1": "first", "a#a2": "more"}
    sink_for(target, replace=True).store([second])
    assert texts_in(target) == {"a#a1": "second"}


def test_a_rejected_page_deletes_nothing_but_a_withdrawn_one_does(target):
    sink = sink_for(target)
    sink.store([parcel("a", "one", "two")])
    sink.store([parcel("a", "one, mended", whole=False)])
    assert texts_in(target) == {"a#a1": "one, mended", "a#a2": "two"}
    sink.store([parcel("a", "one, mended")])
    assert texts_in(target) == {"a#a1": "one, mended"}


def test_articles_with_one_id_are_rejected(target):
    twins = document("a", article("x", "one"), article("x", "two"))
    outcomes = sink_for(target).store([Parcel.of(twins, "a.xml")])
    assert outcomes == [Rejected("a.xml", "two of its articles have the same id")]


def test_long_ids_and_names_are_stored(target):
    key, name = "ä/ #?" * 200, "x" * 40_000
    sink = sink_for(target)
    sink.store([parcel(key, f"[{name}]", "two")])
    sink.store([parcel(key, f"[{name}]")])
    assert texts_in(target) == {f"{key}#a1": name}


def test_more_than_one_query_or_reply_holds(target):
    many = document("a", *(article(f"{n:04}", "word") for n in range(1100)))
    sink_for(target).store([Parcel.of(many, "a.xml", files=list(map(str, range(70_000))))])
    assert list(texts_in(target)) == [f"a#{n:04}" for n in range(1100)]
    hits = search(open_target(target), Query("word", limit=700, offset=300))["hits"]
    assert len({hit["id"] for hit in hits}) == 700


def test_jobs_side_by_side_lose_nothing_and_notice_a_clash(target):
    def job(n):
        parcels = [parcel(f"own{n}", "text"), parcel("shared", f"job {n}", path=f"/{n}")]
        return sink_for(target).store(parcels)[1]

    with ThreadPoolExecutor(3) as pool:
        [winner] = [n for n, o in enumerate(pool.map(job, range(3))) if isinstance(o, Stored)]
    own = {f"own{n}#a1": "text" for n in range(3)}
    assert texts_in(target) == own | {"shared#a1": f"job {winner}"}


VERSION = st.tuples(st.sampled_from("ab"), *[st.sampled_from(["", "old", "new"])] * 2)


@pytest.mark.parametrize("engine", ["embedded", "server"])
@settings(max_examples=6)
@given(runs=st.lists(st.lists(VERSION, min_size=1, max_size=3), min_size=2, max_size=4))
def test_any_history_ends_as_a_clean_run_would(new_target, engine, runs):
    target = new_target(engine)
    for run in runs:
        sink_for(target).store([parcel(*version) for version in {v[0]: v for v in run}.values()])
    last = {key: texts for run in runs for key, *texts in run}
    assert texts_in(target) == {
        f"{key}#a{n}": text
        for key, texts in last.items()
        for n, text in enumerate(texts, 1)
        if text
    }
