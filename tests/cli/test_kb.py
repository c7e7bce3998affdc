"""`kb build` and `kb show`, from dump to terminal."""

import bz2
import gzip
import subprocess
import sys
import time

import orjson
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

from beam_xel.cli.main import main
from beam_xel.kb.pack import KnowledgeBase
from beam_xel.kb.tables import write_table


def kb(*arguments):
    return CliRunner().invoke(main, ["kb", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture(scope="module")
def dumps(wikidata_item, tmp_path_factory):
    places = [
        wikidata_item("Q33", {"en": "Finland", "fi": "Suomi"}, P31="Q6256", P17="Q33"),
        wikidata_item(
            "Q38511",
            {"en": "Turku", "fi": "Turku", "sv": "Åbo"},
            "city in \x1b[2JFinland",
            aliases={"en": "Aboa"},
            titles={"enwiki": "Turku (city)", "fiwiki": "Turku"},
            P31="Q515",
            P17="Q33",
            P571=1229,
            P625=(60.45, 22.27),
            P1566="633679",
        ),
        wikidata_item("Q7", "Turku", P31="Q532"),
    ]
    people = [wikidata_item("Q1048", {"mul": "Julius Caesar"}, P31="Q5", P569=-100, P570=-44)]
    folder = tmp_path_factory.mktemp("dumps")
    files = {"places.json.gz": (gzip, places), "people [1].json.bz2": (bz2, people)}
    for name, (codec, records) in files.items():
        lines = b",\n".join(map(orjson.dumps, records))
        (folder / name).write_bytes(codec.compress(b"[\n" + lines + b"\n]\n"))
    return [folder / name for name in files]


@pytest.fixture(scope="module")
def built(dumps, tmp_path_factory):
    out = tmp_path_factory.mktemp("built") / "kb"
    result = kb("build", "--wikidata", *dumps, "--out", out)
    assert (result.exit_code, result.stdout) == (0, "")
    assert "4 entities" in result.stderr
    return out


def test_show_prints_the_facts_and_no_terminal_escape(built):
    assert kb("show", "abo", "--kb", built).stdout.splitlines() == [
        "Turku  Q38511  place",
        "  About       city in  [2JFinland",
        "  Years       from 1229",
        "  In          Finland",
        "  Location    60.45, 22.27",
        "  Wikipedia   https://en.wikipedia.org/wiki/Turku_(city)",
        "  Ids         GeoNames 633679",
        "  Popularity  2",
        "  Names       Turku (en fi); Åbo (sv)",
        "  Also        Aboa",
    ]


@pytest.mark.parametrize("name", [["Q1048"], ["q1048"], ["Julius", "Caesar"]])
def test_show_takes_a_name_or_an_id(built, name):
    assert "100 BC to 44 BC" in kb("show", *name, "--kb", built).stdout


def test_show_puts_the_likeliest_first_and_says_what_it_left_out(built):
    result = kb("show", "Turku", "--kb", built, "--limit", 1)
    assert result.stdout.startswith("Turku  Q38511")
    assert "Q7" not in result.stdout
    assert "1 more" in result.stderr


def test_an_unknown_name_is_an_error(built):
    result = kb("show", "Atlantis", "--kb", built)
    assert result.exit_code == 1
    assert 'no name or id "Atlantis"' in result.stderr


def test_chosen_languages_keep_mul_and_an_empty_one_is_reported(dumps, tmp_path):
    result = kb(
        "build", f"--wikidata={dumps[0]}", dumps[1],
        "--language", "sv", "--language", "fin", "--out", tmp_path / "kb",
    )  # fmt: skip
    assert "no name is in the language `fin`" in result.stderr
    base = KnowledgeBase(tmp_path / "kb")
    assert base.entity("Q38511").labels == {"sv": "Åbo"}
    assert base.entity("Q1048").labels == {"mul": "Julius Caesar"}


def test_a_truncated_dump_fails_and_leaves_the_earlier_build(dumps, built, tmp_path):
    cut = tmp_path / "cut.json.gz"
    cut.write_bytes(dumps[0].read_bytes()[:-30])
    result = kb("build", "--wikidata", dumps[1], cut, "--out", built)
    assert result.exit_code == 1
    assert f"Error: {cut} is cut short" in result.stderr
    assert "while running" not in result.stderr
    assert len(KnowledgeBase(built)) == 4
    assert kb("build", "--wikidata", *dumps, "--out", built).exit_code == 0
    assert list(built.parent.iterdir()) == [built]


def test_a_folder_of_other_things_is_refused_before_any_reading(dumps):
    result = kb("build", "--wikidata", dumps[0], "--out", dumps[0].parent)
    assert result.exit_code == 1
    assert "Reading" not in result.stderr


def test_a_dump_without_entities_is_an_error(wikidata_item, tmp_path):
    (tmp_path / "films.json").write_bytes(orjson.dumps(wikidata_item("Q1", "Up", P31="Q11424")))
    result = kb("build", "--wikidata", tmp_path / "films.json", "--out", tmp_path / "kb")
    assert result.exit_code == 1
    assert "no person, place or organisation" in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["films.json"]


def test_own_tables_are_packed(tmp_path):
    tables = tmp_path / "tables"
    write_table(tables, "entities", [{"id": "local:1", "type": "PER"}])
    assert "no names/" in kb("build", "--tables", tables, "--out", tmp_path / "kb").stderr
    name = {"id": "local:1", "language": "fi", "name": "Aino Aalto", "is_label": True}
    write_table(tables, "names", [name])
    assert kb("build", "--tables", tables, "--out", tmp_path / "kb").exit_code == 0
    assert "Aino Aalto  local:1  person" in kb("show", "local:1", "--kb", tmp_path / "kb").stdout


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["--tables", ".", "--reference", "."],
        ["--tables", ".", "--language", "fi"],
        ["--reference", ".", "--language", "fi,sv"],
    ],
)
def test_wrong_usage(arguments, tmp_path):
    assert kb("build", *arguments, "--out", tmp_path / "kb").exit_code == 2


