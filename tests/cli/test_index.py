"""`index` from files to target, with the bundled model."""

import json
import os
import shutil
import socket

import pytest

from beam_xel.kb.starter import starter_folder
from beam_xel.transforms import local
from tests.cli.commands import beam_xel, exported, index
from tests.conftest import ROOT
from tests.transforms.small_delivery import (
    ENGLISH,
    FRENCH,
    write_issues,
    write_listed_issue,
    write_page,
)


@pytest.fixture
def delivery(tmp_path):
    return write_issues(tmp_path / "papers", 2)


def test_a_run_reports_what_it_stored_and_a_search_crosses_languages(delivery, target):
    report = index(delivery, target)
    records = exported(target)
    mentions = [mention for record in records for mention in record["mentions"]]
    assert f"Try: beam-xel search {target} " in report.pop("summary")
    assert report == {
        "documents": 2,
        "pages": 2,
        "words": len(f"{ENGLISH} {FRENCH}".split()) + 4,
        "mentions": len(mentions),
        "linked": sum(mention["entity"] is not None for mention in mentions),
        "unchanged": 0,
        "removed": 0,
        "rejected": [],
    }
    hits = json.loads(beam_xel("search", target, "Lontoo", "--json").stdout)["hits"]
    assert {hit["language"] for hit in hits} == {"en", "fr"}


def test_a_rerun_does_only_what_changed(delivery, target, tmp_path):
    def counts(*arguments):
        report = index(*arguments)
        return report["documents"], report["unchanged"]

    index(delivery, target)
    assert counts(delivery, target) == (0, 2)
    write_page(delivery / "1871-05-01/p0.xml", "A page that came late")
    assert counts(delivery, target) == (1, 1)
    assert len(exported(target)) == 3
    (delivery / "1871-05-01/p0.xml").unlink()
    assert counts(delivery, target) == (1, 1)
    assert len(exported(target)) == 2
    (tmp_path / "zipped").mkdir()
    archive = shutil.make_archive(tmp_path / "zipped/papers", "zip", delivery)
    assert counts(archive, target) == (0, 2)
    assert counts(archive, target, "--language", "de") == (2, 0)


def test_a_broken_page_is_named_in_every_run_and_deletes_nothing(delivery, tmp_path):
    target, page = tmp_path / "index", delivery / "1871-05-01/p1.xml"
    write_page(page.with_name("p2.xml"), "The second page")
    index(delivery, target)
    before = [record["text"] for record in exported(target)]
    page.write_bytes(page.read_bytes()[:300])
    for _ in range(2):
        report = index(delivery, target, status=3)
        assert [rejected["path"] for rejected in report["rejected"]] == [str(page)]
        assert (
            str(page) in report["summary"] and report["rejected"][0]["reason"] in report["summary"]
        )
    assert [record["text"] for record in exported(target)] == before


def test_naming_some_loose_pages_does_not_drop_the_others(tmp_path):
    for number in (1, 2, 3):
        write_page(tmp_path / f"book/scan-{number}.xml", f"Page {number}")
    index(tmp_path / "book", tmp_path / "index")
    report = index(tmp_path / "book/scan-[12].xml", tmp_path / "index", status=3)
    assert "scan-3.xml" in report["rejected"][0]["reason"]
    assert len(exported(tmp_path / "index")) == 3
    index(tmp_path / "book/scan-[12].xml", tmp_path / "index", "--replace")
    assert len(exported(tmp_path / "index")) == 2
    index(tmp_path / "book/scan-1.xml", tmp_path / "index", status=3)
    index(tmp_path / "book", tmp_path / "index")
    assert [r["text"] for r in exported(tmp_path / "index")] == ["Page 1", "Page 2", "Page 3"]


