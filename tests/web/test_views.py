"""What each view shows, on both engines."""

import csv
import io

import lxml.etree
import lxml.html
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beam_xel.document import Entity
from beam_xel.index.sink import Parcel
from tests.index.written_out import article, document, sink_for, tuned_issue
from tests.web.serving import HOSTILE, serving, store, texts

FACET = "//section[h2='{}']//a"


def follow(site, page, path):
    return site.page(page.xpath(path)[0].get("href"))


def total(page):
    return texts(page, "//h1")[0]


def test_the_front_page_shows_what_the_collection_holds(site):
    page = site.page("/")
    assert texts(page, "//p[@class='lead']")[0].startswith("5 records from 1871 to 1950.")
    assert texts(page, FACET.format("places"))[0] == "London 3"
    assert total(follow(site, page, "//a[.='Browse everything']")) == "5 records"


def test_results_say_how_a_name_was_read_and_offer_its_namesakes(site):
    page = site.page("/", q="Lontoo")
    assert texts(page, "//*[@class='understood']/li")[0].startswith("Lontoo → London")
    assert sorted(texts(page, "//mark")) == ["LONDON", "London", "Londres"]
    other = follow(site, site.page("/", q="snow London"), "//span[contains(., 'Ontario')]/a")
    assert other.xpath("//input[@id='q']/@value") == ["snow Q92561"]
    assert total(other) == "1 record"


def test_filters_combine_and_come_off_again(site):
    page = follow(site, site.page("/", q="Lontoo"), FACET.format("Language") + "[span='French']")
    assert total(page) == "1 record"
    page = follow(site, page, FACET.format("Language") + "[span='German']")
    assert total(page) == "2 records"
    page = follow(site, page, FACET.format("Places") + "[span='United States']")
    assert total(page) == "1 record"
    page = follow(site, page, "//*[contains(@class, 'chips')]//a[contains(., 'United States')]")
    assert total(page) == "2 records"
    page = follow(site, page, "//*[@class='timeline']//a[starts-with(@title, '1950')]")
    assert texts(page, "//h3") == ["Der Bote"]


def test_labels_are_in_the_readers_language(site):
    finnish = {"accept-language": "fi-FI,fi;q=0.9,en;q=0.8"}
    assert "Lontoo 3" in texts(site.page("/", finnish), FACET.format("places"))
    assert "ranska 1" in texts(site.page("/", finnish), FACET.format("languages"))
    chosen = follow(site, site.page("/", finnish, lang="fr"), FACET.format("places"))
    assert total(chosen) == "Londres"


def test_the_map_puts_places_where_they_lie_without_an_outside_address(site):
    page = site.page("/map", uncertain="true", at="0.5,0.3,3")
    (london,) = page.xpath("//svg[@class='map wide']//a[starts-with(title, 'London')]/circle")
    # In Web Mercator, 51.5° N lies 33.26% down the world, which is 2048 pixels wide here.
    assert (float(london.get("cx")), float(london.get("cy"))) == pytest.approx((449.4, 346.7), 1e-3)
    assert all(link.startswith(("/", "#")) for _, _, link, _ in page.iterlinks())


def test_a_tile_server_is_allowed_once_named(papers):
    with serving(papers, tiles="https://tiles.invalid/{z}/{x}/{y}.png") as site:
        reply = site.get("/map", at="0.5,0.3,3")
    assert 'href="https://tiles.invalid/3/4/2.png"' in reply.text
    assert "img-src https://tiles.invalid 'self'" in reply.headers["content-security-policy"]


def test_the_reading_view_boxes_each_line_of_a_hit(site):
    page = site.page("/read", id="open#a", q="Yhdysvallat")
    assert texts(page, "//*[@class='text']/p") == ["Brume sur Londres et les États- Unis."]
    boxes = [(box.get("x"), box.get("y")) for box in page.xpath("//rect[@class='hit']")]
    assert boxes == [("250.0", "0.0"), ("0.0", "20.0")]
    assert texts(page, "//dd")[:2] == ["Public domain", "80% confidence, by the OCR’s own estimate"]
    drawn = lxml.etree.fromstring(site.get(page.xpath("//image/@href")[0]).content)
    assert [(t.text, t.get("x")) for t in drawn.iter("{*}text")][2] == ("Londres", "100")


def test_names_show_their_confidence_and_offer_a_correction(site):
    page = site.page("/read", id="open#c")
    assert texts(page, "//*[@class='text']//a[contains(@class, 'uncertain')]") == ["Suomi"]
    assert "action,name,id never,LONDON,Q84" in texts(page, "//pre")
    names = site.page("/names", publication="The Courier")
    assert texts(names, "//pre") == ["action,name,id,type link,Ottawa,,"]
    assert texts(follow(site, names, "//a[span='Ottawa']"), "//mark") == ["Ottawa"]


def test_a_tuned_models_tags_are_shown_and_filter(target):
    with serving(store(target, tuned_issue())) as site:
        page = follow(site, site.page("/"), FACET.format("tags") + "[span='time']")
        assert texts(page, "//mark") == ["10 May"]
        assert texts(page, FACET.format("Tagged as")) == ["time 1", "BUILDING 1", "work 1"]
        page = site.page("/read", id="tuned#a")
        assert page.xpath("//span[.='10 May']/@title") == ["An unlinked other name (time)"]
        assert "BUILDING" in page.xpath("//a[@class='mention LOC']/@title")[0]
        assert [rows for rows in texts(page, "//pre") if "link," in rows] == [
            "action,name,id,type link,Oz,,LOC"
        ]
        assert total(follow(site, page, "//a[.='Records with these words']")) == "1 record"
        legend = "//*[contains(@class, 'legend')]/*"
        assert "other name" in texts(page, legend)
        assert "other name" not in texts(site.page("/read", id="tuned#b"), legend)


