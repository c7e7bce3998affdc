"""One suite, against both engines."""

import pytest

from beam_xel.errors import BeamXelError
from beam_xel.index import embedded_queries
from beam_xel.index.conditions import EVERYTHING, Among
from beam_xel.index.query import Query
from beam_xel.index.record import records_of
from beam_xel.index.search import Search, search
from beam_xel.index.sink import Parcel
from beam_xel.index.target import open_target
from tests.index.written_out import ENTITIES, article, document, sink_for, tuned_issue

DOCUMENTS = [
    document(
        "courier",
        article(
            "cotton", "The cotton market in [London|Q84] is dull. [London|Q84] waits for corn."
        ),
        article("once", "A market for cotton opens soon in [Londres|Q84], as we are told today."),
        article("unlinked", "[London] London London"),
        article("ontario", "Snow at [London|Q92561], and in [India|Q668]."),
        article("author", "Books by [Jack London|Q45765]", kind="advertisement"),
        date="1871-05-10",
        publication="The Courier",
    ),
    document(
        "journal",
        article("war", "L'[Allemagne|Q183] et les [États-Unis|Q30].", language="fr"),
        article("doubt", "La [Prusse|Q183|0.4] a une œuvre ﬁnie.", language="fr"),
        date="1871-12",
        publication="Le Journal",
    ),
    document(
        "sanomat",
        article("fire", "Tulipalo [Helsingissä|Q1757], [Finlaysonin|local:mill 7].", language="fi"),
        date="1900",
    ),
    document("zeitung", article("old", "Die große Straße zu Muͤnſter", language="de")),
]


@pytest.fixture(scope="module", params=["embedded", "server"])
def engine(request, new_target):
    target = new_target(request.param)
    sink_for(target).store([Parcel.of(one, one.key) for one in DOCUMENTS])
    return open_target(target)


def found(engine, text="", **options):
    result = search(engine, Query(text, limit=50, **options))
    assert result["total"] == len(result["hits"])
    return [hit["id"].split("#")[1] for hit in result["hits"]]


@pytest.mark.parametrize(
    ("text", "id", "articles", "marked"),
    [
        ("Lontoo", "Q84", ["cotton", "once", "unlinked"], "London"),
        ("Q84", "Q84", ["cotton", "once"], "London"),
        ("Helsingfors", "Q1757", ["fire"], "Helsingissä"),
        ("Njemačka", "Q183", ["war"], "Allemagne"),
        ("njemacka", "Q183", ["war"], "Allemagne"),
        ("united states", "Q30", ["war"], "États-Unis"),
        ("etats unis", "Q30", ["war"], "États-Unis"),
        ("local:mill 7", "local:mill 7", ["fire"], "Finlaysonin"),
    ],
)
def test_a_name_in_any_language_or_an_id_finds_the_entity(engine, text, id, articles, marked):
    result = search(engine, Query(text))
    assert [entity["id"] for entity in result["entities"]] == [id]
    assert found(engine, text) == articles
    snippet = result["hits"][0]["snippet"]
    assert {snippet["text"][a:b] for a, b in snippet["marks"]} == {marked}


@pytest.mark.parametrize("name", ["London", "Lontoo"])
def test_links_rank_above_the_name_left_unlinked_and_namesakes_stay_out(engine, name):
    hits = search(engine, Query(name))["hits"]
    assert [hit["linked"] for hit in hits] == [True, True, False]
    assert hits[2]["id"] == "courier#unlinked" and hits[2]["marks"][0] == (0, 6)


@pytest.mark.parametrize(("records", "meant"), [(3, "Q84"), (4, "Q92561")])
def test_a_namesake_that_the_collection_names_far_more_often_comes_first(target, records, meant):
    local = [article(str(number), "[London|Q92561]") for number in range(records)]
    sink_for(target).store([Parcel.of(document("a", article("x", "[London|Q84]"), *local), "a")])
    assert search(open_target(target), Query("London"))["entities"][0]["id"] == meant


def test_tags_are_stored_counted_asked_for_and_marked(target):
    sink_for(target).store([Parcel.of(tuned_issue(), "tuned")])
    engine = open_target(target)
    assert list(engine.scan("records", EVERYTHING)) == records_of(tuned_issue(), ENTITIES.get)
    counts = {f["value"]: f["count"] for f in search(engine, Query())["facets"]["tag"]}
    assert counts == {"BUILDING": 1, "time": 1, "work": 1}
    [hit] = search(engine, Query(tags=["BUILDING", "time"]))["hits"]
    assert hit["marks"] == [(0, 9), (11, 17)]
    assert found(engine, tags=["BUILDING", "prod"]) == []