@pytest.mark.parametrize("name", ["one", "Åbo/Mu\u0308nster", "M\udcfcnster"])
def test_pages_of_an_indexed_issue_are_never_indexed_again_as_loose_pages(tmp_path, name):
    issue = write_listed_issue(tmp_path / "papers" / name, "urn:nbn:x-1", ENGLISH, FRENCH)
    target, mets = tmp_path / "index", issue / "mets.xml"
    index(issue.parent, target)
    before = exported(target)
    assert "/mets.xml" in index(issue / "p1.xml", target, status=3)["rejected"][0]["reason"]
    mets.write_bytes(mets.read_bytes()[:400])
    for _ in range(2):
        index(issue.parent, target, status=3)
    assert exported(target) == before
    mets.unlink()
    index(issue.parent, target)
    assert [(r["text"], r["publication"]) for r in exported(target)] == [
        (ENGLISH, None),
        (FRENCH, None),
    ]


def test_an_issue_that_moves_and_loses_or_gains_its_mets_file_is_held_once(tmp_path, target):
    def documents():
        return {record["document"] for record in exported(target)}

    first = shutil.copytree(ROOT / "sample/harbour-lantern-1889-05-08", tmp_path / "in/first")
    index(tmp_path / "in", target)
    listed = exported(target)
    second = first.rename(tmp_path / "in/second")
    mets = (second / "mets.xml").rename(tmp_path / "mets.xml")
    assert "--replace" in index(tmp_path / "in", target, status=3)["rejected"][0]["reason"]
    assert exported(target) == listed
    index(tmp_path / "in", target, "--replace")
    assert documents() == {"in/second/page-"}
    third = second.rename(tmp_path / "in/third")
    index(tmp_path / "in", target)
    assert documents() == {"in/third/page-"}
    mets.rename(third.rename(first) / "mets.xml")
    index(tmp_path / "in", target)
    assert exported(target) == listed

    shutil.copytree(first, tmp_path / "copy", ignore=shutil.ignore_patterns("mets.xml"))
    beam_xel("remove", target, listed[0]["document"])
    assert index(tmp_path / "copy", target)["removed"] == 1


def test_a_new_id_replaces_the_old_but_a_new_issue_in_the_same_place_does_not(tmp_path):
    def documents_after(id, text):
        index(write_listed_issue(tmp_path / "incoming", id, text), tmp_path / "index")
        return [record["document"] for record in exported(tmp_path / "index")]

    assert documents_after("urn:nbn:x-0", ENGLISH) == ["urn:nbn:x-0"]
    assert documents_after("urn:nbn:x-1", ENGLISH) == ["urn:nbn:x-1"]
    assert documents_after("urn:nbn:x-2", FRENCH) == ["urn:nbn:x-1", "urn:nbn:x-2"]


def test_another_delivery_with_the_same_ids_needs_a_decision(delivery, tmp_path):
    target, other = tmp_path / "index", tmp_path / "elsewhere/papers"
    write_page(other / "1871-05-01/p1.xml", "Another paper")
    index(delivery, target)
    assert "--replace" in index(other, target, status=3)["summary"]
    index(other, target, "--replace")
    assert exported(target)[0]["text"] == "Another paper"


def test_a_file_name_that_is_not_utf8_is_indexed(tmp_path):
    write_page(tmp_path / os.fsdecode(b"Zeitung \xe4/M\xfcnster/p1.xml"), ENGLISH)
    source = tmp_path / os.fsdecode(b"Zeitung \xe4")
    assert index(source, tmp_path / "index")["documents"] == 1
    assert index(source, tmp_path / "index")["unchanged"] == 1


def test_folders_whose_names_differ_only_in_bytes_that_are_not_utf8_are_two_documents(tmp_path):
    for name, text in [("Правда", ENGLISH), ("Москва", FRENCH)]:
        write_page(tmp_path / "papers" / os.fsdecode(name.encode("cp1251")) / "p1.xml", text)
    index(tmp_path / "papers", tmp_path / "index")
    assert {record["text"] for record in exported(tmp_path / "index")} == {ENGLISH, FRENCH}


