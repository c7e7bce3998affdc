from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

from beam_xel.cli.main import main
from beam_xel.document import Entity
from beam_xel.kb.correcting import add_corrections
from beam_xel.kb.names import name_key
from beam_xel.kb.pack import KnowledgeBase
from beam_xel.kb.packing import pack_tables
from beam_xel.kb.sheets import Sheet
from beam_xel.kb.starter import starter_folder
from beam_xel.kb.tables import write_table
from tests.index.written_out import article, document
from tests.web.serving import serving, store

TURKU, VIENNA, QUEEN = "Q38511", "Q1741", "Q9439"
AUTHORITY_FILE = f"""id,name,type,language,aliases,born,died,lat,lon,parent,gnd
p1,"Korpela, Hilja, 1850-1910",person,,Hilja Sofia Korpela,3.5.1850,"1,910",,,,123
t2,Kotimäen torppa,place,fi,,,,,,t1,
t1,Rauvolankylä,LOC,fi,Rauvola by|Rauvolan kylä,,,"60,4",22.3,{TURKU},
"""


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "my-kb"


@pytest.fixture
def add(tmp_path, folder):
    def run(text, *options, status=0):
        (tmp_path / "rows.csv").write_text(text)
        arguments = ["kb", "add", tmp_path / "rows.csv", *(options or ["--out", folder])]
        result = CliRunner().invoke(main, list(map(str, arguments)))
        assert result.exit_code == status, result.output
        assert not status or isinstance(result.exception, SystemExit)
        return result.stderr

    return run


def ids(folder, name):
    return [entity.id for entity in KnowledgeBase(folder).named(name)]


def test_local_entities_come_back_whole(add, folder):
    assert "3 local entities, 6 names to link" in add(AUTHORITY_FILE)
    kb = KnowledgeBase(folder)
    assert kb.entity("p1") == Entity(
        *("p1", "PER", {"mul": "Korpela, Hilja, 1850-1910"}, ("Hilja Sofia Korpela",)),
        **{"start_year": 1850, "end_year": 1910, "popularity": 3, "authorities": {"gnd": "123"}},
    )
    assert kb.entity("t1").coordinates == (60.4, 22.3)
    assert kb.entity("t2").parents == ("t1", TURKU, *kb.entity(TURKU).parents)
    assert ids(folder, "Hilja Korpela") == ids(folder, "H. Korpela") == ["p1"]
    shown = CliRunner().invoke(main, ["kb", "show", "Rauvola by", "--kb", str(folder)]).stdout
    assert "Rauvolankylä  t1  place" in shown
    assert "Turku" in shown
    assert KnowledgeBase(starter_folder()).entity("p1") is None


def test_a_later_row_overrules_and_replace_drops_all(add, folder):
    add(f"never,Wien,{VIENNA}\nlink,Aurakaupunki,https://www.wikidata.org/wiki/{TURKU}")
    assert VIENNA not in ids(folder, "Wien")
    assert VIENNA in ids(folder, "Vienna")
    assert "Aurakaupunki" in KnowledgeBase(folder).entity(TURKU).aliases
    add(f"link,WIEN,{VIENNA}", "--kb", folder)
    assert (ids(folder, "Wien")[0], ids(folder, "Aurakaupunki")) == (VIENNA, [TURKU])
    add("name,id", "--kb", folder, "--replace")
    assert KnowledgeBase(folder).hash == KnowledgeBase(starter_folder()).hash


def test_a_famous_namesake_is_pointed_out_and_always_removes_it(add, folder):
    assert "is also Paris (Q90)" in add("link,Paris,,place")
    add("always,Paris,local:paris")
    assert ids(folder, "Paris") == ["local:paris"]


