"""From Wikipedia's dumps, alone and with Wikidata's, to the tables."""

import bz2
import gzip
import os
from collections import Counter

import orjson
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from beam_xel.errors import BeamXelError
from beam_xel.kb.sources import staging
from beam_xel.kb.sources.joining import write_tables
from beam_xel.kb.sources.recognition import recognise_dumps
from beam_xel.kb.sources.staging import Share, plan, shares_of, stage
from beam_xel.kb.tables import SCHEMAS

PAGES = {
    "Helsinki": "{{Infobox kunta}}'''Helsingin kaupunki''' on [[pääkaupunki]]. Katso [[Stadi]].",
    "Jean Sibelius": "Hän muutti [[Helsinki]]in ja asui [[Hesa|Helsingissä]]. [[Aura]], [[Ainola]]."
    "[[Helsingin historia|Ennen]] [[Finlandia]] [[Luokka:Vuonna 1865 syntyneet]]",
    "Finlandia": "Sibelius sävelsi sen [[Helsinki|Helsingissä]].",
    "Kerava": "Se on monta asiaa.",
    "Aura": "{{Moni}}",
    "Pääkaupunki": "Hallituksen paikka.",
    "Luettelo kunnista": "* [[Helsinki]]",
    "Etusivu": "Tervetuloa",
    "Stadi": "#OHJAUS [[Helsinki]]",
    "Hesa": "#OHJAUS [[Stadi]]",
    "Helsingin historia": "#OHJAUS [[Helsinki#Historia]]",
    "Kehä": "#OHJAUS [[Kehä]]",
    "Malline:Moni": "#OHJAUS [[Malline:Monta]]",
    "Malline:Monta": "<includeonly>__DISAMBIG__</includeonly>",
    "Malline:Infobox kunta": "<noinclude>Ei __DISAMBIG__</noinclude>",
    "Wikipedia:Kahvihuone": "[[Helsinki|Hki]]",
}
PROPERTIES = b"""-- Host: db1    Database: fiwiki
/*!40000 ALTER TABLE `page_props` DISABLE KEYS */;
INSERT INTO `page_props` VALUES (1,'wikibase_item','Q1757',NULL),(4,'disambiguation','',NULL);
INSERT INTO `page_props` VALUES
(2,'defaultsort','\xff(2,\\'wikibase_item\\',\\'Q9\\'',NULL),
(3,'wikibase_item','Q3',NULL);
/*!40000 ALTER TABLE `page_props` ENABLE KEYS */;
"""


def planned_for(folder, files):
    for name, content in files.items():
        (folder / name).write_bytes(content)
    wikidata = [folder / name for name in files if ".json" in name]
    wikipedia = [folder / name for name in files if ".json" not in name]
    return plan(recognise_dumps(wikidata, wikipedia), folder / "work [1]", ["en"])


def tables_of(folder, files):
    planned = planned_for(folder, files)
    for share in shares_of(planned, 1):
        stage(share)
    return read_tables(planned, folder)


def read_tables(planned, folder):
    write_tables(planned, folder / "tables")
    tables = {name: pq.read_table(folder / "tables" / name) for name in SCHEMAS}
    assert all(tables[name].schema.types == schema.types for name, schema in SCHEMAS.items())
    return {
        name: Counter(tuple(row.values()) for row in table.to_pylist())
        for name, table in tables.items()
    }


def types(tables):
    assert len({row[0] for row in tables["entities"]}) == tables["entities"].total()
    return dict(row[:2] for row in tables["entities"])


@pytest.fixture(scope="module")
def alone(wikipedia_xml, tmp_path_factory):
    return tables_of(tmp_path_factory.mktemp("alone"), {"a.xml": wikipedia_xml(PAGES)})


def test_one_wikipedia_gives_entities_but_no_lists_or_common_nouns(alone):
    assert types(alone) == {
        "fiwiki:Helsinki": "LOC",
        "fiwiki:Jean_Sibelius": "PER",
        "fiwiki:Finlandia": None,
        "fiwiki:Kerava": None,
    }
    assert {row[2:] for row in alone["names"] if row[0] == "fiwiki:Helsinki"} == {
        ("Helsinki", True),
        ("Helsingin kaupunki", False),
        ("Stadi", False),
        ("Hesa", False),
    }