def test_a_label_is_found_in_a_heading_and_where_its_link_is_doubtful(target):
    texts = ["[London|Q84]", "[LONDON]", "near [Londres|Q84|0.3]", "[London|Q92561|0.3]", "[Lund]"]
    articles = [article(str(number), text) for number, text in enumerate(texts)]
    sink_for(target).store([Parcel.of(document("a", *articles), "a")])
    hits = search(open_target(target), Query("Lontoo"))["hits"]
    assert [(hit["id"], hit["linked"], hit["marks"]) for hit in hits] == [
        ("a#0", True, [(0, 6)]),
        ("a#1", False, [(0, 6)]),
        ("a#2", False, [(5, 12)]),
    ]


def test_an_ambiguous_name_offers_its_readings_labels_first(engine):
    [name] = search(engine, Query("london"))["entities"]
    assert [name["id"], *(r["id"] for r in name["other_readings"])] == ["Q84", "Q92561", "Q45765"]
    assert found(engine, "Q92561") == ["ontario"]


def test_the_longest_name_wins_and_small_words_stay_words(engine):
    assert found(engine, "Jack London books") == ["author"]
    result = search(engine, Query("corn in Lontoo"))
    assert ([e["id"] for e in result["entities"]], result["words"]) == (["Q84"], ["corn", "in"])
    assert result["total"] == 1


@pytest.mark.parametrize(
    ("text", "articles"),
    [
        ("Münster", {"old"}),
        ("MUNSTER grosse", {"old"}),
        ('"strasse zu Muͤnſter"', {"old"}),
        ("oeuvre finie", {"doubt"}),
        ("cotton market", {"cotton", "once"}),
        ('"cotton market"', {"cotton"}),
        ("“cotton market”", {"cotton"}),
        ('"Lontoo"', set()),
        ("cotton snow", set()),
        ("markets opening", {"once"}),
        ('"markets"', set()),
        ("Straßen", {"old"}),
        ("tulipalossa", {"fire"}),
        ("cottno~", {"cotton", "once"}),
        ("cutten~", set()),
        ("cutten~2", {"cotton", "once"}),
        ("Müns*", {"old"}),
        ("corn OR snow India", {"cotton", "ontario"}),
        ("(corn OR snow) India", {"ontario"}),
        ("Jack London OR Njemačka", {"author", "war"}),
        ("Lontoo NOT corn", {"once", "unlinked"}),
        ('Lontoo -"cotton market"', {"once", "unlinked"}),
        ("NOT (London OR Q92561 OR Jack London) NOT within:Suomi", {"war", "doubt", "old"}),
        ('Within:Suomi OR within:"United States"', {"fire", "war"}),
        ("Jack (London)", {"author"}),
        ("cotton or snow", set()),
        ("Q1", set()),
        ("*", set()),
        ("text:cotton OR {}[]\\x", set()),
    ],
)
def test_words_and_phrases_match_in_any_spelling(engine, text, articles):
    assert set(found(engine, text)) == articles


def test_the_lower_tier_is_followed_only_on_request(engine):
    assert found(engine, "Njemačka") == ["war"]
    assert set(found(engine, "Njemačka", uncertain=True)) == {"war", "doubt"}


@pytest.mark.parametrize(
    ("filters", "articles"),
    [
        ({"since": "1871-05-11"}, {"war", "doubt", "fire"}),
        ({"since": "1871-06", "until": "1871"}, {"war", "doubt"}),
        ({"until": "1871-05-09"}, set()),
        ({"since": "1900", "until": "1900"}, {"fire"}),
        ({"languages": ["fi", "de"]}, {"fire", "old"}),
        ({"publications": ["Le Journal"]}, {"war", "doubt"}),
        ({"kinds": ["advertisement"], "until": "1871-05"}, {"author"}),
        ({"collections": ["books"]}, set()),
        ({"within": "Suomi"}, {"fire"}),
        ({"entities": ["Q183"], "uncertain": True}, {"war", "doubt"}),
        ({"entities": ["Q183", "Q30"], "uncertain": True}, {"war"}),
        ({"entities": ["Q183"], "confidence": 0.4}, {"war", "doubt"}),
        ({"entities": ["Q183"], "confidence": 0.41}, {"war"}),
        ({"text": "London", "confidence": 0.9}, {"cotton", "once"}),
        ({"text": "London", "confidence": 0.91}, set()),
        ({"documents": ["journal", "zeitung"]}, {"war", "doubt", "old"}),
        ({"ids": ["zeitung#old"]}, {"old"}),
        ({"unlinked": ["London"]}, {"unlinked"}),
    ],
)
def test_filters(engine, filters, articles):
    assert set(found(engine, **filters)) == articles