def test_hashes_tell_what_changed(add, folder):
    add(f"never,Viktoria,{QUEEN}\nlink,Hilja Korpela,p1,person")
    first = KnowledgeBase(folder)
    assert first.hash != first.pack_hash == KnowledgeBase(starter_folder()).hash
    assert set(first.corrected_keys) == {"viktoria", "hilja korpela", "h korpela", "korpela"}
    add(f"never,Viktoria,{QUEEN}")
    assert KnowledgeBase(folder).hash == first.hash
    add(f"link,Viktoria,{QUEEN}")
    second = KnowledgeBase(folder)
    assert second.hash != first.hash
    assert [key for key, _ in second.corrected_keys.items() - first.corrected_keys.items()] == [
        "viktoria"
    ]


def test_a_rebuild_keeps_corrections(add, folder, tmp_path, caplog):
    add(f"link,Hilja Korpela,Q7,person\nlink,Aurakaupunki,{TURKU}\nlink,Rauvola,t1,place")
    write_table(tmp_path / "tables", "entities", [{"id": "Q7", "type": "PER", "start_year": 1850}])
    write_table(tmp_path / "tables", "names", [{"id": "Q7", "name": "H. S. K.", "is_label": True}])
    pack_tables(tmp_path / "tables", folder)
    assert (ids(folder, "Rauvola"), ids(folder, "Aurakaupunki")) == (["t1"], [])
    assert KnowledgeBase(folder).named("Hilja Korpela")[0].start_year == 1850
    assert TURKU in caplog.text


def test_additions_at_the_same_time_all_arrive(add, folder):
    add("link,First,,place")
    sheets = [{"s": Sheet([(1, {"name": f"Kylä {n}", "type": "place"})], [])} for n in range(8)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(add_corrections, [folder] * 8, sheets))
    assert len(KnowledgeBase(folder).overlay.local_ids) == 9


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("forbid,A,Q90", "no action"),
        ("never,A,Q0", "no id 'Q0'"),
        ("link,A", "id, or a type"),
        ("link,--,Q90", "give a name"),
        ("link,Kova?i?,,person", "lost letters"),
        ("link,A,Q90,person", "Q90 is 'Paris'"),
        ("link,A,,ship", "no type"),
        ("link,A,1.23E+11,place", "rounded"),
        ("link,A,,place,3/5/50", "no year"),
        ("link,A,,place,,91,0", "no coordinate"),
        ("link,A,,place,,60", "both latitude and longitude"),
        ("link,A,,place,,,,Turku", "the parent 'Turku'"),
        ("link,Good,,person", "another type"),
    ],
)
def test_a_bad_row_is_named_and_changes_nothing(add, folder, row, message):
    add("link,First,,place")
    before = KnowledgeBase(folder).hash
    error = add(f"action,name,id,type,born,lat,lon,parent\nlink,Good,,place\n{row}", status=1)
    assert "rows.csv, row 3" in error
    assert message in error
    assert KnowledgeBase(folder).hash == before


def test_mistakes_of_usage_leave_nothing_behind(add, folder, tmp_path):
    assert "--out" in add("link,A,,place", "--replace", status=2)
    add("link,A,Q0", status=1)
    assert "holds other things" in add("link,A,,place", "--out", tmp_path, status=1)
    assert [path.name for path in tmp_path.iterdir()] == ["rows.csv"]


def test_the_sites_rows_are_taken_whatever_the_ocr_put_into_a_name(add, folder, new_target):
    printed = ["Rau?ola", "?auvo", "Ka\ufffdrina", '"Aura", joki', "=Halinen;-x", "Pent-\ntilä"]
    text = " ja ".join(f"[{name}]" for name in printed) + " [Lon?on|Q84]"
    with serving(store(new_target("embedded"), document("d", article("a", text)))) as site:
        for rows in site.page("/read", id="d#a").xpath("//pre/text()"):
            add(rows)
        [rows] = site.page("/names").xpath("//pre/text()")
    add(rows.replace(",,", f",{TURKU},"))
    for name in printed:
        assert sorted(id[:6] for id in ids(folder, name)) == [TURKU, "local:"]
    assert name_key("Lon?on") in KnowledgeBase(folder).overlay.forbidden
    assert "write 'Rau ola'" in add(f"link,Rau?ola,{TURKU}", status=1)