def test_anchors_count_trails_and_redirects_but_not_sections(alone):
    assert {row[1:] for row in alone["anchors"] if row[0] == "fiwiki:Helsinki"} == {
        ("fi", "Helsinki", 1),
        ("fi", "Helsinkiin", 1),
        ("fi", "Helsingissä", 2),
        ("fi", "Stadi", 2),
        ("fi", "Hesa", 1),
    }


def test_texts_contexts_and_links(alone):
    assert ("fiwiki:Finlandia", "fi", "Sibelius sävelsi sen Helsingissä.") in alone["texts"]
    assert ("fiwiki:Helsinki", "fi", "Sibelius sävelsi sen .") in alone["contexts"]
    assert alone["links"] == {
        ("fiwiki:Jean_Sibelius", "fiwiki:Helsinki"): 1,
        ("fiwiki:Jean_Sibelius", "fiwiki:Finlandia"): 1,
        ("fiwiki:Finlandia", "fiwiki:Helsinki"): 1,
    }


def test_a_category_passes_its_type_on(wikipedia_xml, tmp_path):
    pages = {f"{name} (joki)": "[[Luokka:Virrat]]" for name in "ABC"}
    tables = tables_of(tmp_path, {"a.xml": wikipedia_xml(pages | {"Kymi": "[[Luokka:Virrat]]"})})
    assert types(tables)["fiwiki:Kymi"] == "LOC"


def test_page_props_give_qids_that_join_languages(wikipedia_xml, tmp_path):
    files = {
        "a.xml.bz2": bz2.compress(wikipedia_xml(PAGES)),
        "b": gzip.compress(PROPERTIES),
        "c.xml": wikipedia_xml({"Helsingfors": "En stad."}, "svwiki"),
        "svwiki-page_props.sql": b"INSERT INTO `page_props` VALUES (1,'wikibase_item','Q1757',0);",
    }
    tables = tables_of(tmp_path, files)
    assert types(tables) == {"Q1757": "LOC", "fiwiki:Jean_Sibelius": "PER", "Q3": None}
    assert {("Q1757", "fi", "Helsinki", True), ("Q1757", "sv", "Helsingfors", True)} < {
        *tables["names"]
    }


def test_wikidata_decides_on_the_items_it_holds(wikipedia_xml, wikidata_item, tmp_path):
    items = [
        wikidata_item("Q1757", "Helsinki", titles={"fiwiki": "Helsinki"}, P31="Q515"),
        wikidata_item("Q45682", "Jean Sibelius", titles={"fiwiki": "Jean Sibelius"}),
        wikidata_item("Q3", "Finlandia", titles={"fiwiki": "Finlandia"}, P31="Q2188189"),
    ]
    files = {"a.json": b"\n".join(map(orjson.dumps, items)), "a.xml": wikipedia_xml(PAGES)}
    tables = tables_of(tmp_path, files)
    assert types(tables) == {"Q1757": "LOC", "Q45682": "PER", "fiwiki:Kerava": None}
    assert ("Q1757", "fi", "Helsinki", True) in tables["names"]
    assert ("Q1757", "fi", "Helsingissä", 2) in tables["anchors"]
    assert list(tables["links"]) == [("Q45682", "Q1757")]


def test_overlapping_parts_give_what_the_whole_does(wikipedia_xml, alone, tmp_path):
    pages = list(PAGES.items())
    parts = {"1.xml": wikipedia_xml(dict(pages[:6])), "2.xml": wikipedia_xml(dict(pages[1:]))}
    assert tables_of(tmp_path, parts) == alone


def test_shares_and_a_second_run_give_the_same(wikipedia_xml, alone, tmp_path, monkeypatch):
    monkeypatch.setitem(staging.RECORDS_A_CHUNK, "pages", 2)
    (staged,) = planned = planned_for(tmp_path, {"a.xml": wikipedia_xml(PAGES)})
    stage(Share(staged, 1, 3))
    kept = staged.chunk(1).stat().st_ino
    assert staged.chunks() is None
    stage(Share(staged, 0, 2))
    stage(Share(staged, 1, 2))
    assert (shares_of(planned, 2), staged.chunk(1).stat().st_ino) == ([], kept)
    assert read_tables(planned, tmp_path) == alone


