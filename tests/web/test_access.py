"""Who is shown what: rights, private sites, scans, takedowns, and an engine that is down."""

import io
import json
import socket

import numpy as np
import pytest
from PIL import Image

from beam_xel.index.elastic import ElasticEngine
from beam_xel.index.target import open_target
from beam_xel.index.tombstones import take_down
from beam_xel.web.documents import token_of
from beam_xel.web.scans import remote_scan
from tests.index.written_out import article, document
from tests.web import serving as helpers
from tests.web.serving import CLOSING_WORDS, library, serving, store, with_scan


def beyond_snippets(key):
    token = token_of(key)
    return [
        f"/api/record?id={key}%23a",
        f"/pages/{token}/1.svg",
        f"/iiif/{token}/manifest",
        f"/iiif/{token}/search?q=London",
    ]


def test_a_public_site_shows_only_snippets(papers):
    with serving(papers, is_public=True) as site:
        for path in ("/", "/read", "/api/search"):
            reply = site.get(path, q="Lontoo", id="closed#a")
            assert "und so weiter" in reply.text
            assert CLOSING_WORDS not in reply.text
        refused = [*beyond_snippets("open"), "/pages/b3Blbg/1.jpg", "/api/results.jsonl"]
        assert {site.get(path).status_code for path in refused} == {403}


@pytest.mark.parametrize("path", ["/", "/read", "/api/search"])
def test_asking_again_and_again_never_gives_the_whole_text(new_target, path):
    words = [f"word{n:03}" for n in range(100)]
    target = store(new_target("embedded"), document("long", article("a", " ".join(words))))
    learned = set()
    with serving(target, is_public=True) as site:
        for word in words[::4]:
            reply = site.get(path, q=word, id="long#a")
            learned.update(other for other in words if other != word and other in reply.text)
        assert "is withheld" in site.get("/", q="word090").text
        assert "is withheld" not in site.get("/", q="word010").text
        (hit,) = site.get("/api/search", q="word090").json()["hits"]
        assert (hit["snippet"]["text"], hit["marks"]) == ("word090", [])
        (hit,) = site.get("/api/search", q="word090 OR word010").json()["hits"]
        assert "word009 word010 word011" in hit["snippet"]["text"]
    assert learned == set(words[:79])


def test_a_closed_record_does_not_list_its_unlinked_names(new_target):
    text = "[London|Q84] " + "and so on " * 60 + "[Aunt Matilda]"
    target = store(new_target("embedded"), document("closed", article("a", text)))
    for is_public in (False, True):
        with serving(target, is_public=is_public) as site:
            assert ("Matilda" in site.get("/read", id="closed#a").text) != is_public


def test_named_rights_open_those_records_and_no_others(papers):
    with serving(papers, is_public=True, full_text=frozenset(["Public domain"])) as site:
        for key, status in (("open", 200), ("closed", 403), ("odd", 403)):
            assert {site.get(path).status_code for path in beyond_snippets(key)} == {status}
        lines = site.get("/api/results.jsonl").content.splitlines()
        assert {json.loads(line)["document"] for line in lines} == {"open"}
        assert "closed" not in site.get("/api/results.csv").text
    with serving(papers, is_public=True, full_text=frozenset(["unstated"])) as site:
        assert site.get(beyond_snippets("odd")[0]).ok


def test_a_private_site_answers_no_proxy_and_no_other_web_page(site):
    assert site.get("/", {"host": "papers.invalid"}).status_code == 403
    assert site.get("/", {"x-forwarded-for": "192.0.2.1"}).status_code == 403
    for origin, allowed in (("https://papers.invalid", False), ("http://localhost:3000", True)):
        headers = site.get("/api/search", {"origin": origin}).headers
        assert ("access-control-allow-origin" in headers) == allowed


def test_behind_a_proxy_every_address_lies_under_the_public_one(papers):
    url = "https://library.invalid/papers"
    rights = frozenset(["Public domain"])
    with serving(papers, is_public=True, public_url=url, full_text=rights) as site:
        for path in ("/", "/?q=Lontoo", "/map", "/names", "/read?id=open%23a"):
            links = [link for _, _, link, _ in site.page(path).iterlinks()]
            assert all(link.startswith(("/papers/", f"{url}/", "#")) for link in links)
        reply = site.get("/iiif/b3Blbg/manifest", {"origin": "https://viewer.invalid"})
        assert reply.json()["@id"] == f"{url}/iiif/b3Blbg/manifest"
        assert reply.headers["access-control-allow-origin"] == "https://viewer.invalid"