def test_an_entity_has_spellings_years_companions_and_links(site):
    london = site.get("/api/entity/Q84").json()
    assert london["spellings"] == {"de": {"London": 1}, "en": {"LONDON": 1}, "fr": {"Londres": 1}}
    assert london["years"] == {"1871": 2, "1950": 1}
    assert [facet["label"] for facet in london["companions"]["people"]] == ["Jack London"]
    assert london["links"] == {"Wikidata": "https://www.wikidata.org/wiki/Q84"}
    for id, count in (("Q84", "3 records"), ("local:mill 7", "1 record")):
        assert total(follow(site, site.page(f"/entity/{id}"), "//a[@class='primary']")) == count


@pytest.mark.parametrize(
    ("typed", "queries"),
    [
        ("lont", ["Lontoo"]),
        ("etats u", ["États-Unis"]),
        ("fog at Yhdys", ["fog at Yhdysvallat"]),
        ("London", ["London", "Jack London", "Q92561"]),
        ("Suom", []),  # only an uncertain link leads there
        ("document:op", []),
        ("<Q", []),
        ("l", []),
    ],
)
def test_a_suggestion_completes_the_query_so_that_it_finds_that_entity(site, typed, queries):
    suggested = site.get("/api/suggest", q=typed).json()
    assert [suggestion["query"] for suggestion in suggested] == queries
    for suggestion in suggested:
        result = site.get("/api/search", q=suggestion["query"]).json()
        assert result["entities"][-1]["id"] == suggestion["id"]


def test_a_later_word_is_suggested_from_labels_but_not_from_aliases(new_target):
    entities = {
        "Q1": Entity("Q1", "LOC", {"en": "Bucharest"}, aliases=("Little Paris",)),
        "Q2": Entity("Q2", "PER", {"en": "Matthew Paris"}),
    }
    issue = document("d", article("a", "[Bucharest|Q1] and [Matthew Paris|Q2]"))
    sink_for(target := new_target("embedded"), entities=entities).store([Parcel.of(issue, "/in")])
    with serving(target) as site:
        for typed, ids in (("Par", ["Q2"]), ("Little P", ["Q1"])):
            assert [found["id"] for found in site.get("/api/suggest", q=typed).json()] == ids


@pytest.mark.parametrize("path", ["/", "/read", "/map", "/names", "/entity/Q84", "/missing"])
def test_ocr_and_queries_stay_text(site, path):
    for query in ("Finlayson", HOSTILE, f'{HOSTILE}"'):
        page = lxml.html.fromstring(site.get(path, q=query, id="odd#a", name="<b>x</b>").text)
        assert page.xpath("//script/@src") == ["/static/site.js"]
        assert len(page.xpath("//script")) == 1
        assert not page.xpath("//img | //b[.='x']")


def test_ocr_stays_text_in_the_drawn_page_and_in_spreadsheets(site):
    address = site.page("/read", id="odd#a").xpath("//image/@href")[0]
    drawn = lxml.etree.fromstring(site.get(address).content)
    assert "<script>alert(1)</script>" in [text.text for text in drawn.iter("{*}text")]
    table = site.get("/api/results.csv", q="Finlayson").content.decode("utf-8-sig")
    (row,) = csv.DictReader(io.StringIO(table))
    assert row["publication"] == "'=1+1;'@SUM(A1)"
    assert "\x1b" not in table


@pytest.mark.parametrize(
    ("path", "status", "remedy"),
    [
        ("/?q=%22open", 400, "never closed"),
        ("/?q=" + "a" * 501, 400, "Shorten it"),
        ("/?q=" + "a" * 9000, 414, "Shorten the query"),
        ("/?from=May", 400, "1871-05-10"),
        ("/?page=0", 400, "page"),
        ("/map?at=nan,0,0", 400, "at"),
        ("/?within=Atlantis", 400, "Try another name"),
        ("/api/search?limit=1000", 400, "100"),
        ("/api/search?cursor=x", 400, "first page"),
        ("/api/results.csv?q=(", 400, "never closed"),
        ("/read?id=none", 404, "withdrawn"),
        ("/read?id=open%23a&page=2", 404, "not on this page"),
        ("/entity/Q1", 404, "no entity"),
        ("/iiif/%FF/manifest", 404, "withdrawn"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_address_is_explained(site, path, status, remedy):
    reply = site.get(path)
    assert (reply.status_code, remedy in reply.text) == (status, True)


@settings(max_examples=50)
@given(
    st.sampled_from(
        [
            "/",
            "/map",
            "/read",
            "/api/search",
            "/api/suggest",
            "/api/results.csv",
            "/iiif/b3Blbg/search",
        ]
    ),
    st.dictionaries(
        st.sampled_from(["q", "entity", "name", "from", "until", "lang", "language", "page", "at"]),
        st.text() | st.sampled_from(["London", "0000", "9999", "xx", "1871-02-31", "9,9,9", "nan"]),
        max_size=2,
    ),
)
def test_no_address_is_a_server_error(site, path, parameters):
    assert site.get(path, id="open#a", **parameters).status_code in (200, 400, 404)