def test_a_changed_file_is_read_afresh(wikipedia_xml, tmp_path):
    tables_of(tmp_path, {"a.xml": wikipedia_xml(PAGES)})
    assert types(tables_of(tmp_path, {"a.xml": wikipedia_xml({"Oulu": ""})})) == {
        "fiwiki:Oulu": None
    }


def test_a_file_replaced_by_one_of_the_same_size_is_read_afresh(wikipedia_xml, tmp_path):
    (dump := tmp_path / "a.xml").write_bytes(wikipedia_xml({"Oulu": ""}))

    def work_left():
        return shares_of(plan(recognise_dumps([], [dump]), tmp_path / "work", []), 1)

    stage(*work_left())
    assert not work_left()
    dump.write_bytes(wikipedia_xml({"Pori": ""}))
    os.utime(dump, (0, 0))  # the clock may not have moved since the first was written
    assert work_left()


def test_an_old_export_has_no_namespace_numbers_or_redirect_titles(tmp_path):
    pages = {"Paris": "", "Lutèce": "#REDIRECT [[paris]]", "Modèle:A": "", "Aide:B": ""}
    xml = (
        '<mediawiki xml:lang="fr"><siteinfo><namespace key="10">Modèle</namespace>'
        '<namespace key="12">Aide</namespace></siteinfo>'
        + "".join(
            f"<page><title>{title}</title><revision><text>{text}</text></revision></page>"
            for title, text in pages.items()
        )
        + "</mediawiki>"
    )
    assert set(tables_of(tmp_path, {"a.xml": xml.encode()})["names"]) == {
        ("frwiki:Paris", "fr", "Paris", True),
        ("frwiki:Paris", "fr", "Lutèce", False),
    }


@given(st.booleans(), st.sampled_from([bytes, gzip.compress, bz2.compress]), st.data())
def test_a_cut_anywhere_names_the_file(wikipedia_xml, tmp_path_factory, is_xml, compress, data):
    whole = compress(wikipedia_xml(PAGES) if is_xml else PROPERTIES)
    cut = whole[: data.draw(st.integers(0, len(whole) - 12))]
    with pytest.raises(BeamXelError, match=r"damaged.* cut short"):
        tables_of(tmp_path_factory.mktemp("cut"), {"a": wikipedia_xml({}), "damaged": cut})


def test_broken_xml_is_named_with_its_page_and_line(wikipedia_xml, tmp_path):
    xml = wikipedia_xml({"Oulu": "a" * 70_000, "Pori": "b" * 70_000 + "@"}).replace(b"@", b"<")
    with pytest.raises(BeamXelError, match=r"a\.xml .* after the page 'Oulu'.* line 7"):
        tables_of(tmp_path, {"a.xml": xml})


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a", b'[\n{"id":"Q1"}\n]', "goes after --wikidata"),
        ("a", b"INSERT INTO `pagelinks` VALUES (1,0,2);", "another kind of file"),
        ("a", b"<mediawiki><dbname>fiwiktionary</dbname>", "no Wikipedia"),
        ("fiwiki-20260101-stub-articles.xml", b"<mediawiki>", "no article text"),
        ("a", b"<mediawiki>", "which Wikipedia"),
        ("a", PROPERTIES, "without fiwiki's pages-articles"),
    ],
)
def test_a_file_of_the_wrong_kind_is_refused_before_reading(tmp_path, name, content, message):
    with pytest.raises(BeamXelError, match=message):
        planned_for(tmp_path, {name: content})


@pytest.mark.parametrize(("header", "wiki"), [("enwiki", "svwiki"), ("fiwiki", "fiwiki")])
def test_a_files_name_overrules_only_an_english_header(wikipedia_xml, tmp_path, header, wiki):
    files = {"svwiki-pages.xml": wikipedia_xml({"Berlin": "En stad."}, header)}
    assert types(tables_of(tmp_path, files)) == {f"{wiki}:Berlin": None}


def test_a_long_article_is_popular_though_nothing_links_to_it(wikipedia_xml, tmp_path):
    pages = {"Turku": "[[Muu]] " * 400, "Kerava": "[[Muu]]"}
    entities = tables_of(tmp_path, {"a.xml": wikipedia_xml(pages)})["entities"]
    popularity = SCHEMAS["entities"].names.index("popularity")
    assert {row[0]: round(row[popularity]) for row in entities} == {
        "fiwiki:Turku": 21,
        "fiwiki:Kerava": 1,
    }