def test_a_target_remembers_its_knowledge_base(delivery, tmp_path, monkeypatch):
    target, kb = tmp_path / "index", shutil.copytree(starter_folder(), tmp_path / "kb")
    monkeypatch.chdir(tmp_path)
    index(delivery, target, "--kb", "kb")
    moved = kb.rename(tmp_path / "moved")
    result = beam_xel("index", delivery, "--to", target)
    assert result.exit_code == 1 and f"--kb {kb}" in result.stderr
    assert index(delivery, target, "--kb", moved)["unchanged"] == 2
    assert index(delivery, target)["unchanged"] == 2


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["nowhere"], 1, "nowhere"),
        (["empty"], 1, "ALTO"),
        (["papers", "--model", "slow"], 1, "no model slow"),
        (["papers", "--kb", "empty"], 1, "knowledge base"),
        (["papers", "--language", "klingonish"], 2, "no known language"),
        (["papers", "--", "--runner=FlinkRunner"], 1, "can't safely share"),
        (["papers", "--", "--direct_num_workers=many"], 2, "direct_num_workers"),
        (["papers", "--", "--runer=FlinkRunner"], 2, "no option --runer"),
        (["papers", "--", "--dry_run=True"], 2, "would ignore --dry_run"),
        (["papers", "--collection", "\udce4"], 2, "UTF-8"),
        (["papers", "--", "more-papers"], 2, "Only Beam's options"),
        (["papers", "--report", "nowhere/report.json"], 2, "--report"),
        (["papers", "--workers", "0"], 2, "--workers"),
    ],
)
def test_a_mistake_is_explained_and_makes_no_index(
    delivery, monkeypatch, arguments, status, message
):
    monkeypatch.chdir(delivery.parent)
    (delivery.parent / "empty").mkdir()
    result = beam_xel("index", "--to", "index", *arguments)
    assert result.exit_code == status and message in result.stderr
    assert not (delivery.parent / "index").exists()


def test_an_unknown_runner_makes_no_index_on_a_server(delivery, new_target):
    target = new_target("server")
    result = beam_xel("index", delivery, "--to", target, "--", "--runner=Flinck")
    assert result.exit_code == 2 and "FlinkRunner" in result.stderr
    assert "There is no index" in beam_xel("export", target).stderr


def test_a_document_that_the_runner_drops_fails_the_job(delivery, tmp_path, monkeypatch):
    monkeypatch.setattr("beam_xel.transforms.local._run_slice", lambda *arguments: [])
    result = beam_xel("index", delivery, "--to", tmp_path / "index")
    assert result.exit_code == 1 and "without a word on 2 documents" in result.stderr


def test_a_failed_job_reports_what_it_stored_and_why_it_ended(delivery, tmp_path, monkeypatch):
    def first_slice_only(*arguments):
        if slices:
            raise OSError("No space left on device")
        slices.append(run_slice(*arguments))
        return slices[0]

    slices, run_slice = [], local._run_slice
    monkeypatch.setattr(local, "_LARGEST_SLICE", 1)
    monkeypatch.setattr(local, "_run_slice", first_slice_only)
    (delivery / "empty.xml").touch()
    report = index(delivery, tmp_path / "index", "--workers=1", status=1)
    assert (report["documents"], report["error"]) == (1, "No space left on device")
    assert len(report["rejected"]) == len(exported(tmp_path / "index")) == 1
    assert "nowhere" in index("nowhere", tmp_path / "index", status=1)["error"]


def test_a_device_that_the_worker_lacks_is_named(delivery, tmp_path):
    report = index(delivery, tmp_path / "index", "--device", "cuda:99", status=1)
    assert "cuda:99 is not available" in report["error"]


def test_an_unreachable_server_fails_before_the_sources_are_looked_at():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        result = beam_xel(
            "index", "nowhere", "--to", f"http://127.0.0.1:{unused.getsockname()[1]}/a"
        )
    assert result.exit_code == 1 and "doesn't answer" in result.stderr


def test_a_failure_inside_the_pipeline_is_a_plain_message(delivery, tmp_path, caplog):
    target = tmp_path / "index"
    beam_xel("index", delivery, "--to", target)
    [lock] = target.glob("*/.tantivy-writer.lock")
    lock.unlink()
    lock.mkdir()
    result = beam_xel("index", delivery, "--to", target, "--language", "de")
    assert result.exit_code == 1
    assert result.stderr.rstrip().endswith("index into a new folder.")
    assert not [record for record in caplog.records if record.exc_info]