def test_only_an_indexed_pages_image_is_served(new_target, tmp_path):
    delivery = tmp_path / "delivery"
    delivery.mkdir()
    Image.fromarray(np.full((300, 200), 100 * 256, np.uint16)).save(delivery / "scan.tif")
    Image.new("L", (20, 30)).save(tmp_path / "outside.png")
    (delivery / "link.png").symlink_to(tmp_path / "outside.png")
    (delivery / "text.jpg").write_text("no picture")
    images = ["scan.tif", "../outside.png", str(tmp_path / "outside.png"), "link.png", "text.jpg"]
    issues = [
        with_scan(document(f"d{n}", article("a", f"Page {n}")), image)
        for n, image in enumerate(images)
    ]
    target = store(new_target("embedded"), *issues, delivery=delivery)
    first = f"/pages/{token_of('d0')}/1.jpg"
    with serving(target) as site:
        scan = Image.open(io.BytesIO(site.get(first).content))
        assert (scan.format, scan.size, scan.getpixel((5, 5))) == ("JPEG", (200, 300), 100)
        assert site.page("/read", id="d0#a").xpath("//image[@class='scan']/@href") == [first]
        iiif = f"/iiif/{token_of('d0')}"
        (canvas,) = site.get(f"{iiif}/manifest").json()["sequences"][0]["canvases"]
        (hit,) = site.get(f"{iiif}/search", q="0").json()["resources"]
        assert (canvas["width"], hit["on"]) == (200, f"{canvas['@id']}#xywh=5,0,1,2")
        others = [f"/pages/{token_of(f'd{n}')}/1.jpg" for n in range(1, len(images))]
        others += [first.replace("1.jpg", "2.jpg"), "/static/..%2Fapp.py"]
        assert {site.get(path).status_code for path in others} == {404}
        moved = delivery.rename(tmp_path / "moved")
        assert not site.page("/read", id="d0#a").xpath("//image[@class='scan']")
    with serving(target, images={"papers": moved}) as site:
        assert site.get(first).ok


@pytest.mark.parametrize(
    ("image", "shown"),
    [
        ("https://a.invalid/1.jpg", "https://a.invalid/1.jpg"),
        ("https://a.invalid/p/info.json", "https://a.invalid/p/full/max/0/default.jpg"),
        ("https://a.invalid/iiif/p.jp2", "https://a.invalid/iiif/p.jp2/full/max/0/default.jpg"),
        ("https://a.invalid/iiif/p/full/full/0/native.jpg",) * 2,
        ("https://a.invalid/master.tif", None),
        ("https://a.invalid; script-src */1.jpg", None),
        ("javascript:alert(1)", None),
    ],
)
def test_remote_scans(image, shown):
    assert remote_scan(image) == shown


def test_a_takedown_holds_at_once(new_target):
    target = library(new_target("embedded"))
    with serving(target) as site:
        assert site.get("/api/suggest", q="Yhdys").json()
        take_down(open_target(target), "document", "open")
        gone = [*beyond_snippets("open"), "/read?id=open%23a", "/entity/Q30"]
        assert {site.get(path).status_code for path in gone} == {404}
        assert site.get("/api/suggest", q="Yhdys").json() == []


def test_an_engine_that_is_down_gets_a_plain_message(monkeypatch):
    with socket.socket() as deaf:  # bound, so that the port is ours, but not listening
        deaf.bind(("127.0.0.1", 0))
        engine = ElasticEngine(f"http://127.0.0.1:{deaf.getsockname()[1]}", "papers")
        monkeypatch.setattr(helpers, "open_target", lambda target: engine)
        with serving("") as site:
            reply = site.get("/", q="Lontoo")
    assert reply.status_code == 503
    assert "The index is not answering" in reply.text
    assert "127.0.0.1" not in reply.text
