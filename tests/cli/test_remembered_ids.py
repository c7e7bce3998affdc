"""A tuned model links an id that the knowledge base lacks, and every interface shows it."""

import json
import shutil
from dataclasses import replace

import pytest

from beam_xel.kb.starter import starter_folder
from beam_xel.linking.memory import Link
from beam_xel.model import Model, model_folder
from tests.cli.commands import beam_xel, exported, index
from tests.index.written_out import article, document
from tests.transforms.small_delivery import write_page
from tests.web.serving import serving, store, texts

WHARF = "Q999999999"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    fast, folder = Model.load(model_folder("fast")), tmp_path_factory.mktemp("tuned") / "model"
    fast.linker.joint.linear.bias.data += 100  # as if tuned to trust what it remembers
    replace(fast, links=[Link("Gullwick", "LOC", None, "en", WHARF, None, 0, 1)]).save(folder)
    return folder


@pytest.fixture
def papers(tmp_path):
    text = "The steamer sailed from Gullwick on Monday with the mails."
    write_page(tmp_path / "papers/1880-05-10/p1.xml", text)
    return tmp_path / "papers"


def search(target, text):
    return json.loads(beam_xel("search", target, text, "--json").stdout)


def labels(target):
    """In the records, and in the facet."""
    in_records = [m["label"] for record in exported(target) for m in record["mentions"]]
    return in_records + [place["label"] for place in search(target, "steamer")["facets"]["places"]]


def test_it_is_found_and_shown_by_its_printed_name(papers, target, model):
    index(papers, target, "--model", model)
    assert labels(target) == ["Gullwick", "Gullwick"]
    for typed in (WHARF, "Gullwick", "gullwick"):
        found = search(target, typed)
        assert [(e["id"], e["label"]) for e in found["entities"]] == [(WHARF, "Gullwick")]
        assert [hit["linked"] for hit in found["hits"]] == [True]
        assert "Gullwick" in beam_xel("search", target, typed).stdout
    with serving(target) as site:
        assert texts(site.page(f"/entity/{WHARF}"), "//h1") == ["Gullwick"]
        [record] = exported(target)
        assert "About Gullwick" in texts(site.page("/read", id=record["id"]), "//a")
        for view in ("/", "/map", "/names"):
            for asked in ({"q": WHARF}, {"entity": WHARF}, {"within": "Gullwick"}):
                assert "Gullwick" in site.page(view, **asked).text_content()
        assert WHARF in site.get("/api/suggest", q="Gull").text
        assert f"Gullwick ({WHARF})" in site.get("/api/results.csv", q=WHARF).text


def test_the_commonest_spelling_is_shown_and_a_known_namesake_comes_first(target):
    text = "[Gullwiek|Q7] [Gullwick|Q7] [Gullwick|Q7] [Finland|Q8] [Suomi|Q33]"
    store(target, document("a", article("a", text)), document("b", article("a", "[Finland|Q8]")))
    assert [e["label"] for e in search(target, "Gullwiek")["entities"]] == ["Gullwick"]
    [finland] = search(target, "Finland")["entities"]
    assert [finland["id"], *(other["id"] for other in finland["other_readings"])] == ["Q33", "Q8"]


def test_corrections_name_it_and_forbid_it(papers, tmp_path, model):
    def relinked(rows, *options):
        (sheet := tmp_path / "rows.csv").write_text(f"action,name,id,type\n{rows}")
        assert beam_xel("kb", "add", sheet, "--kb", kb, *options).exit_code == 0
        return index(papers, target, "--model", model, "--kb", kb)["documents"]

    kb, target = shutil.copytree(starter_folder(), tmp_path / "kb"), tmp_path / "index"
    index(papers, target, "--model", model, "--kb", kb)
    assert relinked("never,Paris,Q90") == 0
    assert relinked(f"link,Old Wharf,{WHARF},place") == 1
    assert labels(target) == ["Old Wharf", "Old Wharf"]
    assert relinked("", "--replace") == 1
    assert labels(target) == ["Gullwick", "Gullwick"]
    assert relinked(f"never,Plumtreeville,{WHARF},place") == 0
    assert labels(target) == ["Gullwick", "Gullwick"]
    assert beam_xel("kb", "show", WHARF, "--kb", kb).exit_code == 0
    assert relinked(f"never,Gullwick,{WHARF},place", "--replace") == 1
    assert search(target, WHARF)["total"] == 0