def test_facets_count_the_hits(engine):
    facets = search(engine, Query(until="1899", limit=0))["facets"]
    counts = {field: [(v["label"], v["count"]) for v in values] for field, values in facets.items()}
    assert counts == {
        "people": [("Jack London", 1)],
        "places": [
            ("London", 2),
            ("Germany", 1),
            ("United States", 1),
            ("India", 1),
            ("London", 1),
        ],
        "organisations": [],
        "unlinked": [("London", 1)],
        "language": [("en", 5), ("fr", 2)],
        "publication": [("The Courier", 5), ("Le Journal", 2)],
        "kind": [("article", 6), ("advertisement", 1)],
        "tag": [],
        "year": [("1871", 7)],
    }


def test_facets_take_a_size_and_a_language(engine):
    query = Query(facets=["places", "month"], facet_size=3, label_language="fi", limit=0)
    facets = search(engine, query)["facets"]
    assert [v["label"] for v in facets["places"]] == ["Lontoo", "Helsinki", "Germany"]
    assert [(v["label"], v["count"]) for v in facets["month"]] == [("1871-05", 5), ("1871-12", 2)]


@pytest.mark.parametrize("counts", [(2, 9), (2, 2)], ids=["a candidate", "not even a candidate"])
def test_a_facet_is_exact_though_segments_leave_its_top_value_out(new_target, monkeypatch, counts):
    monkeypatch.setattr(embedded_queries, "FACET_DEPTH", 1)
    target = new_target("embedded")
    for key, count in zip("ab", counts, strict=True):
        texts = [" ".join(f"[{key}{n}]" for n in range(50))] * 3 + ["[Oz]"] * count
        issue = document(key, *(article(str(n), text) for n, text in enumerate(texts)))
        sink_for(target).store([Parcel.of(issue, key)])
    [top] = search(open_target(target), Query(facet_size=1))["facets"]["unlinked"]
    assert (top["value"], top["count"]) == ("Oz", sum(counts))


def test_the_undated_come_last_in_either_order(engine):
    text = "corn OR Q30 OR Q1757 OR grosse"
    assert found(engine, text, sort="oldest") == ["cotton", "war", "fire", "old"]
    assert found(engine, text, sort="newest") == ["fire", "war", "cotton", "old"]


@pytest.mark.parametrize(
    ("query", "id", "marked"),
    [
        (Query("Lontoo markets NOT corn"), "courier#cotton", ["market", "London", "London"]),
        (Query("coton~ wai*"), "courier#cotton", ["cotton", "waits"]),
        (Query("London"), "courier#ontario", []),
        (Query(within="Suomi"), "sanomat#fire", ["Helsingissä"]),
        (Query(within="Suomi"), "courier#ontario", []),
        (Query(entities=["Q30"]), "journal#war", ["États-Unis"]),
        (Query(unlinked=["London"]), "courier#unlinked", ["London"]),
    ],
)
def test_marks_cover_what_was_asked_for_in_any_record(engine, query, id, marked):
    [record] = engine.scan("records", Among("id", [id]))
    assert [record["text"][a:b] for a, b in Search(engine, query).marks(record)] == marked


def test_a_name_is_found_by_its_spelling_only_where_no_namesake_has_it(target):
    wanted = {
        "linked": "[Jack London|Q45765]",
        "untagged": "Jack London",
        "unlinked": "[Jack London]",
        "doubted": "[Jack London|Q45765|0.2]",
        "once-free": "[Jack London|Q84] met JACK LONDON",
    }
    others = {
        "namesake": "[Jack London|Q84], [Jack London|Q92561|0.2]",
        "longer": "[Jack London Square|Q84]",
        "scattered": "Jack saw [Jack London|Q84] in London",
        "doubted-elsewhere": "[Jack London|Q84] and [J. L.|Q45765|0.2]",
    }
    issue = document("d", *(article(id, text) for id, text in (wanted | others).items()))
    sink_for(target).store([Parcel.of(issue, "d")])
    hits = search(open_target(target), Query("Jack London"))["hits"]
    assert {hit["id"]: len(hit["marks"]) for hit in hits} == {f"d#{id}": 1 for id in wanted}


def test_pages_of_hits_follow_each_other(engine):
    ids = [hit["id"] for hit in search(engine, Query(limit=10**12))["hits"]]
    pages = [search(engine, Query(limit=4, offset=offset))["hits"] for offset in (0, 4, 8, 12)]
    assert len(ids) == 9
    assert [hit["id"] for page in pages for hit in page] == ids


def test_records_come_back_as_they_went_in(engine):
    records = [record for one in DOCUMENTS for record in records_of(one, ENTITIES.get)]
    assert list(engine.scan("records", EVERYTHING)) == sorted(records, key=lambda r: r["id"])


def test_impossible_queries_are_explained(engine):
    with pytest.raises(BeamXelError, match="up to 500 characters"):
        search(engine, Query("word " * 200))
    with pytest.raises(BeamXelError, match="within 'Atlantis'"):
        search(engine, Query(within="Atlantis"))
    assert found(engine, " ".join(chr(0x4E00 + i) for i in range(40))) == []