@pytest.mark.parametrize(("folder", "status"), [("kb/tables", 2), ("file/tables", 1)])
def test_a_bad_place_for_the_tables_is_refused_before_reading(tmp_path, folder, status):
    (tmp_path / "file").touch()
    options = "--keep-tables", tmp_path / folder, "--out", tmp_path / "kb"
    result = kb("build", "--wikidata", tmp_path / "file", *options)
    assert (result.exit_code, "Reading" in result.stderr) == (status, False)


def test_real_dumps_of_several_ages(data, tmp_path):
    real = sorted((data / "kb/dumps/wikidata").glob("*.json.*"))
    assert kb("build", "--wikidata", *real, "--out", tmp_path / "kb").exit_code == 0
    base = KnowledgeBase(tmp_path / "kb")
    london, washington = base.named("Lontoo")[0], base.entity("Q23")
    assert (london.id, london.type, london.wikipedia) == ("Q84", "LOC", "London")
    assert london.popularity > 150
    assert (washington.type, washington.start_year, washington.end_year) == ("PER", 1732, 1799)
    assert base.entity("Q31").type == "LOC"
    assert base.named("happiness") == []


def test_one_small_real_wikipedia_is_enough(data, tmp_path):
    dump = data / "kb/dumps/wikipedia/itwiki-small-pages-articles.xml.gz"
    result = kb(
        "build", "--wikipedia", dump, "--keep-tables", tmp_path / "tables", "--out", tmp_path / "kb"
    )
    assert result.exit_code == 0
    assert any((tmp_path / "tables/contexts").iterdir())
    base = KnowledgeBase(tmp_path / "kb")
    nobel = base.named("Nobel")[0]
    assert (nobel.id, nobel.type, nobel.start_year) == ("itwiki:Alfred_Nobel", "PER", 1833)
    assert base.named("Bolzano")[0].type == "LOC"
    for title in ("Augusto_(disambigua)", "Lista_di_astronauti_e_cosmonauti", "Chitarra"):
        assert base.entity(f"itwiki:{title}") is None


def test_a_killed_build_goes_on_in_several_workers(wikipedia_xml, tmp_path):
    files = [tmp_path / f"{part}.xml" for part in range(2)]
    for part, path in enumerate(files):
        pages = {f"Sana {part}{n}": "[[Turku]]un " * 20 for n in range(15_000)}
        path.write_bytes(wikipedia_xml(pages | {f"Turku {'AB'[part]}": "", "Turku": ""}))
    arguments = ["build", "--wikipedia", *files, "--out", tmp_path / "kb", "--workers"]
    start = [sys.executable, "-c", "from beam_xel.cli.main import main; main()", "kb"]
    with subprocess.Popen([*start, *arguments, "1"], stderr=subprocess.DEVNULL) as first:
        while first.poll() is None and not any(tmp_path.glob("kb.unfinished/*/progress")):
            time.sleep(0.01)
        assert "Another build" in kb(*arguments, 1).stderr
        first.kill()
    result = kb(*arguments, 2, "--keep-tables", tmp_path / "tables")
    assert "Going on from an earlier run" in result.stderr
    assert len(KnowledgeBase(tmp_path / "kb")) == 3
    assert pq.read_table(tmp_path / "tables/anchors")["count"].to_pylist() == [600_000]
    assert pq.read_table(tmp_path / "tables/contexts").num_rows < 1000
    assert not (tmp_path / "kb.unfinished").exists()
