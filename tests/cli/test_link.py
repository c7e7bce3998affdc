"""`beam-xel link`."""

import hashlib
import json
import subprocess
import sys
from dataclasses import replace

import pytest
from click.testing import CliRunner
from lxml import etree

from beam_xel.cli.main import main
from beam_xel.linking.memory import Link
from beam_xel.model import Model, model_folder
from tests.deliveries import alto, files_in, hocr, mets, write, zipped

SENTENCE = "The café owner sailed from London on Monday."
HIPE = (
    "TOKEN\tNE-COARSE-LIT\tNEL-LIT\tMISC\n# hipe2022:document_id = one\n"
    "He\tO\t_\t_\nsailed\tO\t_\t_\nfrom\tO\t_\t_\nLondon\tB-LOC\tQ1\t_\n.\tO\t_\t_\n"
)


def link(*arguments, **options):
    arguments = ["link", *map(str, arguments)]
    return CliRunner().invoke(main, arguments, catch_exceptions=False, **options)


def links(result):
    records = map(json.loads, result.stdout.splitlines())
    return [(r["text"][m["start"] : m["end"]], m["entity"]) for r in records for m in r["mentions"]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_plain_text(tmp_path, encoding):
    result = link(write(tmp_path, {"a.txt": SENTENCE.encode(encoding)}) / "a.txt")
    assert json.loads(result.stdout)["text"] == SENTENCE and ("London", "Q84") in links(result)


def test_standard_input():
    assert ("London", "Q84") in links(link("-", input=SENTENCE))


def test_hipe_files_come_back_as_one_with_predictions(tmp_path):
    write(tmp_path, {"a.tsv": HIPE, "b.tsv": HIPE})
    result = link(tmp_path / "*.tsv", "--format", "hipe", "--gold-mentions")
    predicted = HIPE.replace("Q1", "Q84")
    assert result.stdout == predicted + predicted.partition("\n")[2]


@pytest.mark.parametrize(
    ("line_end", "encoding"), [("\r", "utf-8"), (" \r\n", "utf-8-sig"), ("\r\n", "utf-16")]
)
def test_hipe_as_editors_save_it(tmp_path, line_end, encoding):
    write(tmp_path, {"a.tsv": HIPE.replace("\n", line_end).encode(encoding)})
    result = link(tmp_path / "a.tsv", "--format", "hipe", "--gold-mentions")
    # A comment comes back as it was.
    assert result.stdout.replace("= one \n", "= one\n") == HIPE.replace("Q1", "Q84")


def test_gold_mentions_says_when_a_file_marks_no_names(tmp_path):
    blind = HIPE.replace("B-LOC\tQ1", "O\t_")
    write(tmp_path, {"marked.tsv": HIPE, "blind.tsv": blind, "1.xml": alto(SENTENCE)})
    for name, *options in (["blind.tsv", "--format=hipe"], ["blind.tsv", "--explain"], ["1.xml"]):
        told = link(tmp_path / name, "--gold-mentions", *options).stderr
        assert f"{name} marks no names" in told and "Leave out --gold-mentions" in told
    assert link(tmp_path / "blind.tsv", "--gold-mentions", "--format=hipe").stdout == blind
    assert link(tmp_path / "marked.tsv", "--gold-mentions").stderr == ""
    assert link(tmp_path / "blind.tsv").stderr == ""


def test_a_bad_file_costs_only_itself(tmp_path):
    write(tmp_path, {"a.txt": SENTENCE, "b.bin": b"\0\1\2\0\0\0\xff", "c.xml": alto("x")[:-9]})
    result = link(*sorted(tmp_path.iterdir()))
    assert result.exit_code == 3 and ("London", "Q84") in links(result)
    assert "b.bin: neither OCR" in result.stderr and "c.xml: not well-formed" in result.stderr


def test_entities_go_back_into_alto_and_a_second_run_changes_nothing(tmp_path):
    areas = '<fptr><area FILEID="F1" BEGIN="B1"/><area FILEID="F2" BEGIN="B1"/></fptr>'
    pages = {"1.xml": alto("The steamer sailed from Lon-"), "2.xml": alto("don on Monday.")}
    files = {"mets.xml": mets(*pages, logical=f'<div TYPE="article">{areas}</div>'), **pages}
    write(tmp_path, {"d.zip": zipped(files)})

    assert link(tmp_path / "d.zip", "--format", "alto", "--out", tmp_path / "once").exit_code == 0
    assert link(tmp_path / "once", "--format", "alto", "--out", tmp_path / "twice").exit_code == 0

    assert files_in(tmp_path / "once") == files_in(tmp_path / "twice")
    assert files_in(tmp_path / "once").keys() == files.keys()
    for name, piece in (("1.xml", "Lon-"), ("2.xml", "don")):
        page = etree.parse(tmp_path / "once" / name)
        [id] = page.xpath("//*[@URI = 'http://www.wikidata.org/entity/Q84'][@LABEL = 'London']/@ID")
        assert page.xpath("//*[@TAGREFS = $id]/@CONTENT", id=id) == [piece]


def test_a_single_alto_file_is_printed(tmp_path):
    result = link(write(tmp_path, {"1.xml": alto(SENTENCE)}) / "1.xml", "--format", "alto")
    assert "London" in etree.fromstring(result.stdout_bytes).xpath("//*[@TAGREFS]/@CONTENT")


def test_a_remembered_entity_that_the_knowledge_base_lacks_keeps_its_link(tmp_path):
    model = Model.load(model_folder("fast"))
    model.linker.joint.linear.bias.data += 100  # as if tuned to trust what it remembers
    remembered = [Link("Plumtreeville", "LOC", None, "en", "Q999999999", None, 0, 1)]
    replace(model, links=remembered).save(tmp_path / "model")
    page = write(tmp_path, {"1.xml": alto(SENTENCE.replace("London", "Plumtreeville"))}) / "1.xml"
    assert links(link(page, "--model", tmp_path / "model")) == [("Plumtreeville", "Q999999999")]
    tagged = link(page, "--model", tmp_path / "model", "--format", "alto").stdout_bytes
    assert etree.fromstring(tagged).xpath("//@URI") == ["http://www.wikidata.org/entity/Q999999999"]


def test_a_copied_mets_has_the_checksums_and_sizes_of_the_tagged_pages(tmp_path):
    def listing(page):
        md5, sha = hashlib.md5(page).hexdigest().upper(), hashlib.sha256(page).hexdigest()
        premis = "".join(
            f"<objectCharacteristics><messageDigest>{digest}</messageDigest>"
            f"<size>{size}</size></objectCharacteristics>"
            for digest, size in ((sha, len(page)), ("0" * 64, len(original)))  # another file's
        )
        text = mets("1.xml", "2.xml", more=f"<amdSec>{premis}</amdSec>")
        text = text.replace('<file ID="F1"', f'<file SIZE="{len(page)}" CHECKSUM="{md5}" ID="F1"')
        return text.replace('<file ID="F2"', f'<file CHECKSUM="{"f" * 32}" ID="F2"')  # damaged

    original = alto(SENTENCE).encode()
    write(tmp_path / "d", {"m.xml": listing(original), "1.xml": original, "2.xml": alto("London")})
    link(tmp_path / "d", "--format", "alto", "--out", tmp_path / "out")
    written = files_in(tmp_path / "out")
    assert written["1.xml"] != original and written["m.xml"].decode() == listing(written["1.xml"])


def test_other_formats_get_no_tags(tmp_path):
    write(tmp_path, {"d/1.hocr": hocr(SENTENCE)})
    result = link(tmp_path / "d", "--format", "alto", "--out", tmp_path / "out")
    assert result.exit_code == 3 and "ALTO only" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["1.xml", "2.xml", "--format", "alto"], 2, "Add --out DIR"),
        (["1.xml", "--out", "new"], 2, "goes with --format alto"),
        (["1.xml", "--format", "alto", "--out", "."], 1, "new or empty folder"),
        (["1.xml", "--format", "hipe"], 2, "needs HIPE TSV"),
        (["a.txt", "--format", "alto", "--out", "new"], 2, "needs ALTO"),
        (["a.txt", "--gold-mentions"], 3, "not HIPE TSV"),
        (["missing.txt"], 1, "There is no missing.txt"),
    ],
)
def test_mistakes(tmp_path, monkeypatch, arguments, status, message):
    monkeypatch.chdir(write(tmp_path, {"1.xml": alto("x"), "2.xml": alto("y"), "a.txt": SENTENCE}))
    result = link(*arguments)
    assert result.exit_code == status and message in result.stderr


def test_local_files_need_no_beam(tmp_path):
    script = (
        "import sys; sys.modules['apache_beam'] = None; from beam_xel.cli.main import main; main()"
    )
    write(tmp_path, {"1.xml": alto(SENTENCE)})
    done = subprocess.run([sys.executable, "-c", script, "link", tmp_path], capture_output=True)
    assert done.returncode == 0 and b"Q84" in done.stdout
