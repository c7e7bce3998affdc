"""What `search` and `export` print."""

import csv
import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from beam_xel.cli.main import main
from beam_xel.index.sink import Parcel
from tests.index.written_out import article, document, sink_for, tuned_issue


@pytest.fixture(scope="module")
def target(new_target):
    target = new_target("embedded")
    issue = document(
        "courier",
        article("a", "Fog in\n[Londres|Q84] \x1bc.", title="News \x1b]0;x\x07"),
        article("b", "Snow at [London|Q92561].", page=2),
        publication="The Courier",
        date="1871-05",
    )
    sink_for(target).store([Parcel.of(issue, "courier.xml")])
    return target


def search(*arguments):
    return CliRunner().invoke(main, ["search", *arguments], catch_exceptions=False)


def test_a_search_shows_its_understanding_and_each_hit(target):
    assert search(target, "London", "fog").stdout.splitlines() == [
        "London → London (Q84), place",
        "    or London (Q92561), city in Ontario: 1 record",
        "fog → the word, in any form or spelling",
        "Type an id in place of a name to choose another reading.",
        "1 record",
        "",
        " 1. News  ]0;x ",
        "    The Courier · 1871-05 · p. 1 · en",
        "    [Fog] in [Londres] c.",
        "    papers: courier.xml",
        "",
        "Places         London 1",
        "Languages      en 1",
        "Years          1871",
    ]


def test_json_is_one_object(target):
    result = json.loads(
        search(target, "Lontoo", "--json", "--language", "EN", "--from", "1871").stdout
    )
    assert result["total"] == 1
    assert (result["entities"][0]["id"], result["hits"][0]["id"]) == ("Q84", "courier#a")
    assert result["facets"]["places"] == [{"value": "Q84", "label": "London", "count": 1}]


def test_every_kind_of_part_is_explained(target):
    assert search(target, 'snoe~ OR fo1* OR "at" NOT Lontoo').stdout.splitlines()[:5] == [
        "snoe~ → the word and its near spellings",
        "fo1* → the words that begin so",
        "at → as typed, whatever the case and accents",
        "not Lontoo → London (Q84), place",
        "1 record",
    ]


def test_the_cursor_goes_on_where_the_answer_ended(target):
    cursor = json.loads(search(target, "--limit", "1", "--json").stdout)["next"]
    assert "2 records, showing 2 to 2" in search(target, "--cursor", cursor).stdout


def test_a_result_set_is_csv_or_json_lines(target):
    rows = csv.DictReader(search(target, "--format", "csv").stdout.lstrip("\ufeff").splitlines())
    assert [row["id"] for row in rows] == ["courier#a", "courier#b"]
    record = json.loads(search(target, "--format", "jsonl", "--limit", "1").stdout)
    assert record["text"].startswith("Fog")
    assert search(target, "fog OR", "--format", "csv").stdout == ""


def test_no_hit_is_no_error(target):
    result = search(target, "zebra")
    assert result.exit_code == 0 and "No records found" in result.stdout


@pytest.mark.parametrize(
    "options",
    [
        ["--from", "10.5.1871"],
        ["--until", "1871-13"],
        ["--from", "1900", "--until", "1800"],
        ["--language", "Finnish"],
        ["--limit", "-1"],
        ["--publication", "M\udcfcnster"],
        ["M\udcfcnster"],
        ["OR"],
        ["--json", "--format", "csv"],
        ["--confidence", "80"],
        ["--confidence", "nan"],
        ["--cursor", "page 2"],
        ["--offset", str(10**30)],
        ["--within", "Atlantis"],
    ],
)
def test_wrong_usage(target, options):
    assert search(target, "fog", *options).exit_code == 2


def test_search_export_and_help_need_neither_torch_nor_beam(target):
    code = f"""
import sys
from beam_xel.cli.main import main
target = {target!r}
for arguments in (["search", target, "Lontoo"], ["export", target], ["-h"], ["index", "-h"]):
    main(arguments, standalone_mode=False)
print(sorted({{"torch", "apache_beam", "tantivy"}} & set(sys.modules)))
"""
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert output.splitlines()[-1] == b"['tantivy']"


def test_a_tag_filters_and_is_counted(new_target):
    sink_for(target := new_target("embedded")).store([Parcel.of(tuned_issue(), "tuned.xml")])
    shown = search(target, "--tag", "work").stdout
    assert shown.startswith("1 record\n") and "[Hamlet]" in shown
    assert "BUILDING 1" in shown.partition("Tags")[2]


def test_labels_come_in_a_language_given_by_its_code(target):
    assert search(target, "Q84", "--labels", "FI").stdout.startswith("Q84 → Lontoo")
    assert "such as fi" in search(target, "Q84", "--labels", "Finnish").stderr
